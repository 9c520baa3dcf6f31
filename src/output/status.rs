//! What every format says about a run as a whole.

use super::View;
use crate::config::Level;
use crate::gate::Digest;
use crate::graph::Absence;
use crate::rules::{Finding, Status};
use crate::text::count;

impl View<'_> {
    /// What was compared with what.
    pub fn compared(&self) -> String {
        let (comparison, snapshots) = (self.outcome.comparison, &self.outcome.snapshots);
        let subject = comparison.subject.name();
        let Some(revision) = &comparison.baseline else {
            return match comparison.report_commit {
                Some(commit) => format!("all of {subject}, with deletions since {}", commit.short()),
                None => format!("all of {subject}, with no history of a reach report to find past deletions in"),
            };
        };
        let commits: Vec<String> = snapshots
            .pasts
            .iter()
            .filter(|past| past.is_baseline)
            .filter_map(|past| Some(past.commit?.short()))
            .collect();
        let baseline = match commits.as_slice() {
            [] => format!("{revision} (no commit yet)"),
            [commit] if revision.starts_with(commit) && revision.chars().all(char::is_alphanumeric) => commit.clone(),
            [commit] => format!("{revision} ({commit})"),
            _ => format!("{revision} and what is merged in ({})", commits.join(", ")),
        };
        let is_same = snapshots
            .baselines()
            .any(|baseline| std::ptr::eq(baseline, snapshots.graph));
        format!(
            "{subject} against {baseline}{}",
            if is_same { ", which is the same" } else { "" }
        )
    }

    pub fn verdict_word(&self) -> &'static str {
        if self.passes() { "passed" } else { "blocked" }
    }

    pub fn summary(&self) -> String {
        format!("Checked {}: {}; {}.", self.compared(), self.tally(), self.digests())
    }

    /// Errors first.
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding<'_>> {
        self.outcome
            .verdict
            .findings
            .iter()
            .filter(|finding| finding.status == Status::New)
    }

    pub fn with_status(&self, status: Status) -> usize {
        self.outcome
            .verdict
            .findings
            .iter()
            .filter(|finding| finding.status == status)
            .count()
    }

    pub fn external_count(&self) -> usize {
        self.outcome
            .snapshots
            .graph
            .links
            .missing
            .iter()
            .filter(|missing| missing.absence == Absence::External)
            .count()
    }

    /// How much was checked, and how much is not shown.
    pub fn tally(&self) -> String {
        let (verdict, graph) = (&self.outcome.verdict, self.outcome.snapshots.graph);
        let warnings = verdict
            .findings
            .iter()
            .filter(|finding| finding.status == Status::New && finding.level == Level::Warning)
            .count();
        let mut parts = vec![count(
            graph.assets.iter().filter(|asset| asset.is_listed()).count(),
            "asset",
        )];
        parts.extend((warnings > 0).then(|| count(warnings, "warning")));
        let counts = [
            (self.with_status(Status::Inherited), "inherited"),
            (self.with_status(Status::Accepted), "accepted"),
            (verdict.switched_off.len(), "switched off"),
            (self.external_count(), "external"),
            (verdict.mended.len(), "mended"),
            (verdict.idle_entries, "accepted but gone"),
        ];
        parts.extend(
            counts
                .iter()
                .filter(|(number, _)| *number > 0)
                .map(|(number, what)| format!("{number} {what}")),
        );
        parts.join(", ")
    }

    pub fn digests(&self) -> String {
        let describe = |name: &str, digest: &Digest| match (&digest.current, &digest.committed) {
            (Some(current), Some(committed)) if current != committed => {
                format!("{name} digest {current} (drifted from {committed})")
            }
            (current, _) => format!("{name} digest {}", current.as_deref().unwrap_or_default()),
        };
        let (cycle, reach) = (&self.outcome.cycle_digest, &self.outcome.reach_digest);
        if cycle.current.is_none() {
            return "digests are not comparable while content is unread".into();
        }
        let state = match (&cycle.committed, &reach.committed) {
            (Some(_), Some(_)) if !self.outcome.has_drifted() => ", as committed",
            (None, None) => ", none committed",
            _ => "; `assetgate update` refreshes the reports",
        };
        format!("{}, {}{state}", describe("cycle", cycle), describe("reach", reach))
    }
}
