//! The searches that several rules share.

mod broken_references;
pub mod wording;

use std::cell::OnceCell;

use foldhash::HashSet;

use super::Rule;
use super::finding::{Detail, End, Finding};
use super::snapshots::Snapshots;
use crate::graph::{Damage, FaultKind, Looping, Site};

pub struct Search<'g> {
    snapshots: Snapshots<'g>,
    broken_references: OnceCell<Vec<Finding<'g>>>,
}

impl<'g> std::ops::Deref for Search<'g> {
    type Target = Snapshots<'g>;

    fn deref(&self) -> &Snapshots<'g> {
        &self.snapshots
    }
}

impl<'g> Search<'g> {
    pub fn new(snapshots: Snapshots<'g>) -> Self {
        Self {
            snapshots,
            broken_references: OnceCell::new(),
        }
    }

    /// The references without a target that fall under `rule`.
    pub fn broken_references(&self, rule: Rule) -> Vec<Finding<'g>> {
        let all = self.broken_references.get_or_init(|| broken_references::find(self));
        all.iter().filter(|finding| finding.rule == rule).copied().collect()
    }

    /// The faults of one kind that the readers found, each once.
    pub fn faults(&self, rule: Rule, kind: FaultKind) -> Vec<Finding<'g>> {
        let (graph, mut seen) = (self.graph, HashSet::default());
        let findings = graph
            .links
            .faults
            .iter()
            .filter(|fault| fault.kind == kind)
            .map(|fault| {
                let finding = self.finding(rule, fault.asset, fault.site, Detail::Fault(fault));
                let from = if fault.subject.is_some() {
                    End::named(graph.text(fault.subject))
                } else {
                    finding.from
                };
                Finding {
                    from,
                    to: End::named(graph.text(fault.to)),
                    ..finding
                }
            });
        findings
            .filter(|finding| seen.insert((finding.from.id, finding.to.id)))
            .collect()
    }

    /// A loop's identity is its edges, so each reference on one is a finding.
    pub fn loops(&self, rule: Rule, looping: Looping) -> Vec<Finding<'g>> {
        let (graph, mut seen) = (self.graph, HashSet::default());
        let components = graph.components(looping);
        if !components.has_loop {
            return Vec::new();
        }

        let steps = graph.links.references.iter().filter(|step| {
            step.kind.looping == looping
                && components.is_on_loop(step)
                && seen.insert((step.from, step.to, step.kind.name))
        });
        let findings = steps.map(|step| {
            let finding = self.finding(rule, step.from, step.site, Detail::Loop(step));
            Finding {
                to: End::of(graph, step.to),
                kind: step.kind.name,
                ..finding
            }
        });
        findings.collect()
    }

    pub fn unreadable(&self, rule: Rule, Damage { file, asset, remark }: &Damage) -> Finding<'g> {
        self.finding(
            rule,
            *asset,
            Site {
                file: *file,
                line: remark.line,
            },
            Detail::Unreadable(remark.note, remark.text),
        )
    }
}
