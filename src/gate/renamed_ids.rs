//! Follows a manifest's asset that got another id: it stays in its file, and keeps its references.

use foldhash::HashMap;

use crate::graph::{AssetId, Graph, Kind, Traits};
use crate::rules::{Finding, Snapshots};
use crate::store::{Name, hash_of};

/// The new id for each old one. Only assets with findings can matter.
pub fn renamed_ids(snapshots: Snapshots, findings: &[Finding]) -> HashMap<Name, Name> {
    let (graph, mut renamed) = (snapshots.graph, HashMap::default());
    let is_only_in = |one: &Graph, other: &Graph, asset: AssetId| {
        one.has_traits(asset, Traits::DECLARED) && other.definitions.with_id(one.asset(asset).id).is_none()
    };
    for past in snapshots.pasts.iter().map(|past| past.graph) {
        let ends = findings.iter().flat_map(|finding| [finding.from.id, finding.to.id]);
        let arrivals = outlines(
            graph,
            ends.filter_map(|id| graph.with_id(id))
                .filter(|new| is_only_in(graph, past, *new)),
        );
        if arrivals.is_empty() {
            continue;
        }
        let mut by_outline: HashMap<_, Vec<AssetId>> = HashMap::default();
        for (new, outline) in arrivals.into_iter().rev() {
            by_outline.entry(outline).or_default().push(new);
        }
        for (old, outline) in outlines(past, past.asset_ids().filter(|old| is_only_in(past, graph, *old))) {
            let path = past.path(past.asset(old).site.file);
            let has_moved = graph.file_at(path).is_none();
            let is_in_place = |new: &AssetId| has_moved || graph.path(graph.asset(*new).site.file) == path;
            let successor = by_outline
                .get_mut(&outline)
                .and_then(|candidates| Some(candidates.remove(candidates.iter().rposition(is_in_place)?)));
            renamed.extend(successor.map(|new| (past.asset(old).id, graph.asset(new).id)));
        }
    }
    renamed
}

/// For each asset, in their order, a hash of what it refers to, found or not.
fn outlines(graph: &Graph, assets: impl Iterator<Item = AssetId>) -> Vec<(AssetId, u64)> {
    let mut sums: HashMap<AssetId, u64> = assets.map(|asset| (asset, 0)).collect();
    if sums.is_empty() {
        return Vec::new();
    }
    let found = graph
        .links
        .references_where(Kind::is_sure)
        .map(|edge| (edge.from, edge.kind, graph.asset(edge.to).id));
    let missing = graph
        .links
        .missing
        .iter()
        .map(|edge| (edge.from, edge.kind, edge.written));
    for (from, kind, to) in found.chain(missing).filter(|(_, kind, _)| kind.is_sure()) {
        sums.entry(from)
            .and_modify(|sum| *sum = sum.wrapping_add(hash_of((kind.name, graph.text(to)))));
    }
    let mut outlines = Vec::from_iter(sums);
    outlines.sort_unstable();
    outlines
}
