//! Lists of numbers by node, in two flat arrays.

#[derive(Default)]
pub struct Adjacency {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Adjacency {
    /// Groups the positions of `nodes` by the node found there.
    pub fn new(node_count: usize, nodes: impl Iterator<Item = u32> + Clone) -> Self {
        Self::from_pairs(node_count, nodes.zip(0..))
    }

    /// Groups items by node, keeping their order.
    pub fn from_pairs(node_count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        // Shifted by one, so that filling leaves each node's start in its place.
        let mut starts = vec![0; node_count + 2];
        for (node, _) in pairs.clone() {
            starts[node as usize + 2] += 1;
        }
        for node in 2..starts.len() {
            starts[node] += starts[node - 1];
        }
        let mut items = vec![0; starts[node_count + 1] as usize];
        for (node, item) in pairs {
            let next = &mut starts[node as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        starts.pop();
        Self { starts, items }
    }

    pub fn node_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn of(&self, node: u32) -> &[u32] {
        &self.items[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}
