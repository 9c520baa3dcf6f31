//! Writes the entry of `dismiss` that lets go of one clue, and of nothing else.

use bstr::{BStr, ByteSlice};
use foldhash::{HashMap, HashSet};

use super::{Clue, Hold, Proof};
use crate::config::DismissEntry;
use crate::graph::{AssetId, Graph, Kind};
use crate::paths;

/// Up to this many assets are named one by one.
const MOST_NAMED: usize = 3;

/// One for each clue that can be dismissed.
pub fn dismissals(proof: &Proof, clues: &[&Clue]) -> Vec<Option<DismissEntry>> {
    let graph = proof.graph;

    let files = clues
        .iter()
        .flat_map(|clue| &clue.holds)
        .map(|hold| (hold.path.as_bstr(), Stake::default()));
    let mut stakes: HashMap<&BStr, Stake> = files.collect();
    for hold in proof.holds.0.iter().filter(|hold| hold.ground.can_be_dismissed()) {
        stakes
            .entry(hold.path.as_bstr())
            .and_modify(|stake| stake.holds.push(hold));
    }
    for reference in graph.links.references_where(Kind::is_sure) {
        match stakes.get_mut(graph.path(reference.site.file)) {
            Some(stake) if reference.kind.can_be_dismissed() => stake.mentioned.push(reference.to),
            Some(stake) => _ = stake.needed.insert(reference.to),
            None => {}
        }
    }

    let entry = |clue: &&Clue| {
        let files = clue.holds.iter().map(|hold| hold.path.as_bstr());
        let mut others = at_stake(files.clone().map(|path| &stakes[path]));
        others.retain(|asset| clue.targets.binary_search(asset).is_err());

        DismissEntry {
            from: files.map(literal).collect::<Vec<_>>().into(),
            to: covering(graph, &clue.targets, others.into_iter()).into(),
        }
    };
    clues
        .iter()
        .map(|clue| clue.holds[0].ground.can_be_dismissed().then(|| entry(clue)))
        .collect()
}

/// All that `dismiss` could drop from one file.
#[derive(Default)]
struct Stake<'p> {
    holds: Vec<&'p Hold>,
    /// A mention may be what keeps an asset surely in use.
    mentioned: Vec<AssetId>,
    /// What a sure reference in the file keeps anyway.
    needed: HashSet<AssetId>,
}

fn at_stake<'s>(stakes: impl Iterator<Item = &'s Stake<'s>>) -> HashSet<AssetId> {
    let (mut assets, mut whole_groups) = (HashSet::default(), HashSet::default());
    for stake in stakes {
        assets.extend(stake.mentioned.iter().filter(|asset| !stake.needed.contains(asset)));

        for hold in &stake.holds {
            if whole_groups.contains(&hold.targets.as_ptr()) {
                continue;
            }
            let counts = |asset: &&AssetId| **asset != hold.from && !stake.needed.contains(asset);
            assets.extend(hold.targets.iter().filter(counts));
            if hold.targets.iter().all(|asset| assets.contains(asset)) {
                whole_groups.insert(hold.targets.as_ptr());
            }
        }
    }
    assets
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
