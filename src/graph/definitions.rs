//! Which assets each name stands for.

use super::AssetId;
use crate::store::{Name, ProjectId};

/// Keeps apart names that may be spelt alike, such as a class and a shader. Readers number their own from 2.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Space(pub u8);

impl Space {
    /// Asset ids, which the whole repository shares.
    pub const ID: Self = Self(0);
    /// Names that stay with an asset when it moves.
    pub const IDENTITY: Self = Self(1);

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

/// Tables by name. Their entries are positions plus one, so that fresh zeroed memory is empty.
pub struct Definitions {
    ids: Vec<u32>,
    latest: Vec<u32>,
    list: Vec<Definition>,
}

impl Definitions {
    pub(super) fn new(name_count: usize) -> Self {
        Self { ids: vec![0; name_count], latest: vec![0; name_count], list: Vec::new() }
    }

    pub fn define(&mut self, symbol: Symbol, asset: AssetId, project: ProjectId) {
        if symbol.space == Space::ID {
            self.ids[symbol.name.index()] = asset + 1;
        } else if symbol.name.is_some()
            && let Some(latest) = self.latest.get_mut(symbol.name.index())
        {
            self.list.push(Definition { asset, project, space: symbol.space, previous: *latest });
            *latest = self.list.len() as u32;
        }
    }

    pub fn with_id(&self, id: Name) -> Option<AssetId> {
        self.ids.get(id.index())?.checked_sub(1)
    }

    /// Latest first.
    fn of(&self, name: Name) -> impl Iterator<Item = &Definition> {
        let at = |link: u32| self.list.get(link.checked_sub(1)? as usize);
        let latest = self.latest.get(name.index()).and_then(|link| at(*link));
        std::iter::successors(latest, move |definition| at(definition.previous))
    }

    /// The assets with this name in any project, and in any space but that of ids.
    pub fn all(&self, name: Name) -> impl Iterator<Item = AssetId> {
        self.of(name).map(|definition| definition.asset)
    }

    pub fn owners(&self, symbol: Symbol) -> impl Iterator<Item = AssetId> {
        self.homes(symbol).map(|(_, asset)| asset)
    }

    /// The owners, each with its project.
    pub(super) fn homes(&self, symbol: Symbol) -> impl Iterator<Item = (ProjectId, AssetId)> {
        self.of(symbol.name)
            .filter(move |definition| definition.space == symbol.space)
            .map(|definition| (definition.project, definition.asset))
    }
}
