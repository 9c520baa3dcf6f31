//! A loop that no order of loading gets through.

use super::search::wording;
use super::{Definition, Rule};
use crate::config::Level;
use crate::graph::Looping;

pub const RULE: Definition = Definition {
    id: "cycle",
    level: Level::Error,
    family: Rule::Cycle,
    summary: "A reference lies on a loop that the engine cannot load",
    finds: "A reference on a loop that the engine cannot load",
    matters: "Loading fails, or drags in the whole loop",
    mend: "Remove one step, or load it by name at run time",
    find: |search| search.loops(Rule::Cycle, Looping::Fatal),
    message: wording::message,
    advice: |_, _| Some("Remove one of these references, or load its target by name at run time.".into()),
};
