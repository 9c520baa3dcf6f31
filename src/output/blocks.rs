//! Findings gathered by cause: one deletion with forty referrers is one block of text.

use bstr::BStr;
use foldhash::{HashMap, HashSet};

use super::explain::Explainer;
use crate::config::Level;
use crate::graph::{Absence, Missing, NONE};
use crate::rules::{self, Detail, Finding, Rule, Status, Whereabouts};
use crate::store;
use crate::text::count;

pub struct Block {
    pub rule: Rule,
    pub level: Level,
    pub status: Status,
    pub title: String,
    /// Each place, and what stands there.
    pub places: Vec<(String, String)>,
    pub places_left_out: usize,
    pub notes: Vec<Note>,
}

pub enum Note {
    Text(String),
    /// What it achieves, and the command.
    Command(&'static str, String),
}

impl std::fmt::Display for Note {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Text(text) => formatter.write_str(text),
            Self::Command(purpose, command) => write!(formatter, "{purpose}: {command}"),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Cause<'f> {
    Text(&'f BStr),
    Number(u32),
    Alone(usize),
}

impl Explainer<'_> {
    /// Groups findings by cause, in their order.
    pub fn groups<'f, 'g>(&self, findings: impl Iterator<Item = &'f Finding<'g>>) -> Vec<Vec<&'f Finding<'g>>> {
        let mut groups: Vec<Vec<&Finding>> = Vec::new();
        let mut positions = HashMap::default();
        for finding in findings {
            let cause = match finding.detail {
                _ if is_harmless(finding) => Cause::Number(0),
                Detail::Missing(
                    Missing {
                        absence: Absence::Unknown(why),
                        ..
                    },
                    _,
                ) if finding.rule == Rule::UnknownTarget => Cause::Text((*why).into()),
                Detail::Missing(..) => Cause::Text(self.target(finding)),
                Detail::Loop(reference) => {
                    Cause::Number(self.graph.components(reference.kind.looping).of(reference.from))
                }
                Detail::Fault(fault) if finding.rule == Rule::BrokenSidecar => {
                    Cause::Text(fault.advice.as_str().into())
                }
                Detail::Unreadable(note @ (store::Note::NotInLfsStore | store::Note::Absent), _) => {
                    Cause::Number(note as u32)
                }
                // A copied folder or a bad merge breaks many files at once.
                Detail::Clash(clash) if clash.first != clash.second => Cause::Text(clash.noun.into()),
                _ if matches!(finding.rule, Rule::Malformed | Rule::Unreachable) => Cause::Number(0),
                _ => Cause::Alone(groups.len()),
            };
            let position = *positions
                .entry((finding.rule, finding.level as u8, finding.status as u8, cause))
                .or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(finding);
        }
        groups
    }

    /// `group` is one of `groups`' results.
    pub fn block(&self, group: &[&Finding], most_places: usize) -> Block {
        let first = group[0];
        let mut block = Block {
            rule: first.rule,
            level: first.level,
            status: first.status,
            title: String::new(),
            places: Vec::new(),
            places_left_out: 0,
            notes: Vec::new(),
        };
        let list = |block: &mut Block, most: usize, words: &dyn Fn(&Finding) -> String| {
            block.places = group
                .iter()
                .take(most)
                .map(|finding| (self.place(finding), words(finding)))
                .collect();
            block.places_left_out = group.len() - block.places.len();
        };
        let few = if most_places == usize::MAX { most_places } else { 3 };
        match first.detail {
            _ if is_harmless(first) => {
                block.title = format!("{} wrong but harmless", counted_with_verb(group.len(), "reference"));
                list(&mut block, few, &|finding| self.message(finding));
                block.notes.extend(self.advice(group));
            }
            Detail::Missing(missing, _) if first.rule == Rule::UnknownTarget => {
                let targets: HashSet<_> = group.iter().map(|finding| finding.to.id).collect();
                block.title = format!("{} not in the repository", counted_with_verb(targets.len(), "target"));
                list(&mut block, few, &|finding| format!("refers to {}", finding.to.id));
                block.notes.extend(if let Absence::Unknown(why) = missing.absence {
                    Some(Note::Text(why.into()))
                } else {
                    None
                });
            }
            Detail::Missing(missing, whereabouts) => {
                let verb = if group.len() == 1 { "uses" } else { "use" };
                let fate = rules::fate(self.graph, first, missing, whereabouts);
                let still = if matches!(whereabouts, Whereabouts::Deleted(..)) {
                    " still"
                } else {
                    ""
                };
                let but = if matches!(whereabouts, Whereabouts::Unstaged(..)) {
                    "and"
                } else {
                    "but"
                };
                block.title = format!(
                    "{} {fate}, {but} {}{still} {verb} it",
                    self.target(first),
                    count(group.len(), "asset")
                );
                list(&mut block, most_places, &|finding| self.referrer(finding));
                self.explain_missing(group, missing, whereabouts, &mut block.notes);
            }
            Detail::Loop(reference) => self.explain_loop(group, reference, &mut block),
            _ if group.len() == 1 => {
                block.title = self.message(first);
                if !block.title.contains(&first.from.id.to_string())
                    || first.site.line > 0 && first.rule != Rule::Malformed
                {
                    list(&mut block, 1, &|_| String::new());
                }
                block.notes.extend(self.advice(group));
            }
            _ => {
                let files = count(group.len(), "file");
                block.title = match first.detail {
                    Detail::Clash(clash) => format!("{files} each have the {} of another", clash.noun),
                    Detail::Unreadable(store::Note::Malformed, _) => format!("{files} cannot be read"),
                    Detail::Unreadable(..) => format!("the content of {files} is not here"),
                    _ if first.rule == Rule::Unreachable => format!("no root reaches {}", count(group.len(), "asset")),
                    _ => format!("{files} and their sidecars are not committed together"),
                };
                let words = |finding: &Finding| match finding.detail {
                    Detail::Fault(fault) => fault
                        .message
                        .strip_prefix(&self.place(finding))
                        .unwrap_or(&fault.message)
                        .trim_start()
                        .into(),
                    Detail::Clash(_) => format!("same as {}", finding.to.id),
                    Detail::Unreadable(store::Note::Malformed, why) => self.graph.text(why).to_string(),
                    _ if finding.from.id != self.path(finding) => finding.from.id.to_string(),
                    _ => String::new(),
                };
                list(
                    &mut block,
                    if first.level == Level::Error { most_places } else { few },
                    &words,
                );
                block.notes.extend(self.advice(group));
            }
        }
        block
    }

    fn referrer(&self, finding: &Finding) -> String {
        let kind = if let Detail::Missing(missing, _) = finding.detail {
            missing.kind.name
        } else {
            finding.kind
        };
        if finding.from.id == self.path(finding) {
            format!("({kind})")
        } else {
            format!("{} ({kind})", finding.from.id)
        }
    }
}

/// A stale line in the config is not: it fails to do what it was written for.
fn is_harmless(finding: &Finding) -> bool {
    finding.rule == Rule::StaleReference && finding.asset != NONE
}

fn counted_with_verb(number: usize, noun: &str) -> String {
    format!("{} {}", count(number, noun), if number == 1 { "is" } else { "are" })
}
