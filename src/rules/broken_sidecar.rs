//! An asset without its sidecar, or a sidecar without its asset.

use foldhash::HashSet;

use super::search::{Search, wording};
use super::{Definition, Finding, Rule};
use crate::config::Level;
use crate::graph::FaultKind;

pub const RULE: Definition = Definition {
    id: "broken-sidecar",
    level: Level::Error,
    family: Rule::BrokenSidecar,
    summary: "An asset and its sidecar are not committed together",
    finds: "An asset and its sidecar that are not committed together",
    matters: "Each checkout makes up another identity",
    mend: "Stage or delete both",
    find,
    message: wording::message,
    advice: wording::advice,
};

fn find<'g>(search: &Search<'g>) -> Vec<Finding<'g>> {
    let mut findings = search.broken_references(Rule::BrokenSidecar);

    // A sidecar that a reference misses is not reported again.
    let missed: HashSet<_> = findings
        .iter()
        .map(|finding| (finding.from.id, finding.to.id))
        .collect();
    let unpaired = search.faults(Rule::BrokenSidecar, FaultKind::Unpaired);
    findings.extend(
        unpaired
            .iter()
            .filter(|finding| !missed.contains(&(finding.from.id, finding.to.id))),
    );
    findings
}
