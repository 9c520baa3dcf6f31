//! `clean`: removes unreachable assets, once it has shown that nothing reachable changes.

mod plan;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};
use clap::Args;

use super::reading::Reading;
use super::shared::{Shared, Source};
use super::unused;
use crate::assemble;
use crate::cleanup::is_our_output;
use crate::gate::Subject;
use crate::load::Loader;
use crate::output::escape::{self, terminal};
use crate::output::unused::Unused;
use crate::paths::Extension;
use crate::snapshot::{Change, Mode, Repo, replace_file};
use crate::text::count;
use plan::{Others, Plan};

/// Past this, the command that undoes a cleanup reads its paths from a file.
const LONGEST_PATH_LIST: usize = 2000;
const MOST_SPARED: usize = 10;

#[derive(Args)]
pub struct Arguments {
    /// Only assets in these files, folders or globs, from the current folder
    paths: Vec<PathBuf>,
    /// Remove the assets from the index and the working tree
    #[arg(long, conflicts_with_all = ["rev", "worktree"])]
    apply: bool,
    /// List every asset, also those in a wholly unused folder
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    source: Source,
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let (mut loader, subject) = shared.load(repo, arguments.source.target())?;
    let head = loader.commit(subject.tip)?;
    let changes = if subject.is_commit || subject.is_worktree {
        Vec::new()
    } else {
        changes_on_disk(&loader, &subject)?
    };
    let worktree = loader.patch(&subject.inventory, changes)?;
    if let Some(error) = &worktree.config_error {
        bail!("in the working tree, {error}");
    }
    let unwatched = if subject.is_commit {
        Default::default()
    } else {
        repo.unwatched()?.into_iter().collect()
    };
    let plan = make_plan(
        &loader,
        &subject,
        &Others {
            head: &head,
            worktree: &worktree,
            unwatched,
        },
        shared,
        arguments,
        out,
    )?;
    if plan.removed.is_empty() && plan.rewritten.is_empty() {
        return Ok(writeln!(out, "Nothing to remove.")?);
    }
    plan.prove(&mut loader, &subject, &subject.inventory)?;
    if !std::sync::Arc::ptr_eq(&worktree, &subject.inventory) {
        plan.prove(&mut loader, &subject, &worktree)?;
    }
    let summary = format!(
        "{}: {} to delete, {} to edit",
        plan.total,
        count(plan.removed.len(), "file"),
        count(plan.rewritten.len(), "manifest")
    );
    if !arguments.apply {
        return Ok(writeln!(
            out,
            "{summary}. Nothing reachable changes.\nThis is only the plan; `assetgate clean --apply` carries it out."
        )?);
    }
    writeln!(out, "{summary}.")?;
    apply(repo, &subject, &plan, out)
}

/// A list that someone saved from `unused` names every asset on it, and uses none.
fn changes_on_disk(loader: &Loader, subject: &Subject) -> Result<Vec<Change>> {
    let is_saved_list = |change: &Change| {
        let is_untracked = loader.store.file_at(&subject.inventory.files, &change.path).is_none();
        let is_text = matches!(
            Extension::of(&change.path).as_str(),
            "" | "txt" | "json" | "log" | "md" | "html"
        );
        let entry = change
            .entry
            .filter(|entry| is_untracked && is_text && entry.mode == Mode::File);
        entry.is_some_and(|entry| {
            loader
                .blobs
                .require(entry.id, &change.path)
                .is_ok_and(|bytes| is_our_output(&bytes))
        })
    };
    let mut changes = loader.repo.worktree_changes()?;
    changes.retain(|change| !is_saved_list(change));
    Ok(changes)
}

fn make_plan(
    loader: &Loader,
    subject: &Subject,
    others: &Others,
    shared: &Shared,
    arguments: &Arguments,
    out: &mut dyn Write,
) -> Result<Plan> {
    let store = &loader.store;
    let is_apart = !std::ptr::eq(others.worktree, &*subject.inventory);
    let (graph, on_disk) = rayon::join(
        || assemble::link(store, &subject.inventory),
        || is_apart.then(|| assemble::link(store, others.worktree)),
    );
    subject.require_judgeable(&graph, loader.repo)?;
    let reading = Reading {
        loader,
        subject,
        graph: &graph,
    };
    for graph in [&graph].into_iter().chain(&on_disk) {
        Reading { graph, ..reading }.require_roots(|fault| fault.blurs_reach)?;
    }

    let (proof, is_wanted) = (
        reading.prove(&shared.levels(), false)?,
        unused::filter(&reading, &arguments.paths)?,
    );
    let (plan, chosen, spared) = Plan::new(loader, &proof, on_disk.as_ref(), others, &is_wanted)?;
    let (listing, asked) = (
        Unused::new(&proof, |asset| chosen[asset as usize]),
        Unused::new(&proof, &is_wanted),
    );
    if let Some(spot) = asked.blind_spots().next().filter(|_| listing.unreachable.is_empty()) {
        return Err(reading.refusal(spot));
    }
    listing.write_unreachable(out, arguments.all)?;
    asked.write_blind_spots(out)?;

    asked.write_held_back(out, arguments.all)?;

    let shown = if arguments.all {
        spared.len()
    } else {
        spared.len().min(MOST_SPARED)
    };
    for (asset, why) in &spared[..shown] {
        writeln!(out, "{}", terminal(&format!("Keeping {}: {why}.", graph.id(*asset))))?;
    }
    if shown < spared.len() {
        writeln!(out, "Keeping {} more; --all lists them.", spared.len() - shown)?;
    }
    Ok(Plan {
        total: listing.total(),
        ..plan
    })
}

/// The way back is printed first, and HEAD holds all that goes, so an interruption loses nothing.
fn apply(repo: &Repo, subject: &Subject, plan: &Plan, out: &mut dyn Write) -> Result<()> {
    let edited: Vec<BString> = plan.rewritten.iter().map(|(path, _)| path.clone()).collect();
    let touched = [plan.removed.as_slice(), &edited].concat();
    touched.iter().try_for_each(|path| repo.writable(path).map(drop))?;
    repo.require_unlocked_index()?;
    let mut paths = format!("-- {}", escape::pathspecs(&touched, repo.is_at_root()));
    if paths.len() > LONGEST_PATH_LIST {
        let list: Vec<u8> = touched
            .iter()
            .flat_map(|path| [b":(top,literal)", path.as_slice(), b"\0"].concat())
            .collect();
        let file = repo
            .common_dir()
            .join(format!("assetgate-undo/{:016x}", crate::store::hash_of(&list)));
        replace_file(&file, &list)?;
        paths = format!(
            "--pathspec-file-nul --pathspec-from-file={}",
            escape::shell(file.as_os_str().as_encoded_bytes())
        );
    }
    let source = subject.tip.map(|tip| tip.short()).unwrap_or_default();
    writeln!(
        out,
        "To undo it:\n    git restore --source={source} --staged --worktree {paths}"
    )?;
    out.flush()?;
    touched.iter().try_for_each(|path| repo.require_removable(path))?;

    for (path, content) in &plan.rewritten {
        let on_disk = repo.writable(path)?;
        // Git may have changed the line endings on checkout.
        let has_crlf = !content.contains(&b'\r') && std::fs::read(&on_disk).is_ok_and(|old| old.contains_str("\r\n"));
        replace_file(
            &on_disk,
            &if has_crlf {
                content.replace("\n", "\r\n")
            } else {
                content.clone()
            },
        )?;
    }
    if !edited.is_empty() {
        repo.stage(&edited)?;
    }
    repo.unstage(&plan.removed)?;
    plan.removed.iter().try_for_each(|path| repo.remove_file(path))?;
    Ok(writeln!(
        out,
        "Done, and staged. Run `assetgate update` if you commit the reports."
    )?)
}
