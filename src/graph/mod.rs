//! Assets and references as integers in flat arrays. Nothing here recurses or knows an engine.

mod adjacency;
mod components;
mod definitions;
mod parts;
mod reach;
mod table;
mod walk;

use std::sync::OnceLock;

pub use adjacency::Adjacency;
pub use components::Components;
pub use definitions::{Space, Symbol};
pub use parts::{
    Absence, Asset, Clash, Damage, Fault, FaultKind, Group, GroupReference, Kind, Looping, Missing, Origin, Reference,
    Site, Strength, Traits,
};
pub use reach::Reach;
pub use table::Table;
pub use walk::Direction;

use crate::store::FileId;

pub type AssetId = u32;
/// No asset, file or reference.
pub const NONE: u32 = u32::MAX;

/// What linking found beside the table.
#[derive(Default)]
pub struct Links {
    /// Each leads to one asset.
    pub references: Vec<Reference>,
    /// Each leads to many. None lies on a loop that matters.
    pub group_references: Vec<GroupReference>,
    pub missing: Vec<Missing>,
    pub clashes: Vec<Clash>,
    pub faults: Vec<Fault>,
    /// In path order.
    pub damaged: Vec<Damage>,
    /// Excluded files without content. They are no finding, but may use what looks unused.
    pub absent_excluded: Vec<Damage>,
    /// The sidecars and declared files that go with an asset, sorted.
    pub owned: Vec<(AssetId, FileId)>,
    /// The reports count a root as often as it is named.
    pub repeated_roots: usize,
    /// For each project, whether its settings or the config say what the game starts from.
    pub has_start: Vec<bool>,
    /// Why this snapshot cannot be judged. A baseline is used all the same.
    pub obstacles: Vec<String>,
}

impl Links {
    /// Every reference of the wanted kinds. With the guesses, their number can be the square of the assets'.
    pub fn references_where(&self, is_wanted: fn(&Kind) -> bool) -> impl Iterator<Item = Reference> + Clone {
        let singles = self
            .references
            .iter()
            .filter(move |reference| is_wanted(reference.kind));
        let groups = self
            .group_references
            .iter()
            .filter(move |reference| is_wanted(reference.each.kind));
        singles.copied().chain(groups.flat_map(GroupReference::spelt_out))
    }
}

pub struct Graph<'a> {
    table: Table<'a>,
    pub links: Links,
    /// Both kinds of reference, by referrer.
    outgoing: Adjacency,
    outgoing_to_groups: Adjacency,
    reach: Vec<Reach>,
    /// The step by which each asset was first reached.
    reached_by: Vec<reach::Step>,
    fatal_components: OnceLock<Components>,
    loose_components: OnceLock<Components>,
}

impl<'a> std::ops::Deref for Graph<'a> {
    type Target = Table<'a>;

    fn deref(&self) -> &Table<'a> {
        &self.table
    }
}

impl<'a> Graph<'a> {
    /// Ends linking: indexes the references and finds what the roots reach.
    pub fn new(table: Table<'a>, mut links: Links) -> Self {
        links.owned.sort();
        let asset_count = table.assets.len();
        let mut graph = Self {
            outgoing: Adjacency::new(asset_count, links.references.iter().map(|reference| reference.from)),
            outgoing_to_groups: Adjacency::new(
                asset_count,
                links.group_references.iter().map(|reference| reference.each.from),
            ),
            table,
            links,
            reach: Vec::new(),
            reached_by: Vec::new(),
            fatal_components: OnceLock::new(),
            loose_components: OnceLock::new(),
        };
        graph.find_reach();
        graph
    }

    /// The components in which a reference of this kind can lie on a loop that matters.
    pub fn components(&self, looping: Looping) -> &Components {
        let loose = self
            .loose_components
            .get_or_init(|| Components::new(self, Looping::Carries));
        // A fatal loop is a loose one too.
        match looping == Looping::Fatal && loose.has_loop {
            true => self
                .fatal_components
                .get_or_init(|| Components::new(self, Looping::Fatal)),
            false => loose,
        }
    }

    /// An asset's references to single assets.
    pub fn single_references_from(&self, asset: AssetId) -> impl Iterator<Item = &Reference> {
        self.outgoing
            .of(asset)
            .iter()
            .map(|position| &self.links.references[*position as usize])
    }

    pub fn group_references_from(&self, asset: AssetId) -> impl Iterator<Item = &GroupReference> {
        self.outgoing_to_groups
            .of(asset)
            .iter()
            .map(|position| &self.links.group_references[*position as usize])
    }

    /// All of an asset's references, with one for each member of a group.
    pub fn references_from(&self, asset: AssetId) -> impl Iterator<Item = Reference> {
        self.single_references_from(asset)
            .copied()
            .chain(self.group_references_from(asset).flat_map(GroupReference::spelt_out))
    }

    /// The files that a checkout holds for an asset: its own, its sidecars and those that it declares.
    pub fn files_of(&self, asset: AssetId) -> impl Iterator<Item = FileId> {
        let own = Some(self.asset(asset)).filter(|asset| !asset.traits.contains(Traits::DECLARED));
        let own = own.map(|asset| asset.site.file);
        let owned = &self.links.owned[self.links.owned.partition_point(|(owner, _)| *owner < asset)..];
        own.into_iter().chain(
            owned
                .iter()
                .take_while(move |(owner, _)| *owner == asset)
                .map(|(_, file)| *file),
        )
    }

    /// What a reference that is missing in another snapshot would find in this one.
    pub fn would_resolve(&self, other: &Graph, missing: &Missing) -> Option<AssetId> {
        let project = self.same_project(other, other.asset(missing.from).project)?;
        missing.wants.iter().find_map(|symbol| self.resolve(*symbol, project))
    }
}
