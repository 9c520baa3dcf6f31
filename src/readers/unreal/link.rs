//! Turns an Unreal project's facts into assets and references.

use bstr::{BString, ByteSlice};

use super::classify::Flags;
use super::{Tag, conventions};
use crate::graph::Looping::{Fatal, Never};
use crate::graph::{AssetId, Excuse, Kind, Missing, Space, Strength, Traits};
use crate::paths;
use crate::readers::linker::{Linker, Origin};
use crate::readers::matching::{WILDCARD, fits};
use crate::store::{Fact, FileId, Name, Project, ProjectId};

/// A package's name stays when only the letter case of its path changes.
const PACKAGE: Space = Space::IDENTITY;
/// Maps by their bare names.
const MAP: Space = Space(15);
const MOST_REDIRECTS: usize = 8;

static IMPORT: Kind = Kind::hard("import", Fatal);
/// The engine itself stores these both ways.
static TWO_WAY_IMPORT: Kind = Kind::hard("import", Never);
static EDITOR_IMPORT: Kind = Kind::hard("editor-import", Never);
static EXTERNAL_ACTOR: Kind = Kind::hard("external-actor", Never);
static SOFT: Kind = Kind::new("soft", Strength::Soft);
static EDITOR_SOFT: Kind = Kind::new("editor-soft", Strength::Soft);
static LOAD: Kind = Kind::new("load", Strength::Soft);
static SCANNED: Kind = Kind::new("scanned-folder", Strength::Soft);
static LITERAL: Kind = Kind::new("literal", Strength::Mention);
static MAP_NAME: Kind = Kind::new("map-name", Strength::Mention);
/// Only some machines may have the file's content, so the reports leave these out.
static LISTED: Kind = Kind::new("listed", Strength::Guess).unreported();
static FOLDER: Kind = Kind::new("folder", Strength::Guess);
static LOCALISED: Kind = Kind::new("localised", Strength::Guess);

struct Unreal<'l, 'a> {
    linker: &'l mut Linker<'a>,
    redirects: Vec<(ProjectId, &'a Fact)>,
    /// Each package's name, sorted.
    packages: Vec<(&'a [u8], AssetId)>,
}

pub fn link(linker: &mut Linker, files: &[FileId]) {
    let mut unreal = Unreal { linker, redirects: Vec::new(), packages: Vec::new() };
    let origins: Vec<Origin> = files.iter().filter_map(|file| unreal.add(*file)).collect();
    unreal.packages.sort();
    for origin in origins {
        let map = unreal.attach(origin);
        for fact in unreal.linker.facts(origin.site.file) {
            unreal.follow(origin.at(fact), fact, map);
        }
    }
}

impl<'a> Unreal<'_, 'a> {
    fn flags(&self, file: FileId) -> Flags {
        Flags::from_bits_retain(self.linker.file(file).flags)
    }

    fn has(&self, asset: AssetId, tag: Tag) -> bool {
        self.linker.facts(self.linker.graph.asset(asset).site.file).iter().take(4).any(|fact| fact.is(tag))
    }

    fn add(&mut self, file: FileId) -> Option<Origin> {
        let (state, flags, facts) = (self.linker.file(file), self.flags(file), self.linker.facts(file));
        let (name, project) = (self.linker.text(state.alias), self.linker.project(state.project));
        // A live package can hold a redirector beside its main object.
        let is_redirector =
            facts.iter().any(|fact| fact.is(Tag::Redirector) && self.linker.text(fact.name) == paths::file_name(name));
        // With no game around it, a plug-in's content is there for others to use.
        let is_public = project.is_package
            && !self.seen(state.project).any(|other| !other.is_package && project.root.starts_with(&other.root));
        let mut traits = Traits::empty();
        traits.set(
            Traits::ROOT,
            (flags.contains(Flags::ROOT) || is_public && !flags.contains(Flags::EXTERNAL)) && !is_redirector,
        );
        traits.set(Traits::FORWARDER, is_redirector);
        // Code counts as an asset only where it names one.
        traits.set(Traits::INCIDENTAL, !flags.contains(Flags::PACKAGE) && facts.is_empty());
        if flags.contains(Flags::DATA) {
            traits = Traits::KEPT | Traits::INCIDENTAL;
        }
        let asset = self.linker.add_file(file, traits);
        let origin = self.linker.origin(file)?;
        if flags.contains(Flags::PACKAGE) {
            self.linker.claim(PACKAGE.of(state.alias), origin, "package name");
            self.packages.push((name, asset));
            if flags.contains(Flags::ROOT) {
                self.linker.define(MAP.of(self.linker.find(paths::file_name(name))), asset);
            }
        } else {
            self.redirects.extend(
                facts
                    .iter()
                    .filter(|fact| fact.is(Tag::Redirect) || fact.is(Tag::PartialRedirect))
                    .map(|fact| (state.project, fact)),
            );
        }
        Some(origin)
    }

    fn seen(&self, own: ProjectId) -> impl Iterator<Item = &'a Project> {
        let graph = &self.linker.graph;
        (0..)
            .zip(graph.inventory.projects.iter())
            .filter(move |(other, _)| graph.sees(own, *other))
            .map(|(_, project)| project)
    }

    fn find(&self, name: &[u8], origin: Origin) -> Option<AssetId> {
        self.linker.resolve(PACKAGE.of(self.linker.find(name)), origin)
    }

    /// Ties a package that the engine finds by its path to the one that it belongs to. Gives an external actor's map.
    fn attach(&mut self, origin: Origin) -> Option<AssetId> {
        let name = self.linker.text(self.linker.file(origin.site.file).alias);
        let is_external = self.flags(origin.site.file).contains(Flags::EXTERNAL);
        if !is_external && !name.contains_str("/l10n/") {
            return None;
        }
        let segments: Vec<&[u8]> = name.split_str("/").collect();
        // `/M/__ExternalActors__/P/Map/x/yy/ID` belongs to `/M/P/Map`, and `/M/L10N/de/P` stands in for `/M/P`.
        let (kept, kind) = if is_external {
            (segments.get(3..segments.len().saturating_sub(3)), &EXTERNAL_ACTOR)
        } else {
            (segments.get(4..), &LOCALISED)
        };
        let owner = kept.and_then(|kept| self.find(&bstr::join("/", [&segments[..2], kept].concat()), origin));
        match owner {
            Some(asset) => self.linker.refer(Origin { asset, ..origin }, origin.asset, kind),
            None => self.linker.traits(origin.asset).insert(Traits::ROOT),
        }
        owner.filter(|_| is_external)
    }

    fn resolve(&self, name: Name, origin: Origin) -> Option<AssetId> {
        let own = self.linker.graph.asset(origin.asset).project;
        let renamed = |name: &BString| {
            self.redirects.iter().filter(|(home, _)| self.linker.graph.sees(own, *home)).find_map(|(_, redirect)| {
                let (old, new) = (self.linker.text(redirect.name), self.linker.text(redirect.extra));
                (name == old || redirect.is(Tag::PartialRedirect) && !old.is_empty() && name.contains_str(old))
                    .then(|| name.replacen(old, new, 1).into())
            })
        };
        self.linker.resolve(PACKAGE.of(name), origin).or_else(|| {
            let names = std::iter::successors(Some(self.linker.text(name).to_owned()), renamed);
            names.skip(1).take(MOST_REDIRECTS).find_map(|name| self.find(&name, origin))
        })
    }

    fn follow(&mut self, origin: Origin, fact: &Fact, map: Option<AssetId>) {
        let Some(tag) = Tag::from_repr(fact.tag) else { return };
        let kind = match tag {
            Tag::Import => &IMPORT,
            Tag::EditorImport => &EDITOR_IMPORT,
            Tag::Soft => &SOFT,
            Tag::EditorSoft => &EDITOR_SOFT,
            Tag::Load => &LOAD,
            Tag::Literal => &LITERAL,
            Tag::Listed => &LISTED,
            Tag::Map => return self.linker.refer_to(origin, MAP.of(fact.name), &MAP_NAME, Excuse::None),
            Tag::DefaultMap => return self.linker.note_start(origin.asset),
            Tag::ClassScan => return self.scan_for_class(origin, fact),
            Tag::Class if self.linker.text(fact.name) == conventions::LABEL_CLASS => return self.keep_labelled(origin),
            Tag::Folder => return self.refer_beneath(origin, fact, &SCANNED),
            _ => return,
        };
        match self.resolve(fact.name, origin) {
            Some(target) if target == origin.asset => {}
            Some(target) => {
                let is_actor =
                    map.is_some() || self.flags(self.linker.graph.asset(target).site.file).contains(Flags::EXTERNAL);
                let is_two_way =
                    is_actor || self.has(origin.asset, Tag::SoundClass) && self.has(target, Tag::SoundClass);
                self.linker.refer(
                    origin,
                    target,
                    if tag == Tag::Import && is_two_way { &TWO_WAY_IMPORT } else { kind },
                );
            }
            None => {
                // A whole mount would keep everything.
                if matches!(tag, Tag::Literal | Tag::Listed)
                    && self.linker.text(fact.name)[1..]
                        .split_once_str("/")
                        .is_some_and(|(_, rest)| !rest.starts_with(&[WILDCARD]))
                {
                    self.refer_beneath(origin, fact, if tag == Tag::Listed { kind } else { &FOLDER });
                }
                self.miss(origin, fact, kind);
            }
        }
    }

    fn refer_beneath(&mut self, origin: Origin, fact: &Fact, kind: &'static Kind) {
        let targets = self.beneath(origin, self.linker.text(fact.name));
        self.linker.guess_all(origin, targets, kind, fact.extra);
    }

    fn scan_for_class(&mut self, origin: Origin, scan: &Fact) {
        let mut targets = self.beneath(origin, self.linker.text(scan.name));
        targets.retain(|target| {
            let mut facts = self.linker.facts(self.linker.graph.asset(*target).site.file).iter();
            facts.any(|fact| fact.is(Tag::Class) && [fact.name, fact.extra].contains(&scan.extra))
        });
        self.linker.guess_all(origin, targets, &SCANNED, scan.name);
    }

    /// A label can put its whole folder into a build. At the top of a mount, it must say so.
    fn keep_labelled(&mut self, label: Origin) {
        let name = self.linker.text(self.linker.file(label.site.file).alias);
        let folder = paths::folder(name).trim_end_with(|end| end == '/');
        if folder[1..].contains(&b'/') || self.has(label.asset, Tag::LabelsFolder) {
            let (targets, clue) = (self.beneath(label, folder), self.linker.graph.name(folder));
            self.linker.guess_all(label, targets, &FOLDER, clue);
        }
    }

    /// The packages in a folder, or those that fit a template.
    fn beneath(&self, origin: Origin, name: &[u8]) -> Vec<AssetId> {
        let graph = &self.linker.graph;
        let template = if name.contains(&WILDCARD) { name.to_vec() } else { [name, &[b'/', WILDCARD][..]].concat() };
        let prefix = template.split(|byte| *byte == WILDCARD).next().unwrap_or_default();
        let candidates = self.packages[self.packages.partition_point(|(name, _)| *name < prefix)..]
            .iter()
            .take_while(|(name, _)| name.starts_with(prefix));
        let is_seen = |asset: &AssetId| {
            graph.sees(graph.asset(origin.asset).project, graph.asset(*asset).project)
                && !graph.asset(*asset).traits.contains(Traits::FORWARDER)
        };
        candidates.filter(|(name, _)| fits(&template, name)).map(|(_, asset)| *asset).filter(is_seen).collect()
    }

    fn miss(&mut self, origin: Origin, fact: &Fact, kind: &'static Kind) {
        let (name, written) = (self.linker.text(fact.name), self.linker.text(fact.extra));
        let home = self
            .seen(self.linker.graph.asset(origin.asset).project)
            .find(|project| name.starts_with(&project.notes[0]));
        let mut missing =
            Missing { written: fact.extra, identity: fact.name, ..origin.wanting(kind, PACKAGE.of(fact.name)) };
        match home.zip(written.get(1..).and_then(|rest| rest.split_once_str("/"))) {
            Some((home, (_, rest))) => {
                missing.path = self.linker.graph.name(&[home.root.as_slice(), b"Content/", rest, b".uasset"].concat())
            }
            // The engine's own content can never have been here.
            None if name.starts_with(b"/engine/") => return,
            // Another mount is the engine's or a plug-in's, unless this very change deletes the plug-in.
            None => missing.excuse = Excuse::Unproven,
        }
        if home.is_some() && fact.is(Tag::EditorSoft) {
            missing.excuse = Excuse::Stale("only the editor uses it, and only on demand");
        }
        let own_name = paths::file_name(self.linker.text(self.linker.file(origin.site.file).alias));
        if home.is_some() && fact.is(Tag::Soft) && paths::file_name(name) == own_name {
            missing.excuse = Excuse::Stale("it is the package's own name from before a move");
        }
        self.linker.miss(missing);
    }
}
