//! `update`: rewrites the reports. It never accepts anything.

use std::io::Write;

use anyhow::{Context, Result, bail};
use foldhash::HashSet;

use super::out_files::{OutFiles, require_no_unstaged_entries, require_replaceable};
use super::shared::Shared;
use crate::gate::reports::{self, Reports};
use crate::gate::{Comparison, Ledger, Outcome, Subject, Target};
use crate::graph::{AssetId, Graph, Traits};
use crate::load::Loader;
use crate::output::{Explainer, escape};
use crate::snapshot::Repo;
use crate::store::{Inventory, Note};
use crate::text::count;
use crate::{assemble, evidence};

pub fn run(repo: &Repo, shared: &Shared, out: &mut dyn Write) -> Result<()> {
    let (mut loader, mut subject) = shared.load(repo, Target::IndexForUpdate)?;
    let mut files = record_packages(&mut loader, &mut subject)?;
    // Only a baseline shows whether a report that stands in for the ledger hides a new loop.
    let has_ledger = loader
        .store
        .file_at(
            &subject.inventory.files,
            subject.inventory.config.settings.out.accepted.as_bytes(),
        )
        .is_some();
    let mut comparison = Comparison::load(&mut loader, subject, (!has_ledger).then_some("HEAD"))?;
    join_conflicting_ledgers(repo, &mut comparison)?;
    comparison.judge(&mut loader, &shared.levels(), |loader, outcome| {
        require_all_content(loader, outcome.snapshots.graph)?;
        let before = &outcome.comparison.ledger;
        let entries = outcome
            .verdict
            .surviving_entries(outcome.snapshots, before, &loader.blobs);
        let dropped = before.entries.len().saturating_sub(entries.len());
        add_reports(repo, outcome, Ledger::render(entries)?, &mut files)?;
        files.write_and_stage(repo)?;
        let [cycle, reach] =
            [&outcome.cycle_digest, &outcome.reach_digest].map(|digest| digest.current.clone().unwrap_or_default());
        writeln!(
            out,
            "Wrote and staged {}: cycle digest {cycle}, reach digest {reach}.",
            escape::terminal(&files.paths())
        )?;
        if dropped > 0 {
            writeln!(out, "Dropped {}, now mended.", count(dropped, "accepted finding"))?;
        }
        Ok(())
    })
}

/// The reports depend on the record of packages, so the subject gets the new one first.
pub fn record_packages(loader: &mut Loader, subject: &mut Subject) -> Result<OutFiles> {
    let mut files = OutFiles::default();
    let inventory = subject.inventory.clone();
    // A conflicted record is read as HEAD has it, and so is always written afresh.
    if let Some(record) = evidence::record_packages(&loader.store, &inventory, loader.repo) {
        files.add(&inventory.config.settings.out.packages, record);
    }
    for (path, content) in &files.0 {
        subject.inventory = loader.with_content(&inventory, path.as_bytes(), content.as_bytes())?;
    }
    Ok(files)
}

/// Whatever either side of a merge accepted stays accepted.
fn join_conflicting_ledgers(repo: &Repo, comparison: &mut Comparison) -> Result<()> {
    let path = &comparison.subject.inventory.config.settings.out.accepted;
    if comparison
        .subject
        .conflicts
        .iter()
        .any(|conflict| conflict == path.as_str())
    {
        comparison.ledger = Ledger::default();
        for side in repo.conflict_sides(path) {
            comparison
                .ledger
                .entries
                .extend(Ledger::parse(&side).with_context(|| format!("one side of {path} is invalid"))?);
        }
        comparison.ledger.entries.sort();
        comparison.ledger.entries.dedup();
    }
    Ok(())
}

pub fn require_all_content(loader: &Loader, graph: &Graph) -> Result<()> {
    let unread: Vec<_> = graph
        .links
        .damaged
        .iter()
        .filter(|damage| damage.remark.note != Note::Malformed && graph.is_judged(damage.asset))
        .collect();
    let Some(first) = unread.first() else { return Ok(()) };
    let advice = Explainer::new(graph, loader.repo, &loader.blobs, true).how_to_read(&unread);
    bail!(
        "{} cannot be read, such as {}.\n{advice}",
        count(unread.len(), "file"),
        graph.path(first.file)
    );
}

pub fn add_reports(repo: &Repo, outcome: &Outcome, ledger: String, files: &mut OutFiles) -> Result<()> {
    let graph = outcome.snapshots.graph;
    let paths = &graph.inventory.config.settings.out;
    require_no_unstaged_entries(repo, outcome.comparison, &ledger)?;
    let whole = Reports::new(graph);
    let (cycle, reach) = rayon::join(
        || reports::render(&whole.cycle_report()),
        || {
            let (inventory, dropped) = without(graph, whole.by_reach(false));
            reports::render(&whole.reach_report(&Reports::new(&assemble::link_without(
                graph.store,
                &inventory,
                &dropped,
            ))))
        },
    );
    // The ledger goes first: without it, a new cycle report would accept all that it lists.
    files.add(&paths.accepted, ledger);
    for (path, report) in [(&paths.cycle, cycle?), (&paths.reach, reach?)] {
        require_replaceable(repo, outcome.comparison, graph, path)?;
        files.add(path, report);
    }
    Ok(())
}

/// The snapshot without these assets' files, and the ids to leave out of its manifests.
fn without(graph: &Graph, assets: impl Iterator<Item = AssetId>) -> (Inventory, HashSet<crate::store::Name>) {
    let mut stays = vec![true; graph.inventory.files.len()];
    let mut dropped = HashSet::default();
    for asset in assets {
        if graph.has_traits(asset, Traits::DECLARED) {
            dropped.insert(graph.asset(asset).id);
        } else {
            graph.files_of(asset).for_each(|file| stays[file as usize] = false);
        }
    }
    let files = graph
        .inventory
        .files
        .iter()
        .zip(stays)
        .filter(|(_, stays)| *stays)
        .map(|(file, _)| *file)
        .collect();
    (
        Inventory {
            files,
            ..graph.inventory.clone()
        },
        dropped,
    )
}
