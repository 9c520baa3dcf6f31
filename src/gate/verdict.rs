//! Decides which findings are this change's own.

use std::borrow::Cow;

use bstr::ByteSlice;
use foldhash::HashSet;

use super::claim::{Claim, Claims};
use super::ledger::{Entry, Ledger};
use super::moves::Moves;
use super::reports::{Reports, is_listed_dangling};
use crate::config::{Level, Rule};
use crate::graph::{Excuse, Traits};
use crate::rules::{Case, Detail, Finding, Status};
use crate::snapshot::Blobs;

pub struct Verdict<'g> {
    /// Gravest first.
    pub findings: Vec<Finding<'g>>,
    /// Findings at level `off`.
    pub switched_off: Vec<Finding<'g>>,
    /// Findings that this change's own entries accept.
    pub newly_accepted: Vec<Finding<'g>>,
    /// The baseline's findings that are gone.
    pub mended: Vec<(Case<'g>, Finding<'g>)>,
    /// Entries whose fault is gone.
    pub idle_entries: usize,
}

impl<'g> Verdict<'g> {
    /// With nothing accepted.
    pub fn against_baselines(case: Case<'g>, blobs: &Blobs) -> Self {
        Self::new(case, &Ledger::default(), &[], blobs)
    }

    /// `earlier` holds the ledger of each baseline, or `None` where it is the same as `ledger`.
    pub(super) fn new(case: Case<'g>, ledger: &Ledger, earlier: &[Option<Ledger>], blobs: &Blobs) -> Self {
        let baseline_findings = || {
            let others = case.baselines().filter(|baseline| !std::ptr::eq(*baseline, case.graph));
            let cases = others.map(|graph| Case { graph, ..case });
            cases.flat_map(|case| case.findings().into_iter().map(move |finding| (case, finding))).collect::<Vec<_>>()
        };
        let (found, before) = rayon::join(|| case.findings(), baseline_findings);
        let is_own_baseline = case.baselines().any(|baseline| std::ptr::eq(baseline, case.graph));
        let moves = Moves::new(case, blobs, &found);
        let before_claims: Vec<Claim> = before.iter().map(|(_, finding)| Claim::of(finding).moved(&moves)).collect();
        let before_index = Claims::new(&before_claims);
        let entries = entries_in_force(case, ledger, &found);
        let entry_claims: Vec<Claim> = entries.iter().map(|entry| entry.claim().moved(&moves)).collect();
        let entry_index = Claims::new(&entry_claims);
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
            let claim = Claim::of(finding);
            let (mut was_as_bad, mut is_inherited) = (is_own_baseline, is_own_baseline);
            for position in before_index.matching(&claim) {
                let earlier = &before[position].1;
                persists[position] = true;
                was_as_bad |= !is_newly_reached(finding, earlier);
                is_inherited |= !is_newly_reached(finding, earlier) && finding.level <= earlier.level;
            }
            is_inherited |= finding.rule == Rule::UnknownTarget && unknown_before.contains(finding.to.id);
            is_inherited |= predates_convention(case, finding);
            let mut is_accepted = false;
            for entry in entry_index.matching(&claim) {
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
            if status == Status::Accepted && !earlier.is_empty() && !entry_index.matching(&claim).any(is_old) {
                verdict.newly_accepted.push(finding);
            }
            if finding.level == Level::Off { &mut verdict.switched_off } else { &mut verdict.findings }.push(finding);
        }
        let gone =
            before.iter().zip(persists).filter(|((_, finding), persists)| !persists && finding.level != Level::Off);
        verdict.mended = gone.map(|(pair, _)| *pair).collect();
        let idle: Vec<Claim> =
            entry_claims.iter().zip(is_used).filter(|(_, is_used)| !is_used).map(|(claim, _)| claim.clone()).collect();
        verdict.idle_entries = still_absent(case, &idle).iter().filter(|is_absent| !**is_absent).count();
        verdict
    }

    /// The entries that still cover a fault, under their assets' present names.
    pub fn surviving_entries(&self, case: Case, ledger: &Ledger, blobs: &Blobs) -> Vec<Entry> {
        let found = [self.findings.as_slice(), &self.switched_off].concat();
        if ledger.stand_in.is_some() {
            let accepted = found.iter().filter(|finding| finding.status == Status::Accepted);
            return accepted.map(|finding| Entry::new(Claim::of(finding))).collect();
        }
        let moves = Moves::new(case, blobs, &found);
        let claims: Vec<Claim> = ledger.entries.iter().map(|entry| entry.claim().moved(&moves)).collect();
        let found_claims: Vec<Claim> = found.iter().map(Claim::of).collect();
        // A file that is broken for now hides its other faults.
        let is_blind = found.iter().any(|finding| finding.rule == Rule::Malformed && finding.blocks());
        let mut present: Vec<Option<&Claim>> = claims
            .iter()
            .zip(still_absent(case, &claims))
            .map(|(claim, stays)| (stays || is_blind).then_some(claim))
            .collect();
        let index = Claims::new(&claims);
        for claim in &found_claims {
            index.matching(claim).for_each(|entry| present[entry] = Some(claim));
        }
        let renew = |(entry, claim): (&Entry, Option<&Claim>)| {
            Some(Entry { again: entry.again, reason: entry.reason.clone(), ..Entry::new(claim?.clone()) })
        };
        ledger.entries.iter().zip(present).filter_map(renew).collect()
    }

    /// `entries`, and one for each finding that blocks.
    pub fn accepting_blocks(&self, mut entries: Vec<Entry>, reason: &str) -> Vec<Entry> {
        let blocking = self.findings.iter().filter(|finding| finding.blocks() && super::can_accept(finding));
        let old = entries.clone();
        let claims: Vec<Claim> = old.iter().map(Entry::claim).collect();
        let index = Claims::new(&claims);
        for claim in blocking.map(Claim::of) {
            let outlived = index.matching(&claim).next();
            match outlived {
                Some(entry) => entries[entry].again = Some(old[entry].again.unwrap_or(0) + 1),
                None => entries.push(Entry { reason: reason.into(), ..Entry::new(claim) }),
            }
        }
        entries
    }

    /// The errors in `strict` that this verdict does not hold as errors.
    pub(super) fn hides(&self, strict: &Self) -> Vec<Finding<'g>> {
        let errors = self.findings.iter().filter(|finding| finding.level == Level::Error);
        let claims: Vec<Claim> = errors.map(Claim::of).collect();
        let index = Claims::new(&claims);
        let is_hidden = |finding: &&Finding| {
            finding.level == Level::Error
                && finding.status != Status::Accepted
                && index.matching(&Claim::of(finding)).next().is_none()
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
fn predates_convention(case: Case, finding: &Finding) -> bool {
    matches!(finding.detail, Detail::Fault(fault) if fault.is_by_convention)
        && case.baselines().any(|baseline| {
            baseline
                .with_id(finding.from.id)
                .is_some_and(|asset| baseline.asset(asset).traits.contains(Traits::LACKS_SIDECAR))
        })
}

/// A stand-in whose digest matches was written for this very graph, so it covers more than it lists.
fn entries_in_force<'l>(case: Case, ledger: &'l Ledger, found: &[Finding]) -> Cow<'l, [Entry]> {
    if ledger.stand_in.as_ref().is_none_or(|digest| *digest != Reports::new(case.graph).cycle_digest()) {
        return ledger.entries.as_slice().into();
    }
    let is_reported = |finding: &&Finding| match finding.detail {
        Detail::Missing(missing, _) => is_listed_dangling(case.graph, missing),
        _ => finding.rule == Rule::Cycle,
    };
    found.iter().filter(is_reported).map(|finding| Entry::new(Claim::of(finding))).collect()
}

/// For each claim, whether its referrer still names an absent target, be that a finding or not.
fn still_absent(case: Case, claims: &[Claim]) -> Vec<bool> {
    let graph = case.graph;
    let mut is_absent = vec![false; claims.len()];
    let index = Claims::new(claims);
    let missing = graph.missing.iter().filter(|missing| !claims.is_empty() && missing.excuse != Excuse::Recorded);
    for missing in missing {
        let [from, to, to_identity] = [graph.asset(missing.from).id, missing.written, missing.identity]
            .map(|name| graph.text(name).to_str_lossy());
        let claim = Claim { family: Rule::Dangling, from, from_identity: "".into(), to, to_identity, kind: "".into() };
        index.matching(&claim).for_each(|position| is_absent[position] = true);
    }
    is_absent
}
