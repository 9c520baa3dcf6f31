//! A file whose content is not here, or is in a form that we cannot read.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::search::{Search, wording};
use super::{Definition, Finding, Rule, Snapshots};
use crate::config::Level;
use crate::graph::{Graph, Space};
use crate::store::{FileId, Note, ProjectId, REPOSITORY};

pub const RULE: Definition = Definition {
    id: "unread",
    level: Level::Error,
    family: Rule::Unread,
    summary: "A file's content is absent, and the verdict depends on it",
    finds: "Content that is absent or of an unknown version, where the verdict depends on it",
    matters: "A break could hide in it",
    mend: "Run the fetch command in the message",
    find,
    message: wording::message,
    advice: wording::advice,
};

fn find<'g>(search: &Search<'g>) -> Vec<Finding<'g>> {
    let graph = search.graph;
    let losing_projects = LazyCell::new(|| {
        search
            .baselines()
            .flat_map(|baseline| projects_with_deletions(baseline, graph))
            .collect::<HashSet<_>>()
    });

    let unread = graph
        .links
        .damaged
        .iter()
        .filter(|damage| damage.remark.note != Note::Malformed);
    let findings = unread.map(|damage| {
        let project = graph.file(damage.file).project;
        let may_name_deletion = || {
            losing_projects
                .iter()
                .any(|losing| project == REPOSITORY || graph.sees(project, *losing))
        };

        let mut finding = search.unreadable(Rule::Unread, damage);
        if is_unchanged(search, damage.file) && !may_name_deletion() {
            finding.level = finding.level.min(Level::Warning);
        }
        finding
    });
    findings.collect()
}

/// False without a baseline.
fn is_unchanged(snapshots: &Snapshots, file: FileId) -> bool {
    let entry = |file| snapshots.graph.store.entry(file);
    snapshots.baselines().any(|baseline| {
        baseline.file_at(snapshots.graph.path(file)).map(entry) == Some(entry(snapshots.graph.file(file)))
    })
}

fn projects_with_deletions(baseline: &Graph, graph: &Graph) -> Vec<ProjectId> {
    let listed = baseline.assets.iter().filter(|asset| asset.is_listed());
    let losses = listed.filter_map(|asset| {
        let project = graph.same_project(baseline, asset.project)?;
        let name = if asset.identity.is_some() {
            Space::IDENTITY.of(asset.identity)
        } else {
            Space::ID.of(asset.id)
        };
        graph.resolve(name, project).is_none().then_some(project)
    });
    losses.collect()
}
