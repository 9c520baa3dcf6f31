//! A file that its reader cannot parse.

use super::search::{Search, wording};
use super::{Definition, Finding, Rule};
use crate::config::Level;
use crate::store::Note;

pub const RULE: Definition = Definition {
    id: "malformed",
    level: Level::Error,
    family: Rule::Malformed,
    summary: "An asset cannot be parsed",
    finds: "A file that cannot be parsed",
    matters: "The engine cannot load it",
    mend: "Finish the merge, or restore an earlier version",
    find,
    message: wording::message,
    advice: wording::advice,
};

fn find<'g>(search: &Search<'g>) -> Vec<Finding<'g>> {
    let malformed = search
        .graph
        .links
        .damaged
        .iter()
        .filter(|damage| damage.remark.note == Note::Malformed);
    malformed
        .map(|damage| search.unreadable(Rule::Malformed, damage))
        .collect()
}
