//! Marks each finding new, inherited or accepted, and compares digests.

mod committed_digest;
mod comparison;
mod finding_key;
mod impact;
mod ledger;
mod moves;
mod renamed_ids;
pub mod reports;
mod subject;
mod verdict;

pub use comparison::Comparison;
pub use finding_key::fingerprint;
pub use impact::Impact;
pub use ledger::Ledger;
pub use subject::{Subject, Target};
pub use verdict::Verdict;

use crate::config::Level;
use crate::rules::{Finding, Rule, Snapshots};

pub struct Digest {
    /// `None` while content is unread.
    pub current: Option<String>,
    pub committed: Option<String>,
}

impl Digest {
    pub fn matches(&self) -> bool {
        self.current.is_some() && self.current == self.committed
    }
}

/// Everything that an output format may show.
pub struct Outcome<'g> {
    pub snapshots: Snapshots<'g>,
    pub comparison: &'g Comparison,
    pub verdict: Verdict<'g>,
    /// The errors that the baseline's config would have reported.
    pub hidden_by_config: Vec<(Snapshots<'g>, Finding<'g>)>,
    pub cycle_digest: Digest,
    pub reach_digest: Digest,
}

impl<'g> Outcome<'g> {
    pub fn blocking(&self) -> impl Iterator<Item = &Finding<'g>> {
        self.verdict.findings.iter().filter(|finding| finding.blocks())
    }

    pub fn has_drifted(&self) -> bool {
        !self.cycle_digest.matches() || !self.reach_digest.matches()
    }

    pub fn passes(&self, is_locked: bool) -> bool {
        self.blocking().next().is_none() && !(is_locked && self.has_drifted())
    }
}

/// Content that nobody has seen cannot be vouched for.
pub fn can_accept(finding: &Finding) -> bool {
    finding.rule != Rule::Unread && finding.level == Level::Error
}
