//! Rules turn a graph into findings, and say each in a sentence. They never print.

mod broken_sidecar;
mod cycle;
mod dangling;
mod duplicate_id;
mod finding;
mod malformed;
mod missing_root;
mod risky_cycle;
mod search;
mod snapshots;
mod stale_reference;
mod unknown_target;
mod unreachable;
mod unread;
mod unstable_cleanup;

use serde::{Deserialize, Serialize};

pub use finding::{Detail, End, Finding, Past, Status, Whereabouts};
pub use search::wording::{fate, lost_files, target};
pub use snapshots::Snapshots;

use crate::config::{Level, Levels};
use crate::graph::Graph;
use search::Search;

macro_rules! rules {
    ($($variant:ident: $definition:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "&str", try_from = "String")]
        pub enum Rule { $($variant),* }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn definition(self) -> &'static Definition {
                match self { $(Self::$variant => &$definition),* }
            }
        }
    };
}

// Findings of one level are shown in this order.
rules! {
    Malformed: malformed::RULE,
    UnstableCleanup: unstable_cleanup::RULE,
    Dangling: dangling::RULE,
    Cycle: cycle::RULE,
    MissingRoot: missing_root::RULE,
    DuplicateId: duplicate_id::RULE,
    BrokenSidecar: broken_sidecar::RULE,
    Unread: unread::RULE,
    RiskyCycle: risky_cycle::RULE,
    UnknownTarget: unknown_target::RULE,
    StaleReference: stale_reference::RULE,
    Unreachable: unreachable::RULE,
}

pub struct Definition {
    /// Spelt the same in the config, on the command line and in output.
    pub id: &'static str,
    pub level: Level,
    /// Rules that describe one fault, more or less gravely, name the same one here and share their findings' keys.
    family: Rule,
    /// The title that code scanning shows.
    pub summary: &'static str,
    /// This and the next two are its row in docs/rules.md.
    pub finds: &'static str,
    pub matters: &'static str,
    pub mend: &'static str,
    find: for<'g> fn(&Search<'g>) -> Vec<Finding<'g>>,
    message: fn(&Graph, &Finding) -> String,
    /// The way out for findings with one cause. Where git can mend them, the output gives the command instead.
    pub advice: fn(&Graph, &[&Finding]) -> Option<String>,
}

impl Rule {
    pub fn family(self) -> Self {
        self.definition().family
    }

    pub fn level_in(self, levels: &Levels) -> Level {
        levels
            .0
            .get(self.definition().id)
            .copied()
            .unwrap_or(self.definition().level)
    }
}

impl<'g> Snapshots<'g> {
    /// All findings, those at level `off` too, gravest first.
    pub fn findings(&self) -> Vec<Finding<'g>> {
        let search = Search::new(*self);
        let mut findings: Vec<Finding> = Rule::ALL
            .iter()
            .flat_map(|rule| (rule.definition().find)(&search))
            .collect();

        findings.retain(|finding| self.graph.is_judged(finding.asset));
        findings.sort_by_key(|finding| (std::cmp::Reverse(finding.level), finding.rule, finding.site.file));
        findings
    }
}

impl From<Rule> for &str {
    fn from(rule: Rule) -> Self {
        rule.definition().id
    }
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        Self::ALL
            .iter()
            .copied()
            .find(|rule| rule.definition().id == id)
            .ok_or_else(|| {
                let ids: Vec<&str> = Self::ALL.iter().map(|rule| rule.definition().id).collect();
                let unknown = format!("unknown name `{id}`, expected one of `{}`.", ids.join("`, `"));
                match crate::text::nearest(&id, ids.into_iter()) {
                    Some(nearest) => format!("{unknown}\nDid you mean `{nearest}`?"),
                    None => format!("{unknown}\nCorrect it, and stage the file."),
                }
            })
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(self.definition().id)
    }
}

impl clap::ValueEnum for Rule {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.definition().id.into())
    }
}
