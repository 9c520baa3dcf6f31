//! `accept`: records the findings that now block. It touches no report.

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::Exit;
use super::out_files::{OutFiles, require_no_unstaged_entries};
use super::shared::Shared;
use crate::gate::{Comparison, Ledger, Target, can_accept};
use crate::output::{Explainer, escape, human};
use crate::rules::Finding;
use crate::snapshot::Repo;

#[derive(Args, Default)]
pub struct Arguments {
    /// Accept only what is new since the merge base with REV
    #[arg(long, value_name = "REV")]
    baseline: Option<String>,
    /// Why, in your own words; it is kept beside each new entry
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<Exit> {
    let (mut loader, subject) = shared.load(repo, Target::Index)?;
    let mut comparison = Comparison::load(&mut loader, subject, arguments.baseline.as_deref())?;
    comparison.judge(&mut loader, &shared.levels(), |loader, outcome| {
        let (ledger, verdict) = (&outcome.comparison.ledger, &outcome.verdict);
        let explainer = Explainer::new(outcome.snapshots.graph, repo, &loader.blobs, true);
        let (accepted, refused): (Vec<&Finding>, Vec<_>) = outcome.blocking().partition(|finding| can_accept(finding));
        if accepted.is_empty() {
            writeln!(out, "Nothing to accept in what is staged.")?;
        } else {
            // A report that stood in for the ledger stops counting once the ledger exists.
            let kept = match ledger.stand_in {
                Some(_) => verdict.surviving_entries(outcome.snapshots, ledger, &loader.blobs),
                None => ledger.entries.clone(),
            };
            let content =
                Ledger::render(verdict.accepting_blocks(kept, arguments.reason.as_deref().unwrap_or_default()))?;
            require_no_unstaged_entries(repo, outcome.comparison, &content)?;
            let mut files = OutFiles::default();
            files.add(&outcome.snapshots.graph.inventory.config.settings.out.accepted, content);
            files.write_and_stage(repo)?;
            let lines = accepted
                .iter()
                .map(|finding| format!("[{}] {}", finding.rule, explainer.message(finding)));
            human::write_list(out, "Accepted", lines, 10)?;
            writeln!(out, "Wrote and staged {}.", escape::terminal(&files.paths()))?;
        }
        for group in explainer.groups(refused.iter().copied()) {
            writeln!(out, "Unread content cannot be accepted.")?;
            human::write_block(out, &explainer.block(&group, 8))?;
        }
        Ok(if refused.is_empty() {
            Exit::Passed
        } else {
            Exit::Blocked
        })
    })
}
