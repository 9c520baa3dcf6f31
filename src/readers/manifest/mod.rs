//! Assets that a studio declares in JSON, and the config's own roots and links.

mod directives;
mod dismissals;
mod edit;
mod extract;
mod link;
mod strays;

pub(super) use dismissals::apply as apply_dismissals;
pub use edit::{entries, without_assets};
pub use extract::{CONFIG, EXCLUDED, MANIFEST};
pub(super) use link::link;

use crate::store::{Fact, Name, tags};

tags! {
    enum Tag {
        /// The config without its assets, roots and links, as JSON.
        Settings = 100,
        Root,
        /// `name` loads `extra`.
        Link,
        /// The facts up to the next asset are this one's.
        Asset,
        Explicit,
        Variant,
        Soft,
        OwnedFile,
        /// A string in a field of the studio's own.
        Token,
        /// A string outside every asset.
        OuterToken,
        /// A path under `fields.references` at which some asset has a value.
        Field,
        /// Any string in a manifest that is excluded, or could not be read whole.
        Salvaged,
    }
}

/// The settings among the config's facts.
pub fn settings(facts: &[Fact]) -> Option<Name> {
    facts.first().filter(|fact| fact.is(Tag::Settings)).map(|fact| fact.name)
}
