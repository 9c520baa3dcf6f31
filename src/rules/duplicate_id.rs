//! Each claim to a name after the first.

use foldhash::HashMap;

use super::search::Search;
use super::{Definition, Detail, End, Finding, Rule};
use crate::config::Level;
use crate::graph::Graph;

pub const RULE: Definition = Definition {
    id: "duplicate-id",
    level: Level::Error,
    family: Rule::DuplicateId,
    summary: "Two assets of one project claim one id",
    finds: "Two assets of one project with one id, GUID, UID, class name or assembly name",
    matters: "Referrers get either one",
    mend: "Make the copy again in the editor",
    find,
    message,
    advice,
};

/// A further copy of a declared id is a further fault, although its ends are the same.
const REPEATS: [&str; 5] = ["", "third", "fourth", "fifth", "later"];

fn find<'g>(search: &Search<'g>) -> Vec<Finding<'g>> {
    let (graph, mut findings) = (search.graph, Vec::new());
    let mut counts: HashMap<_, usize> = HashMap::default();
    for clash in &graph.links.clashes {
        let count = counts.entry((clash.first, clash.second)).or_default();
        *count += 1;
        // A copied file clashes in every name that it has, which is one fault.
        if *count == 1 || clash.first == clash.second {
            let finding = search.finding(Rule::DuplicateId, clash.second, clash.site, Detail::Clash(clash));
            let to = End {
                id: graph.id(clash.first),
                identity: graph.text(clash.name),
            };
            findings.push(Finding {
                to,
                kind: REPEATS[REPEATS.len().min(*count) - 1],
                ..finding
            });
        }
    }
    findings
}

fn message(_: &Graph, Finding { from, to, detail, .. }: &Finding) -> String {
    match detail {
        Detail::Clash(clash) if clash.first != clash.second => {
            format!("{} has the same {} as {}: {}", from.id, clash.noun, to.id, to.identity)
        }
        _ => format!("the id {} is declared more than once", from.id),
    }
}

fn advice(graph: &Graph, findings: &[&Finding]) -> Option<String> {
    let Detail::Clash(clash) = findings[0].detail else {
        return None;
    };
    let noun = clash.noun;

    Some(if clash.first == clash.second {
        let site = graph.asset(clash.first).site;
        format!(
            "It is also declared at {}:{}. Rename or remove one of them.",
            graph.path(site.file),
            site.line
        )
    } else if findings.len() > 1 {
        format!("If you moved these files, delete the old ones. Otherwise give each copy its own {noun}.")
    } else {
        let by_hand = if clash.site.line > 0 {
            ", or edit the line above"
        } else {
            ""
        };
        format!("Give the copy its own {noun}: make it again inside the editor{by_hand}.")
    })
}
