//! Assets and references as integers in flat arrays. Nothing here recurses or knows an engine.

mod adjacency;
mod components;
mod definitions;
mod parts;
mod reach;
mod walk;

use std::sync::OnceLock;

use bstr::{BStr, BString, ByteSlice};

pub use adjacency::Adjacency;
pub use components::Components;
pub use definitions::{Definitions, Space, Symbol};
pub use parts::{Asset, Clash, Damage, Excuse, Fault, Kind, Looping, Missing, Reference, Site, Strength, Traits};
pub use reach::Reach;
pub use walk::Direction;

use crate::store::{File, FileId, Inventory, Name, ProjectId, REPOSITORY, Store};

pub type AssetId = u32;
/// No asset, file or reference.
pub const NONE: u32 = u32::MAX;
/// Marks a name that linking made up, and that the store does not hold.
const LOCAL_NAME: u32 = 1 << 31;

pub struct Graph<'a> {
    pub store: &'a Store,
    pub inventory: &'a Inventory,
    pub assets: Vec<Asset>,
    pub references: Vec<Reference>,
    pub missing: Vec<Missing>,
    pub clashes: Vec<Clash>,
    pub faults: Vec<Fault>,
    /// In path order.
    pub damaged: Vec<Damage>,
    /// Excluded files without content. They are no finding, but may use what looks unused.
    pub absent_excluded: Vec<Damage>,
    /// The sidecars and declared files that go with an asset, sorted.
    pub owned: Vec<(AssetId, FileId)>,
    pub definitions: Definitions,
    /// The reports count a root as often as it is named.
    pub repeated_roots: usize,
    /// For each project, whether its settings or the config say what the game starts from.
    pub has_start: Vec<bool>,
    /// Why this snapshot cannot be judged. A baseline is used all the same.
    pub obstacles: Vec<String>,
    /// For each project, the others whose names it can use.
    sees: Vec<Vec<ProjectId>>,
    local_names: Vec<BString>,
    /// References by referrer.
    pub outgoing: Adjacency,
    reach: Vec<Reach>,
    /// The reference by which each asset was first reached.
    reached_by: Vec<u32>,
    fatal_components: OnceLock<Components>,
    loose_components: OnceLock<Components>,
}

impl<'a> Graph<'a> {
    pub fn new(store: &'a Store, inventory: &'a Inventory) -> Self {
        let projects = &inventory.projects;
        let find = |root: &BString| (1..).zip(&projects[1..]).find(|(_, other)| other.root == *root).map(|(id, _)| id);
        Self {
            store,
            inventory,
            assets: Vec::with_capacity(inventory.files.len()),
            references: Vec::with_capacity(store.weight() / 4),
            missing: Vec::new(),
            clashes: Vec::new(),
            faults: Vec::new(),
            damaged: Vec::new(),
            absent_excluded: Vec::new(),
            owned: Vec::new(),
            definitions: Definitions::new(store.names.count()),
            repeated_roots: 0,
            has_start: vec![false; projects.len()],
            obstacles: Vec::new(),
            sees: projects.iter().map(|project| project.sees.iter().filter_map(find).collect()).collect(),
            local_names: Vec::new(),
            outgoing: Adjacency::default(),
            reach: Vec::new(),
            reached_by: Vec::new(),
            fatal_components: OnceLock::new(),
            loose_components: OnceLock::new(),
        }
    }

    /// Ends linking: indexes the references and finds what the roots reach.
    pub fn finish(&mut self) {
        self.owned.sort();
        self.outgoing = Adjacency::new(self.assets.len(), self.references.iter().map(|reference| reference.from));
        self.find_reach();
    }

    /// The components in which a reference of this kind can lie on a loop that matters.
    pub fn components(&self, looping: Looping) -> &Components {
        let loose = self.loose_components.get_or_init(|| Components::new(self, Looping::Carries));
        // A fatal loop is a loose one too.
        match looping == Looping::Fatal && loose.has_loop {
            true => self.fatal_components.get_or_init(|| Components::new(self, Looping::Fatal)),
            false => loose,
        }
    }

    /// A name for any text.
    pub fn name(&mut self, text: &[u8]) -> Name {
        let stored = self.store.names.find(text);
        if stored.is_some() || text.is_empty() {
            return stored;
        }
        self.local_names.push(text.into());
        Name(LOCAL_NAME | (self.local_names.len() as u32 - 1))
    }

    pub fn text(&self, name: Name) -> &BStr {
        match name.0.checked_sub(LOCAL_NAME) {
            Some(local) => self.local_names[local as usize].as_bstr(),
            None => self.store.names.text(name),
        }
    }

    pub fn asset(&self, asset: AssetId) -> &Asset {
        &self.assets[asset as usize]
    }

    pub fn asset_ids(&self) -> std::ops::Range<AssetId> {
        0..self.assets.len() as AssetId
    }

    pub fn id(&self, asset: AssetId) -> &'a BStr {
        self.store.names.text(self.asset(asset).id)
    }

    pub fn file(&self, file: FileId) -> &'a File {
        &self.inventory.files[file as usize]
    }

    pub fn path(&self, file: FileId) -> &'a BStr {
        self.store.names.text(self.file(file).path)
    }

    /// `path:line`, or the path alone for a whole or a binary file.
    pub fn place(&self, site: Site) -> String {
        match site.line {
            0 => self.path(site.file).to_string(),
            line => format!("{}:{line}", self.path(site.file)),
        }
    }

    /// What `dismiss` may call the referrer at a site: by its file and, unless that file only speaks for it, by its id.
    pub fn referrer_names(&self, asset: AssetId, site: Site) -> [&'a [u8]; 2] {
        let (path, id) = (self.path(site.file), self.id(asset));
        let is_own_file = self.asset(asset).site.file == site.file || path.starts_with(id);
        [path, if is_own_file { id } else { path }]
    }

    pub fn file_at(&self, path: &[u8]) -> Option<&'a File> {
        self.store.file_at(&self.inventory.files, path)
    }

    pub fn references_from(&self, asset: AssetId) -> impl Iterator<Item = &Reference> {
        self.outgoing.of(asset).iter().map(|position| &self.references[*position as usize])
    }

    /// The files that a checkout holds for an asset: its own, its sidecars and those that it declares.
    pub fn files_of(&self, asset: AssetId) -> impl Iterator<Item = FileId> {
        let own = Some(self.asset(asset)).filter(|asset| !asset.traits.contains(Traits::DECLARED));
        let own = own.map(|asset| asset.site.file);
        let owned = &self.owned[self.owned.partition_point(|(owner, _)| *owner < asset)..];
        own.into_iter().chain(owned.iter().take_while(move |(owner, _)| *owner == asset).map(|(_, file)| *file))
    }

    /// The assets that people and reports see, in the byte order of their ids.
    pub fn listed(&self) -> Vec<AssetId> {
        let mut listed: Vec<AssetId> = self.asset_ids().filter(|asset| self.asset(*asset).is_listed()).collect();
        self.sort_by_id(&mut listed);
        listed
    }

    pub fn sort_by_id(&self, assets: &mut [AssetId]) {
        // A merge sort, because engines' assets come almost in order.
        assets.sort_by_key(|asset| self.id(*asset));
    }

    pub fn sees(&self, project: ProjectId, other: ProjectId) -> bool {
        project == other || self.sees[project as usize].contains(&other)
    }

    /// The asset that a referrer in `project` means by `symbol`.
    #[inline]
    pub fn resolve(&self, symbol: Symbol, project: ProjectId) -> Option<AssetId> {
        if symbol.space == Space::ID {
            return self.definitions.with_id(symbol.name);
        }
        // A project's own asset wins over a package's, then the first in path order.
        let visible = self.definitions.homes(symbol).filter(|(home, _)| self.sees(project, *home));
        visible.min_by_key(|(home, owner)| (*home != project, *owner)).map(|(_, owner)| owner)
    }

    pub fn with_id(&self, id: &[u8]) -> Option<AssetId> {
        self.definitions.with_id(self.store.names.find(id))
    }

    /// Every asset that `text` names: by id, or else by any name that a project gives it.
    pub fn named(&self, text: &[u8]) -> Vec<AssetId> {
        let name = self.store.names.find(text);
        let mut assets: Vec<AssetId> = match self.definitions.with_id(name) {
            Some(asset) => vec![asset],
            None => self.definitions.all(name).collect(),
        };
        assets.sort_unstable();
        assets.dedup();
        assets
    }

    /// What a reference that is missing in another snapshot would find in this one.
    pub fn would_resolve(&self, other: &Graph, missing: &Missing) -> Option<AssetId> {
        let project = self.same_project(other, other.asset(missing.from).project)?;
        missing.wants.iter().find_map(|symbol| self.resolve(*symbol, project))
    }

    /// What another snapshot's asset is in this one, by its id or else its identity.
    pub fn counterpart(&self, other: &Graph, asset: AssetId) -> Option<AssetId> {
        let Asset { id, identity, project, .. } = *other.asset(asset);
        let by_identity = || self.resolve(Space::IDENTITY.of(identity), self.same_project(other, project)?);
        self.definitions.with_id(id).or_else(by_identity)
    }

    /// This graph's counterpart of another snapshot's project.
    pub fn same_project(&self, other: &Graph, project: ProjectId) -> Option<ProjectId> {
        if project == REPOSITORY {
            return Some(REPOSITORY);
        }
        let wanted = &other.inventory.projects[project as usize];
        let is_same = |id: &ProjectId| {
            let own = self.inventory.projects.get(*id as usize);
            own.is_some_and(|own| own.engine == wanted.engine && own.root == wanted.root)
        };
        std::iter::once(project).chain(1..self.inventory.projects.len() as ProjectId).find(is_same)
    }
}
