//! What the roots reach, and by which chain.

use foldhash::HashSet;

use super::{AssetId, Damage, Graph, NONE, Reference, Traits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Unreachable,
    /// No root reaches it, but it is never deleted, or something that is never deleted names it.
    Kept,
    /// The roots reach it through a guess.
    Possible,
    Sure,
}

/// A position among the single references or, past their number, among those to groups. `NONE` for a root.
pub(super) type Step = u32;

impl Graph<'_> {
    pub(super) fn find_reach(&mut self) {
        (self.reach, self.reached_by) = self.spread(|_| true);
    }

    /// Reach over the references that the reports count.
    pub fn reported_reach(&self) -> std::borrow::Cow<'_, [Reach]> {
        let to_groups = self.links.group_references.iter().map(|reference| &reference.each);
        if self
            .links
            .references
            .iter()
            .chain(to_groups)
            .all(|reference| reference.kind.is_reported)
        {
            return self.reach.as_slice().into();
        }
        self.spread(|reference| reference.kind.is_reported).0.into()
    }

    /// A step's reference, and the assets that it leads to.
    #[inline]
    fn step(&self, step: Step) -> (&Reference, &[AssetId]) {
        match self.links.references.get(step as usize) {
            Some(single) => (single, std::slice::from_ref(&single.to)),
            None => {
                let reference = &self.links.group_references[step as usize - self.links.references.len()];
                (&reference.each, &reference.group)
            }
        }
    }

    /// Breadth first, so that every chain is a shortest one.
    fn spread(&self, counts: impl Fn(&Reference) -> bool) -> (Vec<Reach>, Vec<Step>) {
        let mut spreading = Spreading {
            reach: vec![Reach::Unreachable; self.assets.len()],
            reached_by: vec![NONE; self.assets.len()],
            queue: Vec::with_capacity(self.assets.len()),
            entered_groups: HashSet::default(),
        };
        let with = |wanted| self.asset_ids().filter(move |asset| self.has_traits(*asset, wanted));
        let (mut guesses, mut next) = (Vec::new(), 0);

        for level in [Reach::Sure, Reach::Possible, Reach::Kept] {
            match level {
                Reach::Sure => with(Traits::ROOT).for_each(|root| spreading.enter(&[root], NONE, level)),
                Reach::Possible => guesses
                    .iter()
                    .for_each(|guess| spreading.enter(self.step(*guess).1, *guess, level)),
                _ => with(Traits::KEPT).for_each(|kept| spreading.enter(&[kept], NONE, level)),
            }

            while let Some(&asset) = spreading.queue.get(next) {
                next += 1;
                let to_groups = self
                    .outgoing_to_groups
                    .of(asset)
                    .iter()
                    .map(|position| position + self.links.references.len() as Step);
                self.outgoing
                    .of(asset)
                    .iter()
                    .copied()
                    .chain(to_groups)
                    .for_each(|step| match self.step(step) {
                        (reference, _) if !counts(reference) => {}
                        (reference, _) if level == Reach::Sure && !reference.kind.is_sure() => guesses.push(step),
                        (_, targets) => spreading.enter(targets, step, level),
                    });
            }
        }
        (spreading.reach, spreading.reached_by)
    }

    pub fn reach(&self, asset: AssetId) -> Reach {
        self.reach[asset as usize]
    }

    /// The assets that can be deleted, as far as the graph tells.
    pub fn unreachable(&self) -> impl Iterator<Item = AssetId> {
        self.asset_ids()
            .filter(|asset| self.reach(*asset) == Reach::Unreachable && self.asset(*asset).is_listed())
    }

    /// The damaged files that are in use, and so may need an asset that looks unreachable.
    pub fn reach_doubts(&self) -> Vec<&Damage> {
        let is_used = |asset| asset == NONE || self.reach(asset) != Reach::Unreachable && self.is_judged(asset);
        self.links
            .damaged
            .iter()
            .chain(&self.links.absent_excluded)
            .filter(|damage| is_used(damage.asset))
            .collect()
    }

    /// Whether the faults of an asset count. `NONE` stands for a file that is no asset.
    pub fn is_judged(&self, asset: AssetId) -> bool {
        asset == NONE || !self.has_traits(asset, Traits::DORMANT) || self.reach(asset) == Reach::Sure
    }

    /// The references by which `asset` is reached, from the last back to the first.
    pub fn steps_back(&self, asset: AssetId) -> impl Iterator<Item = Reference> {
        let step = |to: AssetId| {
            let step = Some(self.reached_by[to as usize]).filter(|step| *step != NONE)?;
            Some(Reference {
                to,
                ..*self.step(step).0
            })
        };
        std::iter::successors(step(asset), move |reference| step(reference.from))
    }

    /// A shortest chain from a root, or from a kept asset.
    pub fn chain(&self, asset: AssetId) -> Vec<Reference> {
        let mut chain: Vec<Reference> = self.steps_back(asset).collect();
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

struct Spreading {
    reach: Vec<Reach>,
    reached_by: Vec<Step>,
    queue: Vec<AssetId>,
    entered_groups: HashSet<*const AssetId>,
}

impl Spreading {
    #[inline]
    fn enter(&mut self, assets: &[AssetId], by: Step, level: Reach) {
        // A group is gone through once, however many name it.
        if assets.len() > 1 && !self.entered_groups.insert(assets.as_ptr()) {
            return;
        }
        for &asset in assets {
            if self.reach[asset as usize] == Reach::Unreachable {
                (self.reach[asset as usize], self.reached_by[asset as usize]) = (level, by);
                self.queue.push(asset);
            }
        }
    }
}
