//! Links declared assets.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::facts::{Fact, Field, Form};
use super::{directives, tokens};
use crate::config::Fields;
use crate::graph::{
    Absence, AssetId, Clash, Fault, FaultKind, Kind, Looping, Missing, NONE, Origin, Site, Space, Strength, Table,
    Traits,
};
use crate::linker::{Declarations, Resolve, Resolver};
use crate::paths;
use crate::store::{FileId, Name, REPOSITORY, Role};

static EXPLICIT: Kind = Kind::hard("explicit", Looping::Fatal);
static VARIANT: Kind = Kind::hard("variant", Looping::Fatal);
static SOFT: Kind = Kind::new("soft", Strength::Soft);
static OWNED_FILE: Kind = Kind::hard("file", Looping::Never).unreported();
static NAME: Kind = Kind::new("name", Strength::Mention).unreported();
static TOKEN: Kind = Kind::new("token", Strength::Guess).unreported();

#[derive(Default)]
struct Manifests {
    files: Vec<FileId>,
    /// Ids that are linked as if no manifest declared them.
    dropped: HashSet<Name>,
    is_any_absent: bool,
    /// Whether any manifest, excluded or not, may declare more than was read.
    is_any_unread: bool,
    /// Every string in the manifests that cannot be read whole.
    salvaged: HashSet<Name>,
    /// The entry that lists each file. Only a token that looks like a path needs it.
    owners: OnceLock<HashMap<FileId, AssetId>>,
}

pub fn declare(declarations: &mut Declarations, dropped: &HashSet<Name>) -> Box<dyn Resolve> {
    let files = (0..)
        .zip(&declarations.inventory.files)
        .filter(|(_, file)| file.role.intersects(Role::CONFIG | Role::MANIFEST));
    let mut manifests = Manifests {
        files: files.map(|(id, _)| id).collect(),
        dropped: dropped.clone(),
        ..Manifests::default()
    };
    check_globs(declarations, &manifests.files);
    check_fields(declarations, &manifests.files);

    let (mut loaders, mut outer_tokens, mut set_aside) = (Vec::new(), Vec::new(), Vec::new());
    for &file in &manifests.files {
        manifests.is_any_absent |= declarations.is_absent(file) && !declarations.is_excluded(file);
        manifests.is_any_unread |=
            declarations.file(file).role.contains(Role::MANIFEST) && declarations.is_unsure(file);
        for (position, fact) in declarations.located(file) {
            match fact {
                Fact::Asset { form, id } if !dropped.contains(&id) => add_entry(
                    declarations,
                    Site {
                        file,
                        line: position.line,
                    },
                    form,
                    id,
                ),
                Fact::Link { from, .. } => loaders.push(from),
                Fact::OuterToken { text } => outer_tokens.push((file, text)),
                Fact::Salvaged { text } => {
                    manifests.salvaged.extend(declarations.is_unsure(file).then_some(text));
                    set_aside.extend((set_aside.last() != Some(&file)).then_some(file));
                }
                _ => {}
            }
        }
    }
    directives::add_unknown_loaders(declarations, &loaders);

    // What stands outside every entry has the manifest itself as its referrer. Any asset in an unread one can be in use.
    outer_tokens.retain(|(file, text)| !manifests.token_targets(declarations, *file, *text).is_empty());
    let referrers = set_aside
        .into_iter()
        .map(|file| (file, Traits::ROOT))
        .chain(outer_tokens.into_iter().map(|(file, _)| (file, Traits::empty())));
    for (file, traits) in referrers {
        match declarations.origin(file) {
            Some(known) => declarations.traits(known.asset).insert(traits),
            None => drop(declarations.add_file(file, traits | Traits::KEPT | Traits::INCIDENTAL)),
        }
    }
    Box::new(manifests)
}

fn add_entry(declarations: &mut Declarations, site: Site, form: Form, id: Name) {
    let traits = if form == Form::Holder {
        Traits::DECLARED | Traits::KEPT
    } else {
        Traits::DECLARED
    };
    match declarations.definitions.with_id(id) {
        None => drop(declarations.add(id, site, REPOSITORY, traits)),
        // An entry whose id is an engine asset's path adds to that asset.
        Some(first) if !declarations.has_traits(first, Traits::DECLARED) => {}
        Some(first) => declarations.clash(Clash {
            name: id,
            noun: "id",
            first,
            second: first,
            site,
        }),
    }
}

/// A misspelt path would leave all those references unjudged.
fn check_fields(declarations: &mut Declarations, files: &[FileId]) {
    let Some(config) = files
        .iter()
        .find(|file| declarations.file(**file).role.contains(Role::CONFIG))
    else {
        return;
    };
    let standard = Fields::default().references;

    for path in declarations
        .inventory
        .config
        .settings
        .fields
        .references
        .keys()
        .filter(|path| !standard.contains_key(*path))
    {
        let to = declarations.name(path.as_bytes());
        if !files
            .iter()
            .flat_map(|file| declarations.facts::<Fact>(*file))
            .any(|fact| fact == Fact::UsedField { path: to })
        {
            let message = format!("no asset has the field `{path}`, so no reference is read from it");
            let advice = "Correct it under `fields` in the config, or remove it there.";
            declarations.fault(Fault {
                to,
                ..Fault::new(FaultKind::Stale, NONE, Site::file(*config), message, advice)
            });
        }
    }
}

/// A glob that matches nothing would let every fault in the manifests pass unseen.
fn check_globs(declarations: &mut Declarations, files: &[FileId]) {
    let config = &declarations.inventory.config;
    let mut unmatched: std::collections::BTreeSet<usize> = (0..config.settings.manifests.len()).collect();
    for file in files
        .iter()
        .filter(|file| declarations.file(**file).role.contains(Role::MANIFEST))
    {
        if unmatched.is_empty() {
            break;
        }
        config
            .manifests
            .matching(declarations.path(*file))
            .iter()
            .for_each(|glob| _ = unmatched.remove(glob));
    }

    for glob in unmatched {
        declarations.refuse(format!(
            "the glob `{}` under `manifests` in the config matches no file that git tracks.\n\
             Stage the manifests with `git add`, or correct the glob: it starts at the repository's root.",
            config.settings.manifests[glob]
        ));
    }
}

impl Resolve for Manifests {
    fn files(&self) -> &[FileId] {
        &self.files
    }

    fn resolve(&self, file: FileId, resolver: &mut Resolver) {
        let (mut entry, mut directives) = (NONE, directives::Directives::new(self.is_any_unread));
        let manifest = resolver.origin(file);

        for (position, fact) in resolver.located(file) {
            let origin = Origin::new(entry, Site::file(file)).at(position);
            let of_manifest = manifest.map(|manifest| manifest.at(position));
            match (fact, of_manifest) {
                (Fact::Asset { id, .. }, _) => entry = self.entry(resolver, id).unwrap_or(NONE),
                (Fact::Root { name }, _) => directives.root(resolver, origin.site, name),
                (Fact::Link { from, to }, _) => directives.link(resolver, origin, from, to),
                (Fact::OuterToken { text }, Some(origin)) => self.token(resolver, origin, text),
                (Fact::Salvaged { text }, Some(origin)) => {
                    resolver.refer_to(origin, Space::ID.of(text), &NAME, Absence::Unexplained)
                }
                _ if entry == NONE => {}
                (Fact::Reference { field, id }, _) => self.reference(resolver, origin, field, id),
                (Fact::OwnedFile { path }, _) => own(resolver, origin, path),
                (Fact::Token { text }, _) => self.token(resolver, origin, text),
                _ => {}
            }
        }
    }
}

impl Manifests {
    fn entry(&self, table: &Table, id: Name) -> Option<AssetId> {
        table.definitions.with_id(id).filter(|_| !self.dropped.contains(&id))
    }

    fn reference(&self, resolver: &mut Resolver, origin: Origin, field: Field, id: Name) {
        let kind = match field {
            Field::Explicit => &EXPLICIT,
            Field::Variant => &VARIANT,
            Field::Soft => &SOFT,
            Field::Doubtful => return resolver.refer_to(origin, Space::ID.of(id), &NAME, Absence::Unproven),
        };
        let absence = if self.salvaged.contains(&id) {
            Absence::Unknown("A malformed manifest may declare them. Mend it to make this check exact.")
        } else if self.is_any_absent {
            Absence::Unknown(
                "A manifest's content is not here, and it may declare them. Fetch it to make this check exact.",
            )
        } else {
            Absence::Unexplained
        };
        resolver.refer_to(origin, Space::ID.of(id), kind, absence);
    }

    fn token(&self, resolver: &mut Resolver, origin: Origin, token: Name) {
        for target in self.token_targets(resolver, origin.site.file, token) {
            resolver.guess(origin, target, &TOKEN, token);
        }
    }

    fn token_targets(&self, table: &Table, manifest: FileId, token: Name) -> Vec<AssetId> {
        tokens::targets(table, manifest, token, |file| {
            self.owners.get_or_init(|| self.find_owners(table)).get(&file).copied()
        })
    }

    fn find_owners(&self, table: &Table) -> HashMap<FileId, AssetId> {
        let mut owners = HashMap::default();
        for &manifest in &self.files {
            let mut entry = None;
            for fact in table.facts(manifest) {
                match (fact, entry) {
                    (Fact::Asset { id, .. }, _) => entry = self.entry(table, id),
                    (Fact::OwnedFile { path }, Some(entry)) => {
                        owners.extend(listed_files(table, manifest, path).map(|file| (file, entry)))
                    }
                    _ => {}
                }
            }
        }
        owners
    }
}

/// An item of `files` names a file or a whole folder.
fn listed_files(table: &Table, manifest: FileId, written: Name) -> Range<FileId> {
    let (folder, text) = (paths::folder(table.path(manifest)), table.text(written));

    // Most files lie right beside their manifest, which saves a search.
    let mut neighbours = manifest.saturating_sub(2)..(manifest + 3).min(table.inventory.files.len() as FileId);
    if let Some(file) = neighbours.find(|file| table.path(*file).strip_suffix(&**text) == Some(folder)) {
        return file..file + 1;
    }

    let path = paths::typed(folder, text);
    match table.store.position(&table.inventory.files, &path) {
        Ok(file) => file as FileId..file as FileId + 1,
        Err(_) if path.is_empty() => 0..0,
        Err(_) => table.files_starting_with(&paths::as_folder(&path)),
    }
}

fn own(resolver: &mut Resolver, origin: Origin, written: Name) {
    let files = listed_files(resolver, origin.site.file, written);
    if files.is_empty() {
        let path = resolver.name(&paths::typed(
            paths::folder(resolver.path(origin.site.file)),
            resolver.text(written),
        ));
        resolver.miss(Missing {
            written,
            path,
            ..origin.wanting(&OWNED_FILE, Space::ID.of(path))
        });
    }

    for file in files {
        match resolver
            .origin(file)
            .filter(|_| !resolver.file(file).role.contains(Role::MANIFEST))
        {
            Some(engine_asset) => resolver.refer(origin, engine_asset.asset, &OWNED_FILE),
            None => resolver.own(origin.asset, file),
        }
    }
}
