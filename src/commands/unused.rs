//! `unused`: lists what no root reaches.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use clap::Args;

use super::arguments::{Shared, Source};
use super::reading::{Format, Reading, read};
use crate::config::{Level, Patterns, Rule};
use crate::graph::AssetId;
use crate::output::escape::terminal;
use crate::output::unused::Unused;
use crate::snapshot::Repo;
use crate::store::Note;
use crate::text::count;

#[derive(Args)]
pub struct Arguments {
    /// Only assets in these files, folders or globs, from the current folder
    paths: Vec<PathBuf>,
    /// List every asset, also those in a wholly unused folder
    #[arg(long)]
    all: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: Source,
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    read(repo, shared, &arguments.source, |reading| {
        let graph = reading.graph;
        // A list does no harm, so it can be had on request. `clean` makes no such exception.
        let is_strict =
            graph.inventory.config.settings.rules.overridden_by(&shared.levels()).of(Rule::Unread) == Level::Error;
        reading.require_known_reach(
            |doubt| is_strict && doubt.note != Note::Malformed,
            |fault| fault.rule == Rule::MissingRoot,
        )?;
        let unused = Unused::new(graph, &reading.loader.blobs, filter(reading, &arguments.paths)?);
        if arguments.format == Format::Json {
            return unused.write_json(out);
        }
        unused.write_unreachable(out, arguments.all)?;
        let next = if unused.unreachable.is_empty() { "" } else { " `assetgate clean` plans their removal." };
        writeln!(out, "{} in {}.{next}", unused.total(), reading.subject.name())?;
        let doubts = graph.reach_doubts();
        if let Some(first) = doubts.first() {
            let example = graph.path(first.file).to_str_lossy();
            writeln!(
                out,
                "Some may be needed by {} in use that cannot be read whole, such as {}.",
                count(doubts.len(), "file"),
                terminal(&example)
            )?;
        }
        if let Some(fault) = graph.faults.iter().find(|fault| fault.blurs_reach) {
            writeln!(out, "Some may be in use, since {}.", terminal(&fault.message))?;
        }
        unused.write_possible(out, arguments.all)
    })
}

/// Tells whether an asset lies in any of the typed paths.
pub fn filter<'r>(reading: &Reading<'r>, typed: &[PathBuf]) -> Result<impl Fn(AssetId) -> bool + use<'r>> {
    let graph = reading.graph;
    let mut filters = Vec::new();
    for path in typed {
        let as_typed = crate::paths::typed(b"", path.as_os_str().as_encoded_bytes());
        let from_root =
            reading.loader.repo.path_from_root(as_typed.to_path().ok().filter(|_| path.is_relative()).unwrap_or(path));
        let from_root = from_root.unwrap_or(as_typed).to_string();
        // A folder may have brackets in its name.
        let glob = match graph.store.starting_with(&graph.inventory.files, from_root.as_bytes()).is_empty() {
            _ if from_root.is_empty() => "**".into(),
            true => from_root,
            false => globset::escape(&from_root),
        };
        let filter = Patterns::with_contents(&[glob])?;
        let is_inside = move |asset: AssetId| {
            let mut files = graph.files_of(asset).chain([graph.asset(asset).site.file]);
            filter.matches(graph.id(asset)) || files.any(|file| filter.matches(graph.path(file)))
        };
        if !graph.asset_ids().any(&is_inside) {
            bail!("{} matches no asset. Check the path: it starts at the current folder.", path.display());
        }
        filters.push(is_inside);
    }
    Ok(move |asset| filters.is_empty() || filters.iter().any(|is_inside| is_inside(asset)))
}
