//! Decides which findings are this change's own.

use std::borrow::Cow;

use bstr::ByteSlice;
use foldhash::HashSet;

use super::finding_key::{FindingKey, KeyIndex};
use super::ledger::{Entry, Ledger};
use super::moves::Moves;
use super::reports::{Reports, is_listed_dangling};
use crate::config::Level;
use crate::graph::{Absence, Traits};
use crate::rules::{Detail, Finding, Rule, Snapshots, Status};
use crate::snapshot::Blobs;

pub struct Verdict<'g> {
    /// Gravest first.
    pub findings: Vec<Finding<'g>>,
    /// Findings at level `off`.
    pub switched_off: Vec<Finding<'g>>,
    /// Findings that this change's own entries accept.
    pub newly_accepted: Vec<Finding<'g>>,
    /// The baseline's findings that are gone.
    pub mended: Vec<(Snapshots<'g>, Finding<'g>)>,
    /// Entries whose fault is gone.
    pub idle_entries: usize,
}

impl<'g> Verdict<'g> {
    /// With nothing accepted.
    pub fn against_baselines(snapshots: Snapshots<'g>, blobs: &Blobs) -> Self {
        Self::new(snapshots, &Ledger::default(), &[], blobs)
    }

    /// `earlier` holds the ledger of each baseline, or `None` where it is the same as `ledger`.
    pub(super) fn new(snapshots: Snapshots<'g>, ledger: &Ledger, earlier: &[Option<Ledger>], blobs: &Blobs) -> Self {
        let baseline_findings = || {
            let others = snapshots
                .baselines()
                .filter(|baseline| !std::ptr::eq(*baseline, snapshots.graph));
            let earlier = others.map(|graph| Snapshots { graph, ..snapshots });
            earlier
                .flat_map(|snapshots| {
                    snapshots
                        .findings()
                        .into_iter()
                        .map(move |finding| (snapshots, finding))
                })
                .collect::<Vec<_>>()
        };
        let (found, before) = rayon::join(|| snapshots.findings(), baseline_findings);
        let is_own_baseline = snapshots
            .baselines()
            .any(|baseline| std::ptr::eq(baseline, snapshots.graph));
        let moves = Moves::new(snapshots, blobs, &found);
        let before_keys: Vec<FindingKey> = before
            .iter()
            .map(|(_, finding)| FindingKey::of(finding).moved(&moves))
            .collect();
        let before_index = KeyIndex::new(&before_keys);
        let entries = entries_in_force(snapshots, ledger, &found);
        let entry_keys: Vec<FindingKey> = entries.iter().map(|entry| entry.key().moved(&moves)).collect();
        let entry_index = KeyIndex::new(&entry_keys);
        let earlier_entries: HashSet<&Entry> = earlier.iter().flatten().flat_map(|ledger| &ledger.entries).collect();
        let is_old = |entry: usize| earlier.iter().any(Option::is_none) || earlier_entries.contains(&entries[entry]);
        let unknown = before.iter().filter(|(_, finding)| finding.rule == Rule::UnknownTarget);
        let unknown_before: HashSet<_> = unknown.map(|(_, finding)| finding.to.id).collect();

        let mut verdict = Self {
            findings: Vec::new(),
            switched_off: Vec::new(),
            newly_accepted: Vec::new(),
            mended: Vec::new(),
            idle_entries: 0,
        };
        let (mut persists, mut is_used) = (vec![false; before.len()], vec![false; entries.len()]);
        for finding in &found {
            let key = FindingKey::of(finding);
            let (mut was_as_bad, mut is_inherited) = (is_own_baseline, is_own_baseline);
            for position in before_index.matching(&key) {
                let earlier = &before[position].1;
                persists[position] = true;
                was_as_bad |= !is_newly_reached(finding, earlier);
                is_inherited |= !is_newly_reached(finding, earlier) && finding.level <= earlier.level;
            }
            is_inherited |= finding.rule == Rule::UnknownTarget && unknown_before.contains(finding.to.id);
            is_inherited |= predates_convention(snapshots, finding);
            let mut is_accepted = false;
            for entry in entry_index.matching(&key) {
                is_used[entry] = true;
                // An old entry does not let a mended fault back in, nor a dead asset's fault into the game.
                is_accepted |= was_as_bad || !is_old(entry);
            }
            let status = match finding.rule {
                Rule::Unread => Status::New,
                _ if is_accepted => Status::Accepted,
                _ if is_inherited => Status::Inherited,
                _ => Status::New,
            };
            let finding = Finding { status, ..*finding };
            if status == Status::Accepted && !earlier.is_empty() && !entry_index.matching(&key).any(is_old) {
                verdict.newly_accepted.push(finding);
            }
            if finding.level == Level::Off {
                &mut verdict.switched_off
            } else {
                &mut verdict.findings
            }
            .push(finding);
        }
        let gone = before
            .iter()
            .zip(persists)
            .filter(|((_, finding), persists)| !persists && finding.level != Level::Off);
        verdict.mended = gone.map(|(pair, _)| *pair).collect();
        let idle: Vec<FindingKey> = entry_keys
            .iter()
            .zip(is_used)
            .filter(|(_, is_used)| !is_used)
            .map(|(key, _)| key.clone())
            .collect();
        verdict.idle_entries = still_absent(snapshots, &idle)
            .iter()
            .filter(|is_absent| !**is_absent)
            .count();
        verdict
    }

    /// The entries that still cover a fault, under their assets' present names.
    pub fn surviving_entries(&self, snapshots: Snapshots, ledger: &Ledger, blobs: &Blobs) -> Vec<Entry> {
        let found = [self.findings.as_slice(), &self.switched_off].concat();
        if ledger.stand_in.is_some() {
            let accepted = found.iter().filter(|finding| finding.status == Status::Accepted);
            return accepted.map(|finding| Entry::new(FindingKey::of(finding))).collect();
        }
        let moves = Moves::new(snapshots, blobs, &found);
        let keys: Vec<FindingKey> = ledger.entries.iter().map(|entry| entry.key().moved(&moves)).collect();
        let found_keys: Vec<FindingKey> = found.iter().map(FindingKey::of).collect();
        // A file that is broken for now hides its other faults.
        let is_blind = found
            .iter()
            .any(|finding| finding.rule == Rule::Malformed && finding.blocks());
        let mut present: Vec<Option<&FindingKey>> = keys
            .iter()
            .zip(still_absent(snapshots, &keys))
            .map(|(key, stays)| (stays || is_blind).then_some(key))
            .collect();
        let index = KeyIndex::new(&keys);
        for key in &found_keys {
            index.matching(key).for_each(|entry| present[entry] = Some(key));
        }
        let renew = |(entry, key): (&Entry, Option<&FindingKey>)| {
            Some(Entry {
                again: entry.again,
                reason: entry.reason.clone(),
                ..Entry::new(key?.clone())
            })
        };
        ledger.entries.iter().zip(present).filter_map(renew).collect()
    }

    /// `entries`, and one for each finding that blocks.
    pub fn accepting_blocks(&self, mut entries: Vec<Entry>, reason: &str) -> Vec<Entry> {
        let blocking = self
            .findings
            .iter()
            .filter(|finding| finding.blocks() && super::can_accept(finding));
        let old = entries.clone();
        let keys: Vec<FindingKey> = old.iter().map(Entry::key).collect();
        let index = KeyIndex::new(&keys);
        for key in blocking.map(FindingKey::of) {
            let outlived = index.matching(&key).next();
            match outlived {
                Some(entry) => entries[entry].again = Some(old[entry].again.unwrap_or(0) + 1),
                None => entries.push(Entry {
                    reason: reason.into(),
                    ..Entry::new(key)
                }),
            }
        }
        entries
    }

    /// The errors in `strict` that this verdict does not hold as errors.
    pub(super) fn hides(&self, strict: &Self) -> Vec<Finding<'g>> {
        let errors = self.findings.iter().filter(|finding| finding.level == Level::Error);
        let keys: Vec<FindingKey> = errors.map(FindingKey::of).collect();
        let index = KeyIndex::new(&keys);
        let is_hidden = |finding: &&Finding| {
            finding.level == Level::Error
                && finding.status != Status::Accepted
                && index.matching(&FindingKey::of(finding)).next().is_none()
        };
        strict.findings.iter().filter(is_hidden).copied().collect()
    }
}

fn is_newly_reached(now: &Finding, before: &Finding) -> bool {
    // A loop is judged by its edges alone.
    let reach_matters = matches!(now.rule.family(), Rule::Dangling | Rule::Malformed);
    reach_matters && now.is_surely_reached && !before.is_surely_reached
}

/// Whoever commits a project's first sidecar is not to blame for the files that never had one.
fn predates_convention(snapshots: Snapshots, finding: &Finding) -> bool {
    matches!(finding.detail, Detail::Fault(fault) if fault.is_by_convention)
        && snapshots.baselines().any(|baseline| {
            baseline
                .with_id(finding.from.id)
                .is_some_and(|asset| baseline.has_traits(asset, Traits::LACKS_SIDECAR))
        })
}

/// A stand-in whose digest matches was written for this very graph, so it covers more than it lists.
fn entries_in_force<'l>(snapshots: Snapshots, ledger: &'l Ledger, found: &[Finding]) -> Cow<'l, [Entry]> {
    if ledger
        .stand_in
        .as_ref()
        .is_none_or(|digest| *digest != Reports::new(snapshots.graph).cycle_digest())
    {
        return ledger.entries.as_slice().into();
    }
    let is_reported = |finding: &&Finding| match finding.detail {
        Detail::Missing(missing, _) => is_listed_dangling(snapshots.graph, missing),
        _ => finding.rule == Rule::Cycle,
    };
    found
        .iter()
        .filter(is_reported)
        .map(|finding| Entry::new(FindingKey::of(finding)))
        .collect()
}

/// For each key, whether its referrer still names an absent target, be that a finding or not.
fn still_absent(snapshots: Snapshots, keys: &[FindingKey]) -> Vec<bool> {
    let graph = snapshots.graph;
    let mut is_absent = vec![false; keys.len()];
    let index = KeyIndex::new(keys);
    let missing = graph
        .links
        .missing
        .iter()
        .filter(|missing| !keys.is_empty() && missing.absence != Absence::Recorded);
    for missing in missing {
        let [from, to, to_identity] = [graph.asset(missing.from).id, missing.written, missing.identity]
            .map(|name| graph.text(name).to_str_lossy());
        let key = FindingKey {
            family: Rule::Dangling,
            from,
            from_identity: "".into(),
            to,
            to_identity,
            kind: "".into(),
        };
        index.matching(&key).for_each(|position| is_absent[position] = true);
    }
    is_absent
}
