//! Assets that a studio declares in JSON, and the config's own roots and links.

mod directives;
mod document;
mod edit;
mod extract;
mod facts;
mod link;
mod tokens;

pub use edit::{entries, without_assets};
pub use extract::{CONFIG, EXCLUDED, MANIFEST};
pub use facts::settings;
pub use link::declare;
