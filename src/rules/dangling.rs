//! A reference whose target is not there, or cannot be loaded.

use super::search::{Search, wording};
use super::{Definition, Finding, Rule};
use crate::config::Level;
use crate::graph::FaultKind;

pub const RULE: Definition = Definition {
    id: "dangling",
    level: Level::Error,
    family: Rule::Dangling,
    summary: "A reference has no target",
    finds: "A hard or soft reference with no target",
    matters: "The referrer fails to load, or loads with a hole",
    mend: "Stage the target, or correct the reference",
    find,
    message: wording::message,
    advice: wording::advice,
};

fn find<'g>(search: &Search<'g>) -> Vec<Finding<'g>> {
    [
        search.broken_references(Rule::Dangling),
        search.faults(Rule::Dangling, FaultKind::Unloadable),
    ]
    .concat()
}
