//! A loop that the engine loads only with luck, or at a cost.

use super::search::wording;
use super::{Definition, Rule, cycle};
use crate::config::Level;
use crate::graph::Looping;

pub const RULE: Definition = Definition {
    id: "risky-cycle",
    level: Level::Warning,
    family: Rule::Cycle,
    summary: "A loop that loads in some orders only, or at a cost",
    finds: "A loop that loads in some orders only, or at a cost",
    matters: "It can fail after an unrelated change",
    mend: "As for `cycle`",
    find: |search| search.loops(Rule::RiskyCycle, Looping::Risky),
    message: wording::message,
    advice: cycle::RULE.advice,
};
