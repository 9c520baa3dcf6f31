//! The snapshot that is judged, and the reasons why it may not be.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use bstr::BString;

use crate::config;
use crate::graph::Graph;
use crate::load::Loader;
use crate::readers::ENGINES;
use crate::rules::Rule;
use crate::snapshot::{Commit, Repo};
use crate::store::{Inventory, Store};

#[derive(Clone, Copy, PartialEq)]
pub enum Target<'t> {
    Index,
    /// The index, in which the files that `update` writes may be in conflict.
    IndexForUpdate,
    Worktree,
    Revision(&'t str),
}

#[derive(Clone)]
pub struct Subject {
    pub inventory: Arc<Inventory>,
    /// The judged commit, or the one that the index follows.
    pub tip: Option<Commit>,
    pub is_commit: bool,
    pub is_worktree: bool,
    pub conflicts: Vec<BString>,
}

impl Subject {
    pub fn load(loader: &mut Loader, target: Target, config: Option<&Path>) -> Result<Self> {
        let repo = loader.repo;
        let mut subject = if let Target::Revision(revision) = target {
            let commit = repo.resolve(revision)?;
            loader.start_at(Some(commit))?;
            Self::of_commit(loader, commit)?
        } else {
            let tip = repo.head()?;
            let index = loader.start_at_index(tip)?;
            let is_worktree = target == Target::Worktree;
            let inventory = if is_worktree {
                loader.patch(&index.inventory, repo.worktree_changes()?)?
            } else {
                index.inventory
            };
            Self {
                inventory,
                tip,
                is_commit: false,
                is_worktree,
                conflicts: index.conflicts,
            }
        };
        subject.inventory = loader.find_config(subject.inventory, config)?;
        let is_ours =
            |path: &&BString| target == Target::IndexForUpdate && subject.inventory.config.settings.out.contains(path);
        let conflicts: Vec<&BString> = subject
            .conflicts
            .iter()
            .filter(|path| !is_ours(path) && !subject.is_worktree)
            .collect();
        if let Some(first) = conflicts.first() {
            let out = &subject.inventory.config.settings.out;
            let advice = match conflicts.iter().all(|path| out.contains(path)) {
                true => "Run `assetgate update`, which resolves them.",
                false => "Resolve them and stage the result with `git add`; `git status` lists them.",
            };
            bail!(
                "the index has unresolved merge conflicts in {}, such as {first}.\n{advice}",
                crate::text::count(conflicts.len(), "file")
            );
        }
        if let Some(error) = &subject.inventory.config_error {
            bail!("{error}");
        }
        require_known_rules(&loader.store, &subject.inventory)?;
        Ok(subject)
    }

    pub fn of_commit(loader: &mut Loader, commit: Commit) -> Result<Self> {
        let inventory = loader.commit(Some(commit))?;
        Ok(Self {
            inventory,
            tip: Some(commit),
            is_commit: true,
            is_worktree: false,
            conflicts: Vec::new(),
        })
    }

    /// Finding nothing to check is never a pass.
    pub fn is_judgeable(&self, graph: &Graph) -> bool {
        let has_project = graph.inventory.projects.len() > 1 || !graph.assets.is_empty();
        graph.links.obstacles.is_empty() && (has_project || !graph.links.damaged.is_empty())
    }

    pub fn require_judgeable(&self, graph: &Graph, repo: &Repo) -> Result<()> {
        if let Some(obstacle) = graph.links.obstacles.first() {
            bail!("{obstacle}");
        }
        if self.is_judgeable(graph) {
            return Ok(());
        }
        let files: Vec<&str> = ENGINES.iter().map(|reader| reader.project_file()).collect();
        let config = config::DEFAULT_PATH;
        let is_unstaged = graph.file_at(config.as_bytes()).is_none()
            && repo.on_disk(config.as_bytes()).is_some_and(|path| path.exists());
        let advice = match is_unstaged {
            true => format!("{config} is on disk but not staged: run `git add {config}`."),
            false => format!("Stage your project with `git add`, or declare assets in {config} and stage that."),
        };
        bail!(
            "no project found in {}: no {}, and no assets in a config.\n{advice}",
            self.name(),
            files.join(", no ")
        )
    }

    pub fn name(&self) -> String {
        match self.tip {
            Some(commit) if self.is_commit => format!("commit {}", commit.short()),
            _ if self.is_worktree => "the working tree".into(),
            _ => "the index".into(),
        }
    }
}

/// The config is read before the rules are known, and holds their ids as text.
fn require_known_rules(store: &Store, inventory: &Inventory) -> Result<()> {
    for id in inventory.config.settings.rules.0.keys() {
        if let Err(error) = Rule::try_from(id.clone()) {
            let config = inventory.config_file().map(|file| inventory.files[file as usize]);
            let path = config.map_or(config::DEFAULT_PATH.into(), |file| store.names.text(file.path));
            bail!("the config {path} is invalid: in `rules`: {error}");
        }
    }
    Ok(())
}
