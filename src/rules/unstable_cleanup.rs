//! A deletion that breaks what the game reaches.

use super::search::wording;
use super::{Definition, Rule};
use crate::config::Level;

pub const RULE: Definition = Definition {
    id: "unstable-cleanup",
    level: Level::Error,
    family: Rule::Dangling,
    summary: "The change deletes an asset that the roots still need",
    finds: "A deleted asset that the roots still need",
    matters: "The game worked before this change",
    mend: "Restore it, or remove what uses it",
    find: |search| search.broken_references(Rule::UnstableCleanup),
    message: wording::message,
    advice: wording::advice,
};
