//! Bundles that need each other's content, which costs build time and memory.

use crate::graph::{Adjacency, AssetId, Kind, Links, Looping, NONE, Origin, Reference, Strength, Table, Traits};
use crate::store::Name;

static NEEDS_BUNDLE: Kind = Kind {
    looping: Looping::Risky,
    ..Kind::new("addressables-group", Strength::Guess).unreported().firm()
};

pub fn link(table: &Table, links: &mut Links) {
    if table
        .assets
        .iter()
        .filter(|asset| asset.traits.contains(Traits::BUNDLE))
        .nth(1)
        .is_none()
    {
        return;
    }

    let mut entries: Vec<Reference> = links.references_where(|kind| kind.is_bundling).collect();
    entries.retain(|entry| !table.has_traits(entry.to, Traits::FOLDER));
    entries.sort_by_key(|entry| (entry.site.file, entry.site.line));

    let mut bundle_of = vec![NONE; table.assets.len()];
    entries
        .iter()
        .for_each(|entry| bundle_of[entry.to as usize] = entry.from);
    let hard = links
        .references_where(|kind| kind.strength == Strength::Hard)
        .map(|edge| (edge.from, edge.to));
    let needs = Adjacency::from_pairs(table.assets.len(), hard);

    let (mut visited_for, mut needed_by) = (vec![NONE; table.assets.len()], vec![NONE; table.assets.len()]);
    for entry in entries {
        let (bundle, mut pending): (AssetId, _) = (entry.from, vec![entry.to]);
        while let Some(asset) = pending.pop() {
            let home = bundle_of[asset as usize];
            if std::mem::replace(&mut visited_for[asset as usize], bundle) == bundle {
                continue;
            }

            // What is in no bundle is copied into each that needs it.
            if home == NONE || home == bundle {
                pending.extend(needs.of(asset));
            } else if std::mem::replace(&mut needed_by[home as usize], bundle) != bundle {
                links
                    .references
                    .push(Origin::new(bundle, entry.site).leading_to(home, &NEEDS_BUNDLE, Name::NONE));
            }
        }
    }
}
