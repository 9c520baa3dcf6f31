//! Commits and how they relate.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use bstr::ByteSlice;
use git2::{ErrorCode, Oid};

use super::{ObjectId, Repo};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Commit {
    id: Oid,
    pub tree: ObjectId,
}

impl Commit {
    pub fn short(&self) -> String {
        format!("{self}")[..10].to_owned()
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.id.fmt(formatter)
    }
}

impl From<git2::Commit<'_>> for Commit {
    fn from(commit: git2::Commit) -> Self {
        Self {
            id: commit.id(),
            tree: commit.tree_id().into(),
        }
    }
}

const DEEPEN: &str =
    "This clone is shallow: fetch more history with `git fetch --deepen=100` or `git fetch --unshallow`.";

impl Repo {
    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Commit>> {
        match self.git.head() {
            Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
            head => Ok(Some(
                head.and_then(|head| head.peel_to_commit())
                    .context("HEAD cannot be read; run `git fsck`")?
                    .into(),
            )),
        }
    }

    pub fn resolve(&self, revision: &str) -> Result<Commit> {
        let commit = self
            .git
            .revparse_single(revision)
            .and_then(|object| object.peel_to_commit());
        commit.map(Commit::from).map_err(|_| {
            let advice = if self.is_shallow() {
                DEEPEN
            } else {
                "Check the spelling, or run `git fetch`."
            };
            anyhow!("the revision `{revision}` names no commit in this repository.\n{advice}")
        })
    }

    pub fn is_shallow(&self) -> bool {
        self.git.is_shallow() || self.common_dir().join("shallow").exists()
    }

    /// The parents that this clone holds.
    pub fn parents(&self, commit: Commit) -> Vec<Commit> {
        let commit = self.git.find_commit(commit.id);
        commit
            .map(|commit| commit.parents().map(Commit::from).collect())
            .unwrap_or_default()
    }

    /// The parents that a commit records, also those that a shallow clone hides.
    pub fn parent_ids(&self, commit: Commit) -> Vec<String> {
        let commit = self.git.find_commit(commit.id);
        let lines = commit.iter().flat_map(|commit| commit.raw_header_bytes().lines());
        lines
            .filter_map(|line| Some(line.strip_prefix(b"parent ")?.to_str_lossy().into()))
            .collect()
    }

    pub fn subject(&self, commit: Commit) -> String {
        let commit = self.git.find_commit(commit.id).ok();
        let subject = commit.as_ref().and_then(|commit| commit.summary_bytes());
        subject.unwrap_or_default().to_str_lossy().into()
    }

    /// The newest commit that `revision` shares with any of `tips`.
    pub fn merge_base(&self, revision: &str, tips: &[Commit]) -> Result<Commit> {
        let named = self.resolve(revision)?;
        if tips
            .iter()
            .any(|tip| *tip == named || self.parent_ids(*tip).contains(&named.to_string()))
        {
            return Ok(named);
        }
        let ids: Vec<Oid> = [named].iter().chain(tips).map(|commit| commit.id).collect();
        let base = self.git.merge_base_many(&ids).map_err(|_| {
            let advice = if self.is_shallow() {
                DEEPEN
            } else {
                "Name the branch that this work started from."
            };
            anyhow!("the baseline `{revision}` shares no history with the judged commit.\n{advice}")
        })?;
        Ok(self.git.find_commit(base)?.into())
    }

    /// The commits whose work the next commit brings in: by a merge, a squash or a cherry-pick.
    pub fn merge_heads(&self) -> Vec<Commit> {
        let [merged, picked, squashed] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "SQUASH_MSG"]
            .map(|name| std::fs::read(self.git.path().join(name)).unwrap_or_default());
        let squashed = squashed
            .strip_prefix(b"Squashed commit of the following:\n\ncommit ")
            .and_then(|log| log.fields().next());
        let mut ids: Vec<String> = merged
            .lines()
            .chain(picked.lines())
            .chain(squashed)
            .map(|id| id.to_str_lossy().into())
            .collect();
        // A clean merge runs its hook before it writes MERGE_HEAD.
        ids.extend(
            std::env::vars_os().filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned())),
        );
        ids.sort();
        ids.dedup();
        ids.iter().filter_map(|id| self.resolve(id).ok()).collect()
    }

    /// The commit that last changed `path`, from `tip` back. `None` if the path is absent, or if a
    /// shallow clone ends first.
    pub fn last_writer(&self, tip: Commit, path: &str) -> Option<Commit> {
        let version = |commit: &Commit| {
            let tree = self.git.find_tree(self.oid(commit.tree).ok()?).ok()?;
            tree.get_path(Path::new(path)).ok().map(|entry| entry.id())
        };
        let current = version(&tip)?;
        let mut writer = tip;
        loop {
            let parents = self.parents(writer);
            match parents.iter().find(|parent| version(parent) == Some(current)) {
                Some(parent) => writer = *parent,
                None if parents.is_empty() && self.is_cut_off(writer) => return None,
                None => return Some(writer),
            }
        }
    }

    /// Whether a shallow clone hides this commit's parents.
    pub fn is_cut_off(&self, commit: Commit) -> bool {
        let boundary = std::fs::read_to_string(self.common_dir().join("shallow")).unwrap_or_default();
        boundary.contains(&commit.to_string())
    }

    /// The first-parent commits of `A..B` or of one revision, newest first.
    pub fn first_parents(&self, range: &str, most: usize) -> Result<Vec<Commit>> {
        let or_head = |revision: &str| self.resolve(if revision.is_empty() { "HEAD" } else { revision });
        let Some((start, end)) = range.split_once("..") else {
            let older = |commit: &Commit| self.parents(*commit).first().copied();
            return Ok(std::iter::successors(Some(or_head(range)?), older).take(most).collect());
        };
        let mut walk = self.git.revwalk()?;
        walk.simplify_first_parent()?;
        walk.set_sorting(git2::Sort::TOPOLOGICAL)?;
        // Of `A...B`, only B's side is one line of commits.
        walk.push(or_head(end.trim_start_matches('.'))?.id)?;
        walk.hide(or_head(start)?.id)?;
        walk.take(most)
            .map(|id| Ok(self.git.find_commit(id?)?.into()))
            .collect()
    }
}
