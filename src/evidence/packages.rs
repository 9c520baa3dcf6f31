//! Settles the missing names that a downloaded package may define.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;

use super::installed::Installed;
use super::record::{self, IGNORED_ASSETS, Knowledge, Mark, Record, folder_key, mark};
use crate::graph::{Absence, Graph, Looping, Missing, Table};
use crate::readers::{Game, Wanted, games_with_packages};
use crate::snapshot::Repo;
use crate::store::{Inventory, ProjectId, Store};

/// The positions of the missing names that a package could define, by the referrer's project.
fn open_by_project(table: &Table, missing: &[Missing]) -> HashMap<ProjectId, Vec<usize>> {
    let mut open: HashMap<ProjectId, Vec<usize>> = HashMap::default();
    for (position, missing) in missing.iter().enumerate() {
        let is_module = missing.absence == Absence::Unproven && missing.kind.looping == Looping::Fatal;
        if is_module || matches!(missing.absence, Absence::Unknown(_) | Absence::Stale(_)) {
            for project in table.projects_in_sight(table.asset(missing.from).project) {
                open.entry(project).or_default().push(position);
            }
        }
    }
    open
}

/// For each of the `open` names, what is now known of it.
fn settle(
    table: &Table,
    missing: &[Missing],
    open: &[usize],
    game: &Game,
    knowledge: &Knowledge,
    if_found: Absence,
) -> Vec<(usize, Absence)> {
    let wanted = game.wanted(table.store, table.inventory);
    let is_exact = wanted.can_be_exact && knowledge.lock == wanted.fingerprint.as_bytes();
    let in_use = knowledge.packages.iter().filter(|(name, _)| includes(&wanted, name));
    let packages: Vec<&[Mark]> = in_use.map(|(_, marks)| marks.as_chunks().0).collect();

    let mut answers = HashMap::default();
    let settled = open.iter().filter_map(|position| {
        let Missing { wants, absence, .. } = missing[*position];
        let is_found = *answers.entry(wants[0].name).or_insert_with(|| {
            let mark = mark(table.text(wants[0].name));
            packages.iter().any(|marks| marks.binary_search(&mark).is_ok())
        });
        match absence {
            // Another game that uses the referrer's package has settled it.
            Absence::NotInPackages | Absence::Recorded | Absence::Installed => None,
            _ if is_found => Some((*position, if_found)),
            _ => (is_exact && absence == game.packages.doubt).then_some((*position, Absence::NotInPackages)),
        }
    });
    settled.collect()
}

fn includes(wanted: &Wanted, package: &[u8]) -> bool {
    package == IGNORED_ASSETS.as_bytes() || wanted.includes(package)
}

pub fn apply_own_record(table: &Table, missing: &mut [Missing]) {
    let mut open = None;
    for game in games_with_packages(table.inventory) {
        if let Some(knowledge) = Knowledge::recorded(table.store, table.inventory, game.project)
            && let Some(open) = open
                .get_or_insert_with(|| open_by_project(table, missing))
                .get(&game.id)
        {
            for (position, absence) in settle(table, missing, open, &game, &knowledge, Absence::Recorded) {
                missing[position].absence = absence;
            }
        }
    }
}

/// What one snapshot or this machine knows about a set of packages holds for every snapshot that uses them.
/// So committing the record makes no old fault look new.
pub fn apply_what_is_known(repo: &Repo, graphs: &mut [Graph], cache_folder: Option<&Path>) {
    let snapshots: Vec<(&Store, &Inventory)> = graphs.iter().map(|graph| (graph.store, graph.inventory)).collect();
    let mut installed: HashMap<(String, String), Option<Record>> = HashMap::default();

    for graph in graphs {
        let mut open = None;
        for game in games_with_packages(graph.inventory) {
            let recorded = snapshots
                .iter()
                .filter_map(|(store, inventory)| Knowledge::recorded(store, inventory, game.project));
            let (mut recorded, on_disk) = (recorded.peekable(), Installed::find(repo, &game));
            if recorded.peek().is_none() && on_disk.is_none() {
                continue;
            }

            let open = open
                .get_or_insert_with(|| open_by_project(graph, &graph.links.missing))
                .get(&game.id);
            let is_in_doubt = |position: &usize| graph.links.missing[*position].absence == game.packages.doubt;
            let Some(open) = open.filter(|open| open.iter().any(is_in_doubt)) else {
                continue;
            };

            let wanted = game.wanted(graph.store, graph.inventory);
            let knowledge = recorded
                .find(|knowledge| knowledge.lock == wanted.fingerprint.as_bytes())
                .or_else(|| {
                    let read = || on_disk?.read(&wanted, cache_folder);
                    installed
                        .entry((folder_key(game.project), wanted.fingerprint.clone()))
                        .or_insert_with(read)
                        .as_ref()
                        .map(Record::knowledge)
                });

            let settled = knowledge
                .map(|knowledge| settle(graph, &graph.links.missing, open, &game, &knowledge, Absence::Installed));
            for (position, absence) in settled.into_iter().flatten() {
                graph.links.missing[position].absence = absence;
            }
        }
    }
}

/// What `update` writes. A project whose packages are not all installed here keeps a complete record that it has.
pub fn record_packages(store: &Store, inventory: &Inventory, repo: &Repo) -> Option<String> {
    let mut projects = BTreeMap::new();
    for game in games_with_packages(inventory) {
        let wanted = game.wanted(store, inventory);
        let old = Knowledge::recorded(store, inventory, game.project).map(|old| old.to_record());
        let new = Installed::find(repo, &game).and_then(|installed| installed.read(&wanted, None));

        let best = [old, new]
            .into_iter()
            .flatten()
            .max_by_key(|record| record.lock == wanted.fingerprint);
        projects.extend(best.map(|record| (folder_key(game.project), record)));
    }
    if projects.is_empty() {
        None
    } else {
        record::render(projects)
    }
}
