//! Unreachable and possibly reachable assets, with their sizes.

use std::cmp::Reverse;
use std::io::Write;

use anyhow::Result;
use bstr::{BStr, ByteSlice};
use foldhash::HashMap;
use serde_json::json;

use super::clues::{blind_spot_text, cause_text, clue_text, detail, reason, weight_text};
use super::escape::terminal;
use super::{json, size_text};
use crate::cleanup::{BlindSpot, Clue, Clues, Ground, Proof, Usage, dismissals};
use crate::graph::{AssetId, Graph, Reach, Traits};
use crate::paths;
use crate::text::count;

const MOST_CLUES: usize = 10;
const MOST_ASSETS_OF_A_CLUE: usize = 3;

pub struct Unused<'g> {
    proof: &'g Proof<'g>,
    graph: &'g Graph<'g>,
    is_wanted: Vec<bool>,
    /// Biggest first, with their bytes.
    pub unreachable: Vec<(AssetId, u64)>,
}

impl<'g> Unused<'g> {
    pub fn new(proof: &'g Proof<'g>, is_wanted: impl Fn(AssetId) -> bool) -> Self {
        let graph = proof.graph;
        let is_wanted: Vec<bool> = graph
            .asset_ids()
            .map(|asset| proof.usage(asset) != Usage::Settled && is_wanted(asset))
            .collect();
        let unused = proof.unused().into_iter().filter(|asset| is_wanted[*asset as usize]);
        let unreachable = unused.map(|asset| (asset, proof.bytes[asset as usize])).collect();
        Self {
            proof,
            graph,
            is_wanted,
            unreachable,
        }
    }

    pub fn total(&self) -> String {
        let bytes = self.unreachable.iter().map(|(_, bytes)| bytes).sum();
        format!(
            "{}, {}",
            count(self.unreachable.len(), "unreachable asset"),
            size_text(bytes)
        )
    }

    fn wanted(&self, assets: &[AssetId]) -> impl Iterator<Item = AssetId> + Clone {
        assets.iter().copied().filter(|asset| self.is_wanted[*asset as usize])
    }

    fn possible(&self) -> Vec<AssetId> {
        let is_possible =
            |asset: &AssetId| self.is_wanted[*asset as usize] && self.proof.usage(*asset) == Usage::Possible;
        let mut possible: Vec<AssetId> = self.graph.asset_ids().filter(is_possible).collect();
        self.graph.sort_by_id(&mut possible);
        possible
    }

    /// What is out of sight, and could use an asset that was asked about.
    pub fn blind_spots(&self) -> impl Iterator<Item = &'g BlindSpot> {
        self.proof
            .blind_spots
            .iter()
            .filter(|spot| self.wanted(&spot.assets).next().is_some())
    }

    fn wanted_clues<'c>(&self, clues: &'c Clues) -> Vec<&'c Clue<'c>> {
        let is_wanted = |clue: &&Clue| {
            self.wanted(&clue.targets)
                .chain(self.wanted(&clue.assets))
                .next()
                .is_some()
        };
        clues.ranked.iter().filter(is_wanted).collect()
    }

    pub fn write_json(&self, out: &mut dyn Write) -> Result<()> {
        let (proof, clues) = (self.proof, Clues::new(self.proof));
        let id = |asset: AssetId| self.graph.id(asset).to_str_lossy();

        let unreachable: Vec<_> = self
            .unreachable
            .iter()
            .map(|(asset, bytes)| json!({"id": id(*asset), "bytes": bytes}))
            .collect();
        let possible = self.possible().into_iter().map(|asset| {
            let hold = clues
                .reason(asset)
                .map(|(hold, _)| hold)
                .filter(|hold| !hold.path.is_empty());
            json!({
                "id": id(asset),
                "bytes": proof.bytes[asset as usize],
                "reason": reason(proof, &clues, asset),
                "path": hold.map(|hold| hold.path.to_string()),
                "line": hold.map(|hold| hold.line).filter(|line| *line > 0),
            })
        });

        let wanted = self.wanted_clues(&clues);
        let clue_rows = wanted.iter().zip(dismissals(self.proof, &wanted)).map(|(clue, dismiss)| {
            let assets: Vec<_> = self.wanted(&clue.assets).map(id).collect();
            json!({"reason": clue_text(proof, clue), "alone": clue.alone, "total": clue.total, "assets": assets, "dismiss": dismiss})
        });
        let out_of_sight = self.blind_spots().map(|spot| {
            let (problem, advice) = blind_spot_text(self.graph, spot);
            json!({"problem": problem, "advice": advice, "paths": spot.paths.iter().map(ToString::to_string).collect::<Vec<_>>()})
        });
        let unsure: Vec<_> = self
            .graph
            .reach_doubts()
            .iter()
            .map(|doubt| self.graph.path(doubt.file).to_str_lossy())
            .collect();

        let document = json!({
            "version": json::VERSION,
            "unreachable": unreachable,
            "possible": possible.collect::<Vec<_>>(),
            "clues": clue_rows.collect::<Vec<_>>(),
            "outOfSight": out_of_sight.collect::<Vec<_>>(),
            "unreadFiles": unsure,
        });
        json::write_value(out, &document)
    }

    /// A folder that holds nothing else is one line, unless `shows_all`.
    pub fn write_unreachable(&self, out: &mut dyn Write, shows_all: bool) -> Result<()> {
        let graph = self.graph;
        let dead_folders = if shows_all {
            HashMap::default()
        } else {
            self.dead_folders()
        };
        let mut rows: HashMap<&BStr, (u64, usize, AssetId)> = HashMap::default();
        for &(asset, bytes) in &self.unreachable {
            let is_file = !graph.has_traits(asset, Traits::DECLARED);
            let folder =
                paths::folders_above(graph.id(asset)).find(|folder| is_file && dead_folders.contains_key(folder));
            let row = rows
                .entry(folder.map_or(graph.id(asset), ByteSlice::as_bstr))
                .or_insert((0, 0, asset));
            (row.0, row.1) = (row.0 + bytes, row.1 + 1);
        }
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_by_key(|(name, (bytes, ..))| (Reverse(*bytes), *name));
        for (name, (bytes, assets, first)) in rows {
            let note = match assets {
                1 if graph.has_traits(first, Traits::FORWARDER) => "  (a redirector that nothing needs)".into(),
                1 => String::new(),
                _ => format!("  (the whole folder: {assets} assets)"),
            };
            writeln!(
                out,
                "{:>10}  {}{note}",
                size_text(bytes),
                terminal(&name.to_str_lossy())
            )?;
        }
        Ok(())
    }

    /// The folders with several unreachable assets and no file that stays, each with its count of those.
    fn dead_folders(&self) -> HashMap<&'g [u8], usize> {
        let graph = self.graph;
        let mut stays: Vec<u32> = graph.inventory.files.iter().map(|_| 1).collect();
        let mut folders: HashMap<&[u8], usize> = HashMap::default();
        for (asset, _) in self
            .unreachable
            .iter()
            .filter(|(asset, _)| !graph.has_traits(*asset, Traits::DECLARED))
        {
            graph.files_of(*asset).for_each(|file| stays[file as usize] = 0);
            paths::folders_above(graph.id(*asset))
                .skip(1)
                .for_each(|folder| *folders.entry(folder).or_default() += 1);
        }
        graph
            .assets
            .iter()
            .filter(|asset| asset.traits.contains(Traits::FOLDER))
            .for_each(|asset| stays[asset.site.file as usize] = 0);
        folders.retain(|folder, assets| {
            *assets > 1
                && graph
                    .store
                    .starting_with(&graph.inventory.files, folder)
                    .all(|file| stays[file as usize] == 0)
        });
        folders
    }

    /// Each thing that is out of sight, and the way to mend it.
    pub fn write_blind_spots(&self, out: &mut dyn Write) -> Result<()> {
        for spot in self.blind_spots() {
            let (problem, advice) = blind_spot_text(self.graph, spot);
            let lead = match self.proof.is_held_by(spot) {
                false => "Some may be in use".into(),
                true => format!(
                    "{} cannot be proved unused",
                    count(self.wanted(&spot.assets).count(), "more asset")
                ),
            };
            writeln!(out, "{lead}, since {}.\n  {}", terminal(&problem), terminal(&advice))?;
        }
        Ok(())
    }

    /// What no root reaches and stays all the same, by cause. Only `shows_all` names assets, so that a plan shows what goes.
    pub fn write_held_back(&self, out: &mut dyn Write, shows_all: bool) -> Result<()> {
        let is_held_back = |asset: &AssetId| self.graph.reach(*asset) == Reach::Unreachable;
        if !self.possible().iter().any(is_held_back) {
            return Ok(());
        }

        let clues = Clues::new(self.proof);
        let causes = clues
            .ranked
            .iter()
            .filter(|clue| !matches!(clue.holds[0].ground, Ground::OutOfSight(_)));
        let causes = causes.map(|clue| (clue, self.wanted(&clue.assets).filter(is_held_back).collect::<Vec<_>>()));
        let causes: Vec<_> = causes.filter(|(_, assets)| !assets.is_empty()).collect();

        let shown = if shows_all {
            causes.len()
        } else {
            causes.len().min(MOST_CLUES)
        };
        for (clue, assets) in &causes[..shown] {
            let weight = weight_text(self.proof.weigh(assets.iter().copied()));
            writeln!(
                out,
                "Held back by {}: {weight}.",
                terminal(&cause_text(self.proof, clue))
            )?;
            for asset in assets.iter().filter(|_| shows_all) {
                let row = format!("{}{}", self.graph.id(*asset), detail(self.proof, &clues, clue, *asset));
                writeln!(out, "    - {}", terminal(&row))?;
            }
        }
        if !causes.is_empty() {
            let rest = if shown < causes.len() {
                format!("Other causes: {}. ", causes.len() - shown)
            } else {
                String::new()
            };
            writeln!(
                out,
                "{rest}`assetgate unused` lists what is held back, and how to let go of it."
            )?;
        }
        Ok(())
    }

    pub fn write_possible(&self, out: &mut dyn Write, shows_all: bool) -> Result<()> {
        let possible = self.possible();
        if possible.is_empty() {
            return Ok(());
        }
        writeln!(
            out,
            "\nPossibly in use, and so never deleted: {}.",
            weight_text(self.proof.weigh(possible))
        )?;

        let clues = Clues::new(self.proof);
        let wanted = self.wanted_clues(&clues);
        let shown = if shows_all { wanted.clone() } else { weightiest(&wanted) };
        let dismissals = dismissals(self.proof, &shown);
        for (clue, dismissal) in shown.iter().zip(&dismissals) {
            self.write_clue(
                out,
                &clues,
                clue,
                if shows_all { usize::MAX } else { MOST_ASSETS_OF_A_CLUE },
            )?;
            if let Some(entry) = dismissal {
                writeln!(out, "    dismiss: {}", terminal(&entry.to_string()))?;
            }
        }

        if shown.len() < wanted.len() {
            writeln!(
                out,
                "\n  ... and {} (--all lists them)",
                count(wanted.len() - shown.len(), "smaller clue")
            )?;
        }
        if dismissals.iter().any(Option::is_some) {
            writeln!(
                out,
                "\nWhere you know that a clue loads nothing, copy its entry into the list `dismiss` in the config."
            )?;
        }
        Ok(())
    }

    fn write_clue(&self, out: &mut dyn Write, clues: &Clues, clue: &Clue, most: usize) -> Result<()> {
        let weights = match clue.alone.assets {
            _ if clue.alone == clue.total => weight_text(clue.total),
            0 => format!("{}, all of which other clues keep too", weight_text(clue.total)),
            _ => format!(
                "{}; with what other clues keep too, {}",
                weight_text(clue.alone),
                weight_text(clue.total)
            ),
        };
        writeln!(
            out,
            "\n  kept by {}\n    {weights}",
            terminal(&clue_text(self.proof, clue))
        )?;

        let assets = self.wanted(&clue.assets);
        for asset in assets.clone().take(most) {
            let row = format!("{}{}", self.graph.id(asset), detail(self.proof, clues, clue, asset));
            writeln!(out, "    - {}", terminal(&row))?;
        }
        match assets.count().saturating_sub(most) {
            0 => Ok(()),
            rest => Ok(writeln!(out, "    ... and {rest} more (--all lists them)")?),
        }
    }
}

/// The first clues, and also the broadest: two that overlap keep little alone, and much together.
fn weightiest<'c>(ranked: &[&'c Clue<'c>]) -> Vec<&'c Clue<'c>> {
    let mut by_total: Vec<usize> = (0..ranked.len()).collect();
    by_total.sort_by_key(|position| Reverse(ranked[*position].total));
    by_total.truncate(MOST_CLUES);

    let is_shown = |position: &usize| *position < MOST_CLUES || by_total.contains(position);
    (0..ranked.len())
        .filter(is_shown)
        .map(|position| ranked[position])
        .collect()
}
