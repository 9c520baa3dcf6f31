//! Links declared assets.

use foldhash::HashSet;

use super::strays::Strays;
use super::{Tag, directives};
use crate::config::{Fields, Rule};
use crate::graph::{Clash, Excuse, Fault, Kind, Looping, Missing, NONE, Site, Space, Strength, Traits};
use crate::paths;
use crate::readers::linker::{Linker, Origin};
use crate::store::{FileId, Name, REPOSITORY, Role};

static EXPLICIT: Kind = Kind::hard("explicit", Looping::Fatal);
static VARIANT: Kind = Kind::hard("variant", Looping::Fatal);
static SOFT: Kind = Kind::new("soft", Strength::Soft);
static OWNED_FILE: Kind = Kind::hard("file", Looping::Never).unreported();

pub fn link(linker: &mut Linker, dropped: &HashSet<Name>) {
    let files = (0..).zip(&linker.graph.inventory.files);
    let files: Vec<FileId> =
        files.filter(|(_, file)| file.role.intersects(Role::CONFIG | Role::MANIFEST)).map(|(id, _)| id).collect();
    check_globs(linker, &files);
    check_fields(linker, &files);
    for file in &files {
        declare(linker, *file, dropped);
    }
    let is_absent = |file: &FileId| linker.is_absent(*file) && !linker.file(*file).role.contains(Role::EXCLUDED);
    let excuse = match files.iter().any(is_absent) {
        true => Excuse::Unknown(
            "A manifest's content is not here, and it may declare them. Fetch it to make this check exact.",
        ),
        false => Excuse::None,
    };
    let damaged = files.iter().filter(|file| linker.is_unsure(**file)).flat_map(|file| linker.facts(*file));
    let salvaged: HashSet<Name> = damaged.filter(|fact| fact.is(Tag::Salvaged)).map(|fact| fact.name).collect();
    let excuse_for = |name| match salvaged.contains(&name) {
        true => Excuse::Unknown("A malformed manifest may declare them. Mend it to make this check exact."),
        false => excuse,
    };
    let mut strays = Strays::default();
    for file in &files {
        refer(linker, *file, dropped, excuse_for, &mut strays);
    }
    directives::apply(linker, &files);
    strays.link(linker, &files);
}

/// A misspelt path would leave all those references unjudged.
fn check_fields(linker: &mut Linker, files: &[FileId]) {
    let Some(config) = files.iter().find(|file| linker.file(**file).role.contains(Role::CONFIG)) else { return };
    let standard = Fields::default().references;
    for path in
        linker.graph.inventory.config.settings.fields.references.keys().filter(|path| !standard.contains_key(*path))
    {
        let to = linker.graph.name(path.as_bytes());
        let mut facts = files.iter().flat_map(|file| linker.facts(*file));
        if !facts.any(|fact| fact.is(Tag::Field) && fact.name == to) {
            let message = format!("no asset has the field `{path}`, so no reference is read from it");
            let advice = "Correct it under `fields` in the config, or remove it there.";
            linker.fault(Fault { to, ..Fault::new(Rule::StaleReference, NONE, Site::file(*config), message, advice) });
        }
    }
}

/// A glob that matches nothing would let every fault in the manifests pass unseen.
fn check_globs(linker: &mut Linker, files: &[FileId]) {
    let config = &linker.graph.inventory.config;
    let mut unmatched: Vec<usize> = (0..config.settings.manifests.len()).collect();
    for file in files.iter().filter(|file| linker.file(**file).role.contains(Role::MANIFEST)) {
        if unmatched.is_empty() {
            break;
        }
        let matching = config.manifests.matching(linker.graph.path(*file));
        unmatched.retain(|glob| !matching.contains(glob));
    }
    linker.graph.obstacles.extend(unmatched.iter().map(|glob| {
        format!(
            "the glob `{}` under `manifests` in the config matches no file that git tracks.\n\
             Stage the manifests with `git add`, or correct the glob: it starts at the repository's root.",
            config.settings.manifests[*glob]
        )
    }));
}

fn declare(linker: &mut Linker, file: FileId, dropped: &HashSet<Name>) {
    for fact in linker.facts(file).iter().filter(|fact| fact.is(Tag::Asset) && !dropped.contains(&fact.name)) {
        let site = Site { file, line: fact.line };
        match linker.graph.definitions.with_id(fact.name) {
            None => drop(linker.add(fact.name, site, REPOSITORY, Traits::DECLARED)),
            // An entry whose id is an engine asset's path adds to that asset.
            Some(first) if !linker.graph.asset(first).traits.contains(Traits::DECLARED) => {}
            Some(first) => linker.graph.clashes.push(Clash { name: fact.name, noun: "id", first, second: first, site }),
        }
    }
}

fn refer(
    linker: &mut Linker,
    file: FileId,
    dropped: &HashSet<Name>,
    excuse_for: impl Fn(Name) -> Excuse,
    strays: &mut Strays,
) {
    let mut current = None;
    for fact in linker.facts(file) {
        let tag = Tag::from_repr(fact.tag);
        if tag == Some(Tag::Asset) {
            current = linker.graph.definitions.with_id(fact.name).filter(|_| !dropped.contains(&fact.name));
        }
        let site = Site { file, line: fact.line };
        if tag == Some(Tag::OuterToken) {
            strays.add(linker, None, site, fact.name);
        }
        let Some(asset) = current else { continue };
        let origin = Origin { asset, site };
        let kind = match tag {
            Some(Tag::Explicit) => &EXPLICIT,
            Some(Tag::Variant) => &VARIANT,
            Some(Tag::Soft) => &SOFT,
            Some(Tag::Token) => {
                strays.add(linker, current, site, fact.name);
                continue;
            }
            Some(Tag::OwnedFile) => {
                own(linker, origin, fact.name);
                continue;
            }
            _ => continue,
        };
        linker.refer_to(origin, Space::ID.of(fact.name), kind, excuse_for(fact.name));
    }
}

/// An entry of `files` names a file or a whole folder.
fn own(linker: &mut Linker, origin: Origin, written: Name) {
    let (store, files) = (linker.graph.store, &linker.graph.inventory.files);
    let (folder, text) = (paths::folder(linker.graph.path(origin.site.file)), linker.text(written));
    // Most files lie right beside their manifest, which saves a search.
    let is_it = |file: &FileId| linker.graph.path(*file).strip_suffix(&**text) == Some(folder);
    if let Some(file) =
        (origin.site.file.saturating_sub(2)..(origin.site.file + 3).min(files.len() as FileId)).find(is_it)
    {
        return own_file(linker, origin, file);
    }
    let path = paths::typed(folder, text);
    let owned = match store.position(files, &path) {
        Ok(file) => file as FileId..file as FileId + 1,
        Err(_) if path.is_empty() => 0..0,
        Err(_) => store.starting_with(files, &paths::as_folder(&path)),
    };
    if owned.is_empty() {
        let path = linker.graph.name(&path);
        linker.miss(Missing { written, path, ..origin.wanting(&OWNED_FILE, Space::ID.of(path)) });
    }
    owned.for_each(|file| own_file(linker, origin, file));
}

fn own_file(linker: &mut Linker, origin: Origin, file: FileId) {
    match linker.origin(file) {
        Some(engine_asset) => linker.refer(origin, engine_asset.asset, &OWNED_FILE),
        None => linker.graph.owned.push((origin.asset, file)),
    }
}
