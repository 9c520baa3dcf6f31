//! Writes the entry of `dismiss` that lets go of one clue, and of nothing else.

use bstr::{BStr, ByteSlice};
use foldhash::{HashMap, HashSet};

use super::{Clue, Proof};
use crate::config::DismissEntry;
use crate::graph::{AssetId, Graph, Kind};
use crate::paths;

/// Up to this many assets are named one by one.
const MOST_NAMED: usize = 3;

/// One for each clue that can be dismissed.
pub fn dismissals(proof: &Proof, clues: &[&Clue]) -> Vec<Option<DismissEntry>> {
    let graph = proof.graph;

    // All that `dismiss` could drop from each of these files. A mention may be what keeps an asset surely in use.
    let files = clues
        .iter()
        .flat_map(|clue| &clue.holds)
        .map(|hold| (hold.path.as_bstr(), Vec::new()));
    let mut at_stake: HashMap<&BStr, Vec<AssetId>> = files.collect();
    for hold in proof.holds.0.iter().filter(|hold| hold.ground.can_be_dismissed()) {
        at_stake
            .entry(hold.path.as_bstr())
            .and_modify(|assets| assets.extend(hold.targets.iter().filter(|target| **target != hold.from)));
    }
    let mut needed: HashSet<(&BStr, AssetId)> = HashSet::default();
    for reference in graph.references_where(Kind::is_sure) {
        let path = graph.path(reference.site.file);
        match at_stake.get_mut(path) {
            Some(assets) if reference.kind.can_be_dismissed() => assets.push(reference.to),
            Some(_) => drop(needed.insert((path, reference.to))),
            None => {}
        }
    }

    let entry = |clue: &&Clue| {
        let files = clue.holds.iter().map(|hold| hold.path.as_bstr());
        let others = files.clone().flat_map(|path| {
            let needed = &needed;
            at_stake[path]
                .iter()
                .copied()
                .filter(move |asset| !needed.contains(&(path, *asset)))
        });
        let others = others.filter(|asset| clue.targets.binary_search(asset).is_err());

        clue.holds[0].ground.can_be_dismissed().then(|| DismissEntry {
            from: files.map(literal).collect::<Vec<_>>().into(),
            to: covering(graph, &clue.targets, others).into(),
        })
    };
    clues.iter().map(entry).collect()
}

/// The shorter of two lists: the targets themselves, or their folder with exceptions.
fn covering(graph: &Graph, targets: &[AssetId], others: impl Iterator<Item = AssetId>) -> Vec<String> {
    let ids = || targets.iter().map(|target| graph.id(*target));
    let is_shared = |folder: &&[u8]| ids().all(|id| id.starts_with(folder));
    let folder = paths::folders_above(graph.id(targets[0]))
        .rfind(is_shared)
        .unwrap_or_default();

    let mut exceptions: Vec<&BStr> = others
        .map(|other| graph.id(other))
        .filter(|id| id.starts_with(folder))
        .collect();
    exceptions.sort();
    exceptions.dedup();

    if targets.len() <= MOST_NAMED && (targets.len() == 1 || folder.is_empty()) || targets.len() <= exceptions.len() + 1
    {
        let mut named: Vec<String> = ids().map(literal).collect();
        named.dedup();
        return named;
    }
    let exceptions = exceptions.into_iter().map(|id| format!("!{}", literal(id)));
    std::iter::once(literal(folder.as_bstr()) + "**")
        .chain(exceptions)
        .collect()
}

/// A path as a glob that matches it alone.
fn literal(path: &BStr) -> String {
    // JSON cannot hold a byte that is no UTF-8, and a backslash would be read as a slash.
    let glob = globset::escape(&path.to_str_lossy()).replace([char::REPLACEMENT_CHARACTER, '\\'], "*");
    if glob.starts_with('!') {
        format!("./{glob}")
    } else {
        glob
    }
}
