//! Builds a graph. Readers say what their names mean; the bookkeeping that they share is here.

use bstr::BStr;
use foldhash::HashMap;

use super::ignore::Ignores;
use crate::graph::{
    Asset, AssetId, Clash, Damage, Excuse, Fault, Graph, Kind, Missing, NONE, Reference, Site, Space, Strength, Symbol,
    Traits,
};
use crate::paths;
use crate::store::{Fact, File, FileId, Inventory, Name, Note, Project, ProjectId, Role, Store};

/// The referrer's end of a reference.
#[derive(Clone, Copy)]
pub struct Origin {
    pub asset: AssetId,
    pub site: Site,
}

impl Origin {
    pub fn at(self, fact: &Fact) -> Self {
        Self { site: Site { line: fact.line, ..self.site }, ..self }
    }

    pub fn wanting(self, kind: &'static Kind, symbol: Symbol) -> Missing {
        Missing {
            from: self.asset,
            site: self.site,
            kind,
            written: symbol.name,
            identity: Name::NONE,
            wants: [symbol, Symbol::default()],
            path: Name::NONE,
            excuse: Excuse::None,
        }
    }
}

pub struct Linker<'a> {
    pub graph: Graph<'a>,
    /// For each file, the asset that it is, or is a sidecar of.
    asset_of: Vec<AssetId>,
    ignores: Ignores,
    pub(super) files_by_name: Option<HashMap<&'a [u8], Vec<FileId>>>,
}

impl<'a> Linker<'a> {
    pub fn new(store: &'a Store, inventory: &'a Inventory) -> Self {
        let asset_of = vec![NONE; inventory.files.len()];
        Self { graph: Graph::new(store, inventory), asset_of, ignores: Ignores::default(), files_by_name: None }
    }

    pub fn finish(mut self) -> Graph<'a> {
        let Graph { store, inventory, .. } = self.graph;
        for (file, state) in (0..).zip(&inventory.files) {
            let asset = self.asset_of[file as usize];
            // A sidecar without its asset is never loaded.
            let is_loaded = asset != NONE || state.role.intersects(Role::MANIFEST | Role::MARKER);
            if let Some((note, fact)) = store.damage(state).filter(|_| is_loaded) {
                let damage = Damage { file, asset, note, fact: *fact };
                if !state.role.contains(Role::EXCLUDED) {
                    self.graph.damaged.push(damage);
                } else if self.is_absent(file) {
                    self.graph.absent_excluded.push(damage);
                }
            }
        }
        self.keep_other_case();
        super::manifest::apply_dismissals(&mut self);
        self.graph.finish();
        self.graph
    }

    pub fn file(&self, file: FileId) -> &'a File {
        self.graph.file(file)
    }

    pub fn facts(&self, file: FileId) -> &'a [Fact] {
        self.graph.store.facts(self.file(file).record)
    }

    pub fn has_note(&self, file: FileId, wanted: Note) -> bool {
        let file = self.file(file);
        file.role.contains(Role::NOTED) && self.graph.store.notes(file.record).any(|(note, _)| note == wanted)
    }

    /// Whether a file's content is not on this machine.
    pub fn is_absent(&self, file: FileId) -> bool {
        self.has_note(file, Note::NotInLfsStore) || self.has_note(file, Note::Absent)
    }

    /// Whether a file's facts may be incomplete.
    pub fn is_unsure(&self, file: FileId) -> bool {
        self.graph.store.damage(self.file(file)).is_some()
    }

    /// The text of a stored name.
    pub fn text(&self, name: Name) -> &'a BStr {
        self.graph.store.names.text(name)
    }

    pub fn find(&self, text: &[u8]) -> Name {
        self.graph.store.names.find(text)
    }

    pub fn project(&self, project: ProjectId) -> &'a Project {
        &self.graph.inventory.projects[project as usize]
    }

    pub fn add(&mut self, id: Name, site: Site, project: ProjectId, mut traits: Traits) -> AssetId {
        if self.is_excluded(site) {
            traits |= Traits::EXCLUDED | Traits::KEPT;
        }
        let asset = self.graph.assets.len() as AssetId;
        self.graph.assets.push(Asset { id, identity: Name::NONE, site, project, traits });
        self.define(Space::ID.of(id), asset);
        asset
    }

    pub fn add_file(&mut self, file: FileId, traits: Traits) -> AssetId {
        self.add_named(file, self.file(file).path, traits)
    }

    /// Adds the asset that a file stands for, under another id than the file's path.
    pub fn add_named(&mut self, file: FileId, id: Name, mut traits: Traits) -> AssetId {
        let File { project, role, .. } = *self.file(file);
        if role.intersects(Role::OPAQUE) {
            traits |= Traits::KEPT | Traits::INCIDENTAL;
        }
        self.asset_of[file as usize] = self.add(id, Site::file(file), project, traits);
        self.asset_of[file as usize]
    }

    pub fn add_sidecar(&mut self, asset: AssetId, file: FileId) {
        self.asset_of[file as usize] = asset;
        self.graph.owned.push((asset, file));
    }

    /// Where the references in a file start, if it belongs to an asset.
    pub fn origin(&self, file: FileId) -> Option<Origin> {
        Some(Origin { asset: self.asset_of[file as usize], site: Site::file(file) })
            .filter(|origin| origin.asset != NONE)
    }

    pub fn traits(&mut self, asset: AssetId) -> &mut Traits {
        &mut self.graph.assets[asset as usize].traits
    }

    pub fn define(&mut self, symbol: Symbol, asset: AssetId) {
        self.graph.definitions.define(symbol, asset, self.graph.asset(asset).project);
    }

    /// Defines a name that only one asset of a project may have. `noun` says what it is.
    pub fn claim(&mut self, symbol: Symbol, origin: Origin, noun: &'static str) {
        static TWIN: Kind = Kind::new("same-id", Strength::Guess).firm();
        let first = self.resolve(symbol, origin).filter(|first| *first != origin.asset);
        if let Some(first) =
            first.filter(|first| !self.is_excluded(origin.site) && !self.is_excluded(self.graph.asset(*first).site))
        {
            self.graph.clashes.push(Clash { name: symbol.name, noun, first, second: origin.asset, site: origin.site });
            // Nobody can tell which of the two a referrer gets.
            self.guess(Origin { asset: first, ..origin }, origin.asset, &TWIN, symbol.name);
            self.guess(origin, first, &TWIN, symbol.name);
        }
        if symbol.space == Space::IDENTITY {
            self.graph.assets[origin.asset as usize].identity = symbol.name;
        }
        self.define(symbol, origin.asset);
    }

    pub fn resolve(&self, symbol: Symbol, origin: Origin) -> Option<AssetId> {
        self.graph.resolve(symbol, self.graph.asset(origin.asset).project)
    }

    pub fn refer(&mut self, origin: Origin, to: AssetId, kind: &'static Kind) {
        self.guess(origin, to, kind, Name::NONE);
    }

    /// Adds a reference with the folder, template or token that it rests on.
    pub fn guess(&mut self, origin: Origin, to: AssetId, kind: &'static Kind, clue: Name) {
        let says_nothing = to == origin.asset && kind.looping != crate::graph::Looping::Fatal;
        if says_nothing {
            return;
        }
        // Nobody answers for an excluded file's references, but what it uses is not unused.
        static EXCLUDED: Kind = Kind::new("excluded-reference", Strength::Guess).unreported();
        static EXCLUDED_NEED: Kind = Kind::new("excluded-reference", Strength::Guess).unreported().firm();
        let (kind, clue) = match self.is_excluded(origin.site) {
            true => (if kind.can_be_dismissed() { &EXCLUDED } else { &EXCLUDED_NEED }, Name::NONE),
            false => (kind, clue),
        };
        if kind.strength != Strength::Guess {
            self.traits(to).remove(Traits::INCIDENTAL);
        }
        self.graph.references.push(Reference { from: origin.asset, to, site: origin.site, kind, clue });
    }

    /// Refers to what `symbol` names, or records it as missing.
    pub fn refer_to(&mut self, origin: Origin, symbol: Symbol, kind: &'static Kind, excuse: Excuse) {
        match self.resolve(symbol, origin) {
            Some(target) => self.guess(origin, target, kind, symbol.name),
            None => self.miss(Missing { excuse, ..origin.wanting(kind, symbol) }),
        }
    }

    pub fn is_in_sight(&self, asset: AssetId, origin: Origin) -> bool {
        self.graph.sees(self.graph.asset(origin.asset).project, self.graph.asset(asset).project)
    }

    pub fn owners_in_sight(&self, symbol: Symbol, origin: Origin) -> Vec<AssetId> {
        self.graph.definitions.owners(symbol).filter(|owner| self.is_in_sight(*owner, origin)).collect()
    }

    /// For a name that several assets can answer to.
    pub fn refer_to_all(&mut self, origin: Origin, symbol: Symbol, kind: &'static Kind) {
        let owners = self.owners_in_sight(symbol, origin);
        if owners.is_empty() {
            self.miss(origin.wanting(kind, symbol));
        }
        self.guess_all(origin, owners, kind, symbol.name);
    }

    pub fn miss(&mut self, mut missing: Missing) {
        if missing.kind.strength == Strength::Guess || self.is_excluded(missing.site) {
            return;
        }
        if missing.kind.strength == Strength::Mention && missing.excuse == Excuse::None {
            missing.excuse = Excuse::Unproven;
        }
        let external = &self.graph.inventory.config.external;
        let names = [missing.written, missing.path, missing.identity];
        if names.iter().any(|name| name.is_some() && external.matches(self.graph.text(*name))) {
            missing.excuse = Excuse::External;
        } else if missing.excuse == Excuse::None && missing.path.is_some() {
            missing.excuse = self.excuse_for(&self.graph.text(missing.path).to_owned());
        }
        self.graph.missing.push(missing);
    }

    fn excuse_for(&mut self, path: &[u8]) -> Excuse {
        let is_opaque = |folder: &[u8]| {
            self.graph.file_at(&folder[..folder.len() - 1]).is_some_and(|file| file.role.intersects(Role::OPAQUE))
        };
        if paths::leaves_root(path) {
            Excuse::Unknown(
                "The path leaves the repository. If it is meant to, list it under `external` in the config.",
            )
        } else if paths::folders_above(path).skip(1).any(is_opaque) {
            Excuse::Unknown(
                "The path lies in a submodule or behind a link, which is not read. If it is sound, list it under `external` in the config.",
            )
        } else if self.is_ignored(path) {
            Excuse::Unknown(
                "Git ignores the path, so other people may not have the file. Commit it with `git add -f`, or list it under `external` in the config.",
            )
        } else {
            Excuse::None
        }
    }

    /// Whether the snapshot cannot tell what lies at `path`.
    pub fn is_out_of_git(&mut self, path: &[u8]) -> bool {
        self.excuse_for(path) != Excuse::None
    }

    /// Notes that an asset's project says what the game starts from.
    pub fn note_start(&mut self, asset: AssetId) {
        let project = self.graph.asset(asset).project;
        self.graph.has_start[project as usize] = true;
    }

    pub fn is_ignored(&mut self, path: &[u8]) -> bool {
        self.ignores.covers(&self.graph, path)
    }

    pub fn fault(&mut self, fault: Fault) {
        if !self.is_excluded(fault.site) {
            self.graph.faults.push(fault);
        }
    }

    fn is_excluded(&self, site: Site) -> bool {
        self.file(site.file).role.contains(Role::EXCLUDED)
    }

    pub fn guess_all(&mut self, origin: Origin, targets: Vec<AssetId>, kind: &'static Kind, clue: Name) {
        for target in targets {
            self.guess(origin, target, kind, clue);
        }
    }
}
