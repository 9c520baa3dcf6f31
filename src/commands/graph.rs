//! `graph`: prints the graph, whole or around one asset.

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use clap::{Args, ValueEnum};
use foldhash::HashSet;

use super::arguments::{Shared, Source};
use super::reading::read;
use crate::graph::{AssetId, Direction};
use crate::output::graph::Drawing;
use crate::snapshot::Repo;

#[derive(Args)]
pub struct Arguments {
    /// Draw only what lies around this asset
    asset: Option<OsString>,
    /// How many references away from the asset to go, each way
    #[arg(long, default_value_t = 1, requires = "asset")]
    depth: usize,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: Source,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Dot,
    Mermaid,
    Json,
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    read(repo, shared, &arguments.source, |reading| {
        let graph = reading.graph;
        let assets: Vec<AssetId> = match &arguments.asset {
            None => graph.listed(),
            Some(typed) => {
                let centre = reading.require(typed)?;
                let side = |direction| {
                    graph
                        .walk(centre, direction, arguments.depth, |_| true)
                        .into_iter()
                        .map(move |step| direction.far_end(step))
                };
                let around: HashSet<AssetId> =
                    side(Direction::Uses).chain(side(Direction::UsedBy)).chain([centre]).collect();
                around.into_iter().collect()
            }
        };
        let drawing = Drawing::new(graph, assets);
        match arguments.format {
            Format::Dot => drawing.write_dot(out),
            Format::Mermaid => drawing.write_mermaid(out),
            Format::Json => drawing.write_json(out),
        }
    })
}
