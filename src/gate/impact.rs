//! What a change does to the game, faults aside.

use crate::graph::{Adjacency, AssetId, Graph, Kind, Reach, Traits};

pub struct Impact {
    pub reached: Vec<AssetId>,
    /// Still there, or new, and not reached.
    pub stranded: Vec<AssetId>,
    /// The baseline's assets that were reached and are gone.
    pub deleted: Vec<AssetId>,
    /// The roots from which a changed asset is reached.
    pub roots: Vec<AssetId>,
}

impl Impact {
    pub fn between(baseline: &Graph, graph: &Graph) -> Self {
        let is_reached = |graph: &Graph, asset| graph.reach(asset) != Reach::Unreachable;
        let listed = graph.listed();
        let flipped = |now: bool| {
            let was = |asset| baseline.counterpart(graph, asset).map(|old| is_reached(baseline, old));
            listed
                .iter()
                .copied()
                .filter(|asset| is_reached(graph, *asset) == now && was(*asset) != Some(now))
                .collect()
        };
        let is_changed = |asset: &AssetId| {
            baseline
                .counterpart(graph, *asset)
                .is_none_or(|old| content(baseline, old) != content(graph, *asset))
        };
        let sure = graph.links.references_where(Kind::is_sure);
        let referrers = Adjacency::from_pairs(graph.assets.len(), sure.map(|edge| (edge.to, edge.from)));
        let mut roots = graph.closure(listed.iter().copied().filter(is_changed), |asset| {
            referrers.of(asset).iter().copied()
        });
        roots.retain(|asset| graph.has_traits(*asset, Traits::ROOT));
        graph.sort_by_id(&mut roots);
        let mut deleted = baseline.listed();
        deleted.retain(|old| is_reached(baseline, *old) && graph.counterpart(baseline, *old).is_none());
        Self {
            reached: flipped(true),
            stranded: flipped(false),
            deleted,
            roots,
        }
    }
}

/// An asset's blobs and, since a manifest's blob is shared by many, what it refers to.
fn content(graph: &Graph, asset: AssetId) -> impl PartialEq {
    let blobs: Vec<_> = graph
        .files_of(asset)
        .map(|file| graph.store.entry(graph.file(file)))
        .collect();
    let is_declared = graph.has_traits(asset, Traits::DECLARED);
    let declared = graph.references_from(asset).take_while(|_| is_declared);
    (blobs, declared.map(|edge| graph.asset(edge.to).id).collect::<Vec<_>>())
}
