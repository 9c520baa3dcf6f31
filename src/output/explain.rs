//! One finding in words.

use std::cell::Cell;

use bstr::{BStr, BString, ByteSlice};

use super::escape;
use super::near::{Near, near};
use crate::config::Rule;
use crate::graph::{AssetId, Excuse, Graph, Missing, Reach, Reference, Space, Strength, Traits};
use crate::paths;
use crate::rules::{Detail, Finding, Past, Status, Whereabouts};
use crate::snapshot::{Blobs, Repo};
use crate::store::Note;

/// Each search for a near match or a chain may read every asset, so all of them share a budget.
const SEARCH_BUDGET: usize = 3_000_000;
/// The most steps of a chain or a loop that are spelt out.
pub(super) const MOST_STEPS: usize = 12;

pub struct Explainer<'e> {
    pub(super) graph: &'e Graph<'e>,
    pub(super) blobs: &'e Blobs<'e>,
    /// `None` where the files on disk belong to another snapshot.
    pub(super) checkout: Option<&'e Repo>,
    is_at_root: bool,
    budget: Cell<usize>,
}

pub fn size_text(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().si().to_string()
}

/// The assets from a root down to `asset`, with the middle of a long chain left out.
pub fn chain_text(graph: &Graph, asset: AssetId) -> Vec<String> {
    let chain = graph.chain(asset);
    let start = chain.first().map_or(asset, |step| step.from);
    let ids = |steps: &[&Reference]| steps.iter().map(|step| graph.id(step.to).to_string()).collect::<Vec<_>>();
    let mut names = vec![graph.id(start).to_string()];
    if chain.len() <= MOST_STEPS {
        names.extend(ids(&chain));
    } else {
        let half = MOST_STEPS / 2;
        names.extend(ids(&chain[..half]));
        names.push(format!("({} more)", chain.len() - MOST_STEPS));
        names.extend(ids(&chain[chain.len() - half..]));
    }
    names
}

impl<'e> Explainer<'e> {
    pub fn new(graph: &'e Graph<'e>, repo: &'e Repo, blobs: &'e Blobs<'e>, is_checked_out: bool) -> Self {
        let is_at_root = repo.is_at_root();
        Self { graph, blobs, checkout: is_checked_out.then_some(repo), is_at_root, budget: Cell::new(SEARCH_BUDGET) }
    }

    /// The same, for a finding in another snapshot.
    pub fn about(&self, graph: &'e Graph<'e>) -> Self {
        Self { graph, blobs: self.blobs, checkout: None, is_at_root: self.is_at_root, budget: Cell::new(0) }
    }

    pub(super) fn can_search(&self) -> bool {
        let left = self.budget.get();
        self.budget.set(left.saturating_sub(self.graph.assets.len().max(3000)));
        left > 0
    }

    pub(super) fn pathspecs(&self, paths: &[impl AsRef<[u8]>]) -> String {
        escape::pathspecs(paths, self.is_at_root)
    }

    pub fn path(&self, finding: &Finding) -> &'e BStr {
        self.graph.path(finding.site.file)
    }

    pub fn place(&self, finding: &Finding) -> String {
        match finding.detail {
            Detail::Fault(fault) if fault.subject.is_some() => finding.from.id.to_string(),
            _ => self.graph.place(finding.site),
        }
    }

    /// The target's id where that is known, and otherwise the reference as written.
    pub fn target<'f>(&self, finding: &Finding<'f>) -> &'f BStr
    where
        'e: 'f,
    {
        match finding.detail {
            Detail::Missing(_, Whereabouts::Deleted(past, asset)) => past.graph.id(asset),
            Detail::Missing(_, Whereabouts::Unstaged(graph, asset)) => graph.id(asset),
            // A sidecar that outlived its asset still tells where that was.
            Detail::Missing(missing, _)
                if missing.path.is_some()
                    && missing.written == missing.wants[0].name
                    && missing.wants[0].space == Space::IDENTITY =>
            {
                self.graph.text(missing.path)
            }
            _ => finding.to.id,
        }
    }

    /// One sentence that stands alone.
    pub fn message(&self, finding: &Finding) -> String {
        let (from, to) = (finding.from.id, self.target(finding));
        match finding.detail {
            Detail::Missing(missing, whereabouts) => {
                let sentence = format!("{from} refers to {to}, which {}", self.fate(finding, missing, whereabouts));
                let is_worth_a_search = finding.status == Status::New && finding.rule == Rule::Dangling;
                match self.near(missing, whereabouts, is_worth_a_search) {
                    Some(near) => format!("{sentence}. {near}"),
                    None => sentence,
                }
            }
            Detail::LostSidecar(past, asset) => {
                let sidecars = bstr::join(" and ", self.lost_files(past, asset));
                format!("{from} has lost {}, and with it the id by which other assets find it", sidecars.as_bstr())
            }
            Detail::Loop(_) if from == to => format!("{from} needs itself ({})", finding.kind),
            Detail::Loop(_) => format!("{from} needs {to} ({}), which leads back to it", finding.kind),
            Detail::Clash(clash) if clash.first == clash.second => format!("the id {from} is declared more than once"),
            Detail::Clash(clash) => format!("{from} has the same {} as {to}: {}", clash.noun, finding.to.identity),
            Detail::Fault(fault) => fault.message.clone(),
            Detail::Unreadable(Note::NotInLfsStore, _) => {
                format!("the content of {} is in Git LFS and not here", self.path(finding))
            }
            Detail::Unreadable(Note::Absent, _) => {
                format!("the content of {} is not in this clone", self.path(finding))
            }
            Detail::Unreadable(_, why) => format!("{} cannot be read: {}", self.path(finding), self.graph.text(why)),
            Detail::LostProject => format!(
                "the file that marks its project is deleted, but {from} is still there and would no longer be checked"
            ),
            Detail::LostStart => {
                format!("{from} no longer names {to} or any other main scene, so the game cannot start")
            }
            Detail::Unreachable => format!("no root reaches {from}"),
        }
    }

    /// What became of a missing target, as the rest of a sentence about it.
    pub(super) fn fate(&self, finding: &Finding, missing: &Missing, whereabouts: Whereabouts) -> String {
        match (missing.excuse, whereabouts) {
            (Excuse::Stale(why), _) => format!("is not in the repository; that is harmless, since {why}"),
            (_, Whereabouts::Deleted(past, asset)) => match self.graph.counterpart(past.graph, asset) {
                Some(successor) if self.graph.id(successor) == past.graph.id(asset) => {
                    format!("no longer goes by {}", self.graph.text(missing.written))
                }
                Some(successor) => format!("has moved to {}", self.graph.id(successor)),
                None => "is deleted".into(),
            },
            (_, Whereabouts::Unstaged(..)) => "is on disk but not staged".into(),
            _ if finding.rule == Rule::UnknownTarget => "is not in the repository".into(),
            _ => "does not exist".into(),
        }
    }

    /// The files that an earlier snapshot had for an asset, and that this one lacks.
    pub(super) fn lost_files<'p>(&self, past: &Past<'p>, asset: AssetId) -> Vec<&'p BStr> {
        let declared_in =
            past.graph.asset(asset).traits.contains(Traits::DECLARED).then(|| past.graph.asset(asset).site.file);
        let paths = declared_in.into_iter().chain(past.graph.files_of(asset)).map(|file| past.graph.path(file));
        paths.filter(|path| self.graph.file_at(path).is_none()).collect()
    }

    pub(super) fn near(&self, missing: &Missing, whereabouts: Whereabouts, is_wanted: bool) -> Option<String> {
        let has_moved = matches!(whereabouts, Whereabouts::Deleted(past, asset) if self.graph.counterpart(past.graph, asset).is_some());
        if !is_wanted || has_moved || matches!(whereabouts, Whereabouts::Unstaged(..)) || !self.can_search() {
            return None;
        }
        let before = if let Whereabouts::Deleted(past, _) = whereabouts { Some(past.graph) } else { None };
        Some(match near(self.graph, missing, before)? {
            Near::Case(name) => format!("Did you mean {name}? It differs only in letter case."),
            Near::Similar(name) if before.is_some() => format!("Was it renamed to {name}?"),
            Near::Similar(name) => format!("Did you mean {name}?"),
        })
    }

    /// An untracked file on disk, with the untracked sidecars beside it.
    pub(super) fn untracked_at(&self, path: &[u8]) -> Vec<BString> {
        let folder = paths::folder(path);
        let listing =
            self.checkout.filter(|_| !paths::leaves_root(path)).and_then(|repo| repo.on_disk(folder)?.read_dir().ok());
        let files = listing.into_iter().flatten().flatten().filter(|entry| entry.path().is_file());
        let mut found: Vec<BString> =
            files.map(|entry| [folder, entry.file_name().as_encoded_bytes()].concat().into()).collect();
        let is_companion = |other: &BString| other == path || paths::without_extension(other) == path;
        found.retain(|other| is_companion(other) && self.graph.file_at(other).is_none());
        found.sort();
        if found.first().is_some_and(|first| first == path) { found } else { Vec::new() }
    }

    /// The chain by which the roots reach a finding's referrer, while the budget lasts.
    pub fn chain(&self, finding: &Finding) -> Option<Vec<String>> {
        let is_reached =
            matches!(finding.detail, Detail::Missing(..)) && self.graph.reach(finding.asset) >= Reach::Possible;
        (is_reached && self.can_search()).then(|| chain_text(self.graph, finding.asset))
    }

    pub(super) fn is_guessed(&self, asset: AssetId) -> bool {
        self.graph.steps_back(asset).any(|step| step.kind.strength == Strength::Guess)
    }
}
