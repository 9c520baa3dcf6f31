//! What the game starts from is gone: a root of the config, a whole project, or a main scene.

use super::search::{Search, wording};
use super::{Definition, Detail, End, Finding, Rule, Snapshots};
use crate::config::Level;
use crate::graph::{FaultKind, Graph, NONE, Site};
use crate::paths;
use crate::store::{FileId, Project, ProjectId, REPOSITORY, Role};

pub const RULE: Definition = Definition {
    id: "missing-root",
    level: Level::Error,
    family: Rule::MissingRoot,
    summary: "A root in the config names no asset",
    finds: "A literal root that names no asset, a lost main scene, or a deleted project or plug-in file whose assets stay",
    matters: "All that it reached would look unused",
    mend: "Correct the config, or restore the file",
    find,
    message,
    advice,
};

fn find<'g>(search: &Search<'g>) -> Vec<Finding<'g>> {
    let mut findings = search.faults(Rule::MissingRoot, FaultKind::NoSuchRoot);
    add_lost_projects(search, &mut findings);
    add_lost_starts(search, &mut findings);
    findings
}

/// A project whose own file is deleted while its assets stay would go unjudged from then on.
fn add_lost_projects<'g>(snapshots: &Snapshots<'g>, findings: &mut Vec<Finding<'g>>) {
    let graph = snapshots.graph;
    // During a merge, a project that one parent has dropped is not this change's loss.
    let Some(baseline) = snapshots.baselines().next() else {
        return;
    };
    let is_lost = |project: &ProjectId| {
        let had_it = snapshots
            .baselines()
            .all(|other| other.same_project(baseline, *project).is_some());
        let Project { root, is_package, .. } = &baseline.inventory.projects[*project as usize];
        // A package also stops being one when no game lists it any more, which is sound.
        let has_lost_its_file = || {
            let files = baseline.store.starting_with(&baseline.inventory.files, root);
            let mut markers = files
                .filter(|file| baseline.file(*file).role.contains(Role::MARKER))
                .map(|file| baseline.path(file));
            markers.any(|path| paths::folder(path) == root.as_slice() && graph.file_at(path).is_none())
        };
        had_it && graph.same_project(baseline, *project).is_none() && (!is_package || has_lost_its_file())
    };
    for project in (1..baseline.inventory.projects.len() as ProjectId).filter(is_lost) {
        let assets = baseline
            .assets
            .iter()
            .filter(|asset| asset.project == project && asset.is_listed());
        let mut files = assets.filter_map(|asset| {
            graph
                .store
                .position(&graph.inventory.files, baseline.path(asset.site.file))
                .ok()
        });
        let is_adrift = |file: &usize| {
            graph.inventory.files[*file].project == REPOSITORY && graph.inventory.files[*file].role.is_empty()
        };
        if let Some(file) = files.find(is_adrift) {
            let finding = snapshots.finding(Rule::MissingRoot, NONE, Site::file(file as FileId), Detail::LostProject);
            findings.push(Finding {
                to: End::named(baseline.inventory.projects[project as usize].root.as_ref()),
                ..finding
            });
        }
    }
}

/// A game that no longer names the scene that it starts with.
fn add_lost_starts<'g>(snapshots: &Snapshots<'g>, findings: &mut Vec<Finding<'g>>) {
    let graph = snapshots.graph;
    let Some(baseline) = snapshots.baselines().next() else {
        return;
    };

    for project in (0..)
        .zip(&graph.links.has_start)
        .filter(|(_, has_start)| !**has_start)
        .map(|(project, _)| project)
    {
        // During a merge, a start that one parent has dropped is not this change's loss.
        let had_start = |other: &Graph| {
            other
                .same_project(graph, project)
                .is_some_and(|old| other.links.has_start[old as usize])
        };
        if !snapshots.baselines().all(had_start) {
            continue;
        }

        // A demo that leaves together with its setting is sound.
        let starts = baseline
            .links
            .references
            .iter()
            .filter(|reference| reference.kind.is_start);
        let mut ends = starts.filter_map(|start| {
            graph
                .counterpart(baseline, start.from)
                .zip(graph.counterpart(baseline, start.to))
        });
        let Some((settings, scene)) = ends.find(|(settings, _)| graph.asset(*settings).project == project) else {
            continue;
        };

        // Settings that are unreadable, or whose scene is missing, are a finding already.
        let file = graph.asset(settings).site.file;
        let names_one = graph
            .links
            .missing
            .iter()
            .any(|missing| missing.from == settings && missing.kind.is_start);
        if !names_one && graph.store.damage(graph.file(file)).is_none() {
            let finding = snapshots.finding(Rule::MissingRoot, settings, Site::file(file), Detail::LostStart);
            findings.push(Finding {
                to: End::of(graph, scene),
                ..finding
            });
        }
    }
}

fn message(graph: &Graph, finding: &Finding) -> String {
    let (from, to) = (finding.from.id, finding.to.id);
    match finding.detail {
        Detail::LostProject => format!(
            "the file that marks its project is deleted, but {from} is still there and would no longer be checked"
        ),
        Detail::LostStart => format!("{from} no longer names {to} or any other main scene, so the game cannot start"),
        _ => wording::message(graph, finding),
    }
}

fn advice(graph: &Graph, findings: &[&Finding]) -> Option<String> {
    let advice = match findings[0].detail {
        Detail::LostProject => {
            "Bring that file back, delete the rest of the project, or list its folder under `exclude` in the config."
        }
        Detail::LostStart => {
            "Choose the main scene in the project settings, or restore an earlier version of that file."
        }
        _ => return wording::advice(graph, findings),
    };
    Some(advice.into())
}
