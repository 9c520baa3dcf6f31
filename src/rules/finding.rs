//! What a rule finds.

use bstr::BStr;
use serde::Serialize;

use super::Rule;
use crate::config::Level;
use crate::graph::{AssetId, Clash, Fault, Graph, Missing, Reference, Site};
use crate::snapshot::Commit;
use crate::store::{Name, Note};

/// An earlier snapshot. What it had and the judged one lacks was deleted.
#[derive(Clone, Copy)]
pub struct Past<'g> {
    pub graph: &'g Graph<'g>,
    /// `None` before the first commit.
    pub commit: Option<Commit>,
    /// Whether its faults excuse the same faults in the judged snapshot.
    pub is_baseline: bool,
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
    pub(super) fn named(id: &'g BStr) -> Self {
        Self { id, ..Self::default() }
    }

    pub(super) fn of(graph: &'g Graph, asset: AssetId) -> Self {
        Self {
            id: graph.id(asset),
            identity: graph.text(graph.asset(asset).identity),
        }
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

    /// One sentence that stands alone.
    pub fn message(&self, graph: &Graph) -> String {
        (self.rule.definition().message)(graph, self)
    }
}

#[derive(Clone, Copy)]
pub enum Detail<'g> {
    /// The finding's two ends say it all.
    Plain,
    Missing(&'g Missing, Whereabouts<'g>),
    /// An asset that something needs by an identity that went with its sidecar.
    LostSidecar(&'g Past<'g>, AssetId),
    Loop(&'g Reference),
    Clash(&'g Clash),
    Fault(&'g Fault),
    Unreadable(Note, Name),
    LostProject,
    LostStart,
}

/// Where a missing target was last seen.
#[derive(Clone, Copy)]
pub enum Whereabouts<'g> {
    Unknown,
    Deleted(&'g Past<'g>, AssetId),
    Unstaged(&'g Graph<'g>, AssetId),
}
