//! One finding in words.

use std::cell::Cell;

use bstr::{BStr, BString};

use super::escape;
use super::near::{Near, near};
use crate::graph::{AssetId, Graph, Missing, Reach, Reference};
use crate::paths;
use crate::rules::{self, Detail, Finding, Rule, Status, Whereabouts};
use crate::snapshot::{Blobs, Repo};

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
    let ids = |steps: &[Reference]| {
        steps
            .iter()
            .map(|step| graph.id(step.to).to_string())
            .collect::<Vec<_>>()
    };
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
        Self {
            graph,
            blobs,
            checkout: is_checked_out.then_some(repo),
            is_at_root,
            budget: Cell::new(SEARCH_BUDGET),
        }
    }

    /// The same, for a finding in another snapshot.
    pub fn about(&self, graph: &'e Graph<'e>) -> Self {
        Self {
            graph,
            blobs: self.blobs,
            checkout: None,
            is_at_root: self.is_at_root,
            budget: Cell::new(0),
        }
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
        rules::target(self.graph, finding)
    }

    /// The rule's sentence, and what a broken reference may have meant.
    pub fn message(&self, finding: &Finding) -> String {
        let sentence = finding.message(self.graph);
        let Detail::Missing(missing, whereabouts) = finding.detail else {
            return sentence;
        };

        let is_worth_a_search = finding.status == Status::New && finding.rule == Rule::Dangling;
        match self.near(missing, whereabouts, is_worth_a_search) {
            Some(near) => format!("{sentence}. {near}"),
            None => sentence,
        }
    }

    pub(super) fn near(&self, missing: &Missing, whereabouts: Whereabouts, is_wanted: bool) -> Option<String> {
        let has_moved = matches!(whereabouts, Whereabouts::Deleted(past, asset) if self.graph.counterpart(past.graph, asset).is_some());
        if !is_wanted || has_moved || matches!(whereabouts, Whereabouts::Unstaged(..)) || !self.can_search() {
            return None;
        }
        let before = if let Whereabouts::Deleted(past, _) = whereabouts {
            Some(past.graph)
        } else {
            None
        };
        Some(match near(self.graph, missing, before)? {
            Near::Case(name) => format!("Did you mean {name}? It differs only in letter case."),
            Near::Similar(name) if before.is_some() => format!("Was it renamed to {name}?"),
            Near::Similar(name) => format!("Did you mean {name}?"),
        })
    }

    /// An untracked file on disk, with the untracked sidecars beside it.
    pub(super) fn untracked_at(&self, path: &[u8]) -> Vec<BString> {
        let folder = paths::folder(path);
        let listing = self
            .checkout
            .filter(|_| !paths::leaves_root(path))
            .and_then(|repo| repo.on_disk(folder)?.read_dir().ok());
        let files = listing
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.path().is_file());
        let mut found: Vec<BString> = files
            .map(|entry| [folder, entry.file_name().as_encoded_bytes()].concat().into())
            .collect();
        let is_companion = |other: &BString| other == path || paths::without_extension(other) == path;
        found.retain(|other| is_companion(other) && self.graph.file_at(other).is_none());
        found.sort();
        if found.first().is_some_and(|first| first == path) {
            found
        } else {
            Vec::new()
        }
    }

    /// The chain by which the roots reach a finding's referrer, while the budget lasts.
    pub fn chain(&self, finding: &Finding) -> Option<Vec<String>> {
        let is_reached =
            matches!(finding.detail, Detail::Missing(..)) && self.graph.reach(finding.asset) >= Reach::Possible;
        (is_reached && self.can_search()).then(|| chain_text(self.graph, finding.asset))
    }

    pub(super) fn is_guessed(&self, asset: AssetId) -> bool {
        self.graph.steps_back(asset).any(|step| !step.kind.is_sure())
    }
}
