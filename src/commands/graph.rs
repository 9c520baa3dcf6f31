//! `graph`: prints the graph, whole or around one asset.

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use clap::{Args, ValueEnum};
use foldhash::HashSet;

use super::reading::read;
use super::shared::{Shared, Source};
use crate::graph::{AssetId, Direction, Graph, Strength, Traits};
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
            None => [graph.listed(), data_files_that_name_assets(graph)].concat(),
            Some(typed) => {
                let centre = reading.require(typed)?;
                let side = |direction| {
                    graph
                        .walk(centre, direction, arguments.depth, Strength::Guess)
                        .into_iter()
                        .map(move |step| direction.far_end(&step))
                };
                let around: HashSet<AssetId> = side(Direction::Uses)
                    .chain(side(Direction::UsedBy))
                    .chain([centre])
                    .collect();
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

/// Nothing is known to load them, so they are no assets. Without them, what they keep would show no reason.
fn data_files_that_name_assets(graph: &Graph) -> Vec<AssetId> {
    let is_data_file =
        |asset: &AssetId| graph.has_traits(*asset, Traits::INCIDENTAL) && !graph.has_traits(*asset, Traits::EXCLUDED);
    let names_an_asset = |asset: &AssetId| {
        let mut references = graph.single_references_from(*asset);
        references.any(|reference| reference.kind.is_sure() && graph.asset(reference.to).is_listed())
    };
    graph.asset_ids().filter(is_data_file).filter(names_an_asset).collect()
}
