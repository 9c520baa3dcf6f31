//! Writes and stages the files that a team commits.

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};

use crate::gate::{Comparison, Ledger};
use crate::graph::Graph;
use crate::snapshot::{Repo, replace_file};

/// Files that are written only once all of them are known to be writable.
#[derive(Default)]
pub struct OutFiles(pub Vec<(String, String)>);

impl OutFiles {
    pub fn add(&mut self, path: &str, content: String) {
        self.0.push((path.into(), content));
    }

    pub fn check(&self, repo: &Repo) -> Result<()> {
        for (path, _) in &self.0 {
            if repo.writable(path.as_bytes())?.is_dir() {
                bail!("{path} is a folder. Name another file under `out` in the config.");
            }
            if let Some(rule) = repo.ignore_rule(path.as_bytes()) {
                bail!(
                    "git ignores {path} (by {rule}), so it cannot be committed.\n\
                     Remove that rule, add `!/out/` below it, or name other paths under `out` in the config."
                );
            }
        }
        repo.require_unlocked_index()
    }

    pub fn write_and_stage(&self, repo: &Repo) -> Result<()> {
        self.check(repo)?;
        for (path, content) in &self.0 {
            replace_file(&repo.writable(path.as_bytes())?, content.as_bytes())?;
        }
        repo.stage(
            &self
                .0
                .iter()
                .map(|(path, _)| BString::from(path.as_str()))
                .collect::<Vec<_>>(),
        )
    }

    pub fn paths(&self) -> String {
        self.0
            .iter()
            .map(|(path, _)| path.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// Git could not bring back an untracked file that only shares a report's name.
pub fn require_replaceable(repo: &Repo, comparison: &Comparison, graph: &Graph, path: &str) -> Result<()> {
    let is_tracked = graph.file_at(path.as_bytes()).is_some()
        || comparison.subject.conflicts.iter().any(|conflict| conflict == path);
    let on_disk = if is_tracked {
        Vec::new()
    } else {
        std::fs::read(repo.writable(path.as_bytes())?).unwrap_or_default()
    };
    if !on_disk.is_empty() && !on_disk.contains_str("\"nodeCount\"") {
        bail!(
            "{path} is no report, and this would overwrite it.\nMove it, or name another file under `out` in the config."
        );
    }
    Ok(())
}

/// People write reasons into the ledger by hand, and an unstaged one must not be overwritten.
pub fn require_no_unstaged_entries(repo: &Repo, comparison: &Comparison, new_content: &str) -> Result<()> {
    let path = &comparison.subject.inventory.config.settings.out.accepted;
    let is_conflicted = comparison
        .subject
        .conflicts
        .iter()
        .any(|conflict| conflict == path.as_str());
    let Some(on_disk) = std::fs::read(repo.writable(path.as_bytes())?)
        .ok()
        .filter(|_| !is_conflicted)
    else {
        return Ok(());
    };
    let kept = [
        comparison.ledger.entries.clone(),
        Ledger::parse(new_content.as_bytes())?,
    ]
    .concat();
    let kept: foldhash::HashSet<_> = kept.iter().collect();
    if !Ledger::parse(&on_disk).is_ok_and(|entries| entries.iter().all(|entry| kept.contains(entry))) {
        bail!(
            "{path} has unstaged edits, which this would overwrite.\nStage them with `git add`, or drop them with `git restore`."
        );
    }
    Ok(())
}
