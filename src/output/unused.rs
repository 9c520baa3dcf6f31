//! Unreachable and possibly reachable assets, with their sizes.

use std::cmp::Reverse;
use std::io::Write;

use anyhow::Result;
use bstr::{BStr, ByteSlice};
use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::json;

use super::escape::terminal;
use super::{json, size_of, size_text};
use crate::graph::{AssetId, Graph, Reach, Strength, Traits};
use crate::paths;
use crate::snapshot::Blobs;
use crate::text::count;

const MOST_POSSIBLE: usize = 3;

pub struct Unused<'g> {
    graph: &'g Graph<'g>,
    /// Biggest first, with their bytes.
    pub unreachable: Vec<(AssetId, u64)>,
    possible: Vec<AssetId>,
}

/// What keeps an asset that no sure chain reaches.
pub fn reason(graph: &Graph, asset: AssetId) -> String {
    let mut origin = asset;
    for step in graph.steps_back(asset).take(1000) {
        if step.kind.strength == Strength::Guess {
            let clue = graph.text(step.clue).replace("\0", "*");
            let gap = if clue.is_empty() { "" } else { " " };
            return format!("the {}{gap}{} in {}", step.kind.name, clue.as_bstr(), graph.place(step.site));
        }
        origin = step.from;
    }
    format!("{}, which is never deleted", graph.id(origin))
}

impl<'g> Unused<'g> {
    pub fn new(graph: &'g Graph<'g>, blobs: &Blobs, is_wanted: impl Fn(AssetId) -> bool) -> Self {
        let unreachable: Vec<AssetId> = graph.unreachable().filter(|asset| is_wanted(*asset)).collect();
        let mut unreachable: Vec<_> =
            unreachable.into_par_iter().map(|asset| (asset, size_of(graph, blobs, asset))).collect();
        unreachable.sort_by_key(|(asset, bytes)| (Reverse(*bytes), graph.id(*asset)));
        let is_possible = |asset: &AssetId| {
            let state = graph.asset(*asset);
            matches!(graph.reach(*asset), Reach::Possible | Reach::Kept)
                && state.is_listed()
                && !state.traits.contains(Traits::KEPT)
        };
        let mut possible: Vec<AssetId> =
            graph.asset_ids().filter(is_possible).filter(|asset| is_wanted(*asset)).collect();
        graph.sort_by_id(&mut possible);
        Self { graph, unreachable, possible }
    }

    pub fn total(&self) -> String {
        format!(
            "{}, {}",
            count(self.unreachable.len(), "unreachable asset"),
            size_text(self.unreachable.iter().map(|(_, bytes)| bytes).sum())
        )
    }

    pub fn write_json(&self, out: &mut dyn Write) -> Result<()> {
        let id = |asset: &AssetId| self.graph.id(*asset).to_str_lossy();
        let unreachable: Vec<_> =
            self.unreachable.iter().map(|(asset, bytes)| json!({"id": id(asset), "bytes": bytes})).collect();
        let possible: Vec<_> =
            self.possible.iter().map(|asset| json!({"id": id(asset), "reason": reason(self.graph, *asset)})).collect();
        let unsure: Vec<_> =
            self.graph.reach_doubts().iter().map(|doubt| self.graph.path(doubt.file).to_str_lossy()).collect();
        json::write_value(
            out,
            &json!({"version": json::VERSION, "unreachable": unreachable, "possible": possible, "unreadFiles": unsure}),
        )
    }

    /// A folder that holds nothing else is one line, unless `shows_all`.
    pub fn write_unreachable(&self, out: &mut dyn Write, shows_all: bool) -> Result<()> {
        let graph = self.graph;
        let dead_folders = if shows_all { HashMap::default() } else { self.dead_folders() };
        let mut rows: HashMap<&BStr, (u64, usize, AssetId)> = HashMap::default();
        for &(asset, bytes) in &self.unreachable {
            let is_file = !graph.asset(asset).traits.contains(Traits::DECLARED);
            let folder =
                paths::folders_above(graph.id(asset)).find(|folder| is_file && dead_folders.contains_key(folder));
            let row = rows.entry(folder.map_or(graph.id(asset), ByteSlice::as_bstr)).or_insert((0, 0, asset));
            (row.0, row.1) = (row.0 + bytes, row.1 + 1);
        }
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_by_key(|(name, (bytes, ..))| (Reverse(*bytes), *name));
        for (name, (bytes, assets, first)) in rows {
            let note = match assets {
                1 if graph.asset(first).traits.contains(Traits::FORWARDER) => {
                    "  (a redirector that nothing needs)".into()
                }
                1 => String::new(),
                _ => format!("  (the whole folder: {assets} assets)"),
            };
            writeln!(out, "{:>10}  {}{note}", size_text(bytes), terminal(&name.to_str_lossy()))?;
        }
        Ok(())
    }

    /// The folders with several unreachable assets and no file that stays, each with its count of those.
    fn dead_folders(&self) -> HashMap<&'g [u8], usize> {
        let graph = self.graph;
        let mut stays: Vec<u32> = graph.inventory.files.iter().map(|_| 1).collect();
        let mut folders: HashMap<&[u8], usize> = HashMap::default();
        for (asset, _) in
            self.unreachable.iter().filter(|(asset, _)| !graph.asset(*asset).traits.contains(Traits::DECLARED))
        {
            graph.files_of(*asset).for_each(|file| stays[file as usize] = 0);
            paths::folders_above(graph.id(*asset)).skip(1).for_each(|folder| *folders.entry(folder).or_default() += 1);
        }
        graph
            .assets
            .iter()
            .filter(|asset| asset.traits.contains(Traits::FOLDER))
            .for_each(|asset| stays[asset.site.file as usize] = 0);
        folders.retain(|folder, assets| {
            *assets > 1
                && graph.store.starting_with(&graph.inventory.files, folder).all(|file| stays[file as usize] == 0)
        });
        folders
    }

    pub fn write_possible(&self, out: &mut dyn Write, shows_all: bool) -> Result<()> {
        if self.possible.is_empty() {
            return Ok(());
        }
        let mut groups: HashMap<String, Vec<AssetId>> = HashMap::default();
        self.possible.iter().for_each(|asset| groups.entry(reason(self.graph, *asset)).or_default().push(*asset));
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by(|left, right| (Reverse(left.1.len()), &left.0).cmp(&(Reverse(right.1.len()), &right.0)));
        writeln!(out, "\nPossibly reachable, and so never deleted: {}", count(self.possible.len(), "asset"))?;
        for (reason, assets) in groups {
            writeln!(out, "  kept by {}", terminal(&reason))?;
            let shown = if shows_all { assets.len() } else { assets.len().min(MOST_POSSIBLE) };
            for asset in &assets[..shown] {
                writeln!(out, "    - {}", terminal(&self.graph.id(*asset).to_str_lossy()))?;
            }
            if shown < assets.len() {
                writeln!(out, "    ... and {} more (--all lists them)", assets.len() - shown)?;
            }
        }
        Ok(())
    }
}
