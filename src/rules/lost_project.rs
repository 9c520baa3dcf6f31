//! `missing-root` for a project whose own file is deleted while its assets stay, and would go unjudged from then on.

use super::{Case, Detail, End, Finding};
use crate::config::Rule;
use crate::graph::{NONE, Site};
use crate::paths;
use crate::store::{FileId, Project, ProjectId, REPOSITORY, Role};

pub fn find<'g>(case: &Case<'g>, findings: &mut Vec<Finding<'g>>) {
    let graph = case.graph;
    // During a merge, a project that one parent has dropped is not this change's loss.
    let Some(baseline) = case.baselines().next() else { return };
    let is_lost = |project: &ProjectId| {
        let had_it = case.baselines().all(|other| other.same_project(baseline, *project).is_some());
        let Project { root, is_package, .. } = &baseline.inventory.projects[*project as usize];
        // A package also stops being one when no game lists it any more, which is sound.
        let has_lost_its_file = || {
            let files = baseline.store.starting_with(&baseline.inventory.files, root);
            let mut markers =
                files.filter(|file| baseline.file(*file).role.contains(Role::MARKER)).map(|file| baseline.path(file));
            markers.any(|path| paths::folder(path) == root.as_slice() && graph.file_at(path).is_none())
        };
        had_it && graph.same_project(baseline, *project).is_none() && (!is_package || has_lost_its_file())
    };
    for project in (1..baseline.inventory.projects.len() as ProjectId).filter(is_lost) {
        let assets = baseline.assets.iter().filter(|asset| asset.project == project && asset.is_listed());
        let mut files = assets
            .filter_map(|asset| graph.store.position(&graph.inventory.files, baseline.path(asset.site.file)).ok());
        let is_adrift = |file: &usize| {
            graph.inventory.files[*file].project == REPOSITORY && graph.inventory.files[*file].role.is_empty()
        };
        if let Some(file) = files.find(is_adrift) {
            let finding = case.finding(Rule::MissingRoot, NONE, Site::file(file as FileId), Detail::LostProject);
            findings.push(Finding {
                to: End::named(baseline.inventory.projects[project as usize].root.as_ref()),
                ..finding
            });
        }
    }
}
