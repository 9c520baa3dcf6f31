//! The second phase: what one file's references lead to.

use std::hash::Hash;

use super::index::Index;
use crate::graph::{
    Absence, AssetId, Fault, Group, GroupReference, Kind, Looping, Missing, NONE, Origin, Reference, Strength, Symbol,
    Table, Traits,
};
use crate::store::{FileId, Name};

/// A smaller group is spelt out, so that most graphs have none.
const SMALLEST_GROUP: usize = 9;

/// What some files were resolved to.
#[derive(Default)]
pub struct Resolved {
    pub references: Vec<Reference>,
    pub group_references: Vec<GroupReference>,
    pub missing: Vec<Missing>,
    pub faults: Vec<Fault>,
    pub owned: Vec<(AssetId, FileId)>,
    pub obstacles: Vec<String>,
    /// Traits that assets gain, and traits that they lose, once every file is resolved.
    pub gained: Vec<(AssetId, Traits)>,
    pub lost: Vec<(AssetId, Traits)>,
    /// Each time that a root is named by its very id.
    pub named_roots: Vec<AssetId>,
    /// Whether any reference has a kind with `if_unlisted`.
    pub has_conditions: bool,
}

impl Resolved {
    pub fn followed_by(mut self, later: Self) -> Self {
        self.references.extend(later.references);
        self.group_references.extend(later.group_references);
        self.missing.extend(later.missing);
        self.faults.extend(later.faults);
        self.owned.extend(later.owned);
        self.obstacles.extend(later.obstacles);
        self.gained.extend(later.gained);
        self.lost.extend(later.lost);
        self.named_roots.extend(later.named_roots);
        self.has_conditions |= later.has_conditions;
        self
    }
}

/// The frozen table can be read through it.
pub struct Resolver<'t> {
    table: &'t Table<'t>,
    pub index: &'t Index<'t>,
    out: Resolved,
}

impl<'t> std::ops::Deref for Resolver<'t> {
    type Target = Table<'t>;

    fn deref(&self) -> &Table<'t> {
        self.table
    }
}

impl<'t> Resolver<'t> {
    pub fn new(index: &'t Index<'t>, expected_references: usize) -> Self {
        let out = Resolved {
            references: Vec::with_capacity(expected_references),
            ..Resolved::default()
        };
        Self {
            table: index.table,
            index,
            out,
        }
    }

    pub fn finish(self) -> Resolved {
        self.out
    }

    /// The table, for as long as the phase lasts.
    pub fn table(&self) -> &'t Table<'t> {
        self.table
    }

    #[inline]
    pub fn has_traits(&self, asset: AssetId, traits: Traits) -> bool {
        self.index.traits[asset as usize].contains(traits)
    }

    pub fn refer(&mut self, origin: Origin, to: AssetId, kind: &'static Kind) {
        self.guess(origin, to, kind, Name::NONE);
    }

    /// Adds a reference with the folder, template or token that it rests on.
    #[inline]
    pub fn guess(&mut self, origin: Origin, to: AssetId, kind: &'static Kind, clue: Name) {
        if to == origin.asset && kind.looping != Looping::Fatal {
            return;
        }
        let reference = self.reference(origin, to, kind, clue);
        let is_sure = reference.kind.is_sure() && reference.kind.if_unlisted.is_none();
        if is_sure && self.has_traits(to, Traits::INCIDENTAL) {
            self.lose(to, Traits::INCIDENTAL);
        }
        self.out.references.push(reference);
    }

    #[inline]
    fn reference(&mut self, origin: Origin, to: AssetId, kind: &'static Kind, clue: Name) -> Reference {
        // Nobody answers for an excluded file's references, but what it uses is not unused.
        static EXCLUDED: Kind = Kind::new("excluded-reference", Strength::Guess).unreported();
        static EXCLUDED_NEED: Kind = Kind::new("excluded-reference", Strength::Guess).unreported().firm();

        self.out.has_conditions |= kind.if_unlisted.is_some();
        match self.is_excluded(origin.site.file) {
            true => origin.leading_to(
                to,
                if kind.can_be_dismissed() {
                    &EXCLUDED
                } else {
                    &EXCLUDED_NEED
                },
                Name::NONE,
            ),
            false => origin.leading_to(to, kind, clue),
        }
    }

    /// Refers to what `symbol` names, or records it as missing.
    pub fn refer_to(&mut self, origin: Origin, symbol: Symbol, kind: &'static Kind, absence: Absence) {
        match self.target(symbol, origin) {
            Some(target) => self.guess(origin, target, kind, symbol.name),
            None => self.miss(Missing {
                absence,
                ..origin.wanting(kind, symbol)
            }),
        }
    }

    /// The same, for a name that several assets can answer to.
    pub fn refer_to_all(&mut self, origin: Origin, symbol: Symbol, kind: &'static Kind) {
        let owners = self.owners_in_sight(symbol, origin);
        if owners.is_empty() {
            self.miss(origin.wanting(kind, symbol));
        }
        owners
            .into_iter()
            .for_each(|owner| self.guess(origin, owner, kind, symbol.name));
    }

    /// The assets that `find` gives. It runs once for all files that ask with an equal key, so the key must hold all that
    /// it depends on, and start with words that no other caller uses.
    pub fn group(&self, key: impl Hash, find: impl FnOnce() -> Vec<AssetId>) -> Group {
        self.index.group(key, find)
    }

    /// Refers to every member of a group. The kind must be one that breaks loops.
    pub fn refer_to_group(&mut self, origin: Origin, group: &Group, kind: &'static Kind, clue: Name) {
        if group.len() < SMALLEST_GROUP {
            return group.iter().for_each(|member| self.guess(origin, *member, kind, clue));
        }
        let each = self.reference(origin, NONE, kind, clue);
        self.out.group_references.push(GroupReference {
            each,
            group: group.clone(),
        });
    }

    pub fn miss(&mut self, mut missing: Missing) {
        if !missing.kind.is_sure() || self.is_excluded(missing.site.file) {
            return;
        }
        if missing.kind.strength == Strength::Mention && missing.absence == Absence::Unexplained {
            missing.absence = Absence::Unproven;
        }
        self.out.has_conditions |= missing.kind.if_unlisted.is_some();
        self.out.missing.push(missing);
    }

    pub fn fault(&mut self, fault: Fault) {
        self.out.faults.push(fault);
    }

    /// Says why the snapshot cannot be judged.
    pub fn refuse(&mut self, why: String) {
        self.out.obstacles.push(why);
    }

    /// No file sees this while it is resolved.
    pub fn gain(&mut self, asset: AssetId, traits: Traits) {
        self.out.gained.push((asset, traits));
    }

    pub fn lose(&mut self, asset: AssetId, traits: Traits) {
        self.out.lost.push((asset, traits));
    }

    /// Makes an asset a root because someone wrote it down as one.
    pub fn name_root(&mut self, asset: AssetId, is_by_its_id: bool) {
        self.gain(asset, Traits::ROOT | Traits::START);
        self.lose(asset, Traits::INCIDENTAL);
        self.out.named_roots.extend(is_by_its_id.then_some(asset));
    }

    /// Lets a file that is no asset go with one.
    pub fn own(&mut self, asset: AssetId, file: FileId) {
        self.out.owned.push((asset, file));
    }
}
