//! Turns an Unreal project's facts into assets and references.

use bstr::{BString, ByteSlice};
use foldhash::HashMap;

use super::classify::Flags;
use super::conventions;
use super::facts::{Fact, Matching, Use};
use crate::graph::Looping::{Fatal, Never};
use crate::graph::{Absence, AssetId, Group, Kind, Missing, Origin, Space, Strength, Table, Traits};
use crate::linker::{Declarations, Resolve, Resolver, WILDCARD, fits, prefix_of};
use crate::paths;
use crate::store::{FileId, Name, ProjectId};

/// A package's name stays when only the letter case of its path changes.
const PACKAGE: Space = Space::IDENTITY;
/// Maps by their bare names.
const MAP: Space = Space::named("Unreal map");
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

#[derive(Default)]
pub struct Projects {
    files: Vec<FileId>,
    redirects: HashMap<ProjectId, Vec<(Matching, Name, Name)>>,
    /// Each project's packages, in the order of their names.
    packages: HashMap<ProjectId, Vec<(Name, AssetId)>>,
}

fn flags(table: &Table, file: FileId) -> Flags {
    Flags::from_bits_retain(table.file(file).flags)
}

fn package_name<'t>(table: &Table<'t>, origin: Origin) -> &'t [u8] {
    table.text(table.file(origin.site.file).alias)
}

/// What a package says of itself comes before its references.
fn says(table: &Table, asset: AssetId, wanted: Fact) -> bool {
    table
        .facts_of(asset)
        .take_while(|fact| !matches!(fact, Fact::Package { .. }))
        .any(|fact| fact == wanted)
}

pub fn declare(declarations: &mut Declarations, files: Vec<FileId>) -> Projects {
    let mut projects = Projects::default();
    for &file in &files {
        let (state, flags) = (declarations.file(file), flags(declarations, file));
        let traits = traits_of(declarations, file);
        let asset = declarations.add_file(file, traits);

        if flags.contains(Flags::PACKAGE) {
            let origin = Origin::new(asset, declarations.asset(asset).site);
            declarations.define_unique(PACKAGE.of(state.alias), origin, "package name");
            projects
                .packages
                .entry(state.project)
                .or_default()
                .push((state.alias, asset));
            if flags.contains(Flags::ROOT) {
                let bare_name = declarations.find(paths::file_name(declarations.text(state.alias)));
                declarations.define(MAP.of(bare_name), asset);
            }
            continue;
        }
        for fact in declarations.facts(file) {
            if let Fact::Redirect { matching, old, new } = fact {
                projects
                    .redirects
                    .entry(state.project)
                    .or_default()
                    .push((matching, old, new));
            }
        }
    }

    for packages in projects.packages.values_mut() {
        packages.sort_by_key(|(name, _)| declarations.text(*name));
    }
    Projects { files, ..projects }
}

fn traits_of(table: &Table, file: FileId) -> Traits {
    let (state, flags) = (table.file(file), flags(table, file));
    if flags.contains(Flags::DATA) {
        return Traits::KEPT | Traits::INCIDENTAL;
    }

    // A live package can hold a redirector beside its main object.
    let own_name = paths::file_name(table.text(state.alias));
    let is_redirector = table
        .facts(file)
        .any(|fact| matches!(fact, Fact::Redirector { object } if table.text(object) == own_name));

    // With no game around it, a plug-in's content is there for others to use.
    let project = table.project(state.project);
    let mut seen = table.projects_in_sight(state.project).map(|other| table.project(other));
    let is_public = project.is_package && !seen.any(|other| !other.is_package && project.root.starts_with(&other.root));

    let mut traits = Traits::empty();
    traits.set(
        Traits::ROOT,
        (flags.contains(Flags::ROOT) || is_public && !flags.contains(Flags::EXTERNAL)) && !is_redirector,
    );
    traits.set(Traits::FORWARDER, is_redirector);
    // Code counts as an asset only where it names one.
    let says_nothing = table.facts::<Fact>(file).next().is_none() && !table.is_unsure(file);
    traits.set(Traits::INCIDENTAL, !flags.contains(Flags::PACKAGE) && says_nothing);
    traits
}

impl Resolve for Projects {
    fn files(&self) -> &[FileId] {
        &self.files
    }

    fn resolve(&self, file: FileId, resolver: &mut Resolver) {
        let Some(own) = resolver.origin(file) else { return };
        let is_actor = attach(resolver, own);

        for (position, fact) in resolver.located(file) {
            let origin = own.at(position);
            match fact {
                Fact::Package { how, name, written } => self.follow(resolver, origin, how, [name, written], is_actor),
                Fact::Map { name } => resolver.refer_to(origin, MAP.of(name), &MAP_NAME, Absence::Unexplained),
                Fact::DefaultMap {} => resolver.gain(origin.asset, Traits::START),
                Fact::ClassScan { folder, class } => self.scan_for_class(resolver, origin, folder, class),
                Fact::Class { class, .. } if resolver.text(class) == conventions::LABEL_CLASS => {
                    self.keep_labelled(resolver, origin)
                }
                _ => {}
            }
        }
    }
}

/// Ties a package that the engine finds by its path to the one that it belongs to. Tells whether it is an actor of a map.
fn attach(resolver: &mut Resolver, origin: Origin) -> bool {
    let name = package_name(resolver, origin);
    let is_external = flags(resolver, origin.site.file).contains(Flags::EXTERNAL);
    if !is_external && !name.contains_str(conventions::LOCALISED_FOLDER) {
        return false;
    }

    // `/M/__ExternalActors__/P/Map/x/yy/ID` belongs to `/M/P/Map`, and `/M/L10N/de/P` stands in for `/M/P`.
    let segments: Vec<&[u8]> = name.split_str("/").collect();
    let (kept, kind) = match is_external {
        true => (segments.get(3..segments.len().saturating_sub(3)), &EXTERNAL_ACTOR),
        false => (segments.get(4..), &LOCALISED),
    };
    let owner = kept.and_then(|kept| by_text(resolver, &bstr::join("/", [&segments[..2], kept].concat()), origin));
    match owner {
        Some(asset) => resolver.refer(Origin { asset, ..origin }, origin.asset, kind),
        None => resolver.gain(origin.asset, Traits::ROOT),
    }
    owner.is_some() && is_external
}

fn by_text(table: &Table, name: &[u8], origin: Origin) -> Option<AssetId> {
    table.target(PACKAGE.of(table.find(name)), origin)
}

impl Projects {
    /// The package with this name, or the one that the redirects lead to.
    fn package(&self, table: &Table, name: Name, origin: Origin) -> Option<AssetId> {
        let renamed = |name: &BString| {
            let seen = table.projects_in_sight(table.asset(origin.asset).project);
            seen.filter_map(|project| self.redirects.get(&project))
                .flatten()
                .find_map(|(matching, old, new)| {
                    let (old, new) = (table.text(*old), table.text(*new));
                    let matches =
                        name == old || *matching == Matching::AnyPart && !old.is_empty() && name.contains_str(old);
                    matches.then(|| name.replacen(old, new, 1).into())
                })
        };
        table.target(PACKAGE.of(name), origin).or_else(|| {
            let names = std::iter::successors(Some(table.text(name).to_owned()), renamed);
            names
                .skip(1)
                .take(MOST_REDIRECTS)
                .find_map(|name| by_text(table, &name, origin))
        })
    }

    fn follow(&self, resolver: &mut Resolver, origin: Origin, how: Use, [name, written]: [Name; 2], is_actor: bool) {
        let table = resolver.table();
        let kind = match how {
            Use::Import => &IMPORT,
            Use::EditorImport => &EDITOR_IMPORT,
            Use::Soft => &SOFT,
            Use::EditorSoft => &EDITOR_SOFT,
            Use::Load => &LOAD,
            Use::Literal => &LITERAL,
            Use::Listed => &LISTED,
            Use::Folder => {
                let inside = self.beneath(resolver, origin, table.text(name));
                return resolver.refer_to_group(origin, &inside, &SCANNED, written);
            }
        };

        if let Some(target) = self.package(table, name, origin) {
            let is_sound_class = |asset| says(table, asset, Fact::SoundClass {});
            let is_two_way = || {
                is_actor
                    || flags(table, table.asset(target).site.file).contains(Flags::EXTERNAL)
                    || is_sound_class(origin.asset) && is_sound_class(target)
            };
            if target != origin.asset {
                resolver.refer(
                    origin,
                    target,
                    if how == Use::Import && is_two_way() {
                        &TWO_WAY_IMPORT
                    } else {
                        kind
                    },
                );
            }
            return;
        }

        // A whole mount would keep everything.
        let is_inside_a_mount = table.text(name)[1..]
            .split_once_str("/")
            .is_some_and(|(_, rest)| !rest.starts_with(&[WILDCARD]));
        if matches!(how, Use::Literal | Use::Listed) && is_inside_a_mount {
            let inside = self.beneath(resolver, origin, table.text(name));
            resolver.refer_to_group(
                origin,
                &inside,
                if how == Use::Listed { kind } else { &FOLDER },
                written,
            );
        }
        miss(resolver, origin, how, [name, written], kind);
    }

    fn scan_for_class(&self, resolver: &mut Resolver, origin: Origin, folder: Name, wanted: Name) {
        let table = resolver.table();
        let is_wanted = |fact| matches!(fact, Fact::Class { class, parent } if class == wanted || parent == wanted);
        let inside = self.beneath(resolver, origin, table.text(folder));
        let found = inside
            .iter()
            .copied()
            .filter(|package| table.facts_of(*package).any(is_wanted));
        resolver.refer_to_group(origin, &found.collect(), &SCANNED, folder);
    }

    /// A label can put its whole folder into a build. At the top of a mount, it must say so.
    fn keep_labelled(&self, resolver: &mut Resolver, label: Origin) {
        let folder = paths::folder(package_name(resolver, label)).trim_end_with(|end| end == '/');
        if folder[1..].contains(&b'/') || says(resolver, label.asset, Fact::LabelsFolder {}) {
            let (inside, clue) = (self.beneath(resolver, label, folder), resolver.name(folder));
            resolver.refer_to_group(label, &inside, &FOLDER, clue);
        }
    }

    /// The packages in a folder, or those that fit a template.
    fn beneath(&self, resolver: &Resolver, origin: Origin, name: &[u8]) -> Group {
        let project = resolver.asset(origin.asset).project;
        resolver.group(("Unreal folder", project, name), || {
            let template = if name.contains(&WILDCARD) {
                name.to_vec()
            } else {
                [name, &[b'/', WILDCARD][..]].concat()
            };
            let prefix = prefix_of(&template);

            let seen = resolver
                .projects_in_sight(project)
                .filter_map(|project| self.packages.get(&project));
            let candidates = seen.flat_map(|packages| {
                let rest = &packages[packages.partition_point(|(name, _)| **resolver.text(*name) < *prefix)..];
                rest.iter()
                    .take_while(|(name, _)| resolver.text(*name).starts_with(prefix))
            });
            let fitting = candidates
                .filter(|(name, _)| fits(&template, resolver.text(*name)))
                .map(|(_, asset)| *asset);
            fitting
                .filter(|asset| !resolver.has_traits(*asset, Traits::FORWARDER))
                .collect()
        })
    }
}

fn miss(resolver: &mut Resolver, origin: Origin, how: Use, [name, written]: [Name; 2], kind: &'static Kind) {
    let table = resolver.table();
    let mut missing = Missing {
        written,
        identity: name,
        ..origin.wanting(kind, PACKAGE.of(name))
    };
    let (name, written) = (table.text(name), table.text(written));

    let mut seen = table
        .projects_in_sight(table.asset(origin.asset).project)
        .map(|project| table.project(project));
    let home = seen.find(|project| name.starts_with(&project.notes[0]));
    match home.zip(written.get(1..).and_then(|rest| rest.split_once_str("/"))) {
        Some((home, (_, rest))) => {
            missing.path = table.name(&[home.root.as_slice(), b"Content/", rest, b".uasset"].concat())
        }
        // The engine's own content can never have been here.
        None if name.starts_with(b"/engine/") => return,
        // Another mount is the engine's or a plug-in's, unless this very change deletes the plug-in.
        None => missing.absence = Absence::Unproven,
    }

    if home.is_some() && how == Use::EditorSoft {
        missing.absence = Absence::Stale("only the editor uses it, and only on demand");
    } else if home.is_some()
        && how == Use::Soft
        && paths::file_name(name) == paths::file_name(package_name(table, origin))
    {
        missing.absence = Absence::Stale("it is the package's own name from before a move");
    }
    resolver.miss(missing);
}
