//! Rules turn a graph into findings. They never print.

mod broken_reference;
mod cycle;
mod duplicate_id;
mod lost_project;
mod lost_start;
mod reader_faults;
mod unreachable;
mod unreadable;

use bstr::BStr;
use serde::Serialize;

use crate::config::{Level, Levels, Rule};
use crate::graph::{AssetId, Clash, Fault, Graph, Missing, NONE, Reach, Reference, Site};
use crate::snapshot::Commit;
use crate::store::{Name, Note};

/// A new rule is a file and a line here.
const RULES: &[for<'g> fn(&Case<'g>, &mut Vec<Finding<'g>>)] = &[
    unreadable::find,
    broken_reference::find,
    cycle::find,
    duplicate_id::find,
    reader_faults::find,
    lost_project::find,
    lost_start::find,
    unreachable::find,
];

/// An earlier snapshot. What it had and the judged one lacks was deleted.
#[derive(Clone, Copy)]
pub struct Past<'g> {
    pub graph: &'g Graph<'g>,
    /// `None` before the first commit.
    pub commit: Option<Commit>,
    /// Whether its faults excuse the same faults in the judged snapshot.
    pub is_baseline: bool,
}

#[derive(Clone, Copy)]
pub struct Case<'g> {
    pub graph: &'g Graph<'g>,
    pub pasts: &'g [Past<'g>],
    /// The working tree, where it may hold what the index lacks.
    pub unstaged: Option<&'g Graph<'g>>,
    pub levels: &'g Levels,
}

impl<'g> Case<'g> {
    pub fn baselines(&self) -> impl Iterator<Item = &'g Graph<'g>> + use<'g> {
        self.pasts.iter().filter(|past| past.is_baseline).map(|past| past.graph)
    }

    /// All findings, those at level `off` too, gravest first.
    pub fn findings(&self) -> Vec<Finding<'g>> {
        let mut findings = Vec::new();
        for rule in RULES {
            rule(self, &mut findings);
        }
        findings.retain(|finding| self.graph.is_judged(finding.asset));
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.level), finding.rule, finding.site.file));
        findings
    }

    /// A finding about `asset`, or about the file at `site` if `asset` is `NONE`.
    fn finding(&self, rule: Rule, asset: AssetId, site: Site, detail: Detail<'g>) -> Finding<'g> {
        let from = match asset {
            NONE => End::named(self.graph.path(site.file)),
            asset => End::of(self.graph, asset),
        };
        Finding {
            rule,
            level: self.levels.of(rule),
            status: Status::New,
            from,
            to: End::default(),
            kind: "",
            asset,
            site,
            is_surely_reached: asset != NONE && self.graph.reach(asset) == Reach::Sure,
            detail,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    New,
    Inherited,
    Accepted,
}

/// One end of a finding, in terms that outlast the snapshot.
#[derive(Clone, Copy, Default)]
pub struct End<'g> {
    /// An asset's id, a path, or a reference as written.
    pub id: &'g BStr,
    /// Empty if it has none.
    pub identity: &'g BStr,
}

impl<'g> End<'g> {
    fn named(id: &'g BStr) -> Self {
        Self { id, ..Self::default() }
    }

    fn of(graph: &'g Graph, asset: AssetId) -> Self {
        Self { id: graph.id(asset), identity: graph.text(graph.asset(asset).identity) }
    }
}

#[derive(Clone, Copy)]
pub struct Finding<'g> {
    pub rule: Rule,
    pub level: Level,
    pub status: Status,
    pub from: End<'g>,
    pub to: End<'g>,
    /// Tells apart findings between the same two ends.
    pub kind: &'static str,
    pub asset: AssetId,
    pub site: Site,
    pub is_surely_reached: bool,
    pub detail: Detail<'g>,
}

impl Finding<'_> {
    pub fn blocks(&self) -> bool {
        self.level == Level::Error && self.status == Status::New
    }
}

#[derive(Clone, Copy)]
pub enum Detail<'g> {
    Missing(&'g Missing, Whereabouts<'g>),
    /// An asset that something needs by an identity that went with its sidecar.
    LostSidecar(&'g Past<'g>, AssetId),
    Loop(&'g Reference),
    Clash(&'g Clash),
    Fault(&'g Fault),
    Unreadable(Note, Name),
    LostProject,
    LostStart,
    Unreachable,
}

/// Where a missing target was last seen.
#[derive(Clone, Copy)]
pub enum Whereabouts<'g> {
    Unknown,
    Deleted(&'g Past<'g>, AssetId),
    Unstaged(&'g Graph<'g>, AssetId),
}
