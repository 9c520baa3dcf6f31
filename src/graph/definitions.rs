//! Which assets each name stands for.

use foldhash::HashMap;

use super::AssetId;
use crate::store::{Name, ProjectId, number_for};

/// Keeps apart names that may be spelt alike, such as a class and a shader.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Space(u32);

impl Space {
    /// Asset ids, which the whole repository shares.
    pub const ID: Self = Self(0);
    /// Names that stay with an asset when it moves.
    pub const IDENTITY: Self = Self::named("identity");

    /// Spaces with different names are different.
    pub const fn named(name: &str) -> Self {
        Self(number_for(name))
    }

    pub fn of(self, name: Name) -> Symbol {
        Symbol { name, space: self }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub name: Name,
    pub space: Space,
}

struct Definition {
    asset: AssetId,
    /// Kept here because resolving is bound by memory, and the asset lies elsewhere.
    project: ProjectId,
    space: Space,
    /// The previous definition of the same name, plus one.
    previous: u32,
}

/// A name with more definitions, as `res://icon.svg` has among many projects, is looked up by project.
const LONGEST_CHAIN: usize = 6;

/// Tables by name. Their entries are positions plus one, so that fresh zeroed memory is empty.
pub struct Definitions {
    ids: Vec<u32>,
    latest: Vec<u32>,
    latest_derived: HashMap<Name, u32>,
    list: Vec<Definition>,
    crowded: HashMap<(Symbol, ProjectId), Vec<AssetId>>,
}

impl Definitions {
    pub(super) fn new(name_count: usize) -> Self {
        let (latest_derived, crowded) = Default::default();
        Self {
            ids: vec![0; name_count],
            latest: vec![0; name_count],
            latest_derived,
            list: Vec::new(),
            crowded,
        }
    }

    pub fn define(&mut self, symbol: Symbol, asset: AssetId, project: ProjectId) {
        if symbol.space == Space::ID {
            self.ids[symbol.name.index()] = asset + 1;
            return;
        } else if !symbol.name.is_some() {
            return;
        }

        let latest = match self.latest.get_mut(symbol.name.index()) {
            Some(latest) => latest,
            None => self.latest_derived.entry(symbol.name).or_default(),
        };
        let previous = std::mem::replace(latest, self.list.len() as u32 + 1);
        self.list.push(Definition {
            asset,
            project,
            space: symbol.space,
            previous,
        });
        if previous != 0 {
            self.note_crowding(symbol.name);
        }
    }

    fn note_crowding(&mut self, name: Name) {
        let unlisted = match self.of(name).take(LONGEST_CHAIN + 2).count().checked_sub(LONGEST_CHAIN) {
            None | Some(0) => return,
            Some(1) => LONGEST_CHAIN + 1,
            Some(_) => 1,
        };
        let unlisted: Vec<_> = self
            .of(name)
            .take(unlisted)
            .map(|found| (found.space, found.project, found.asset))
            .collect();
        for (space, project, asset) in unlisted.into_iter().rev() {
            self.crowded.entry((space.of(name), project)).or_default().push(asset);
        }
    }

    pub fn with_id(&self, id: Name) -> Option<AssetId> {
        self.ids.get(id.index())?.checked_sub(1)
    }

    /// Latest first.
    #[inline]
    fn of(&self, name: Name) -> impl Iterator<Item = &Definition> {
        let at = |link: u32| self.list.get(link.checked_sub(1)? as usize);
        let latest = self.latest.get(name.index()).or_else(|| self.latest_derived.get(&name));
        std::iter::successors(latest.and_then(|link| at(*link)), move |definition| {
            at(definition.previous)
        })
    }

    /// The assets with this name in any project, and in any space but that of ids.
    pub fn all(&self, name: Name) -> impl Iterator<Item = AssetId> {
        self.of(name).map(|definition| definition.asset)
    }

    /// In any project.
    pub fn owners(&self, symbol: Symbol) -> impl Iterator<Item = AssetId> {
        self.of(symbol.name)
            .filter(move |definition| definition.space == symbol.space)
            .map(|definition| definition.asset)
    }

    /// The owners in these projects.
    pub(super) fn owners_in(&self, symbol: Symbol, own: ProjectId, others: &[ProjectId]) -> Vec<AssetId> {
        if self.of(symbol.name).nth(LONGEST_CHAIN).is_some() {
            let lists = [own]
                .into_iter()
                .chain(others.iter().copied())
                .filter_map(|project| self.crowded.get(&(symbol, project)));
            return lists.flatten().copied().collect();
        }
        let is_seen = |found: &&Definition| {
            found.space == symbol.space && (found.project == own || others.contains(&found.project))
        };
        self.of(symbol.name).filter(is_seen).map(|found| found.asset).collect()
    }

    /// A project's own asset wins over those of the `others`, and then the first in path order.
    #[inline]
    pub(super) fn best(&self, symbol: Symbol, own: ProjectId, others: &[ProjectId]) -> Option<AssetId> {
        let mut best: Option<(bool, AssetId)> = None;
        for (steps, found) in self.of(symbol.name).enumerate() {
            if steps == LONGEST_CHAIN {
                let first_in = |project: &ProjectId| self.crowded.get(&(symbol, *project))?.first().copied();
                return first_in(&own).or_else(|| others.iter().filter_map(first_in).min());
            }
            if found.space == symbol.space && (found.project == own || others.contains(&found.project)) {
                let rank = (found.project != own, found.asset);
                best = Some(best.map_or(rank, |best| best.min(rank)));
            }
        }
        best.map(|(_, asset)| asset)
    }
}
