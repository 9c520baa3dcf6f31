//! `unreachable`: off by default, and then not even counted, since work in progress is full of it.

use super::{Case, Detail, Finding};
use crate::config::{Level, Rule};

pub fn find<'g>(case: &Case<'g>, findings: &mut Vec<Finding<'g>>) {
    if case.levels.of(Rule::Unreachable) == Level::Off {
        return;
    }
    // Behind a file that cannot be read, anything may be in use.
    let doubts = case.graph.reach_doubts();
    let graph = case.graph;
    let is_certain = |asset: &u32| {
        doubts.iter().all(|doubt| !graph.sees(graph.file(doubt.file).project, graph.asset(*asset).project))
    };
    let unreachable = graph.unreachable().filter(is_certain);
    findings.extend(
        unreachable.map(|asset| case.finding(Rule::Unreachable, asset, graph.asset(asset).site, Detail::Unreachable)),
    );
}
