//! `duplicate-id`: each claim to a name after the first.

use foldhash::HashMap;

use super::{Case, Detail, End, Finding};
use crate::config::Rule;

/// A further copy of a declared id is a further fault, although its ends are the same.
const REPEATS: [&str; 5] = ["", "third", "fourth", "fifth", "later"];

pub fn find<'g>(case: &Case<'g>, findings: &mut Vec<Finding<'g>>) {
    let graph = case.graph;
    let mut counts: HashMap<_, usize> = HashMap::default();
    for clash in &graph.clashes {
        let count = counts.entry((clash.first, clash.second)).or_default();
        *count += 1;
        // A copied file clashes in every name that it has, which is one fault.
        if *count == 1 || clash.first == clash.second {
            let finding = case.finding(Rule::DuplicateId, clash.second, clash.site, Detail::Clash(clash));
            let to = End { id: graph.id(clash.first), identity: graph.text(clash.name) };
            findings.push(Finding { to, kind: REPEATS[REPEATS.len().min(*count) - 1], ..finding });
        }
    }
}
