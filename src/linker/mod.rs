//! The two phases of linking, as a reader sees them.
//!
//! First every reader adds its assets and their names to `Declarations`. Then the table is frozen, and a `Resolver`
//! takes one file's references at a time. It can read the table and cannot change it, so files can be resolved in any
//! order and on any thread. Neither phase can reach the disk, git or the graph.

mod declarations;
mod index;
mod resolver;
mod template;

pub use declarations::{Declarations, Declared};
pub use index::Index;
pub use resolver::{Resolved, Resolver};
pub use template::{WILDCARD, fits, prefix_of};

use crate::store::FileId;

/// What a reader has learnt by declaring, and with which it resolves.
pub trait Resolve: Sync {
    /// The files that hold its references.
    fn files(&self) -> &[FileId];

    fn resolve(&self, file: FileId, resolver: &mut Resolver);
}
