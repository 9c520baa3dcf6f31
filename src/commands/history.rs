//! `history`: replays the gate over past commits.

use std::io::Write;

use anyhow::{Result, bail};
use clap::Args;
use serde_json::json;

use super::reading::Format;
use super::shared::Shared;
use crate::gate::{Comparison, Subject};
use crate::load::Loader;
use crate::output::json::{self, FindingRow};
use crate::output::{Explainer, escape, human};
use crate::snapshot::{Commit, Repo};
use crate::text::count;

const MOST_BLOCKS: usize = 3;
/// Commits are linked side by side, as many at a time as hold about this many files in all.
const FILES_AT_A_TIME: usize = 100_000;

#[derive(Args)]
pub struct Arguments {
    /// A revision, or a range such as v1.0..main; only first parents are followed
    #[arg(default_value = "HEAD")]
    range: String,
    /// Replay only the newest N commits
    #[arg(short = 'n', long, value_name = "N")]
    max_count: Option<usize>,
    /// Show every problem of each commit
    #[arg(long)]
    all: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Default)]
struct Tally {
    blocked: usize,
    /// Commits with no project, an invalid config, or no parent in this clone.
    unjudged: usize,
    rows: Vec<serde_json::Value>,
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let commits = repo.first_parents(&arguments.range, arguments.max_count.unwrap_or(usize::MAX))?;
    let Some(newest) = commits.first() else {
        bail!(
            "the range `{}` holds no commit. Name the older end first.",
            arguments.range
        )
    };
    let mut loader = shared.loader(repo)?;
    loader.start_at(Some(*newest))?;
    loader.cache_write()();
    let newest = Subject::of_commit(&mut loader, *newest)?.inventory;
    let batch_size = (FILES_AT_A_TIME / newest.files.len().max(1)).clamp(1, 64);
    loader.find_config(newest, shared.config.as_deref())?;
    let mut tally = Tally::default();
    for batch in commits.chunks(batch_size) {
        replay(&mut loader, shared, arguments, batch, &mut tally, out)?;
        out.flush()?;
    }
    if tally.unjudged == commits.len() {
        bail!(
            "no commit in `{}` could be judged. Run `assetgate check --rev HEAD` to see why, or deepen a shallow clone.",
            arguments.range
        );
    }
    if arguments.format == Format::Json {
        return json::write_value(
            out,
            &json!({"version": json::VERSION, "commits": commits.len(), "unjudged": tally.unjudged, "blocked": tally.rows}),
        );
    }
    let unjudged = match tally.unjudged {
        0 => String::new(),
        number => {
            format!(" It could not judge {number}, which had no project, an invalid config or no parent in this clone.")
        }
    };
    Ok(writeln!(
        out,
        "The gate would have blocked {} of {}.{unjudged}",
        tally.blocked,
        count(commits.len(), "commit")
    )?)
}

fn replay(
    loader: &mut Loader,
    shared: &Shared,
    arguments: &Arguments,
    commits: &[Commit],
    tally: &mut Tally,
    out: &mut dyn Write,
) -> Result<()> {
    let repo = loader.repo;
    let parents: Vec<Vec<Commit>> = commits.iter().map(|commit| repo.parents(*commit)).collect();
    let walked: Vec<Commit> = commits
        .iter()
        .chain(parents.last().and_then(|parents| parents.first()))
        .copied()
        .collect();
    loader.walk(&walked)?;
    let mut comparisons = Vec::new();
    for (commit, parents) in commits.iter().zip(&parents) {
        let subject = Subject::of_commit(loader, *commit)?;
        if subject.inventory.config_error.is_some() || parents.is_empty() && repo.is_cut_off(*commit) {
            tally.unjudged += 1;
            continue;
        }
        let others = parents.iter().skip(1).map(|parent| (Some(*parent), false));
        let earlier: Vec<_> = [(parents.first().copied(), true)].into_iter().chain(others).collect();
        comparisons.push((*commit, Comparison::between(loader, subject, &earlier)?));
    }
    let graphs = Comparison::link_all(loader, comparisons.iter().map(|(_, comparison)| comparison));
    for (commit, comparison) in &comparisons {
        comparison.verdict_on(loader, &graphs, &shared.levels(), |snapshots, verdict| -> Result<()> {
            let blocking = verdict.findings.iter().filter(|finding| finding.blocks());
            if !comparison.subject.is_judgeable(snapshots.graph) {
                tally.unjudged += 1;
                return Ok(());
            } else if blocking.clone().next().is_none() {
                return Ok(());
            }
            tally.blocked += 1;
            let (explainer, subject) = (
                Explainer::new(snapshots.graph, repo, &loader.blobs, false),
                repo.subject(*commit),
            );
            if arguments.format == Format::Json {
                let findings: Vec<_> = blocking.map(|finding| FindingRow::new(&explainer, finding)).collect();
                tally
                    .rows
                    .push(json!({"commit": commit.to_string(), "subject": subject, "findings": findings}));
                return Ok(());
            }
            writeln!(out, "{} {}", commit.short(), escape::terminal(&subject))?;
            let groups = explainer.groups(blocking);
            let shown = if arguments.all {
                groups.len()
            } else {
                groups.len().min(MOST_BLOCKS)
            };
            for group in &groups[..shown] {
                let mut block = explainer.block(group, if arguments.all { usize::MAX } else { 3 });
                // Advice on mending is no use after the fact.
                block.notes.clear();
                human::write_block(out, &block)?;
            }
            if shown < groups.len() {
                writeln!(
                    out,
                    "... and {} in this commit.\n",
                    count(groups.len() - shown, "more problem")
                )?;
            }
            Ok(())
        })?;
    }
    Ok(())
}
