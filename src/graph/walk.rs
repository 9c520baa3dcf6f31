//! What lies around one asset.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::{Adjacency, AssetId, Graph, GroupReference, Reference, Strength};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Uses,
    UsedBy,
}

impl Direction {
    pub fn far_end(self, reference: &Reference) -> AssetId {
        if self == Self::Uses {
            reference.to
        } else {
            reference.from
        }
    }
}

impl Graph<'_> {
    /// For each asset within `depth` steps of `start`, nearest first, the strongest reference that first leads to it.
    pub fn walk(&self, start: AssetId, direction: Direction, depth: usize, weakest: Strength) -> Vec<Reference> {
        let singles = &self.links.references;
        let incoming = (direction == Direction::UsedBy)
            .then(|| Adjacency::new(self.assets.len(), singles.iter().map(|edge| edge.to)));
        let mut is_found = vec![false; self.assets.len()];
        is_found[start as usize] = true;

        let (mut steps, mut frontier) = (Vec::new(), vec![start]);
        for _ in 0..depth {
            if frontier.is_empty() {
                break;
            }
            let mut next: Vec<Reference> = match &incoming {
                Some(incoming) => {
                    let positions = frontier.iter().flat_map(|asset| incoming.of(*asset));
                    positions
                        .map(|position| singles[*position as usize])
                        .chain(self.groups_into(&frontier, weakest))
                        .collect()
                }
                None => self.out_of(&frontier, weakest),
            };

            next.retain(|edge| edge.kind.strength <= weakest);
            next.sort_by_key(|edge| edge.kind.strength);
            next.retain(|edge| !std::mem::replace(&mut is_found[direction.far_end(edge) as usize], true));
            frontier = next.iter().map(|edge| direction.far_end(edge)).collect();
            steps.append(&mut next);
        }
        steps
    }

    /// These assets, and all that they refer to in any way, however far.
    pub fn all_needed_by(&self, assets: impl IntoIterator<Item = AssetId>) -> Vec<AssetId> {
        let seen = RefCell::new(HashSet::default());
        self.closure(assets, |asset| {
            let is_new = |reference: &&GroupReference| seen.borrow_mut().insert(reference.group_key());
            let members = self
                .group_references_from(asset)
                .filter(is_new)
                .flat_map(|reference| reference.group.iter());
            self.single_references_from(asset)
                .map(|reference| reference.to)
                .chain(members.copied())
        })
    }

    /// The references of these assets. A group that several of them name is spelt out once.
    fn out_of(&self, assets: &[AssetId], weakest: Strength) -> Vec<Reference> {
        let (mut references, mut seen) = (Vec::new(), HashSet::default());
        for &asset in assets {
            references.extend(self.single_references_from(asset));
            let groups = self.group_references_from(asset).filter(|reference| {
                let strength = reference.each.kind.strength;
                strength <= weakest && seen.insert((reference.group_key(), strength as u8))
            });
            references.extend(groups.flat_map(GroupReference::spelt_out));
        }
        references
    }

    /// For each reference to a group that holds any of these assets, the reference to one of them.
    fn groups_into(&self, assets: &[AssetId], weakest: Strength) -> Vec<Reference> {
        let groups = self
            .links
            .group_references
            .iter()
            .filter(|reference| reference.each.kind.strength <= weakest);
        let wanted = std::cell::LazyCell::new(|| assets.iter().copied().collect::<HashSet<AssetId>>());
        let mut members = HashMap::default();
        let into = groups.filter_map(|reference| {
            let find = || reference.group.iter().copied().find(|member| wanted.contains(member));
            Some(Reference {
                to: (*members.entry(reference.group_key()).or_insert_with(find))?,
                ..reference.each
            })
        });
        into.collect()
    }
}
