//! `missing-root`, `broken-sidecar` and `stale-reference`, which readers find while they link.

use foldhash::HashSet;

use super::{Case, Detail, End, Finding};
use crate::config::Rule;

pub fn find<'g>(case: &Case<'g>, findings: &mut Vec<Finding<'g>>) {
    let sidecars = findings.iter().filter(|finding| finding.rule == Rule::BrokenSidecar);
    let mut seen: HashSet<_> = sidecars.map(|finding| (finding.rule, finding.from.id, finding.to.id)).collect();
    for fault in &case.graph.faults {
        let mut finding = case.finding(fault.rule, fault.asset, fault.site, Detail::Fault(fault));
        if fault.subject.is_some() {
            finding.from = End::named(case.graph.text(fault.subject));
        }
        let to = End::named(case.graph.text(fault.to));
        if seen.insert((fault.rule, finding.from.id, to.id)) {
            findings.push(Finding { to, ..finding });
        }
    }
}
