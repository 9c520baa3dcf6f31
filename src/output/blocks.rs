//! Findings gathered by cause: one deletion with forty referrers is one block of text.

use bstr::BStr;
use foldhash::{HashMap, HashSet};

use super::explain::{Explainer, MOST_STEPS, chain_text, size_of, size_text};
use crate::config::{Level, Rule};
use crate::graph::{AssetId, Damage, Excuse, Missing, Reach, Reference, Strength, Traits};
use crate::rules::{Detail, Finding, Past, Status, Whereabouts};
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
                _ if finding.rule == Rule::StaleReference => Cause::Number(0),
                Detail::Missing(Missing { excuse: Excuse::Unknown(why), .. }, _)
                    if finding.rule == Rule::UnknownTarget =>
                {
                    Cause::Text((*why).into())
                }
                Detail::Missing(..) => Cause::Text(self.target(finding)),
                Detail::Loop(reference) => {
                    Cause::Number(self.graph.components(reference.kind.looping).of(reference.from))
                }
                Detail::Fault(fault) if finding.rule == Rule::BrokenSidecar => {
                    Cause::Text(fault.advice.as_str().into())
                }
                Detail::Unreadable(note @ (store::Note::NotInLfsStore | store::Note::Absent), _) => {
                    Cause::Number(note.into())
                }
                Detail::Unreachable => Cause::Number(0),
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
            block.places = group.iter().take(most).map(|finding| (self.place(finding), words(finding))).collect();
            block.places_left_out = group.len() - block.places.len();
        };
        let few = if most_places == usize::MAX { most_places } else { 3 };
        match first.detail {
            _ if first.rule == Rule::StaleReference => {
                block.title = format!("{} wrong but harmless", counted_with_verb(group.len(), "reference"));
                list(&mut block, few, &|finding| self.message(finding));
                block.notes.extend(self.advice(group));
            }
            Detail::Missing(missing, _) if first.rule == Rule::UnknownTarget => {
                let targets: HashSet<_> = group.iter().map(|finding| finding.to.id).collect();
                block.title = format!("{} not in the repository", counted_with_verb(targets.len(), "target"));
                list(&mut block, few, &|finding| format!("refers to {}", finding.to.id));
                block.notes.extend(if let Excuse::Unknown(why) = missing.excuse {
                    Some(Note::Text(why.into()))
                } else {
                    None
                });
            }
            Detail::Missing(missing, whereabouts) => {
                let verb = if group.len() == 1 { "uses" } else { "use" };
                let fate = self.fate(first, missing, whereabouts);
                let still = if matches!(whereabouts, Whereabouts::Deleted(..)) { " still" } else { "" };
                block.title =
                    format!("{} {fate}, but {}{still} {verb} it", self.target(first), count(group.len(), "asset"));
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
                block.title = match first.rule {
                    Rule::Unread => format!("the content of {files} is not here"),
                    Rule::Unreachable => format!("no root reaches {}", count(group.len(), "asset")),
                    _ => format!("{files} and their sidecars are not committed together"),
                };
                let words = |finding: &Finding| match finding.detail {
                    Detail::Fault(fault) => {
                        fault.message.strip_prefix(&self.place(finding)).unwrap_or(&fault.message).trim_start().into()
                    }
                    _ if finding.from.id != self.path(finding) => finding.from.id.to_string(),
                    _ => String::new(),
                };
                list(&mut block, if first.level == Level::Error { most_places } else { few }, &words);
                block.notes.extend(self.advice(group));
            }
        }
        block
    }

    fn referrer(&self, finding: &Finding) -> String {
        let kind = if let Detail::Missing(missing, _) = finding.detail { missing.kind.name } else { finding.kind };
        if finding.from.id == self.path(finding) {
            format!("({kind})")
        } else {
            format!("{} ({kind})", finding.from.id)
        }
    }

    fn explain_missing(&self, group: &[&Finding], missing: &Missing, whereabouts: Whereabouts, notes: &mut Vec<Note>) {
        let graph = self.graph;
        let nearest = group.iter().rev().max_by_key(|finding| graph.reach(finding.asset)).unwrap_or(&group[0]);
        if graph.reach(nearest.asset) >= Reach::Possible {
            let why = if self.is_guessed(nearest.asset) { "Possibly needed through" } else { "Needed through" };
            notes.push(Note::Text(format!(
                "{why}: {} -> {}",
                chain_text(graph, nearest.asset).join(" -> "),
                self.target(nearest)
            )));
        }
        if let (Rule::UnstableCleanup, Whereabouts::Deleted(past, asset)) = (nearest.rule, whereabouts) {
            let fallen = self.fallen_with(past, asset);
            let verb = if fallen == 1 { "falls" } else { "fall" };
            notes.extend(
                (fallen > 0)
                    .then(|| Note::Text(format!("{} {verb} out of the game with it.", count(fallen, "more asset")))),
            );
        }
        let near = self.near(missing, whereabouts, true);
        let unstaged = match whereabouts {
            Whereabouts::Unstaged(disk, asset) => {
                let files = [disk.asset(asset).site.file].into_iter().chain(disk.files_of(asset));
                let mut paths: Vec<_> = files.map(|file| disk.path(file).to_owned()).collect();
                paths.dedup();
                paths
            }
            _ if missing.path.is_some() => self.untracked_at(graph.text(missing.path)),
            _ => Vec::new(),
        };
        let these = if group.len() == 1 { "the reference" } else { "the references" };
        let has_near = near.is_some();
        notes.extend(near.map(Note::Text));
        if !unstaged.is_empty() {
            notes.push(Note::Command(
                "It is on disk but not staged. Stage it",
                format!("git add -- {}", self.pathspecs(&unstaged)),
            ));
        } else if let Whereabouts::Deleted(past, asset) = whereabouts {
            match self.restore(past, asset).filter(|_| self.graph.counterpart(past.graph, asset).is_none()) {
                Some(command) => notes.push(Note::Command("Remove what uses it, or bring it back", command)),
                None => notes.push(Note::Text(format!("Update or remove {these}, or undo that change."))),
            }
            if matches!(missing.excuse, Excuse::Unknown(_)) && !missing.path.is_some() {
                notes.push(Note::Text(
                    "If it moved into a package, open the project in the editor and run `assetgate update`.".into(),
                ));
            }
        } else if !has_near {
            notes.push(Note::Text(format!("Add and stage the missing asset, or remove {these}.")));
        }
    }

    fn restore(&self, past: &Past, asset: AssetId) -> Option<String> {
        let lost = self.lost_files(past, asset);
        let old = past.graph.asset(asset);
        // Restoring a manifest that is still there would undo the other edits in it.
        let is_whole = !old.traits.contains(Traits::DECLARED) || lost.first() == Some(&past.graph.path(old.site.file));
        let source = past.commit.filter(|_| is_whole && !lost.is_empty())?.short();
        Some(format!("git restore --source={source} --staged --worktree -- {}", self.pathspecs(&lost)))
    }

    /// How many assets the roots reached through a deleted one, and no longer reach.
    fn fallen_with(&self, past: &Past, asset: AssetId) -> usize {
        let old = past.graph;
        let has_fallen = |other: &AssetId| {
            self.graph.counterpart(past.graph, *other).is_none_or(|now| self.graph.reach(now) == Reach::Unreachable)
        };
        let needs = |asset| {
            old.references_from(asset)
                .filter(|step| step.kind.strength != Strength::Guess)
                .map(|step| step.to)
                .filter(has_fallen)
        };
        old.closure([asset], needs).len() - 1
    }

    fn explain_loop(&self, group: &[&Finding], first: &Reference, block: &mut Block) {
        let graph = self.graph;
        let components = graph.components(first.kind.looping);
        let steps = components.shortest_loop(graph, first);
        block.title = match (block.rule, steps.len()) {
            (_, 1) => format!("{} needs itself", graph.id(first.from)),
            (Rule::Cycle, length) => format!("{length} assets need each other in a loop"),
            (_, length) => format!("{length} assets form a loop that loads in some orders only, or at a cost"),
        };
        let place = |step: &&Reference| {
            let (path, from) = (graph.path(step.site.file), graph.id(step.from));
            let from = if path == from { String::new() } else { format!("{from} ") };
            (graph.place(step.site), format!("{from}-> {} ({})", graph.id(step.to), step.kind.name))
        };
        block.places = steps.iter().take(MOST_STEPS).map(place).collect();
        block.places_left_out = steps.len() - block.places.len();
        let members: Vec<AssetId> =
            graph.asset_ids().filter(|asset| components.of(*asset) == components.of(first.from)).collect();
        if members.len() > steps.len() || group.len() > steps.len() {
            let (assets, references) = (count(members.len(), "asset"), count(group.len(), "reference"));
            block.notes.push(Note::Text(format!("It is the shortest loop through its first step. The whole tangle has {assets}, and {references} to answer for.")));
        }
        let bytes: u64 = members.iter().map(|member| size_of(graph, self.blobs, *member)).sum();
        block.notes.extend((bytes > 0).then(|| Note::Text(format!("It ties together {}.", size_text(bytes)))));
        block.notes.push(Note::Text("Remove one of these references, or load its target by name at run time.".into()));
    }

    fn advice(&self, group: &[&Finding]) -> Option<Note> {
        let first = group[0];
        Some(match first.detail {
            Detail::Fault(fault) => {
                let wanted = group.iter().filter_map(|finding| {
                    if let Detail::Fault(fault) = finding.detail { Some(fault.wanted) } else { None }
                });
                let wanted = wanted.filter(|name| name.is_some()).take(50);
                let unstaged: Vec<_> = wanted.flat_map(|name| self.untracked_at(self.graph.text(name))).collect();
                match unstaged.len() >= group.len() {
                    true => Note::Command(
                        "What is missing is on disk but not staged. Stage it",
                        format!("git add -- {}", self.pathspecs(&unstaged)),
                    ),
                    false => Note::Text(fault.advice.clone()),
                }
            }
            Detail::LostSidecar(past, asset) => Note::Command("Bring it back", self.restore(past, asset)?),
            Detail::Clash(clash) if clash.first == clash.second => {
                let site = self.graph.asset(clash.first).site;
                Note::Text(format!(
                    "It is also declared at {}:{}. Rename or remove one of them.",
                    self.graph.path(site.file),
                    site.line
                ))
            }
            Detail::Clash(clash) => Note::Text(format!(
                "Give the copy a {} of its own: make it again inside the editor, or edit the line above.",
                clash.noun
            )),
            Detail::Unreadable(note, _) => Note::Command(
                "Fetch what is needed",
                fetch_command(note, group.iter().map(|finding| self.path(finding)))?,
            ),
            Detail::LostProject => Note::Text("Bring that file back, delete the rest of the project, or list its folder under `exclude` in the config.".into()),
            Detail::Unreachable => Note::Command("See what can be deleted", "assetgate unused".into()),
            _ => return None,
        })
    }

    /// The next step for a command that cannot go on past these files.
    pub fn how_to_read(&self, damaged: &[&Damage]) -> String {
        let first = damaged[0];
        let alike =
            damaged.iter().filter(|damage| damage.note == first.note).map(|damage| self.graph.path(damage.file));
        match fetch_command(first.note, alike) {
            Some(command) => format!("Fetch what is needed: {command}"),
            None => format!("The cause: {}", self.graph.text(first.fact.name)),
        }
    }
}

fn fetch_command<'p>(note: store::Note, paths: impl Iterator<Item = &'p BStr>) -> Option<String> {
    match note {
        store::Note::NotInLfsStore => {
            let patterns = crate::snapshot::lfs_patterns(paths.map(|path| &**path));
            Some(format!("git lfs fetch --include={}", super::escape::shell(patterns.as_bytes())))
        }
        store::Note::Absent => Some("git fetch --refetch --no-filter".into()),
        _ => None,
    }
}

fn counted_with_verb(number: usize, noun: &str) -> String {
    format!("{} {}", count(number, noun), if number == 1 { "is" } else { "are" })
}
