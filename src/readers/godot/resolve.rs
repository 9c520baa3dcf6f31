//! Finds what a path, a UID or a template names, in the engine's order.

use bstr::ByteSlice;

use super::classify::Flags;
use super::names::{self, RES, UID};
use crate::config::Rule;
use crate::graph::{AssetId, Excuse, Fault, Kind, Missing, Space, Strength, Symbol, Traits};
use crate::paths::{self, Extension};
use crate::readers::code::with_wildcards;
use crate::readers::linker::{Linker, Origin};
use crate::readers::matching::WILDCARD;
use crate::store::{FileId, Name, Project};

/// `res://` paths.
pub const PATH: Space = Space(2);
/// Classes that scripts declare.
pub const GLOBAL: Space = Space(3);
pub const AUTOLOAD: Space = Space(4);
/// Names that some script declares for itself and its heirs.
pub const MEMBER: Space = Space(5);
/// What importing makes of a file.
pub const PRODUCT: Space = Space(18);

static FOLDER: Kind = Kind::new("folder", Strength::Guess);
static TEMPLATE: Kind = Kind::new("template", Strength::Guess);
static STRAY: Kind = Kind::new("file-name", Strength::Guess);
static OLD_PATH: Kind = Kind::new("old-path", Strength::Guess);

/// What holds for a whole project.
#[derive(Clone, Copy)]
pub struct Profile {
    pub is_3: bool,
    pub writes_uid_files: bool,
    /// Some files that may hold a UID cannot be read.
    pub hides_uids: bool,
    /// It holds a resource besides its settings.
    pub has_content: bool,
}

pub struct Resolver<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    /// By project.
    pub profiles: Vec<Profile>,
    /// The import products that some file names.
    pub products: foldhash::HashSet<Name>,
}

impl<'a> Resolver<'_, 'a> {
    pub fn flags(&self, file: FileId) -> Flags {
        Flags::from_bits_retain(self.linker.file(file).flags)
    }

    pub fn flags_of(&self, asset: AssetId) -> Flags {
        self.flags(self.linker.graph.asset(asset).site.file)
    }

    pub fn profile(&self, origin: Origin) -> Profile {
        self.profiles[self.linker.graph.asset(origin.asset).project as usize]
    }

    pub fn root(&self, origin: Origin) -> &'a [u8] {
        &self.project(origin).root
    }

    fn project(&self, origin: Origin) -> &'a Project {
        self.linker.project(self.linker.graph.asset(origin.asset).project)
    }

    /// The referrer's path in its project; empty for a file outside it.
    fn own_path(&self, origin: Origin) -> &[u8] {
        self.linker.graph.path(origin.site.file).strip_prefix(self.root(origin)).unwrap_or_default()
    }

    pub fn global(&self, name: Name, origin: Origin) -> Option<AssetId> {
        self.linker.resolve(GLOBAL.of(name), origin).or_else(|| self.linker.resolve(AUTOLOAD.of(name), origin))
    }

    /// A written path as a path in the project. A relative one starts at the referrer's folder.
    fn in_project(&self, path: &[u8], origin: Origin) -> bstr::BString {
        match path.strip_prefix(RES) {
            Some(path) => paths::join(b"", path),
            None => paths::typed(paths::folder(self.own_path(origin)), path),
        }
    }

    pub fn in_repository(&self, path: &[u8], origin: Origin) -> bstr::BString {
        paths::join(self.root(origin), &self.in_project(path, origin))
    }

    /// The asset that any written path or UID names.
    pub fn lookup(&self, text: &[u8], origin: Origin) -> Option<AssetId> {
        if text.starts_with(UID) {
            return self.linker.resolve(Space::IDENTITY.of(self.linker.find(&names::uid(text)?)), origin);
        }
        let (graph, path) = (&self.linker.graph, self.in_project(text, origin));
        let by_alias = |path: &[u8]| self.linker.resolve(PATH.of(self.linker.find(&[RES, path].concat())), origin);
        // The files of a nested project still load by path.
        by_alias(&path).or_else(|| graph.with_id(&paths::join(self.root(origin), &path))).or_else(|| {
            if let Some(table) = path.strip_suffix(b".translation") {
                // Without the table's sidecar, its name is all there is to go by.
                let table = by_alias(&[paths::without_extension(table), b".csv"].concat())?;
                return (graph.asset(table).traits.contains(Traits::KEPT)).then_some(table);
            }
            // A repository that is one add-on is installed as `addons/NAME/`.
            let is_addon = self.project(origin).is_package;
            by_alias(path.strip_prefix(b"addons/").filter(|_| is_addon)?.split_once_str("/")?.1)
        })
    }

    /// The same for a stored name, at the cost of no text in the usual case.
    pub fn find(&self, name: Name, origin: Origin) -> Option<AssetId> {
        let direct = self
            .linker
            .resolve(PATH.of(name), origin)
            .or_else(|| self.linker.resolve(Space::IDENTITY.of(name), origin));
        direct.or_else(|| self.lookup(self.linker.graph.text(name), origin))
    }

    /// A known UID wins; failing that the path is used; failing that the reference dangles.
    pub fn target(&mut self, origin: Origin, written: Name, uid: Name, kind: &'static Kind) -> Option<AssetId> {
        let (by_uid, by_path) = (self.linker.resolve(Space::IDENTITY.of(uid), origin), self.find(written, origin));
        match (by_uid, by_path) {
            (None, None) => self.miss(origin, written, uid, kind),
            (Some(target), _) if by_path != by_uid => {
                // With two claimants to the UID, the clash is the fault.
                if by_path.is_some_and(|other| self.linker.graph.asset(other).identity == uid) {
                    return by_path;
                }
                by_path.inspect(|other| self.linker.guess(origin, *other, &OLD_PATH, written));
                self.stale(origin, written, format!("by a UID that now belongs to {}", self.linker.graph.id(target)));
            }
            (None, Some(target)) if uid.is_some() => {
                let asset = *self.linker.graph.asset(target);
                if asset.traits.contains(Traits::LACKS_SIDECAR) {
                    if !self.flags(origin.site.file).contains(Flags::UNSCANNED) {
                        self.lacks_sidecar(target, false);
                    }
                } else if asset.identity.is_some() || !self.profile(origin).hides_uids {
                    self.stale(origin, written, "by an unknown UID, so Godot warns and uses the path".into());
                }
            }
            _ => {}
        }
        let target = by_uid.or(by_path)?;
        // A model's importer reads its side files directly.
        let is_loaded = || !self.flags(origin.site.file).intersects(Flags::UNSCANNED | Flags::MODEL);
        let is_dormant = self.linker.graph.asset(target).traits.contains(Traits::DORMANT);
        if is_dormant && is_loaded() && self.flags_of(target).contains(Flags::IMPORTED) {
            let graph = &self.linker.graph;
            let message = format!("{} loads {}, which Godot does not import", graph.id(origin.asset), graph.id(target));
            let advice = "It lies in a hidden folder or in one with a .gdignore. Move it, or remove the .gdignore.";
            self.linker
                .fault(Fault { to: written, ..Fault::new(Rule::Dangling, origin.asset, origin.site, message, advice) });
        }
        Some(target)
    }

    fn stale(&mut self, origin: Origin, written: Name, how: String) {
        let graph = &self.linker.graph;
        let message = format!("{} refers to {} {how}", graph.id(origin.asset), graph.text(written));
        let advice = "Open the file in Godot and save it, which writes its references afresh.";
        self.linker.fault(Fault {
            to: written,
            ..Fault::new(Rule::StaleReference, origin.asset, origin.site, message, advice)
        });
    }

    pub fn miss(&mut self, origin: Origin, written: Name, uid: Name, kind: &'static Kind) {
        let text = self.linker.graph.text(written).to_owned();
        let mut missing = Missing { identity: uid, ..origin.wanting(kind, Space::IDENTITY.of(written)) };
        let mut is_in_addon = false;
        if !text.starts_with(UID) {
            let (path, in_repository) = (self.in_project(&text, origin), self.in_repository(&text, origin));
            let own = self.own_path(origin);
            is_in_addon = !text.starts_with(RES) || own.split_str("/").take(2).eq(path.split_str("/").take(2));
            let alias = self.linker.graph.name(&[RES, &path].concat());
            missing.wants = [if uid.is_some() { Space::IDENTITY.of(uid) } else { Symbol::default() }, PATH.of(alias)];
            missing.path = self.linker.graph.name(&in_repository);
        }
        if self.project(origin).is_package && !is_in_addon {
            missing.excuse = Excuse::Unknown(
                "This add-on has no project around it, and the game that installs it may have the target.",
            );
        } else if self.is_template(origin) {
            missing.excuse = Excuse::Unknown(
                "This project.godot lies alone inside another project, so it may be a template. If it is, list it under `exclude` in the config.",
            );
        } else if self.profile(origin).hides_uids && (uid.is_some() || text.starts_with(UID)) && !missing.path.is_some()
        {
            missing.excuse = Excuse::Unknown(
                "The UID may belong to a file that is not read here: one in a submodule, or one whose content is absent.",
            );
        }
        self.linker.miss(missing);
    }

    /// Add-ons keep settings that their CI copies to the top of the repository.
    fn is_template(&self, origin: Origin) -> bool {
        let own = self.project(origin);
        let encloses =
            |other: &Project| other.engine == own.engine && other.root != own.root && own.root.starts_with(&other.root);
        !self.profile(origin).has_content && self.linker.graph.inventory.projects.iter().any(encloses)
    }

    /// A string that may name a file, a folder, a template or the start of a path.
    pub fn literal(&mut self, origin: Origin, written: Name, kind: &'static Kind) {
        if let Some(target) = self.find(written, origin) {
            return self.linker.guess(origin, target, kind, written);
        }
        let text = with_wildcards(self.linker.graph.text(written));
        if text.starts_with(UID) {
            return self.miss(origin, written, Name::NONE, kind);
        }
        let path = self.in_project(&text, origin);
        // A bare `res://` would keep everything.
        if path.iter().all(|byte| [WILDCARD, b'/'].contains(byte)) {
            return;
        }
        let path = paths::join(self.root(origin), &path);
        if path.contains(&WILDCARD) {
            return self.guess_resources(origin, self.linker.matching(&path), &TEMPLATE, written);
        }

        let inside = self.linker.beneath(&path);
        if inside.is_empty() && !Extension::of(&path).as_str().is_empty() && !text.ends_with(b"/") {
            return self.miss(origin, written, Name::NONE, kind);
        }
        self.guess_resources(origin, inside, &FOLDER, written);

        if !text.ends_with(b"/") {
            let folder = paths::as_folder(&path);
            let mut beside = self.linker.matching(&[&path, &[WILDCARD][..]].concat());
            beside.retain(|asset| !self.linker.graph.id(*asset).starts_with(&folder));
            self.guess_resources(origin, beside, &TEMPLATE, written);
        }
    }

    /// A relative path may start at the referrer, at the project, or at a folder that the code computes.
    pub fn stray(&mut self, origin: Origin, written: Name) {
        let text = self.linker.graph.text(written).to_owned();
        let mut targets = self.linker.matching(&self.in_repository(&text, origin));
        if text.contains(&WILDCARD) {
            targets.extend(self.linker.matching(&[self.root(origin), &[WILDCARD], &text].concat()));
        } else if targets.is_empty() {
            targets = self
                .linker
                .ending_with(paths::join(b"", &text).trim_start_with(|start| start == '.' || start == '/'), origin);
        }
        self.guess_resources(origin, targets, &STRAY, written);
    }

    pub fn guess_resources(&mut self, origin: Origin, mut targets: Vec<AssetId>, kind: &'static Kind, clue: Name) {
        let graph = &self.linker.graph;
        let project = graph.asset(origin.asset).project;
        targets.retain(|target| {
            graph.asset(*target).project == project && !graph.asset(*target).traits.contains(Traits::ROOT)
        });
        self.linker.guess_all(origin, targets, kind, clue);
    }
}
