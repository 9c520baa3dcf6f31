//! What a rule looks at.

use super::Rule;
use super::finding::{Detail, End, Finding, Past, Status};
use crate::config::Levels;
use crate::graph::{AssetId, Graph, NONE, Reach, Site};

#[derive(Clone, Copy)]
pub struct Snapshots<'g> {
    pub graph: &'g Graph<'g>,
    pub pasts: &'g [Past<'g>],
    /// The working tree, where it may hold what the index lacks.
    pub unstaged: Option<&'g Graph<'g>>,
    pub levels: &'g Levels,
}

impl<'g> Snapshots<'g> {
    pub fn baselines(&self) -> impl Iterator<Item = &'g Graph<'g>> + use<'g> {
        self.pasts.iter().filter(|past| past.is_baseline).map(|past| past.graph)
    }

    /// A finding about `asset`, or about the file at `site` if `asset` is `NONE`.
    pub(super) fn finding(&self, rule: Rule, asset: AssetId, site: Site, detail: Detail<'g>) -> Finding<'g> {
        let from = match asset {
            NONE => End::named(self.graph.path(site.file)),
            asset => End::of(self.graph, asset),
        };
        Finding {
            rule,
            level: rule.level_in(self.levels),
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
