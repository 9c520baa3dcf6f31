//! Turns a Unity project's facts into assets and references.

use bstr::{BString, ByteSlice};

use super::classify::Flags;
use super::metas::{self, Orphans, flags};
use super::searches::{SHADER, Searches};
use super::{Tag, bundles, guids, packages, proofs, resources, scenes};
use crate::graph::Looping::{Fatal, Never, Risky};
use crate::graph::{AssetId, Excuse, Kind, Missing, Space, Strength, Symbol, Traits};
use crate::paths;
use crate::readers::linker::{Linker, Origin};
use crate::readers::matching::WILDCARD;
use crate::store::{Fact, FileId, Name};

const ASSEMBLY: Space = Space(8);

static OBJECT: Kind = Kind::hard("object", Never);
static PREFAB_FIELD: Kind = Kind::hard("prefab-field", Risky);
static IMPORTER: Kind = Kind::hard("importer", Never);
static SCRIPT: Kind = Kind::hard("script", Never);
/// A variant is written as a prefab that nests its base.
static NESTED_PREFAB: Kind = Kind::hard("nested-prefab", Fatal);
static MATERIAL_PARENT: Kind = Kind::hard("material-variant", Fatal);
static MATERIAL_SHADER: Kind = Kind::hard("shader", Never);
static TEXTURE: Kind = Kind::hard("texture", Never);
static SUB_GRAPH: Kind = Kind::hard("sub-graph", Fatal);
static ASSEMBLY_REFERENCE: Kind = Kind::hard("assembly", Fatal);
static INCLUDE: Kind = Kind::hard("include", Never);
static TEMPLATE: Kind = Kind::hard("template", Fatal);
static URL: Kind = Kind::hard("url", Never);
static PACKED: Kind = Kind::hard("packed", Never);
static BUILD_SCENE: Kind = Kind::new("build-scene", Strength::Soft);
static ENTRY: Kind = Kind::new("addressable", Strength::Soft);
static ASSET_REFERENCE: Kind = Kind::new("asset-reference", Strength::Soft);
static RESOURCE_LOAD: Kind = Kind::new("resource", Strength::Mention);
static SHADER_NAME: Kind = Kind::new("shader-name", Strength::Mention);
static TOKEN: Kind = Kind::new("token", Strength::Guess);
static FOLDER: Kind = Kind::new("folder", Strength::Guess);
static PATH: Kind = Kind::new("path", Strength::Guess);
static ATLAS: Kind = Kind::new("atlas", Strength::Guess);
static BY_NAME: Kind = Kind::new("model-part", Strength::Guess);

struct Unity<'l, 'a> {
    linker: &'l mut Linker<'a>,
    orphans: Orphans,
    entries: Vec<(Origin, AssetId)>,
    searches: Searches<'a>,
    scene_loads: Vec<(Origin, Name)>,
}

pub fn link(linker: &mut Linker, files: &[FileId]) {
    let orphans = metas::add_assets(linker, files);
    let origins: Vec<Origin> = files.iter().filter_map(|file| linker.origin(*file)).collect();
    let mut unity =
        Unity { linker, orphans, entries: Vec::new(), searches: Searches::default(), scene_loads: Vec::new() };
    origins.iter().for_each(|origin| unity.define(*origin));
    for &origin in &origins {
        for fact in unity.linker.facts(origin.site.file) {
            unity.follow(origin.at(fact), fact);
        }
    }
    for (origin, name) in unity.scene_loads {
        scenes::follow(unity.linker, origin, name);
    }
    unity.searches.link(unity.linker, &origins);
    bundles::link_groups(unity.linker, &unity.entries);
    packages::apply_own_record(&mut linker.graph);
}

impl Unity<'_, '_> {
    fn define(&mut self, origin: Origin) {
        let (file, flags) = (origin.site.file, flags(self.linker, origin.site.file));
        let alias = self.linker.file(file).alias;
        if !flags.contains(Flags::META) && alias.is_some() {
            for space in resources::spaces_of_file(self.linker.graph.path(file), flags.contains(Flags::IMAGE)) {
                self.linker.define(space.of(alias), origin.asset);
            }
        }
        if flags.contains(Flags::SCENE) {
            scenes::define(self.linker, origin.asset);
        }
        if flags.intersects(Flags::ROOT | Flags::SHADER_LAB | Flags::SHADER_GRAPH) {
            for fact in self.linker.facts(file) {
                match Tag::from_repr(fact.tag) {
                    Some(Tag::Assembly) => self.linker.claim(ASSEMBLY.of(fact.name), origin.at(fact), "assembly name"),
                    Some(Tag::ShaderName) => self.searches.define_shader(self.linker, origin, fact.name),
                    Some(Tag::ShaderFolder) if flags.contains(Flags::SHADER_GRAPH) => {
                        let stem = paths::stem(self.linker.graph.id(origin.asset));
                        let name = self.linker.graph.name(&[self.linker.text(fact.name), stem].concat());
                        self.searches.define_shader(self.linker, origin, name);
                    }
                    Some(Tag::Class) => self.linker.define(proofs::CLASS.of(fact.name), origin.asset),
                    _ => {}
                }
            }
        }
    }

    fn has(&self, asset: AssetId, wanted: Flags) -> bool {
        flags(self.linker, self.linker.graph.asset(asset).site.file).contains(wanted)
    }

    fn follow(&mut self, origin: Origin, fact: &Fact) {
        let Some(tag) = Tag::from_repr(fact.tag) else { return };
        let kind = match tag {
            Tag::Object => return self.object(origin, fact.name, fact.extra),
            Tag::Script => &SCRIPT,
            Tag::NestedPrefab => &NESTED_PREFAB,
            Tag::MaterialParent => &MATERIAL_PARENT,
            Tag::Shader => &MATERIAL_SHADER,
            Tag::SubGraph => &SUB_GRAPH,
            Tag::AssetReference => &ASSET_REFERENCE,
            Tag::Texture => &TEXTURE,
            Tag::Token => &TOKEN,
            Tag::AddressableEntry | Tag::Packable => return self.collect(origin, fact.name, tag),
            Tag::BuildScene | Tag::DisabledBuildScene => {
                return self.guid_or_path(origin, fact.name, fact.extra, &BUILD_SCENE, tag);
            }
            Tag::Template => return self.guid_or_path(origin, fact.extra, fact.name, &TEMPLATE, tag),
            Tag::Url => return self.guid_or_path(origin, fact.extra, fact.name, &URL, tag),
            Tag::Include => return self.include(origin, fact),
            Tag::Resource => {
                let space = resources::space_of_type(self.linker.text(fact.extra));
                return self.linker.refer_to_all(origin, space.of(fact.name), &RESOURCE_LOAD);
            }
            Tag::ShaderByName => return self.linker.refer_to_all(origin, SHADER.of(fact.name), &SHADER_NAME),
            Tag::ShaderSearch | Tag::TypeSearch | Tag::NameSearch => {
                return self.searches.add(self.linker, origin, fact, tag);
            }
            Tag::SceneByName => return self.scene_loads.push((origin, fact.name)),
            Tag::Stray => return self.stray(origin, fact.name),
            Tag::FoundByEditor => return self.linker.traits(origin.asset).insert(Traits::ROOT),
            Tag::AssemblyReference => {
                let space =
                    if guids::whole(self.linker.text(fact.name)).is_some() { Space::IDENTITY } else { ASSEMBLY };
                // The editor passes over an absent assembly, and optional packages rely on that.
                return self.linker.refer_to(origin, space.of(fact.name), &ASSEMBLY_REFERENCE, Excuse::Unproven);
            }
            Tag::PathLiteral => return self.path_literal(origin, fact.name),
            Tag::SearchesByName => return self.keep_model_parts(origin, fact.name.is_some()),
            Tag::InBundle => {
                for asset in self.with_contents(origin.asset) {
                    self.linker.traits(asset).insert(Traits::ROOT);
                    scenes::ship(self.linker, asset);
                }
                return;
            }
            _ => return,
        };
        match self.linker.resolve(Space::IDENTITY.of(fact.name), origin) {
            Some(target) => self.linker.guess(origin, target, kind, fact.name),
            None if tag == Tag::Token => {}
            None if tag == Tag::Texture => {
                self.miss_unless(proofs::slot_is_gone(self.linker, origin, fact.extra), origin, fact.name, kind)
            }
            None => self.linker.miss(self.missing(origin, fact.name, kind)),
        }
    }

    fn miss_unless(&mut self, proof: Option<Excuse>, origin: Origin, guid: Name, kind: &'static Kind) {
        let missing = self.missing(origin, guid, kind);
        self.linker.miss(Missing { excuse: proof.unwrap_or(missing.excuse), ..missing });
    }

    fn missing(&self, origin: Origin, guid: Name, kind: &'static Kind) -> Missing {
        let missing = origin.wanting(kind, Space::IDENTITY.of(guid));
        match self.orphans.get(&(self.linker.file(origin.site.file).project, guid)) {
            Some(path) => Missing { path: *path, ..missing },
            None => Missing { excuse: packages::MAY_BE_IN_A_PACKAGE, ..missing },
        }
    }

    fn object(&mut self, origin: Origin, guid: Name, place: Name) {
        let from = flags(self.linker, origin.site.file);
        let kind = if from.contains(Flags::META) { &IMPORTER } else { &OBJECT };
        let Some(target) = self.linker.resolve(Space::IDENTITY.of(guid), origin) else {
            return self.miss_unless(proofs::field_is_gone(self.linker, origin, place), origin, guid, kind);
        };
        let joins_prefabs = from.contains(Flags::PREFAB) && self.has(target, Flags::PREFAB);
        self.linker.refer(origin, target, if joins_prefabs { &PREFAB_FIELD } else { kind });
        if self.linker.graph.asset(target).traits.contains(Traits::FOLDER) {
            self.linker.guess_all(origin, self.with_contents(target), &FOLDER, self.linker.graph.asset(target).id);
        }
    }

    /// An asset, or what a folder holds.
    fn with_contents(&self, asset: AssetId) -> Vec<AssetId> {
        let is_folder = self.linker.graph.asset(asset).traits.contains(Traits::FOLDER);
        if is_folder { self.linker.beneath(self.linker.graph.id(asset)) } else { vec![asset] }
    }

    /// An Addressables entry or an atlas's packable, either of which may be a folder.
    fn collect(&mut self, origin: Origin, guid: Name, tag: Tag) {
        let kind = if tag == Tag::Packable { &PACKED } else { &ENTRY };
        if tag == Tag::AddressableEntry {
            self.linker.traits(origin.asset).insert(Traits::ROOT);
        }
        let Some(target) = self.linker.resolve(Space::IDENTITY.of(guid), origin) else {
            return self.linker.miss(self.missing(origin, guid, kind));
        };
        self.linker.refer(origin, target, kind);
        for asset in self.with_contents(target) {
            if tag == Tag::AddressableEntry {
                self.entries.push((origin, asset));
                scenes::ship(self.linker, asset);
            } else if self.has(asset, Flags::IMAGE) {
                // Nothing points at an atlas, yet its sprites are drawn from it.
                self.linker.guess(Origin { asset, ..origin }, origin.asset, &ATLAS, Name::NONE);
            } else {
                continue;
            }
            if asset != target {
                self.linker.refer(origin, asset, kind);
            }
        }
    }

    /// A path that starts at the project, as a path in the repository. `None` inside a package that is not there.
    fn in_repository(&self, origin: Origin, path: &[u8]) -> Option<BString> {
        let graph = &self.linker.graph;
        let own = graph.asset(origin.asset).project;
        let mut seen = (0..)
            .zip(graph.inventory.projects.iter())
            .filter(|(other, _)| graph.sees(own, *other))
            .map(|(_, project)| project);
        match path.strip_prefix(b"Packages/").and_then(|rest| rest.split_once_str("/")) {
            Some((name, rest)) => seen
                .find(|project| project.is_package && project.notes[0] == name)
                .map(|package| paths::join(&package.root, rest)),
            None => seen.find(|project| !project.is_package).map(|game| paths::join(&game.root, path)),
        }
    }

    fn beside(&self, origin: Origin, path: &[u8]) -> BString {
        paths::join(paths::folder(self.linker.graph.path(origin.site.file)), path)
    }

    fn guid_or_path(&mut self, origin: Origin, guid: Name, written: Name, kind: &'static Kind, tag: Tag) {
        let text = self.linker.text(written);
        let is_from_project = text.starts_with(b"/") || std::ptr::eq(kind, &BUILD_SCENE);
        let path = if is_from_project {
            self.in_repository(origin, text.trim_start_with(|start| start == '/'))
        } else {
            Some(self.beside(origin, text))
        };
        let path = path.filter(|_| written.is_some()).map_or(Name::NONE, |path| self.linker.graph.name(&path));
        if let Some(target) =
            self.linker.resolve(Space::IDENTITY.of(guid), origin).or(self.linker.graph.definitions.with_id(path))
        {
            scenes::ship(self.linker, target);
            if tag == Tag::BuildScene {
                self.linker.note_start(origin.asset);
            }
            return self.linker.refer(origin, target, kind);
        }
        let excuse = match tag {
            Tag::DisabledBuildScene => Excuse::Stale("the scene is disabled in the build list"),
            _ if path.is_some() => Excuse::None,
            _ if guid.is_some() => packages::MAY_BE_IN_A_PACKAGE,
            _ => Excuse::Unproven,
        };
        let (wants, written) =
            ([Space::IDENTITY.of(guid), Space::ID.of(path)], if written.is_some() { written } else { guid });
        self.linker.miss(Missing {
            written,
            identity: guid,
            wants,
            path,
            excuse,
            ..origin.wanting(kind, Symbol::default())
        });
    }

    fn include(&mut self, origin: Origin, fact: &Fact) {
        let text = self.linker.text(fact.name);
        let is_from_project = text.starts_with(b"Assets/") || text.starts_with(b"Packages/");
        let Some(path) =
            (if is_from_project { self.in_repository(origin, text) } else { Some(self.beside(origin, text)) })
        else {
            return;
        };
        let path = self.linker.graph.name(&path);
        if let Some(target) = self.linker.graph.definitions.with_id(path) {
            return self.linker.refer(origin, target, &INCLUDE);
        }
        // A bare name may be one of the editor's own files.
        let is_ours = (is_from_project || text.starts_with(b".")) && !fact.extra.is_some();
        let excuse = if is_ours { Excuse::None } else { Excuse::Unproven };
        self.linker.miss(Missing { written: fact.name, path, excuse, ..origin.wanting(&INCLUDE, Space::ID.of(path)) });
    }

    fn path_literal(&mut self, origin: Origin, written: Name) {
        let text = self.linker.text(written);
        let targets = match text.strip_prefix(b"Assets/") {
            // The whole of `Assets` would keep everything.
            Some(rest) if rest.first().is_none_or(|first| *first == WILDCARD) => return,
            Some(_) => match self.in_repository(origin, text) {
                Some(path) => [self.linker.matching(&path), self.linker.beneath(&path)].concat(),
                None => return,
            },
            None => self.linker.ending_with(text, origin),
        };
        self.linker.guess_all(origin, targets, &PATH, written);
    }

    fn stray(&mut self, origin: Origin, written: Name) {
        let text = self.linker.text(written);
        let targets = match self.linker.graph.with_id(&self.beside(origin, text)) {
            Some(target) => vec![target],
            None => self.linker.ending_with(text.trim_start_with(|start| start == '.' || start == '/'), origin),
        };
        self.linker.guess_all(origin, targets, &PATH, written);
    }

    /// The importer finds a model's textures, and in its older mode its materials, by names that only the model holds.
    fn keep_model_parts(&mut self, origin: Origin, has_loose_materials: bool) {
        let model = self.linker.graph.id(origin.asset);
        let folder = paths::folder(model);
        let mut parts = self.linker.directly_in(folder);
        parts.extend(self.linker.beneath(&[paths::without_extension(model), b".fbm"].concat()));
        for name in ["Textures", "Materials", "../Textures", "../Materials"] {
            parts.extend(self.linker.directly_in(&paths::join(folder, name.as_bytes())));
        }
        parts.retain(|part| {
            self.has(*part, Flags::IMAGE) || has_loose_materials && self.linker.graph.id(*part).ends_with(b".mat")
        });
        self.linker.guess_all(origin, parts, &BY_NAME, Name::NONE);
    }
}
