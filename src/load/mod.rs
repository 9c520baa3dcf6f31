//! Brings snapshots into the store, reading only what no earlier run has read.

mod classify;
mod extract;
mod patch;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use bstr::BString;

use crate::config::Config;
use crate::snapshot::{Blobs, Change, Commit, ObjectId, Repo, StagedChanges};
use crate::store::{Inventory, Store, cache, hash_of};

pub struct Loader<'r> {
    pub repo: &'r Repo,
    pub blobs: Blobs<'r>,
    pub store: Store,
    /// Set by `--config`.
    config_path: Option<BString>,
    /// A config that git does not track, laid over every snapshot.
    outside_config: Option<Change>,
    cache_path: Option<PathBuf>,
    /// The tree that other snapshots are patched from, and that the cache keeps.
    base_tree: Option<ObjectId>,
    base: Arc<Inventory>,
    walked: Vec<(Commit, Arc<Inventory>)>,
    /// An estimate of the time that an up-to-date cache would have saved this run.
    avoidable_nanos: u64,
}

/// The index, with the commit that it would follow.
pub struct Index {
    pub inventory: Arc<Inventory>,
    pub conflicts: Vec<BString>,
}

impl<'r> Loader<'r> {
    pub fn new(repo: &'r Repo, config: Option<&Path>, use_cache: bool) -> Result<Self> {
        let typed = |path: &Path| crate::paths::typed(b"", path.as_os_str().as_encoded_bytes());
        let config_path = config.map(|path| repo.path_from_root(path).unwrap_or_else(|| typed(path)));
        let name = config_path
            .as_ref()
            .map_or("store".into(), |path| format!("store-{:02x}", hash_of(path) % 4));
        Ok(Self {
            repo,
            blobs: repo.blobs()?,
            store: Store::default(),
            config_path,
            outside_config: None,
            cache_path: use_cache.then(|| repo.common_dir().join("assetgate").join(name)),
            base_tree: None,
            base: Arc::default(),
            walked: Vec::new(),
            avoidable_nanos: 0,
        })
    }

    pub fn cache_folder(&self) -> Option<&Path> {
        self.cache_path.as_deref()?.parent()
    }

    /// Starts from the cache, and moves on to `commit`, near which all other snapshots lie.
    pub fn start_at(&mut self, commit: Option<Commit>) -> Result<()> {
        match self.cache_path.as_deref().and_then(cache::load) {
            Some(cached) => {
                self.store = cached.store;
                if let Some(restored) = self.restore(cached.files) {
                    self.base_tree = cached.tree;
                    self.base = Arc::new(restored);
                    self.retry_absent_content()?;
                }
            }
            None => self.avoidable_nanos = u64::MAX / 2,
        }
        self.move_to(commit)
    }

    pub fn move_to(&mut self, commit: Option<Commit>) -> Result<()> {
        let tree = commit.map(|commit| commit.tree);
        let changes = self.repo.tree_changes(self.base_tree, tree).or_else(|_| {
            // Git may have collected the cached tree.
            (self.base_tree, self.base) = Default::default();
            self.repo.tree_changes(None, tree)
        })?;
        self.avoidable_nanos += changes.len() as u64 * 30_000;
        self.base = self.patch(&self.base.clone(), changes)?;
        self.base_tree = tree;
        Ok(())
    }

    /// `None` is the empty snapshot before the first commit.
    pub fn commit(&mut self, commit: Option<Commit>) -> Result<Arc<Inventory>> {
        if let Some((_, inventory)) = self.walked.iter().find(|(walked, _)| Some(*walked) == commit) {
            return Ok(inventory.clone());
        }
        let changes = self
            .repo
            .tree_changes(self.base_tree, commit.map(|commit| commit.tree))?;
        let inventory = self.patch(&self.base.clone(), changes)?;
        self.with_outside_config(inventory)
    }

    /// Moves along neighbouring commits, each patched from the one before, and keeps them at hand.
    pub fn walk(&mut self, commits: &[Commit]) -> Result<()> {
        self.walked.clear();
        for commit in commits {
            self.move_to(Some(*commit))?;
            let inventory = self.with_outside_config(self.base.clone())?;
            self.walked.push((*commit, inventory));
        }
        Ok(())
    }

    /// Reads the index while the cache loads. Use it in place of `start_at`.
    pub fn start_at_index(&mut self, head: Option<Commit>) -> Result<Index> {
        let reader = self.repo.index_reader(head.map(|head| head.tree))?;
        let (staged, started) = std::thread::scope(|scope| {
            let staged = scope.spawn(|| reader.read());
            let started = self.start_at(head);
            (
                staged.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                started,
            )
        });
        started?;
        let base = self.base.clone();
        let listing = base
            .files
            .iter()
            .map(|file| (&**self.store.names.text(file.path), self.store.entry(file)));
        let StagedChanges { changes, conflicts } = staged?.changes(listing);
        Ok(Index {
            inventory: self.patch(&base, changes)?,
            conflicts,
        })
    }

    /// Falls back on the disk for a `--config` file that the judged snapshot lacks.
    pub fn find_config(&mut self, judged: Arc<Inventory>, typed: Option<&Path>) -> Result<Arc<Inventory>> {
        if let (Some(path), Some(typed)) = (&self.config_path, typed)
            && self.store.file_at(&judged.files, path).is_none()
        {
            if !typed.is_file() {
                bail!(
                    "the config {} does not exist. Check the path after `--config`.",
                    typed.display()
                );
            }
            self.outside_config = Some(Change {
                path: path.clone(),
                entry: Some(self.repo.read_from_disk(typed)?),
            });
        }
        self.with_outside_config(judged)
    }

    fn with_outside_config(&mut self, inventory: Arc<Inventory>) -> Result<Arc<Inventory>> {
        self.patch(&inventory, Vec::from_iter(self.outside_config.clone()))
    }

    /// The same snapshot, with one file given this content.
    pub fn with_content(&mut self, inventory: &Arc<Inventory>, path: &[u8], content: &[u8]) -> Result<Arc<Inventory>> {
        self.patch(
            inventory,
            vec![Change {
                path: path.into(),
                entry: Some(self.repo.hold(content)?),
            }],
        )
    }

    /// The same files, read under other settings.
    pub fn reconfigured(&mut self, inventory: &Inventory, config: &Arc<Config>) -> Result<Arc<Inventory>> {
        let mut other = Inventory {
            config: config.clone(),
            ..inventory.clone()
        };
        self.classify_all(&mut other)?;
        Ok(Arc::new(other))
    }

    /// The cache's next write, if it would save more time than it takes. It can run on any thread.
    pub fn cache_write(&self) -> impl FnOnce() + Send + '_ {
        let (store, tree, files) = (&self.store, self.base_tree, &self.base.files);
        let write_nanos = 1_000_000 + store.weight() as u64 * 15;
        let path = self
            .cache_path
            .as_deref()
            .filter(|_| self.avoidable_nanos > write_nanos);
        move || {
            let Some(path) = path else { return };
            // A cache that cannot be written costs time and nothing else.
            let _ = if store.weight() > store.weight_of(files) * 2 + 20_000 && !files.is_empty() {
                let mut files = files.clone();
                cache::save(path, &store.only(&mut files), tree, &files)
            } else {
                cache::save(path, store, tree, files)
            };
        }
    }
}
