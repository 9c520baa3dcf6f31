//! What lies around one asset.

use super::{Adjacency, AssetId, Graph, Reference};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Uses,
    UsedBy,
}

impl Direction {
    pub fn far_end(self, reference: &Reference) -> AssetId {
        if self == Self::Uses { reference.to } else { reference.from }
    }
}

impl Graph<'_> {
    /// For each asset within `depth` steps of `start`, nearest first, the strongest reference that first leads to it.
    pub fn walk(
        &self,
        start: AssetId,
        direction: Direction,
        depth: usize,
        follows: impl Fn(&Reference) -> bool,
    ) -> Vec<&Reference> {
        let incoming = (direction == Direction::UsedBy)
            .then(|| Adjacency::new(self.assets.len(), self.references.iter().map(|edge| edge.to)));
        let adjacency = incoming.as_ref().unwrap_or(&self.outgoing);
        let mut is_found = vec![false; self.assets.len()];
        is_found[start as usize] = true;
        let (mut steps, mut frontier) = (Vec::new(), vec![start]);
        for _ in 0..depth.min(self.assets.len()) {
            let next = frontier
                .iter()
                .flat_map(|asset| adjacency.of(*asset))
                .map(|position| &self.references[*position as usize]);
            let mut next: Vec<&Reference> = next.filter(|edge| follows(edge)).collect();
            next.sort_by_key(|edge| edge.kind.strength);
            next.retain(|edge| !std::mem::replace(&mut is_found[direction.far_end(edge) as usize], true));
            frontier = next.iter().map(|edge| direction.far_end(edge)).collect();
            steps.append(&mut next);
        }
        steps
    }
}
