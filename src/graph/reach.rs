//! What the roots reach, and by which chain.

use super::{AssetId, Damage, Graph, NONE, Reference, Strength, Traits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Unreachable,
    /// No root reaches it, but it is never deleted, or something that is never deleted names it.
    Kept,
    /// The roots reach it through a guess.
    Possible,
    Sure,
}

impl Graph<'_> {
    pub(super) fn find_reach(&mut self) {
        (self.reach, self.reached_by) = self.spread(|_| true);
    }

    /// Reach over the references that the reports count.
    pub fn reported_reach(&self) -> std::borrow::Cow<'_, [Reach]> {
        if self.references.iter().all(|reference| reference.kind.is_reported) {
            return self.reach.as_slice().into();
        }
        self.spread(|reference| reference.kind.is_reported).0.into()
    }

    /// Breadth first, so that every chain is a shortest one.
    fn spread(&self, counts: impl Fn(&Reference) -> bool) -> (Vec<Reach>, Vec<u32>) {
        let mut reach = vec![Reach::Unreachable; self.assets.len()];
        let mut reached_by = vec![NONE; self.assets.len()];
        let mut queue: Vec<AssetId> = Vec::with_capacity(self.assets.len());
        let mut guesses: Vec<u32> = Vec::new();
        for level in [Reach::Sure, Reach::Possible, Reach::Kept] {
            let with = |wanted| self.asset_ids().filter(move |asset| self.asset(*asset).traits.contains(wanted));
            let seeds: Vec<(AssetId, u32)> = match level {
                Reach::Sure => with(Traits::ROOT).map(|root| (root, NONE)).collect(),
                Reach::Possible => guesses.iter().map(|guess| (self.references[*guess as usize].to, *guess)).collect(),
                _ => with(Traits::KEPT).map(|kept| (kept, NONE)).collect(),
            };
            let mut enter = |queue: &mut Vec<AssetId>, asset: AssetId, by: u32| {
                if reach[asset as usize] == Reach::Unreachable {
                    (reach[asset as usize], reached_by[asset as usize]) = (level, by);
                    queue.push(asset);
                }
            };
            queue.clear();
            for (asset, by) in seeds {
                enter(&mut queue, asset, by);
            }
            let mut next = 0;
            while let Some(&asset) = queue.get(next) {
                next += 1;
                for &position in self.outgoing.of(asset) {
                    let reference = &self.references[position as usize];
                    if !counts(reference) {
                        continue;
                    }
                    if level == Reach::Sure && reference.kind.strength == Strength::Guess {
                        guesses.push(position);
                    } else {
                        enter(&mut queue, reference.to, position);
                    }
                }
            }
        }
        (reach, reached_by)
    }

    pub fn reach(&self, asset: AssetId) -> Reach {
        self.reach[asset as usize]
    }

    /// The assets that can be deleted, as far as the graph tells.
    pub fn unreachable(&self) -> impl Iterator<Item = AssetId> {
        self.asset_ids().filter(|asset| self.reach(*asset) == Reach::Unreachable && self.asset(*asset).is_listed())
    }

    /// The damaged files that are in use, and so may need an asset that looks unreachable.
    pub fn reach_doubts(&self) -> Vec<&Damage> {
        let is_used = |asset| asset == NONE || self.reach(asset) != Reach::Unreachable && self.is_judged(asset);
        self.damaged.iter().chain(&self.absent_excluded).filter(|damage| is_used(damage.asset)).collect()
    }

    /// Whether the faults of an asset count. `NONE` stands for a file that is no asset.
    pub fn is_judged(&self, asset: AssetId) -> bool {
        asset == NONE || !self.asset(asset).traits.contains(Traits::DORMANT) || self.reach(asset) == Reach::Sure
    }

    /// The references by which `asset` is reached, from the last back to the first.
    pub fn steps_back(&self, asset: AssetId) -> impl Iterator<Item = &Reference> {
        let step = |asset: AssetId| self.references.get(self.reached_by[asset as usize] as usize);
        std::iter::successors(step(asset), move |reference| step(reference.from))
    }

    /// A shortest chain from a root, or from a kept asset.
    pub fn chain(&self, asset: AssetId) -> Vec<&Reference> {
        let mut chain: Vec<&Reference> = self.steps_back(asset).collect();
        chain.reverse();
        chain
    }

    /// `starts` and everything that `next` leads to from them, nearest first.
    pub fn closure<I: Iterator<Item = AssetId>>(
        &self,
        starts: impl IntoIterator<Item = AssetId>,
        mut next: impl FnMut(AssetId) -> I,
    ) -> Vec<AssetId> {
        let mut is_found = vec![false; self.assets.len()];
        let mut is_new = |asset: &AssetId| !std::mem::replace(&mut is_found[*asset as usize], true);
        let mut found: Vec<AssetId> = starts.into_iter().filter(&mut is_new).collect();
        let mut position = 0;
        while let Some(&asset) = found.get(position) {
            found.extend(next(asset).filter(&mut is_new));
            position += 1;
        }
        found
    }
}
