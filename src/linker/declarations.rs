//! The first phase: which assets there are, and what they are called.

use crate::graph::{Asset, AssetId, Clash, Fault, Origin, Site, Space, Symbol, Table, Traits};
use crate::store::{File, FileId, Inventory, Name, ProjectId, Role, Store};

/// The table while it grows. What has been declared so far can be read through it.
pub struct Declarations<'a> {
    table: Table<'a>,
    declared: Declared,
}

/// What declaring finds beside the table.
#[derive(Default)]
pub struct Declared {
    pub sidecars: Vec<(AssetId, FileId)>,
    pub clashes: Vec<Clash>,
    pub faults: Vec<Fault>,
    pub obstacles: Vec<String>,
}

impl<'a> std::ops::Deref for Declarations<'a> {
    type Target = Table<'a>;

    fn deref(&self) -> &Table<'a> {
        &self.table
    }
}

impl<'a> Declarations<'a> {
    pub fn new(store: &'a Store, inventory: &'a Inventory) -> Self {
        Self {
            table: Table::new(store, inventory),
            declared: Declared::default(),
        }
    }

    pub fn freeze(self) -> (Table<'a>, Declared) {
        (self.table, self.declared)
    }

    pub fn add(&mut self, id: Name, site: Site, project: ProjectId, mut traits: Traits) -> AssetId {
        if self.is_excluded(site.file) {
            traits |= Traits::EXCLUDED | Traits::KEPT;
        }
        let asset = self.assets.len() as AssetId;
        self.table.assets.push(Asset {
            id,
            identity: Name::NONE,
            site,
            project,
            traits,
        });
        self.table.definitions.define(Space::ID.of(id), asset, project);
        asset
    }

    /// Adds the asset that a file is. Its id is the file's path.
    pub fn add_file(&mut self, file: FileId, traits: Traits) -> AssetId {
        self.add_named(file, self.file(file).path, traits)
    }

    /// Adds the asset that a file stands for, under another id than the file's path.
    pub fn add_named(&mut self, file: FileId, id: Name, mut traits: Traits) -> AssetId {
        let File { project, role, .. } = *self.file(file);
        if role.intersects(Role::OPAQUE) {
            traits |= Traits::KEPT | Traits::INCIDENTAL;
        }
        let asset = self.add(id, Site::file(file), project, traits);
        self.table.asset_of[file as usize] = asset;
        asset
    }

    pub fn add_sidecar(&mut self, asset: AssetId, file: FileId) {
        self.table.asset_of[file as usize] = asset;
        self.declared.sidecars.push((asset, file));
        self.traits(asset).remove(Traits::LACKS_SIDECAR);
    }

    pub fn traits(&mut self, asset: AssetId) -> &mut Traits {
        &mut self.table.assets[asset as usize].traits
    }

    /// Gives an asset a name, which others may have too.
    #[inline]
    pub fn define(&mut self, symbol: Symbol, asset: AssetId) {
        if symbol.name.is_derived() {
            self.table
                .derived_names
                .insert(self.table.text(symbol.name), symbol.name);
        }
        let project = self.asset(asset).project;
        self.table.definitions.define(symbol, asset, project);
    }

    /// Gives an asset a name that no other in its project may have. `noun` says what the name is.
    pub fn define_unique(&mut self, symbol: Symbol, origin: Origin, noun: &'static str) {
        let is_judged =
            |first: &AssetId| !self.is_excluded(origin.site.file) && !self.is_excluded(self.asset(*first).site.file);
        if let Some(first) = self
            .target(symbol, origin)
            .filter(|first| *first != origin.asset)
            .filter(is_judged)
        {
            self.clash(Clash {
                name: symbol.name,
                noun,
                first,
                second: origin.asset,
                site: origin.site,
            });
        }

        if symbol.space == Space::IDENTITY {
            self.table.assets[origin.asset as usize].identity = symbol.name;
        }
        self.define(symbol, origin.asset);
    }

    pub fn clash(&mut self, clash: Clash) {
        self.declared.clashes.push(clash);
    }

    pub fn fault(&mut self, fault: Fault) {
        self.declared.faults.push(fault);
    }

    /// Says why the snapshot cannot be judged.
    pub fn refuse(&mut self, why: String) {
        self.declared.obstacles.push(why);
    }
}
