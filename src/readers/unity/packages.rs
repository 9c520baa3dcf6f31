//! The GUIDs that a project's packages define. They are not in git, so `update` records them.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bstr::{BStr, ByteSlice};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::projects::{LOCK_FILE, MANIFEST_FILE};
use super::{Tag, Unity, library};
use crate::graph::{Excuse, Graph, Looping};
use crate::readers::{Format, Reader, Survey};
use crate::snapshot::Repo;
use crate::store::{Inventory, Project, ProjectId, Role, Store};
use crate::text::{self, Malformed};

pub const MAY_BE_IN_A_PACKAGE: Excuse = Excuse::Unknown(
    "A package may define them. To make this check exact, open the project in Unity, run `assetgate update`, and commit the record of packages that it writes.",
);

const VERSION: u32 = 1;
/// Stands for the assets that git ignores, such as bought packs.
pub const IGNORED_ASSETS: &str = "(ignored by git)";

/// The first 48 bits of a name's SHA-256, in base 64.
pub type Mark = [u8; 8];

pub fn mark(name: &[u8]) -> Mark {
    let mut mark = Mark::default();
    // Six bytes always fill eight digits.
    let _ = URL_SAFE_NO_PAD.encode_slice(&Sha256::digest(name)[..6], &mut mark);
    mark
}

#[derive(Serialize, Deserialize)]
struct Document {
    version: u32,
    /// By each project's folder.
    projects: BTreeMap<String, Record>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    /// The fingerprint of the packages that it is complete for; empty if some were not installed.
    pub lock: String,
    /// Each package's marks, sorted and joined.
    pub packages: BTreeMap<String, String>,
}

/// Each project's lock, then its packages, in a form that can be searched where it lies.
pub static RECORD: Format = Format::new("unity-record", |bytes, out| {
    let json = text::utf8(bytes)?;
    let document: Document = serde_json::from_str(json).map_err(|error| text::json_error(json, &error))?;
    if document.version != VERSION {
        return Err(Malformed::at(
            1,
            format!("it has format version {}. Install a newer assetgate.", document.version),
        ));
    }
    for (root, record) in &document.projects {
        out.facts.push(Tag::Record, 0, root.as_bytes(), record.lock.as_bytes());
        record
            .packages
            .iter()
            .for_each(|(name, marks)| out.facts.push(Tag::Package, 0, name.as_bytes(), marks.as_bytes()));
    }
    Ok(())
});

struct Knowledge<'k> {
    lock: &'k [u8],
    packages: Vec<(&'k [u8], &'k [u8])>,
}

/// What a project asks for, by its lock file or, before Unity 2019.4, its manifest.
pub struct Wanted<'w> {
    /// Names and versions of the packages that the editor downloads.
    pub packages: Vec<(&'w BStr, &'w BStr)>,
    pub has_lock: bool,
    pub fingerprint: String,
    /// False where some of the project's own content is out of sight.
    can_be_exact: bool,
}

impl<'w> Wanted<'w> {
    pub fn of(store: &'w Store, inventory: &Inventory, game: &Project) -> Self {
        let file = |name| store.file_at(&inventory.files, &[game.root.as_slice(), name].concat());
        let source = file(LOCK_FILE).or(file(MANIFEST_FILE));
        let is_local = |name: &BStr| {
            inventory.projects.iter().any(|package| {
                game.sees.contains(&package.root) && package.notes.first().is_some_and(|own| own == name)
            })
        };
        let facts = source.iter().flat_map(|file| store.facts(file.record)).filter(|fact| fact.is(Tag::Dependency));
        let mut packages: Vec<_> =
            facts.map(|fact| (store.names.text(fact.name), store.names.text(fact.extra))).collect();
        // The engine's modules and feature sets hold no assets.
        packages.retain(|(name, _)| {
            !name.starts_with(b"com.unity.modules.") && !name.starts_with(b"com.unity.feature.") && !is_local(name)
        });
        packages.sort();
        let listing = bstr::join("\n", packages.iter().map(|(name, version)| format!("{name}@{version}")));
        let hides_guids = |folder: &[u8]| {
            let files = store
                .starting_with(&inventory.files, &[game.root.as_slice(), folder].concat())
                .map(|file| &inventory.files[file as usize]);
            files.into_iter().any(|file| {
                file.role.intersects(Role::OPAQUE)
                    || store.damage(file).is_some()
                        && store.names.text(file.path).ends_with(b".meta")
                        && !store.facts(file.record)[0].is(Tag::Guid)
            })
        };
        let can_be_exact = source.is_some_and(|file| store.damage(file).is_none())
            && !hides_guids(b"Assets/")
            && !hides_guids(b"Packages/");
        Self {
            packages,
            has_lock: file(LOCK_FILE).is_some(),
            fingerprint: hex::encode(&Sha256::digest(listing)[..8]),
            can_be_exact,
        }
    }

    pub fn includes(&self, package: &[u8]) -> bool {
        !self.has_lock || package == IGNORED_ASSETS.as_bytes() || self.packages.iter().any(|(name, _)| *name == package)
    }
}

pub fn games(inventory: &Inventory) -> impl Iterator<Item = (ProjectId, &Project)> {
    (0..).zip(inventory.projects.iter()).filter(|(_, project)| project.engine == Unity.name() && !project.is_package)
}

fn folder_key(game: &Project) -> String {
    if game.root.is_empty() { ".".into() } else { game.root[..game.root.len() - 1].to_str_lossy().into() }
}

fn recorded<'s>(store: &'s Store, inventory: &Inventory, game: &Project) -> Option<Knowledge<'s>> {
    let file = store.file_at(&inventory.files, inventory.config.settings.out.packages.as_bytes())?;
    let text = |name| &**store.names.text(name);
    let mut facts = store
        .facts(file.record)
        .iter()
        .skip_while(|fact| !fact.is(Tag::Record) || text(fact.name) != folder_key(game).as_bytes());
    let lock = text(facts.next()?.extra);
    Some(Knowledge {
        lock,
        packages: facts
            .take_while(|fact| fact.is(Tag::Package))
            .map(|fact| (text(fact.name), text(fact.extra)))
            .collect(),
    })
}

/// Settles the missing GUIDs of one project, as far as `knowledge` goes.
fn apply(graph: &mut Graph, game: ProjectId, wanted: &Wanted, knowledge: &Knowledge, if_found: Excuse) {
    let is_exact = wanted.can_be_exact && knowledge.lock == wanted.fingerprint.as_bytes();
    let packages: Vec<&[Mark]> = knowledge
        .packages
        .iter()
        .filter(|(name, _)| wanted.includes(name))
        .map(|(_, marks)| marks.as_chunks().0)
        .collect();
    let mut answers = HashMap::default();
    for position in 0..graph.missing.len() {
        let missing = graph.missing[position];
        let is_assembly = missing.excuse == Excuse::Unproven && missing.kind.looping == Looping::Fatal;
        let is_open = is_assembly || matches!(missing.excuse, Excuse::Unknown(_) | Excuse::Stale(_));
        if !is_open || !graph.sees(graph.asset(missing.from).project, game) {
            continue;
        }
        let name = missing.wants[0].name;
        let is_found = *answers.entry(name).or_insert_with(|| {
            let mark = mark(graph.text(name));
            packages.iter().any(|marks| marks.binary_search(&mark).is_ok())
        });
        if is_found {
            graph.missing[position].excuse = if_found;
        } else if is_exact && missing.excuse == MAY_BE_IN_A_PACKAGE {
            graph.missing[position].excuse = Excuse::None;
        }
    }
}

pub fn apply_own_record(graph: &mut Graph) {
    let (store, inventory) = (graph.store, graph.inventory);
    for (id, game) in games(inventory) {
        if let Some(knowledge) = recorded(store, inventory, game) {
            apply(graph, id, &Wanted::of(store, inventory, game), &knowledge, Excuse::Recorded);
        }
    }
}

/// What one snapshot or this machine knows about a set of packages holds for every snapshot that uses them.
/// So committing the record makes no old fault look new.
pub fn survey(survey: &mut Survey) {
    let snapshots: Vec<(&Store, &Inventory)> =
        survey.graphs.iter().map(|graph| (graph.store, graph.inventory)).collect();
    let mut installed: HashMap<(String, String), Option<Record>> = HashMap::default();
    for graph in survey.graphs.iter_mut() {
        for (id, game) in games(graph.inventory) {
            let mut others =
                snapshots.iter().filter_map(|(store, inventory)| recorded(store, inventory, game)).peekable();
            let cache = library::folder(survey.repo, game);
            if others.peek().is_none() && cache.is_none()
                || !graph.missing.iter().any(|missing| missing.excuse == MAY_BE_IN_A_PACKAGE)
            {
                continue;
            }
            let wanted = Wanted::of(graph.store, graph.inventory, game);
            if let Some(knowledge) = others.find(|knowledge| knowledge.lock == wanted.fingerprint.as_bytes()) {
                apply(graph, id, &wanted, &knowledge, Excuse::Installed);
                continue;
            }
            let scan = || library::read(survey.repo, game, &wanted, survey.cache_folder);
            if let Some(record) = installed.entry((folder_key(game), wanted.fingerprint.clone())).or_insert_with(scan) {
                let packages =
                    record.packages.iter().map(|(name, marks)| (name.as_bytes(), marks.as_bytes())).collect();
                apply(graph, id, &wanted, &Knowledge { lock: record.lock.as_bytes(), packages }, Excuse::Installed);
            }
        }
    }
    for judged in 0..survey.graphs.len() {
        super::adoption::follow(survey.graphs, judged);
    }
}

/// A project whose packages are not all installed here keeps a complete record that it has.
pub fn record(store: &Store, inventory: &Inventory, repo: &Repo) -> Option<String> {
    let mut projects = BTreeMap::new();
    for (_, game) in games(inventory) {
        let wanted = Wanted::of(store, inventory, game);
        let lossy = |text: &[u8]| text.to_str_lossy().into_owned();
        let own = |old: Knowledge| Record {
            lock: lossy(old.lock),
            packages: old.packages.iter().map(|(name, marks)| (lossy(name), lossy(marks))).collect(),
        };
        let candidates = [recorded(store, inventory, game).map(own), library::read(repo, game, &wanted, None)];
        let best = candidates.into_iter().flatten().max_by_key(|record| record.lock == wanted.fingerprint);
        projects.extend(best.map(|record| (folder_key(game), record)));
    }
    (!projects.is_empty())
        .then(|| serde_json::to_string_pretty(&Document { version: VERSION, projects }).ok())
        .flatten()
        .map(|json| json + "\n")
}
