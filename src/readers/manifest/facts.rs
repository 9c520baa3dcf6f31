//! What a manifest or the config can say.

use crate::store::{File, Name, Store, facts};

facts! {
    /// The config without its assets, roots and links.
    Settings { json },
    Root { name },
    Link { from, to },
    /// The facts up to the next asset are this one's.
    Asset [form: Form] { id },
    Reference [field: Field] { id },
    OwnedFile { path },
    /// A string in a field of the studio's own.
    Token { text },
    /// A string outside every asset.
    OuterToken { text },
    /// A path under `fields.references` at which some asset has a value.
    UsedField { path },
    /// Any string in a manifest that is excluded, or could not be read whole.
    Salvaged { text },
}

#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum Form {
    Entry,
    /// The top of a manifest that has references of its own beside its list of assets. It cannot be cut out.
    Holder,
}

#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum Field {
    Explicit,
    Variant,
    Soft,
    /// Its key is written twice, or in another letter case, so whether a game reads it depends on the game's parser.
    Doubtful,
}

/// The settings among the config's facts.
pub fn settings(store: &Store, config: &File) -> Option<Name> {
    store.facts(config.record).find_map(|fact| {
        if let Fact::Settings { json } = fact {
            Some(json)
        } else {
            None
        }
    })
}
