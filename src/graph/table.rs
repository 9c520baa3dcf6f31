//! A snapshot's files, its assets and their names. Once it is frozen, it is all that references are resolved against.

use bstr::{BStr, ByteSlice};
use foldhash::HashMap;

use super::definitions::{Definitions, Space, Symbol};
use super::parts::{Asset, Origin, Site, Traits};
use super::{AssetId, NONE};
use crate::store::{
    File, FileId, Inventory, Name, Note, Position, Project, ProjectId, REPOSITORY, Role, Store, StoredFact,
};

pub struct Table<'a> {
    pub store: &'a Store,
    pub inventory: &'a Inventory,
    pub assets: Vec<Asset>,
    pub definitions: Definitions,
    /// For each file, the asset that it is, or is a sidecar of.
    pub asset_of: Vec<AssetId>,
    /// The defined names that no file holds, by their texts.
    pub derived_names: HashMap<&'a [u8], Name>,
    /// For each project, the others whose names it can use.
    sees: Vec<Vec<ProjectId>>,
    by_root: HashMap<(&'static str, &'a [u8]), ProjectId>,
}

impl<'a> Table<'a> {
    pub fn new(store: &'a Store, inventory: &'a Inventory) -> Self {
        let projects = (0..).zip(inventory.projects.iter());
        let by_root: HashMap<_, _> = projects
            .map(|(id, project)| ((project.engine, project.root.as_bytes()), id))
            .collect();
        let seen_by = |project: &Project| {
            project
                .sees
                .iter()
                .filter_map(|root| by_root.get(&(project.engine, root.as_bytes())).copied())
                .collect()
        };

        Self {
            store,
            inventory,
            assets: Vec::with_capacity(inventory.files.len()),
            definitions: Definitions::new(store.names.count()),
            asset_of: vec![NONE; inventory.files.len()],
            derived_names: HashMap::default(),
            sees: inventory.projects.iter().map(seen_by).collect(),
            by_root,
        }
    }

    #[inline]
    pub fn text(&self, name: Name) -> &'a BStr {
        self.store.names.text(name)
    }

    /// A name for any text.
    pub fn name(&self, text: &[u8]) -> Name {
        self.store.names.derive(text)
    }

    /// The name under which a text may be defined. It is `Name::NONE` only for one that surely is not.
    pub fn find(&self, text: &[u8]) -> Name {
        let stored = self.store.names.find(text);
        if stored.is_some() {
            stored
        } else {
            self.derived_names.get(text).copied().unwrap_or_default()
        }
    }

    pub fn file(&self, file: FileId) -> &'a File {
        &self.inventory.files[file as usize]
    }

    pub fn path(&self, file: FileId) -> &'a BStr {
        self.text(self.file(file).path)
    }

    pub fn file_at(&self, path: &[u8]) -> Option<&'a File> {
        self.store.file_at(&self.inventory.files, path)
    }

    pub fn files_starting_with(&self, prefix: &[u8]) -> std::ops::Range<FileId> {
        self.store.starting_with(&self.inventory.files, prefix)
    }

    pub fn facts<F: StoredFact>(&self, file: FileId) -> impl Iterator<Item = F> + Clone + use<'a, F> {
        self.store.facts(self.file(file).record)
    }

    /// A file's facts, each with its position.
    pub fn located<F: StoredFact>(&self, file: FileId) -> impl Iterator<Item = (Position, F)> + Clone + use<'a, F> {
        self.store.located(self.file(file).record)
    }

    /// The facts of an asset's own file.
    pub fn facts_of<F: StoredFact>(&self, asset: AssetId) -> impl Iterator<Item = F> + Clone + use<'a, F> {
        self.facts(self.asset(asset).site.file)
    }

    pub fn has_note(&self, file: FileId, wanted: Note) -> bool {
        let file = self.file(file);
        file.role.contains(Role::NOTED) && self.store.notes(file.record).any(|remark| remark.note == wanted)
    }

    /// Whether a file's content is not on this machine.
    pub fn is_absent(&self, file: FileId) -> bool {
        self.has_note(file, Note::NotInLfsStore) || self.has_note(file, Note::Absent)
    }

    /// Whether a file's facts may be incomplete.
    pub fn is_unsure(&self, file: FileId) -> bool {
        self.store.damage(self.file(file)).is_some()
    }

    pub fn is_excluded(&self, file: FileId) -> bool {
        self.file(file).role.contains(Role::EXCLUDED)
    }

    /// `path:line`, or the path alone for a whole or a binary file.
    pub fn place(&self, site: Site) -> String {
        match site.line {
            0 => self.path(site.file).to_string(),
            line => format!("{}:{line}", self.path(site.file)),
        }
    }

    pub fn project(&self, project: ProjectId) -> &'a Project {
        &self.inventory.projects[project as usize]
    }

    pub fn sees(&self, project: ProjectId, other: ProjectId) -> bool {
        project == other || self.sees[project as usize].contains(&other)
    }

    /// A project, then those whose names it can use.
    pub fn projects_in_sight(&self, project: ProjectId) -> impl Iterator<Item = ProjectId> + Clone {
        std::iter::once(project).chain(self.sees[project as usize].iter().copied())
    }

    /// This table's counterpart of another snapshot's project.
    pub fn same_project(&self, other: &Table, project: ProjectId) -> Option<ProjectId> {
        if project == REPOSITORY || std::sync::Arc::ptr_eq(&self.inventory.projects, &other.inventory.projects) {
            return Some(project);
        }
        let wanted = other.project(project);
        self.by_root.get(&(wanted.engine, wanted.root.as_bytes())).copied()
    }

    pub fn asset(&self, asset: AssetId) -> &Asset {
        &self.assets[asset as usize]
    }

    pub fn has_traits(&self, asset: AssetId, traits: Traits) -> bool {
        self.asset(asset).traits.contains(traits)
    }

    pub fn asset_ids(&self) -> std::ops::Range<AssetId> {
        0..self.assets.len() as AssetId
    }

    pub fn id(&self, asset: AssetId) -> &'a BStr {
        self.text(self.asset(asset).id)
    }

    /// Where the references in a file start, if it belongs to an asset.
    pub fn origin(&self, file: FileId) -> Option<Origin> {
        Some(self.asset_of[file as usize])
            .filter(|asset| *asset != NONE)
            .map(|asset| Origin::new(asset, Site::file(file)))
    }

    /// What `dismiss` may call the referrer at a site: by its file and, unless that file only speaks for it, by its id.
    pub fn referrer_names(&self, asset: AssetId, site: Site) -> [&'a [u8]; 2] {
        let (path, id) = (self.path(site.file), self.id(asset));
        let is_own_file = self.asset(asset).site.file == site.file || self.asset_of[site.file as usize] == asset;
        [path, if is_own_file { id } else { path }]
    }

    /// The asset that a referrer in `project` means by `symbol`.
    #[inline]
    pub fn resolve(&self, symbol: Symbol, project: ProjectId) -> Option<AssetId> {
        if symbol.space == Space::ID {
            return self.definitions.with_id(symbol.name);
        }
        self.definitions.best(symbol, project, &self.sees[project as usize])
    }

    /// The same, for the referrer at `origin`.
    #[inline]
    pub fn target(&self, symbol: Symbol, origin: Origin) -> Option<AssetId> {
        self.resolve(symbol, self.asset(origin.asset).project)
    }

    /// For a name that several assets can answer to.
    pub fn owners_in_sight(&self, symbol: Symbol, origin: Origin) -> Vec<AssetId> {
        let project = self.asset(origin.asset).project;
        self.definitions
            .owners_in(symbol, project, &self.sees[project as usize])
    }

    pub fn is_in_sight(&self, asset: AssetId, origin: Origin) -> bool {
        self.sees(self.asset(origin.asset).project, self.asset(asset).project)
    }

    pub fn with_id(&self, id: &[u8]) -> Option<AssetId> {
        self.definitions.with_id(self.store.names.find(id))
    }

    /// Every asset that `text` names: by id, or else by any name that a project gives it.
    pub fn named(&self, text: &[u8]) -> Vec<AssetId> {
        let name = self.find(text);
        let mut assets: Vec<AssetId> = match self.definitions.with_id(name) {
            Some(asset) => vec![asset],
            None => self.definitions.all(name).collect(),
        };
        assets.sort_unstable();
        assets.dedup();
        assets
    }

    /// The assets that people and reports see, in the byte order of their ids.
    pub fn listed(&self) -> Vec<AssetId> {
        let mut listed: Vec<AssetId> = self
            .asset_ids()
            .filter(|asset| self.asset(*asset).is_listed())
            .collect();
        self.sort_by_id(&mut listed);
        listed
    }

    pub fn sort_by_id(&self, assets: &mut [AssetId]) {
        // A merge sort, because engines' assets come almost in order.
        assets.sort_by_key(|asset| self.id(*asset));
    }

    /// What another snapshot's asset is in this one, by its id or else its identity.
    pub fn counterpart(&self, other: &Table, asset: AssetId) -> Option<AssetId> {
        let Asset {
            id, identity, project, ..
        } = *other.asset(asset);
        let by_identity = || self.resolve(Space::IDENTITY.of(identity), self.same_project(other, project)?);
        self.definitions.with_id(id).or_else(by_identity)
    }
}
