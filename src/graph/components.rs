//! Strongly connected components, and the shortest loops inside them.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Adjacency, AssetId, Graph, Looping, NONE, Reference};

pub struct Components {
    /// The weakest kind of reference that counts.
    least: Looping,
    /// Each asset's component, named after one of its members.
    of: Vec<u32>,
    /// False for most graphs, which spares a look at each reference.
    pub has_loop: bool,
}

impl Components {
    /// Tarjan's search, with its stack on the heap.
    pub(super) fn new(graph: &Graph, least: Looping) -> Self {
        // The search jumps about in memory, so it gets a copy of just what it needs.
        let steps = graph.links.references.iter().filter(|step| step.kind.looping >= least);
        let targets = Adjacency::from_pairs(graph.assets.len(), steps.map(|step| (step.from, step.to)));

        let mut of = vec![NONE; graph.assets.len()];
        // The earliest visit that each open asset leads back to; 0 before its own.
        let mut low = vec![0_u32; graph.assets.len()];
        let (mut visits, mut open, mut path, mut has_loop) = (0, Vec::new(), Vec::new(), false);
        for start in graph.asset_ids() {
            let mut entering = (low[start as usize] == 0).then_some(start);
            loop {
                if let Some(asset) = entering.take() {
                    visits += 1;
                    low[asset as usize] = visits;
                    open.push(asset);
                    path.push((asset, visits, targets.of(asset)));
                }
                let Some((asset, visit, remaining)) = path.last_mut() else {
                    break;
                };
                if let Some(&target) = remaining.first() {
                    if low[target as usize] == 0 {
                        // The edge stays, to be weighed when the search comes back.
                        entering = Some(target);
                        continue;
                    }
                    if of[target as usize] == NONE {
                        has_loop = true;
                        low[*asset as usize] = low[*asset as usize].min(low[target as usize]);
                    }
                    *remaining = &remaining[1..];
                    continue;
                }
                if low[*asset as usize] == *visit {
                    while let Some(member) = open.pop() {
                        of[member as usize] = *asset;
                        if member == *asset {
                            break;
                        }
                    }
                }
                path.pop();
            }
        }
        Self { least, of, has_loop }
    }

    pub fn of(&self, asset: AssetId) -> u32 {
        self.of[asset as usize]
    }

    pub fn is_on_loop(&self, reference: &Reference) -> bool {
        reference.kind.looping >= self.least && self.of(reference.from) == self.of(reference.to)
    }

    /// A shortest loop that starts with `first`, which must lie on one.
    pub fn shortest_loop<'g>(&self, graph: &'g Graph, first: &'g Reference) -> Vec<&'g Reference> {
        let mut entered_by: HashMap<AssetId, &Reference> = [(first.to, first)].into_iter().collect();
        let mut queue = VecDeque::from([first.to]);
        while let Some(asset) = queue.pop_front().filter(|_| !entered_by.contains_key(&first.from)) {
            for reference in graph
                .single_references_from(asset)
                .filter(|reference| self.is_on_loop(reference))
            {
                entered_by.entry(reference.to).or_insert_with(|| {
                    queue.push_back(reference.to);
                    reference
                });
            }
        }
        let earlier = |step: &&Reference| entered_by.get(&step.from).copied().filter(|_| step.to != first.to);
        let mut steps: Vec<&Reference> = std::iter::successors(entered_by.get(&first.from).copied(), earlier).collect();
        steps.reverse();
        steps
    }
}
