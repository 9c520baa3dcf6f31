//! `cycle` and `risky-cycle`. A loop's identity is its edges, so each reference on one is a finding.

use foldhash::HashSet;

use super::{Case, Detail, End, Finding};
use crate::config::Rule;
use crate::graph::Looping;

pub fn find<'g>(case: &Case<'g>, findings: &mut Vec<Finding<'g>>) {
    let graph = case.graph;
    if !graph.components(Looping::Risky).has_loop {
        return;
    }
    let mut seen = HashSet::default();
    for reference in &graph.references {
        let rule = match reference.kind.looping {
            Looping::Fatal => Rule::Cycle,
            Looping::Risky => Rule::RiskyCycle,
            _ => continue,
        };
        let kind = reference.kind.name;
        if graph.components(reference.kind.looping).is_on_loop(reference)
            && seen.insert((reference.from, reference.to, kind))
        {
            let finding = case.finding(rule, reference.from, reference.site, Detail::Loop(reference));
            findings.push(Finding { to: End::of(graph, reference.to), kind, ..finding });
        }
    }
}
