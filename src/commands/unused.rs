//! `unused`: lists what no root reaches.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use clap::Args;

use super::reading::{Format, Reading, read};
use super::shared::{Shared, Source};
use crate::cleanup::BlindSpot;
use crate::config::Patterns;
use crate::graph::{AssetId, FaultKind, Graph};
use crate::output::escape::terminal;
use crate::output::unused::Unused;
use crate::snapshot::Repo;
use crate::store::Note;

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
        reading.require_roots(|fault| fault.kind == FaultKind::NoSuchRoot)?;

        // A list does no harm, so it can be had on request. `clean` makes no such exception.
        let proof = reading.prove(&shared.levels(), true)?;
        let unused = Unused::new(&proof, filter(reading, &arguments.paths)?);
        let is_unread =
            |spot: &&BlindSpot| proof.is_held_by(spot) && spot.paths.iter().any(|path| is_unread(graph, path));
        if let Some(spot) = unused
            .blind_spots()
            .find(is_unread)
            .filter(|_| unused.unreachable.is_empty())
        {
            return Err(reading.refusal(spot));
        }

        if arguments.format == Format::Json {
            return unused.write_json(out);
        }
        unused.write_unreachable(out, arguments.all)?;
        let next = if unused.unreachable.is_empty() {
            ""
        } else {
            " `assetgate clean` plans their removal."
        };
        writeln!(out, "{} in {}.{next}", unused.total(), reading.subject.name())?;
        unused.write_blind_spots(out)?;
        if let Some(fault) = graph.links.faults.iter().find(|fault| fault.blurs_reach) {
            writeln!(out, "Some may be in use, since {}.", terminal(&fault.message))?;
        }
        unused.write_possible(out, arguments.all)
    })
}

/// Whether a reader lacks the content of a file, so that not even the graph is whole.
fn is_unread(graph: &Graph, path: &[u8]) -> bool {
    graph
        .file_at(path)
        .and_then(|file| graph.store.damage(file))
        .is_some_and(|remark| remark.note != Note::Malformed)
}

/// Tells whether an asset lies in any of the typed paths.
pub fn filter<'r>(reading: &Reading<'r>, typed: &[PathBuf]) -> Result<impl Fn(AssetId) -> bool + use<'r>> {
    let graph = reading.graph;
    let mut filters = Vec::new();
    for path in typed {
        let as_typed = crate::paths::typed(b"", path.as_os_str().as_encoded_bytes());
        let from_root = reading
            .loader
            .repo
            .path_from_root(as_typed.to_path().ok().filter(|_| path.is_relative()).unwrap_or(path));
        let from_root = from_root.unwrap_or(as_typed).to_string();
        // A folder may have brackets in its name.
        let glob = match graph
            .store
            .starting_with(&graph.inventory.files, from_root.as_bytes())
            .is_empty()
        {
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
            bail!(
                "{} matches no asset. Check the path: it starts at the current folder.",
                path.display()
            );
        }
        filters.push(is_inside);
    }
    Ok(move |asset| filters.is_empty() || filters.iter().any(|is_inside| is_inside(asset)))
}
