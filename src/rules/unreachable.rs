//! Off by default, and then not even counted, since work in progress is full of it.

use super::search::Search;
use super::{Definition, Detail, Finding, Rule};
use crate::config::Level;
use crate::graph::AssetId;

pub const RULE: Definition = Definition {
    id: "unreachable",
    level: Level::Off,
    family: Rule::Unreachable,
    summary: "No root reaches an asset",
    finds: "An asset that no root reaches",
    matters: "It costs space",
    mend: "[Clean up](cleanup.md)",
    find,
    message: |_, finding| format!("no root reaches {}", finding.from.id),
    advice: |_, _| None,
};

fn find<'g>(search: &Search<'g>) -> Vec<Finding<'g>> {
    let graph = search.graph;
    if Rule::Unreachable.level_in(search.levels) == Level::Off {
        return Vec::new();
    }

    // Behind a file that cannot be read, anything may be in use.
    let doubts = graph.reach_doubts();
    let is_certain = |asset: &AssetId| {
        doubts
            .iter()
            .all(|doubt| !graph.sees(graph.file(doubt.file).project, graph.asset(*asset).project))
    };
    let finding = |asset| search.finding(Rule::Unreachable, asset, graph.asset(asset).site, Detail::Plain);
    graph.unreachable().filter(is_certain).map(finding).collect()
}
