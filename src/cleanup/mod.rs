//! Proves assets unused. That no root reaches one is only the first of four conditions.
//!
//! Its kind must be used by reference alone, a second search must find none of its names in anything that stays,
//! and nothing may be out of that search's sight. None of this runs in the hook, or changes a digest.

mod clues;
mod dismissal;
mod holds;
mod search;
mod sight;
mod territory;

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;

pub use clues::{Clue, Clues};
pub use dismissal::dismissals;
pub use holds::{Ground, Hold, Holds};
pub use search::is_our_output;
pub use sight::{BlindSpot, Obstruction};

use crate::graph::{AssetId, Graph, Reach, Traits};
use crate::snapshot::{Blobs, Checkout};
use territory::Territory;

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// A root surely reaches it, or it is never offered for deletion.
    Settled,
    Possible,
    Unused,
}

pub struct Proof<'g> {
    pub graph: &'g Graph<'g>,
    usage: Vec<Usage>,
    /// The size of each asset that is not settled.
    pub bytes: Vec<u64>,
    pub holds: Holds,
    /// What is out of sight and could hide a use of an asset that would otherwise be unused.
    pub blind_spots: Vec<BlindSpot>,
}

/// Where the proof looks, and how sure it must be.
pub struct Options<'o> {
    pub blobs: &'o Blobs<'o>,
    /// `None` where the files on disk belong to another snapshot.
    pub checkout: Option<Checkout>,
    /// Lets a list be had although content is not here. Nothing is ever removed on such a list.
    pub overlooks_absent_content: bool,
}

/// The bytes that a checkout spends on an asset.
pub fn size_of(graph: &Graph, blobs: &Blobs, asset: AssetId) -> u64 {
    graph
        .files_of(asset)
        .map(|file| blobs.size(graph.store.entry(graph.file(file)).id))
        .sum()
}

impl<'g> Proof<'g> {
    pub fn new(graph: &'g Graph<'g>, options: &Options) -> Result<Self> {
        let is_open = |asset: AssetId| {
            let state = graph.asset(asset);
            graph.reach(asset) != Reach::Sure && state.is_listed() && !state.traits.contains(Traits::KEPT)
        };
        let usage: Vec<Usage> = graph
            .asset_ids()
            .map(|asset| if is_open(asset) { Usage::Unused } else { Usage::Settled })
            .collect();
        let open: Vec<AssetId> = graph.asset_ids().filter(|asset| is_open(*asset)).collect();

        let territory = Territory::new(graph);
        let found = search::run(&territory, &open, options)?;
        let size = |asset| {
            if is_open(asset) {
                size_of(graph, options.blobs, asset)
            } else {
                0
            }
        };
        let bytes = graph.asset_ids().into_par_iter().map(size).collect();

        let holds = Holds::gather(&territory, &usage, found.sightings, &found.links);
        let mut proof = Self {
            graph,
            usage,
            bytes,
            holds,
            blind_spots: Vec::new(),
        };
        proof.spread();

        // What is out of sight matters only for what nothing else holds back.
        proof.blind_spots = sight::blind_spots(&territory, &proof, found.unseen, options.checkout.as_ref());
        for (position, spot) in proof.blind_spots.iter().enumerate() {
            if !(options.overlooks_absent_content && spot.obstruction.is_absent_content()) {
                proof
                    .holds
                    .add_unconditional(Ground::OutOfSight(position), &spot.assets);
            }
        }
        proof.spread();
        Ok(proof)
    }

    /// Whatever stays keeps all that it holds, and so on.
    fn spread(&mut self) {
        let stays = |asset| self.usage(asset) != Usage::Unused;
        for asset in self.holds.closure(self.graph, stays) {
            if self.usage(asset) == Usage::Unused {
                self.usage[asset as usize] = Usage::Possible;
            }
        }
    }

    pub fn usage(&self, asset: AssetId) -> Usage {
        self.usage[asset as usize]
    }

    /// False for a blind spot that a list overlooks.
    pub fn is_held_by(&self, spot: &BlindSpot) -> bool {
        spot.assets.iter().all(|asset| self.usage(*asset) != Usage::Unused)
    }

    fn with_usage(&self, usage: Usage) -> impl Iterator<Item = AssetId> {
        self.graph.asset_ids().filter(move |asset| self.usage(*asset) == usage)
    }

    /// Biggest first.
    pub fn unused(&self) -> Vec<AssetId> {
        let mut unused: Vec<AssetId> = self.with_usage(Usage::Unused).collect();
        self.sort_by_size(&mut unused);
        unused
    }

    pub fn sort_by_size(&self, assets: &mut [AssetId]) {
        assets.sort_by_key(|asset| (Reverse(self.bytes[*asset as usize]), self.graph.id(*asset)));
    }

    pub fn weigh(&self, assets: impl IntoIterator<Item = AssetId>) -> Weight {
        let add = |sum: Weight, asset| Weight {
            bytes: sum.bytes + self.bytes[asset as usize],
            assets: sum.assets + 1,
        };
        assets.into_iter().fold(Weight::default(), add)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Weight {
    pub bytes: u64,
    pub assets: usize,
}

impl std::ops::AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.assets += other.assets;
    }
}
