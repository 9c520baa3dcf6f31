//! `missing-root` for a game that no longer names the scene that it starts with.

use super::{Case, Detail, End, Finding};
use crate::config::Rule;
use crate::graph::{Graph, Site};

pub fn find<'g>(case: &Case<'g>, findings: &mut Vec<Finding<'g>>) {
    let graph = case.graph;
    let Some(baseline) = case.baselines().next() else { return };

    for project in (0..).zip(&graph.has_start).filter(|(_, has_start)| !**has_start).map(|(project, _)| project) {
        // During a merge, a start that one parent has dropped is not this change's loss.
        let had_start =
            |other: &Graph| other.same_project(graph, project).is_some_and(|old| other.has_start[old as usize]);
        if !case.baselines().all(had_start) {
            continue;
        }

        // A demo that leaves together with its setting is sound.
        let starts = baseline.references.iter().filter(|reference| reference.kind.is_start);
        let mut ends = starts
            .filter_map(|start| graph.counterpart(baseline, start.from).zip(graph.counterpart(baseline, start.to)));
        let Some((settings, scene)) = ends.find(|(settings, _)| graph.asset(*settings).project == project) else {
            continue;
        };

        // Settings that are unreadable, or whose scene is missing, are a finding already.
        let file = graph.asset(settings).site.file;
        let names_one = graph.missing.iter().any(|missing| missing.from == settings && missing.kind.is_start);
        if !names_one && graph.store.damage(graph.file(file)).is_none() {
            let finding = case.finding(Rule::MissingRoot, settings, Site::file(file), Detail::LostStart);
            findings.push(Finding { to: End::of(graph, scene), ..finding });
        }
    }
}
