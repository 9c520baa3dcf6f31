//! `malformed` and `unread`.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::{Case, Detail, Finding};
use crate::config::{Level, Rule};
use crate::graph::{Graph, Site, Space};
use crate::store::{FileId, Note, ProjectId, REPOSITORY};

pub fn find<'g>(case: &Case<'g>, findings: &mut Vec<Finding<'g>>) {
    let graph = case.graph;
    let losing_projects = LazyCell::new(|| {
        case.baselines().flat_map(|baseline| projects_with_deletions(baseline, graph)).collect::<HashSet<_>>()
    });
    for damage in &graph.damaged {
        let rule = if damage.note == Note::Malformed { Rule::Malformed } else { Rule::Unread };
        let site = Site { file: damage.file, line: damage.fact.line };
        let mut finding = case.finding(rule, damage.asset, site, Detail::Unreadable(damage.note, damage.fact.name));
        let project = graph.file(damage.file).project;
        let may_name_deletion =
            || losing_projects.iter().any(|losing| project == REPOSITORY || graph.sees(project, *losing));
        if rule == Rule::Unread && is_unchanged(case, damage.file) && !may_name_deletion() {
            finding.level = finding.level.min(Level::Warning);
        }
        findings.push(finding);
    }
}

/// False without a baseline.
fn is_unchanged(case: &Case, file: FileId) -> bool {
    let entry = |file| case.graph.store.entry(file);
    case.baselines()
        .any(|baseline| baseline.file_at(case.graph.path(file)).map(entry) == Some(entry(case.graph.file(file))))
}

fn projects_with_deletions(baseline: &Graph, graph: &Graph) -> Vec<ProjectId> {
    let listed = baseline.assets.iter().filter(|asset| asset.is_listed());
    let losses = listed.filter_map(|asset| {
        let project = graph.same_project(baseline, asset.project)?;
        let name = if asset.identity.is_some() { Space::IDENTITY.of(asset.identity) } else { Space::ID.of(asset.id) };
        graph.resolve(name, project).is_none().then_some(project)
    });
    losses.collect()
}
