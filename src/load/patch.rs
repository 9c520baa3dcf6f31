//! Turns one snapshot's inventory into another's.

use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;

use super::Loader;
use crate::config::{self, Config, Settings};
use crate::readers::manifest;
use crate::snapshot::Change;
use crate::store::{File, Inventory, Note, Role};

impl Loader<'_> {
    /// Gives back `from` itself if nothing changes, so that equal snapshots are linked once.
    pub fn patch(&mut self, from: &Arc<Inventory>, changes: Vec<Change>) -> Result<Arc<Inventory>> {
        if changes.is_empty() {
            return Ok(from.clone());
        }
        let mut files = Vec::with_capacity(from.files.len() + changes.len());
        let mut added = Vec::new();
        let mut rest = from.files.as_slice();
        let mut lost_roles = Role::empty();
        let touches_config = changes
            .iter()
            .any(|change| self.config_paths().any(|path| change.path == path));
        for change in changes {
            let found = self.store.position(rest, &change.path);
            let (Ok(before) | Err(before)) = found;
            files.extend_from_slice(&rest[..before]);
            lost_roles |= found.map_or(Role::empty(), |old| rest[old].role);
            rest = &rest[before + usize::from(found.is_ok())..];
            if let Some(entry) = change.entry {
                added.push(files.len());
                let (path, object) = (self.store.names.intern(&change.path), self.store.add_object(entry.id));
                files.push(File {
                    path,
                    object,
                    role: Role::of(entry.mode),
                    ..File::default()
                });
            }
        }
        files.extend_from_slice(rest);
        let Inventory {
            projects,
            config,
            config_error,
            ..
        } = &**from;
        let mut inventory = Inventory {
            files,
            projects: projects.clone(),
            config: config.clone(),
            config_error: config_error.clone(),
        };
        if touches_config {
            self.read_config(&mut inventory)?;
        }
        let config_path = |files: &[File]| self.config_position(files).map(|position| files[position].path);
        let config_moved = config_path(&inventory.files) != config_path(&from.files);
        if inventory.config.settings != from.config.settings || config_moved {
            self.classify_all(&mut inventory)?;
        } else {
            self.classify_added(&mut inventory, &added, lost_roles.contains(Role::MARKER))?;
        }
        Ok(Arc::new(inventory))
    }

    fn config_paths(&self) -> impl Iterator<Item = &[u8]> {
        let usual = [config::DEFAULT_PATH, config::CAPITALISED_PATH].map(str::as_bytes);
        self.config_path
            .iter()
            .map(|path| path.as_slice())
            .chain(usual.into_iter().filter(|_| self.config_path.is_none()))
    }

    pub(super) fn config_position(&self, files: &[File]) -> Option<usize> {
        self.config_paths()
            .find_map(|path| self.store.position(files, path).ok())
    }

    fn read_config(&mut self, inventory: &mut Inventory) -> Result<()> {
        for path in self.config_paths() {
            if let Ok(position) = self.store.position(&inventory.files, path) {
                let file = &mut inventory.files[position];
                file.role.remove(Role::CONFIG);
            }
        }
        if let Some(position) = self.config_position(&inventory.files) {
            inventory.files[position].role |= Role::CONFIG;
            self.extract(inventory, vec![(position, &manifest::CONFIG)])?;
        }
        self.apply_config(inventory);
        Ok(())
    }

    /// An invalid config leaves the defaults in place, with the reason beside them.
    fn apply_config(&self, inventory: &mut Inventory) {
        let read = |file: &File| -> Result<Config> {
            let text = |name| self.store.names.text(name);
            for remark in self.store.notes(file.record) {
                match remark.note {
                    Note::Malformed | Note::Unsupported => anyhow::bail!("{}", text(remark.text)),
                    Note::NotInLfsStore => {
                        anyhow::bail!("its content is in Git LFS and not here. Run `git lfs fetch`.")
                    }
                    Note::Absent => anyhow::bail!("its content is not in this clone. Run `git fetch --refetch`."),
                    _ => {}
                }
            }
            let settings = manifest::settings(&self.store, file).unwrap_or_default();
            Config::new(serde_json::from_slice::<Settings>(text(settings).as_bytes())?)
        };
        let file = self
            .config_position(&inventory.files)
            .map(|position| &inventory.files[position]);
        let config = file.map_or(Ok(Config::default()), |file| {
            read(file).map_err(|error| format!("the config {} is invalid: {error:#}", self.store.names.text(file.path)))
        });
        inventory.config_error = config.as_ref().err().cloned();
        inventory.config = Arc::new(config.unwrap_or_default());
    }

    /// Rebuilds around cached files what the cache leaves out. `None` if they were read for another config file.
    pub(super) fn restore(&self, files: Vec<File>) -> Option<Inventory> {
        if files.iter().position(|file| file.role.contains(Role::CONFIG)) != self.config_position(&files) {
            return None;
        }
        let mut inventory = Inventory {
            files,
            ..Inventory::default()
        };
        self.apply_config(&mut inventory);
        inventory.projects = self.discover(&inventory).into();
        Some(inventory)
    }

    /// Content that was absent when it was cached may have arrived since.
    pub(super) fn retry_absent_content(&mut self) -> Result<()> {
        let waiting = self.base.files.iter().filter(|file| {
            file.role.contains(Role::NOTED)
                && [file.record, file.marker_record]
                    .iter()
                    .any(|record| self.may_have_arrived(*record))
        });
        let change = |file: &File| Change {
            path: self.store.names.text(file.path).into(),
            entry: Some(self.store.entry(file)),
        };
        let changes: Vec<Change> = waiting.map(change).collect();
        self.base = self.patch(&self.base.clone(), changes)?;
        Ok(())
    }
}
