//! The notes under a block: why it matters, and the way out.

use bstr::{BStr, BString};

use super::explain::{Explainer, MOST_STEPS, chain_text, size_text};
use super::{Block, Note, size_of};
use crate::graph::{Absence, AssetId, Damage, Missing, Reach, Reference, Traits};
use crate::rules::{self, Detail, Finding, Past, Rule, Whereabouts};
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
        let nearest = group
            .iter()
            .rev()
            .max_by_key(|finding| graph.reach(finding.asset))
            .unwrap_or(&group[0]);
        if graph.reach(nearest.asset) >= Reach::Possible {
            let why = if self.is_guessed(nearest.asset) {
                "Possibly needed through"
            } else {
                "Needed through"
            };
            notes.push(Note::Text(format!(
                "{why}: {} -> {}",
                chain_text(graph, nearest.asset).join(" -> "),
                self.target(nearest)
            )));
        }
        if let (Rule::UnstableCleanup, Whereabouts::Deleted(past, asset)) = (nearest.rule, whereabouts) {
            let fallen = self.fallen_with(past, asset);
            let verb = if fallen == 1 { "falls" } else { "fall" };
            notes.extend((fallen > 0).then(|| {
                Note::Text(format!(
                    "{} {verb} out of the game with it.",
                    count(fallen, "more asset")
                ))
            }));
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
        let these = if group.len() == 1 {
            "the reference"
        } else {
            "the references"
        };
        let has_near = near.is_some();
        notes.extend(near.map(Note::Text));
        if !unstaged.is_empty() {
            notes.push(Note::Command(
                "It is on disk but not staged. Stage it",
                self.stage(&unstaged),
            ));
        } else if let Whereabouts::Deleted(past, asset) = whereabouts {
            match self
                .restore(past, asset)
                .filter(|_| self.graph.counterpart(past.graph, asset).is_none())
            {
                Some(command) => notes.push(Note::Command("Remove what uses it, or bring it back", command)),
                None => notes.push(Note::Text(format!("Update or remove {these}, or undo that change."))),
            }
            if matches!(missing.absence, Absence::Unknown(_))
                && !missing.path.is_some()
                && past.graph.asset(asset).identity.is_some()
            {
                notes.push(Note::Text(
                    "If it moved into a package, open the project in the editor and run `assetgate update`.".into(),
                ));
            }
        } else if !has_near {
            notes.push(Note::Text(format!(
                "Add and stage the missing asset, or remove {these}."
            )));
        }

        if missing.absence == Absence::NotInPackages && matches!(whereabouts, Whereabouts::Unknown) {
            notes.push(Note::Text(
                "If a package has it, open the project in the editor and run `assetgate update`.".into(),
            ));
        }
    }

    fn stage(&self, paths: &[BString]) -> String {
        let is_ignored = |path: &BString| self.checkout.is_some_and(|repo| repo.ignore_rule(path).is_some());
        // Each question starts git, and an asset's files are ignored alike.
        let force = if paths.iter().take(2).any(is_ignored) {
            " -f"
        } else {
            ""
        };
        format!("git add{force} -- {}", self.pathspecs(paths))
    }

    fn restore(&self, past: &Past, asset: AssetId) -> Option<String> {
        let lost = rules::lost_files(self.graph, past, asset);
        let old = past.graph.asset(asset);
        // Restoring a manifest that is still there would undo the other edits in it.
        let is_whole = !old.traits.contains(Traits::DECLARED) || lost.first() == Some(&past.graph.path(old.site.file));
        let source = past.commit.filter(|_| is_whole && !lost.is_empty())?.short();
        Some(format!(
            "git restore --source={source} --staged --worktree -- {}",
            self.pathspecs(&lost)
        ))
    }

    /// How many assets the roots reached through a deleted one, and no longer reach.
    fn fallen_with(&self, past: &Past, asset: AssetId) -> usize {
        let old = past.graph;
        let has_fallen = |other: &AssetId| {
            self.graph
                .counterpart(past.graph, *other)
                .is_none_or(|now| self.graph.reach(now) == Reach::Unreachable)
        };
        let needs = |asset| {
            old.references_from(asset)
                .filter(|step| step.kind.is_sure())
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
            let from = if path == from {
                String::new()
            } else {
                format!("{from} ")
            };
            (
                graph.place(step.site),
                format!("{from}-> {} ({})", graph.id(step.to), step.kind.name),
            )
        };
        block.places = steps.iter().take(MOST_STEPS).map(place).collect();
        block.places_left_out = steps.len() - block.places.len();
        let members: Vec<AssetId> = graph
            .asset_ids()
            .filter(|asset| components.of(*asset) == components.of(first.from))
            .collect();
        if members.len() > steps.len() || group.len() > steps.len() {
            let (assets, references) = (count(members.len(), "asset"), count(group.len(), "reference"));
            block.notes.push(Note::Text(format!("It is the shortest loop through its first step. The whole tangle has {assets}, and {references} to answer for.")));
        }
        let bytes: u64 = members.iter().map(|member| size_of(graph, self.blobs, *member)).sum();
        block
            .notes
            .extend((bytes > 0).then(|| Note::Text(format!("It ties together {}.", size_text(bytes)))));
        block.notes.extend(self.advice(group));
    }

    /// The command that mends these findings, or else their rule's advice.
    pub(super) fn advice(&self, group: &[&Finding]) -> Option<Note> {
        self.command(group)
            .or_else(|| (group[0].rule.definition().advice)(self.graph, group).map(Note::Text))
    }

    fn command(&self, group: &[&Finding]) -> Option<Note> {
        match group[0].detail {
            Detail::Fault(_) => {
                let wanted = group.iter().filter_map(|finding| match finding.detail {
                    Detail::Fault(fault) if fault.wanted.is_some() => Some(self.graph.text(fault.wanted)),
                    _ => None,
                });
                let unstaged: Vec<_> = wanted.take(50).flat_map(|path| self.untracked_at(path)).collect();
                let stage = || {
                    Note::Command(
                        "What is missing is on disk but not staged. Stage it",
                        self.stage(&unstaged),
                    )
                };
                (unstaged.len() >= group.len()).then(stage)
            }
            Detail::LostSidecar(past, asset) => Some(Note::Command("Bring it back", self.restore(past, asset)?)),
            Detail::Unreadable(note, _) => {
                let command = fetch_command(note, group.iter().map(|finding| self.path(finding)))?;
                Some(Note::Command("Fetch what is needed", command))
            }
            _ if group[0].rule == Rule::Unreachable => {
                Some(Note::Command("See what can be deleted", "assetgate unused".into()))
            }
            _ => None,
        }
    }

    /// The next step for a command that cannot go on past these files.
    pub fn how_to_read(&self, damaged: &[&Damage]) -> String {
        let first = damaged[0];
        let alike = damaged
            .iter()
            .filter(|damage| damage.remark.note == first.remark.note)
            .map(|damage| self.graph.path(damage.file));
        match fetch_command(first.remark.note, alike) {
            Some(command) => format!("Fetch what is needed: {command}"),
            None => format!("The cause: {}", self.graph.text(first.remark.text)),
        }
    }
}

pub(super) fn fetch_command<'p>(note: store::Note, paths: impl Iterator<Item = &'p BStr>) -> Option<String> {
    match note {
        store::Note::NotInLfsStore => {
            let patterns = crate::snapshot::lfs_patterns(paths.map(|path| &**path));
            Some(format!(
                "git lfs fetch --include={}",
                super::escape::shell(patterns.as_bytes())
            ))
        }
        store::Note::Absent => Some("git fetch --refetch --no-filter".into()),
        _ => None,
    }
}
