//! `uses` and `used-by`: an asset's dependencies, and its referrers.

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use bstr::ByteSlice;
use clap::Args;
use rayon::prelude::*;
use serde_json::json;

use super::reading::{Format, read};
use super::shared::{Shared, Source};
use crate::graph::{Absence, Direction, Strength};
use crate::output::escape::{terminal, terminal_line};
use crate::output::graph::{step_json, step_text};
use crate::output::{json, size_of, size_text};
use crate::snapshot::Repo;
use crate::text::count;

#[derive(Args)]
pub struct Arguments {
    /// A path from the current folder, an id, a GUID, a UID or a res:// path
    asset: OsString,
    /// Go on through every further reference, guesses aside
    #[arg(short, long)]
    transitive: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: Source,
}

pub fn run(
    repo: &Repo,
    shared: &Shared,
    arguments: &Arguments,
    direction: Direction,
    out: &mut dyn Write,
) -> Result<()> {
    read(repo, shared, &arguments.source, |reading| {
        let (graph, blobs, asset) = (reading.graph, &reading.loader.blobs, reading.require(&arguments.asset)?);
        let all_sure = || graph.walk(asset, direction, usize::MAX, Strength::Mention);
        let steps = if arguments.transitive {
            all_sure()
        } else {
            graph.walk(asset, direction, 1, Strength::Guess)
        };
        let sizes: Vec<u64> = steps
            .par_iter()
            .map(|step| size_of(graph, blobs, direction.far_end(step)))
            .collect();
        let pulled_in = (direction == Direction::Uses).then(|| {
            all_sure()
                .par_iter()
                .map(|step| size_of(graph, blobs, step.to))
                .sum::<u64>()
        });
        let missing = graph
            .links
            .missing
            .iter()
            .filter(|missing| direction == Direction::Uses && missing.from == asset);
        let missing: Vec<_> = missing
            .filter(|missing| {
                matches!(
                    missing.absence,
                    Absence::Unexplained | Absence::NotInPackages | Absence::Unknown(_)
                )
            })
            .map(|missing| graph.text(missing.written).to_str_lossy())
            .collect();
        if arguments.format == Format::Json {
            let row = |(step, bytes)| json!({"id": graph.id(direction.far_end(step)).to_str_lossy(), "bytes": bytes, "reference": step_json(graph, step)});
            let assets: Vec<_> = steps.iter().zip(&sizes).map(row).collect();
            let id = graph.id(asset).to_str_lossy();
            return json::write_value(
                out,
                &json!({"version": json::VERSION, "id": id, "assets": assets, "missing": missing, "bytesPulledIn": pulled_in}),
            );
        }
        for (step, bytes) in steps.iter().zip(sizes) {
            writeln!(
                out,
                "{:>10}  {}",
                size_text(bytes),
                step_text(graph, step, direction.far_end(step))
            )?;
        }
        for written in missing {
            writeln!(out, "{:>10}  {}", "absent", terminal(&written))?;
        }
        let (id, assets, how) = (
            graph.id(asset),
            count(steps.len(), "asset"),
            if arguments.transitive { "in all" } else { "directly" },
        );
        let summary = match pulled_in {
            Some(bytes) => format!(
                "{id} uses {assets} {how}. It pulls in {}, beside its own {}.",
                size_text(bytes),
                size_text(size_of(graph, blobs, asset))
            ),
            None => format!("{id} is used by {assets} {how}."),
        };
        Ok(writeln!(out, "{}", terminal_line(&summary))?)
    })
}
