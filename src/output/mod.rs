//! One file for each format, all from the same sorted findings.

mod advice;
mod blocks;
pub mod clues;
pub mod escape;
mod explain;
pub mod github;
pub mod gitlab;
pub mod graph;
pub mod human;
pub mod json;
pub mod markdown;
mod near;
pub mod page;
pub mod sarif;
mod status;
pub mod unused;

pub use blocks::{Block, Note};
pub use explain::{Explainer, size_text};

pub use crate::cleanup::size_of;
use crate::gate::Outcome;

/// An outcome, and how it was asked for.
pub struct View<'v> {
    pub outcome: &'v Outcome<'v>,
    pub explainer: Explainer<'v>,
    pub is_locked: bool,
    /// The command that accepts exactly what blocks here.
    pub accept_command: String,
    /// What that command needs besides; often empty.
    pub accept_remark: &'static str,
    /// Whether to show every finding, however many, the inherited and accepted ones too.
    pub shows_all: bool,
}

impl View<'_> {
    pub fn passes(&self) -> bool {
        self.outcome.passes(self.is_locked)
    }
}
