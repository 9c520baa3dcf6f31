//! The notes under a block: why it matters, and the way out.

use bstr::{BStr, BString};

use super::explain::{Explainer, MOST_STEPS, chain_text, size_text};
use super::{Block, Note, size_of};
use crate::config::Rule;
use crate::graph::{AssetId, Damage, Excuse, Missing, Reach, Reference, Strength, Traits};
use crate::rules::{Detail, Finding, Past, Whereabouts};
use crate::store;
use crate::text::count;

impl Explainer<'_> {
    pub(super) fn explain_missing(
        &self,
        group: &[&Finding],
        missing: &Missing,
        whereabouts: Whereabouts,
        notes: &mut Vec<Note>,
    ) {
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
            notes.push(Note::Command("It is on disk but not staged. Stage it", self.stage(&unstaged)));
        } else if let Whereabouts::Deleted(past, asset) = whereabouts {
            match self.restore(past, asset).filter(|_| self.graph.counterpart(past.graph, asset).is_none()) {
                Some(command) => notes.push(Note::Command("Remove what uses it, or bring it back", command)),
                None => notes.push(Note::Text(format!("Update or remove {these}, or undo that change."))),
            }
            if matches!(missing.excuse, Excuse::Unknown(_))
                && !missing.path.is_some()
                && past.graph.asset(asset).identity.is_some()
            {
                notes.push(Note::Text(
                    "If it moved into a package, open the project in the editor and run `assetgate update`.".into(),
                ));
            }
        } else if !has_near {
            notes.push(Note::Text(format!("Add and stage the missing asset, or remove {these}.")));
        }
    }

    fn stage(&self, paths: &[BString]) -> String {
        let is_ignored = |path: &BString| self.checkout.is_some_and(|repo| repo.ignore_rule(path).is_some());
        // Each question starts git, and an asset's files are ignored alike.
        let force = if paths.iter().take(2).any(is_ignored) { " -f" } else { "" };
        format!("git add{force} -- {}", self.pathspecs(paths))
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

    pub(super) fn explain_loop(&self, group: &[&Finding], first: &Reference, block: &mut Block) {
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

    pub(super) fn advice(&self, group: &[&Finding]) -> Option<Note> {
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
                        self.stage(&unstaged),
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
            Detail::Clash(clash) if group.len() > 1 => Note::Text(format!(
                "If you moved these files, delete the old ones. Otherwise give each copy its own {}.",
                clash.noun
            )),
            Detail::Clash(clash) => Note::Text(format!(
                "Give the copy its own {}: make it again inside the editor{}.",
                clash.noun, if clash.site.line > 0 { ", or edit the line above" } else { "" }
            )),
            Detail::Unreadable(note, _) => Note::Command(
                "Fetch what is needed",
                fetch_command(note, group.iter().map(|finding| self.path(finding)))?,
            ),
            Detail::LostProject => Note::Text("Bring that file back, delete the rest of the project, or list its folder under `exclude` in the config.".into()),
            Detail::LostStart => Note::Text("Choose the main scene in the project settings, or restore an earlier version of that file.".into()),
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

pub(super) fn fetch_command<'p>(note: store::Note, paths: impl Iterator<Item = &'p BStr>) -> Option<String> {
    match note {
        store::Note::NotInLfsStore => {
            let patterns = crate::snapshot::lfs_patterns(paths.map(|path| &**path));
            Some(format!("git lfs fetch --include={}", super::escape::shell(patterns.as_bytes())))
        }
        store::Note::Absent => Some("git fetch --refetch --no-filter".into()),
        _ => None,
    }
}
