//! Addressables groups that need each other's content, which costs build time and memory.

use crate::graph::{Adjacency, AssetId, Kind, Looping, NONE, Strength};
use crate::readers::linker::{Linker, Origin};

static NEEDS_GROUP: Kind =
    Kind { looping: Looping::Risky, ..Kind::new("addressables-group", Strength::Guess).unreported().firm() };

/// `entries` gives each addressable asset with its group, a group's together.
pub fn link_groups(linker: &mut Linker, entries: &[(Origin, AssetId)]) {
    if entries.iter().all(|(group, _)| group.asset == entries[0].0.asset) {
        return;
    }
    let graph = &linker.graph;
    let mut group_of = vec![NONE; graph.assets.len()];
    entries.iter().for_each(|(group, asset)| group_of[*asset as usize] = group.asset);
    let hard = graph.references.iter().filter(|edge| edge.kind.strength == Strength::Hard);
    let needs = Adjacency::from_pairs(graph.assets.len(), hard.map(|edge| (edge.from, edge.to)));
    let (mut visited_for, mut needed_by) = (vec![NONE; graph.assets.len()], vec![NONE; graph.assets.len()]);
    for &(group, entry) in entries {
        let mut pending = vec![entry];
        while let Some(asset) = pending.pop() {
            let home = group_of[asset as usize];
            if std::mem::replace(&mut visited_for[asset as usize], group.asset) == group.asset {
                continue;
            }
            // What is in no group is copied into each bundle that needs it.
            if home == NONE || home == group.asset {
                pending.extend(needs.of(asset));
            } else if std::mem::replace(&mut needed_by[home as usize], group.asset) != group.asset {
                linker.refer(group, home, &NEEDS_GROUP);
            }
        }
    }
}
