//! `init`: adopts the gate in one step.

mod hiding;

use std::io::Write;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use clap::Args;

use super::hook;
use super::out_files::require_no_unstaged_entries;
use super::shared::Shared;
use super::update::{add_reports, record_packages, require_all_content};
use crate::config;
use crate::gate::{Comparison, Ledger, Target, can_accept};
use crate::graph::Graph;
use crate::output::{Explainer, escape, human};
use crate::snapshot::Repo;
use crate::text::count;

const NEW_CONFIG: &str =
    "{\n  \"roots\": [],\n  \"links\": [],\n  \"external\": [],\n  \"exclude\": [],\n  \"rules\": {}\n}\n";
const MOST_PROJECTS: usize = 10;

#[derive(Args)]
pub struct Arguments {
    /// Leave the git hooks alone
    #[arg(long)]
    no_hooks: bool,
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let (mut loader, mut subject) = shared.load(repo, Target::Index)?;
    let inventory = subject.inventory.clone();
    let mut files = record_packages(&mut loader, &mut subject)?;
    if inventory.config_file().is_none() {
        let is_capitalised = !loader.store.starting_with(&inventory.files, b"Config/").is_empty();
        // A second folder that differs only in case cannot be checked out on Windows or macOS.
        let path = if is_capitalised {
            config::CAPITALISED_PATH
        } else {
            config::DEFAULT_PATH
        };
        match std::fs::read(repo.writable(path.as_bytes())?) {
            Ok(own) if own != NEW_CONFIG.as_bytes() => {
                subject.inventory = loader.with_content(&subject.inventory, path.as_bytes(), &own)?;
                if let Some(error) = &subject.inventory.config_error {
                    bail!("{error}");
                }
                files.add(path, own.to_str_lossy().into());
            }
            _ => files.add(path, NEW_CONFIG.into()),
        }
    }
    let mut comparison = Comparison::load(&mut loader, subject, None)?;
    comparison.judge(&mut loader, &shared.levels(), |loader, outcome| {
        let (graph, verdict) = (outcome.snapshots.graph, &outcome.verdict);
        let kept = verdict.surviving_entries(outcome.snapshots, &outcome.comparison.ledger, &loader.blobs);
        let ledger = Ledger::render(verdict.accepting_blocks(kept, ""))?;
        let incomplete = require_all_content(loader, graph).err();
        if incomplete.is_some() {
            require_no_unstaged_entries(repo, outcome.comparison, &ledger)?;
            files.add(&graph.inventory.config.settings.out.accepted, ledger);
        } else {
            add_reports(repo, outcome, ledger, &mut files)?;
        }
        hiding::hide_our_files(repo, graph, &mut files, out)?;
        files.write_and_stage(repo)?;
        describe_projects(graph, out)?;
        let explainer = Explainer::new(graph, repo, &loader.blobs, true);
        let accepted: Vec<_> = outcome.blocking().filter(|finding| can_accept(finding)).collect();
        let lines = accepted
            .iter()
            .map(|finding| format!("[{}] {}", finding.rule, explainer.message(finding)));
        human::write_list(out, "So that only new faults block, accepted", lines, 10)?;
        if accepted.is_empty() {
            writeln!(out, "There was nothing to accept.")?;
        }
        if let Some(why) = incomplete {
            let why: Vec<String> = why.to_string().lines().map(escape::terminal_line).collect();
            writeln!(
                out,
                "The reports are left for `assetgate update`, since {}",
                why.join("\n")
            )?;
        }
        Ok(writeln!(out, "Wrote and staged {}.", escape::terminal(&files.paths()))?)
    })?;
    if !arguments.no_hooks
        && let Err(error) = hook::install(repo, shared, out)
    {
        writeln!(out, "The hooks are not installed: {error:#}")?;
    }
    Ok(writeln!(
        out,
        "Next, commit these files. Each teammate runs `assetgate hook install` once."
    )?)
}

fn describe_projects(graph: &Graph, out: &mut dyn Write) -> Result<()> {
    let mut sizes = vec![0; graph.inventory.projects.len()];
    graph
        .assets
        .iter()
        .filter(|asset| asset.is_listed())
        .for_each(|asset| sizes[asset.project as usize] += 1);
    let projects: Vec<_> = graph
        .inventory
        .projects
        .iter()
        .zip(sizes)
        .filter(|(_, size)| *size > 0)
        .collect();
    for (project, size) in projects.iter().take(MOST_PROJECTS) {
        let place = if project.root.is_empty() {
            "the repository's root".into()
        } else {
            project.root.to_str_lossy()
        };
        let noun = if project.is_package { "package" } else { "project" };
        match project.engine {
            "" => writeln!(out, "Found {} in manifests.", count(*size, "asset"))?,
            engine => writeln!(
                out,
                "Found the {engine} {noun} in {}, with {}.",
                escape::terminal(&place),
                count(*size, "asset")
            )?,
        }
    }
    if projects.len() > MOST_PROJECTS {
        writeln!(out, "Found {}.", count(projects.len() - MOST_PROJECTS, "more project"))?;
    }
    Ok(())
}
