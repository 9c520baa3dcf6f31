//! Turns a Godot project's facts into assets and references.

use bstr::ByteSlice;
use md5::{Digest, Md5};

use super::Tag;
use super::classify::Flags;
use super::constants::NAME_START;
use super::names::{self, RES, UID};
use super::resolve::{AUTOLOAD, GLOBAL, MEMBER, PATH, PRODUCT, Profile, Resolver};
use crate::graph::Looping::{Carries, Fatal, Never, Risky};
use crate::graph::{AssetId, Excuse, Kind, Missing, Space, Strength, Traits};
use crate::paths::{self, Extension};
use crate::readers::linker::{Linker, Origin};
use crate::readers::matching::{WILDCARD, fits};
use crate::store::{Fact, FileId, Name, Note, Role};

static EXTERNAL: Kind = Kind::hard("ext_resource", Fatal);
static IDLE_EXTERNAL: Kind = Kind::hard("ext_resource", Never);
static IMPORT_INPUT: Kind = Kind::hard("import", Never);
static SIDE_FILE: Kind = Kind::hard("side-file", Never);
/// Only some machines have the content, so the reports leave these out.
static SIDE_FILE_IN_LFS: Kind = Kind::hard("side-file", Never).unreported();
static INCLUDE: Kind = Kind::hard("include", Fatal);
static EXTENDS: Kind = Kind::hard("extends", Fatal);
static PRELOAD_IN_3: Kind = Kind::hard("preload", Fatal);
/// Godot 4 lets scripts need each other. A loop through a scene or a resource depends on what loads first.
static PRELOAD_SCRIPT: Kind = Kind::hard("preload", Carries);
static PRELOAD_RESOURCE: Kind = Kind::hard("preload", Risky);
static CLASS: Kind = Kind::hard("class", Carries);
/// Godot 3 loads a class to parse any use of its name.
static CLASS_IN_3: Kind = Kind::hard("class", Fatal);
/// A name in lower case is nearly always an inherited member, and not worth a look for unstaged classes.
static PLAIN_NAME: Kind = Kind::new("class", Strength::Mention);
static AUTOLOAD_USE: Kind = Kind::hard("autoload", Never);
static SETTING: Kind = Kind::hard("setting", Never);
static MAIN_SCENE: Kind = Kind { is_start: true, ..Kind::hard("setting", Never) };
static LOAD_PATH: Kind = Kind::hard("load_path", Never);
static PLUGIN_SCRIPT: Kind = Kind::hard("plugin-script", Never);
static LOAD: Kind = Kind::new("load", Strength::Soft);
static PLACEHOLDER: Kind = Kind::new("placeholder", Strength::Soft);
pub static LITERAL: Kind = Kind::new("literal", Strength::Mention);
pub static LISTED: Kind = Kind::new("listed", Strength::Guess);
static EXPORTED: Kind = Kind::new("export-filter", Strength::Guess);
static GENERATED: Kind = Kind::new("generated", Strength::Guess);
static SOURCE: Kind = Kind::new("generated-from", Strength::Guess);
static MODEL_PART: Kind = Kind::new("model-part", Strength::Guess);

pub fn link(linker: &mut Linker, files: &[FileId]) {
    let profiles = vec![
        Profile { is_3: false, writes_uid_files: true, hides_uids: false, has_content: false };
        linker.graph.inventory.projects.len()
    ];
    let mut resolver = Resolver { linker, profiles, products: Default::default() };
    files.iter().for_each(|file| resolver.add_asset(*file));
    files.iter().for_each(|file| resolver.attach_sidecar(*file));
    let origins: Vec<Origin> = files.iter().filter_map(|file| resolver.linker.origin(*file)).collect();
    origins.iter().for_each(|origin| resolver.define(*origin));
    origins.iter().for_each(|origin| resolver.define_autoloads(*origin));
    resolver.define_products(&origins);
    let is_game = |origin: &&Origin| resolver.flags(origin.site.file).contains(Flags::PROJECT);
    let games: Vec<AssetId> = origins.iter().filter(is_game).map(|origin| origin.asset).collect();
    for origin in origins {
        if resolver.flags(origin.site.file).contains(Flags::NATIVE) {
            continue;
        }
        for fact in resolver.linker.facts(origin.site.file) {
            resolver.follow(origin.at(fact), fact);
        }
        if resolver.flags(origin.site.file).contains(Flags::MODEL) {
            resolver.keep_textures(origin);
        }
    }
    resolver.follow_native_and_outside(&games);
    resolver.check_sidecar_habits(files);
}

impl Resolver<'_, '_> {
    fn add_asset(&mut self, file: FileId) {
        let (flags, state) = (self.flags(file), self.linker.file(file));
        let may_hold_uids = flags.intersects(Flags::SIDECAR | Flags::RESOURCE)
            && !flags.intersects(Flags::IMPORTED | Flags::HAS_UID_FILE);
        let is_absent = || self.linker.is_absent(file);
        self.profiles[state.project as usize].hides_uids |=
            state.role.intersects(Role::OPAQUE) || may_hold_uids && is_absent();
        self.profiles[state.project as usize].has_content |=
            flags.contains(Flags::RESOURCE) && !flags.contains(Flags::PROJECT);
        if flags.contains(Flags::SIDECAR) {
            return;
        }
        let mut traits =
            if flags.contains(Flags::RESOURCE) { Traits::empty() } else { Traits::KEPT | Traits::INCIDENTAL };
        traits.set(Traits::ROOT, flags.contains(Flags::ROOT));
        traits.set(Traits::DORMANT, flags.contains(Flags::UNSCANNED));
        traits.set(
            Traits::LACKS_SIDECAR,
            flags.intersects(Flags::IMPORTED | Flags::HAS_UID_FILE) && !flags.contains(Flags::UNSCANNED),
        );
        let asset = self.linker.add_file(file, traits);
        self.linker.define(PATH.of(state.alias), asset);
    }

    fn attach_sidecar(&mut self, file: FileId) {
        let (flags, state) = (self.flags(file), self.linker.file(file));
        if flags.contains(Flags::SIDECAR)
            && let Some(asset) = self.linker.graph.resolve(PATH.of(state.alias), state.project)
        {
            self.linker.add_sidecar(asset, file);
            let is_by_policy = self.linker.text(state.alias).starts_with(b"res://addons/")
                || self.linker.project(state.project).is_package;
            let traits = self.linker.traits(asset);
            traits.remove(Traits::LACKS_SIDECAR);
            // The engine has taken it for a resource, perhaps through an add-on's importer, which may also find it unaided.
            if !flags.contains(Flags::UNSCANNED) && traits.contains(Traits::INCIDENTAL) {
                traits.remove(Traits::INCIDENTAL);
                traits.set(Traits::ROOT, is_by_policy);
            }
        }
    }

    fn define(&mut self, origin: Origin) {
        let flags = self.flags(origin.site.file);
        let project = self.linker.file(origin.site.file).project as usize;
        for fact in self.linker.facts(origin.site.file).iter().filter(|_| !flags.contains(Flags::UNSCANNED)) {
            match Tag::from_repr(fact.tag) {
                Some(Tag::Uid) => self.linker.claim(Space::IDENTITY.of(fact.name), origin.at(fact), "UID"),
                Some(Tag::Class) => self.linker.claim(GLOBAL.of(fact.name), origin.at(fact), "class name"),
                Some(Tag::Member) => self.linker.define(MEMBER.of(fact.name), origin.asset),
                Some(Tag::Generated) if self.linker.resolve(PATH.of(fact.name), origin).is_none() => {
                    self.linker.define(PATH.of(fact.name), origin.asset)
                }
                Some(Tag::ImportProduct) => drop(self.products.insert(fact.name)),
                Some(Tag::Version3) => {
                    (self.profiles[project].is_3, self.profiles[project].writes_uid_files) = (true, false)
                }
                Some(Tag::BeforeUidFiles) => self.profiles[project].writes_uid_files = false,
                // People run these from the editor or the command line.
                Some(Tag::BaseClass)
                    if matches!(
                        &**self.linker.text(fact.name),
                        b"EditorScript" | b"SceneTree" | b"MainLoop" | b"GutTest" | b"GdUnitTestSuite"
                    ) =>
                {
                    self.linker.traits(origin.asset).insert(Traits::ROOT);
                }
                _ => {}
            }
        }
    }

    fn define_autoloads(&mut self, origin: Origin) {
        let facts = if self.flags(origin.site.file).contains(Flags::PROJECT) {
            self.linker.facts(origin.site.file)
        } else {
            &[]
        };
        for fact in facts.iter().filter(|fact| fact.is(Tag::Autoload)) {
            // If its target is missing, that is the one fault, and its users are not to blame.
            let target = self.find(fact.name, origin).unwrap_or(origin.asset);
            self.linker.define(AUTOLOAD.of(fact.extra), target);
        }
    }

    /// Few projects name a product, so only those that are named are worked out.
    fn define_products(&mut self, origins: &[Origin]) {
        for origin in origins.iter().filter(|_| !self.products.is_empty()) {
            if !self.flags(origin.site.file).contains(Flags::SIDECAR) {
                let path = self.linker.text(self.linker.file(origin.site.file).alias);
                let product = [paths::file_name(path), b"-", hex::encode(Md5::digest(path)).as_bytes()].concat();
                self.linker.define(PRODUCT.of(self.linker.find(&product)), origin.asset);
            }
        }
    }

    fn follow(&mut self, origin: Origin, fact: &Fact) {
        let Some(tag) = Tag::from_repr(fact.tag).filter(|_| fact.name.is_some()) else { return };
        match tag {
            Tag::External => self.need(origin, fact.name, fact.extra, &EXTERNAL),
            Tag::IdleExternal => self.need(origin, fact.name, fact.extra, &IDLE_EXTERNAL),
            Tag::ImportInput => self.need(origin, fact.name, fact.extra, &IMPORT_INPUT),
            Tag::SideFile => self.side_file(origin, fact.name),
            Tag::Include => self.need(origin, fact.name, Name::NONE, &INCLUDE),
            Tag::Extends => self.need(origin, fact.name, Name::NONE, &EXTENDS),
            Tag::Placeholder => self.need(origin, fact.name, Name::NONE, &PLACEHOLDER),
            Tag::Setting | Tag::Autoload => self.need(origin, fact.name, Name::NONE, &SETTING),
            Tag::MainScene => {
                if let Some(scene) = self.target(origin, fact.name, Name::NONE, &MAIN_SCENE) {
                    self.linker.refer(origin, scene, &MAIN_SCENE);
                    self.linker.note_start(origin.asset);
                }
            }
            Tag::ImportProduct => self.linker.refer_to(origin, PRODUCT.of(fact.name), &LOAD_PATH, Excuse::None),
            Tag::PluginScript => self.need(origin, fact.name, Name::NONE, &PLUGIN_SCRIPT),
            Tag::Preload | Tag::Load | Tag::Optional => self.load(origin, fact, tag),
            Tag::Literal if self.linker.has_note(origin.site.file, Note::Skipped) => {}
            Tag::Literal
                if self.flags(origin.site.file).contains(Flags::UNKNOWN)
                    && !self.linker.graph.asset(origin.asset).is_listed() =>
            {
                self.literal(origin, fact.name, &LISTED);
            }
            Tag::Literal => self.literal(origin, fact.name, &LITERAL),
            Tag::Listed => self.literal(origin, fact.name, &LISTED),
            Tag::Stray => self.stray(origin, fact.name),
            Tag::Identifier | Tag::BaseClass => self.identifier(origin, fact.name, tag),
            Tag::ExportFilter => {
                let (root, filter) = (self.root(origin), self.linker.text(fact.name).to_ascii_lowercase());
                let mut targets = self.linker.beneath(root);
                targets
                    .retain(|target| fits(&filter, &self.linker.graph.id(*target)[root.len()..].to_ascii_lowercase()));
                self.guess_resources(origin, targets, &EXPORTED, fact.name);
            }
            Tag::Generated => {
                if let Some(output) = self.find(fact.name, origin) {
                    self.linker.guess(origin, output, &GENERATED, fact.name);
                    self.linker.guess(Origin { asset: output, ..origin }, origin.asset, &SOURCE, fact.name);
                }
            }
            Tag::ExtractsTo => {
                let mut targets = self.linker.directly_in(&self.in_repository(self.linker.text(fact.name), origin));
                targets.retain(|target| {
                    let path = self.linker.graph.id(*target);
                    matches!(Extension::of(path).as_str(), "tres" | "res" | "material" | "mesh" | "anim")
                });
                self.guess_resources(origin, targets, &MODEL_PART, Name::NONE);
            }
            _ => {}
        }
    }

    fn need(&mut self, origin: Origin, written: Name, uid: Name, kind: &'static Kind) {
        if let Some(target) = self.target(origin, written, uid, kind) {
            self.linker.refer(origin, target, kind);
        }
    }

    fn side_file(&mut self, origin: Origin, written: Name) {
        let kind = if self.linker.has_note(origin.site.file, Note::Skipped) { &SIDE_FILE_IN_LFS } else { &SIDE_FILE };
        let target = self.find(written, origin);
        match target {
            Some(target) if !kind.is_reported && !self.linker.graph.asset(target).is_listed() => {}
            _ => self.need(origin, written, Name::NONE, kind),
        }
        // A model's buffer has no use without it.
        if let Some(buffer) =
            target.filter(|target| kind.is_reported && !self.flags_of(*target).contains(Flags::UNSCANNED))
        {
            self.linker.traits(buffer).remove(Traits::KEPT);
        }
    }

    fn load(&mut self, origin: Origin, fact: &Fact, tag: Tag) {
        let (mut written, stored) = (fact.name, self.linker.text(fact.name));
        if stored.contains(&NAME_START)
            || stored.contains(&WILDCARD)
            || tag != Tag::Preload && !stored.contains_str("://")
        {
            let mut text = self.expand(stored, origin);
            if text.starts_with(&[WILDCARD]) {
                let mut facts = crate::store::Facts::default();
                names::add_text(&mut facts, Tag::Listed, 0, &text);
                for (_, _, tail, _) in facts.iter() {
                    let tail = self.linker.graph.name(tail);
                    self.stray(origin, tail);
                }
                return;
            }
            // Unlike preload, load starts a relative path at the project. Without an extension it is someone's own function.
            if tag != Tag::Preload
                && !text.contains(&b':')
                && (!Extension::of(&text).as_str().is_empty() || text.contains(&b'/') && text.contains(&WILDCARD))
                && !text.starts_with(b"/")
            {
                text = [RES, &text].concat();
            }
            let is_path =
                |text: &std::borrow::Cow<[u8]>| tag == Tag::Preload || text.starts_with(RES) || text.starts_with(UID);
            let Some(text) = names::canonical(&text).filter(is_path) else { return };
            written = self.linker.graph.name(&text);
        }
        let facts = self.linker.facts(origin.site.file);
        let excuses = |other: &Fact| match Tag::from_repr(other.tag) {
            Some(Tag::Optional) => other.name == fact.name,
            Some(Tag::OptionalAddon) => self.linker.graph.text(written).starts_with(self.linker.text(other.name)),
            _ => false,
        };
        let is_optional = || facts.iter().any(excuses);
        if self.linker.graph.text(written).contains(&WILDCARD) || tag != Tag::Preload && is_optional() {
            self.literal(origin, written, &LISTED);
        } else if tag == Tag::Load {
            self.need(origin, written, Name::NONE, &LOAD);
        } else if let Some(target) = self.target(origin, written, Name::NONE, &PRELOAD_RESOURCE) {
            let kind = match self.flags_of(target).contains(Flags::SCRIPT) {
                _ if self.profile(origin).is_3 => &PRELOAD_IN_3,
                true => &PRELOAD_SCRIPT,
                false => &PRELOAD_RESOURCE,
            };
            self.linker.refer(origin, target, kind);
        }
    }

    fn identifier(&mut self, origin: Origin, name: Name, tag: Tag) {
        let kind = match (tag, self.profile(origin).is_3) {
            (Tag::BaseClass, _) => &EXTENDS,
            (_, true) => &CLASS_IN_3,
            (_, false) => &CLASS,
        };
        if let Some(class) = self.linker.resolve(GLOBAL.of(name), origin) {
            self.linker.refer(origin, class, kind);
        } else if let Some(autoload) = self.linker.resolve(AUTOLOAD.of(name), origin) {
            self.linker.refer(origin, autoload, &AUTOLOAD_USE);
        } else if self.linker.graph.definitions.owners(MEMBER.of(name)).next().is_none()
            || self.member(name, origin).is_none()
        {
            // Most such names are the engine's own.
            let kind = if self.linker.text(name)[0].is_ascii_lowercase() || self.linker.text(name)[0] == b'_' {
                &PLAIN_NAME
            } else {
                kind
            };
            let wants = [GLOBAL.of(name), AUTOLOAD.of(name)];
            self.linker.miss(Missing { wants, excuse: Excuse::Unproven, ..origin.wanting(kind, wants[0]) });
        }
    }

    /// Importing puts a model's images beside it as `MODEL_IMAGE`, and writes that path nowhere.
    fn keep_textures(&mut self, origin: Origin) {
        let (file, graph) = (origin.site.file, &self.linker.graph);
        let is_unseen = graph.file(file).record == 0
            || self.linker.has_note(file, Note::Skipped)
            || self.linker.has_note(file, Note::OptionalAbsent);
        let path = graph.path(file);
        let prefix =
            if is_unseen { paths::folder(path).to_vec() } else { [paths::without_extension(path), b"_"].concat() };
        let mut targets = self.linker.matching(&[&prefix, &[WILDCARD][..]].concat());
        targets.retain(|target| self.flags_of(*target).contains(Flags::IMAGE));
        self.guess_resources(origin, targets, &MODEL_PART, Name::NONE);
    }
}
