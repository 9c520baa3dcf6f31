//! A reference or a line of the config that is wrong, and does no harm.

use super::search::{Search, wording};
use super::{Definition, Finding, Rule};
use crate::config::Level;
use crate::graph::FaultKind;

pub const RULE: Definition = Definition {
    id: "stale-reference",
    level: Level::Warning,
    family: Rule::StaleReference,
    summary: "A reference is wrong but harmless",
    finds: "A reference that is wrong but proven harmless, or a glob or field in the config that names nothing",
    matters: "It hides real faults",
    mend: "Save the file again in the editor",
    find,
    message: wording::message,
    advice: wording::advice,
};

fn find<'g>(search: &Search<'g>) -> Vec<Finding<'g>> {
    [
        search.broken_references(Rule::StaleReference),
        search.faults(Rule::StaleReference, FaultKind::Stale),
    ]
    .concat()
}
