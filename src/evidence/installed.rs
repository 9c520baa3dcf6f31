//! Reads the packages that the editor has unpacked on this machine, and the assets that git ignores.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::record::{IGNORED_ASSETS, Mark, Record, mark};
use crate::paths::Extension;
use crate::readers::{Game, Wanted};
use crate::snapshot::{Repo, replace_file};
use crate::store::hash_of;

pub struct Installed<'i> {
    repo: &'i Repo,
    game: &'i Game<'i>,
    folder: PathBuf,
}

impl<'i> Installed<'i> {
    /// `None` where the editor has not run.
    pub fn find(repo: &'i Repo, game: &'i Game) -> Option<Self> {
        let folder = repo.on_disk(&[&game.project.root, game.packages.unpacked_folder.as_bytes()].concat())?;
        folder.is_dir().then_some(Self { repo, game, folder })
    }

    /// Reading every file takes a second or so, so each half is kept in `cache_folder` until what it was read from changes.
    pub fn read(&self, wanted: &Wanted, cache_folder: Option<&Path>) -> Option<Record> {
        let cache = |name: &str| {
            cache_folder.map(|folder| folder.join(format!("{name}-{:016x}", hash_of(&self.game.project.root))))
        };

        let mut folders: Vec<PathBuf> = self
            .folder
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .collect();
        folders.sort();
        let key = (&wanted.fingerprint, wanted.has_lock, stamps(&folders));
        let mut record = cached(cache("packages"), key, || self.scan_packages(wanted, &folders));

        let ignored = self
            .repo
            .ignored_beneath(&[&self.game.project.root, self.game.packages.assets_folder.as_bytes()].concat());
        if !ignored.is_empty() {
            let defining = ignored.iter().filter(|path| self.may_define(path));
            let files: Vec<PathBuf> = defining.filter_map(|path| self.repo.on_disk(path)).collect();
            let scan = || Record {
                packages: [(IGNORED_ASSETS.into(), self.marks_of(&files))].into(),
                ..Record::default()
            };
            record
                .packages
                .extend(cached(cache("ignored"), stamps(&files), scan).packages);
        }
        Some(record)
    }

    fn scan_packages(&self, wanted: &Wanted, folders: &[PathBuf]) -> Record {
        let packages = self.game.packages;
        let (mut files, mut exact) = (BTreeMap::<String, Vec<PathBuf>>::new(), Vec::new());

        for folder in folders {
            let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
            let description = std::fs::read(folder.join(packages.description_file)).unwrap_or_default();
            let (name, is_wanted_version) = (packages.identify)(&folder_name, &description, wanted);
            exact.extend(is_wanted_version.then(|| name.clone()));

            // Another version still shows which names the package has had, though not that it has no others.
            if wanted.includes(name.as_bytes()) {
                let is_imported = |entry: &walkdir::DirEntry| {
                    entry.depth() == 0 || !(packages.is_skipped)(entry.file_name().as_encoded_bytes())
                };
                let found = WalkDir::new(folder).into_iter().filter_entry(is_imported).flatten();
                let defining = found.filter(|entry| self.may_define(entry.file_name().as_encoded_bytes()));
                files
                    .entry(name)
                    .or_default()
                    .extend(defining.map(walkdir::DirEntry::into_path));
            }
        }

        let is_complete = wanted
            .packages
            .iter()
            .all(|(name, _)| exact.iter().any(|found| found == name));
        let lock = if is_complete {
            wanted.fingerprint.clone()
        } else {
            String::new()
        };
        Record {
            lock,
            packages: files
                .into_iter()
                .map(|(name, files)| (name, self.marks_of(&files)))
                .collect(),
        }
    }

    fn may_define(&self, path: &[u8]) -> bool {
        self.game
            .packages
            .defining_extensions
            .contains(&Extension::of(path).as_str())
    }

    fn marks_of(&self, files: &[PathBuf]) -> String {
        let name_defined_by = self.game.packages.name_defined_by;
        let mark_of = |file: &PathBuf| {
            Some(mark(&name_defined_by(
                file.extension()?.to_str()?,
                &std::fs::read(file).ok()?,
            )?))
        };

        let mut marks: Vec<Mark> = files.par_iter().filter_map(mark_of).collect();
        marks.sort_unstable();
        marks.dedup();
        marks.as_flattened().to_str_lossy().into_owned()
    }
}

/// Changes when any of these does.
fn stamps(paths: &[PathBuf]) -> impl Hash {
    let stamp = |path: &PathBuf| path.metadata().ok().map(|found| (found.len(), found.modified().ok()));
    (paths, paths.iter().map(stamp).collect::<Vec<_>>())
}

fn cached(path: Option<PathBuf>, key: impl Hash, scan: impl FnOnce() -> Record) -> Record {
    let seal = |record: &Record| hash_of((env!("ASSETGATE_BUILD"), &key, &record.lock, &record.packages));
    let stored = path
        .as_ref()
        .and_then(|path| serde_json::from_slice::<(u64, Record)>(&std::fs::read(path).ok()?).ok());
    if let Some((_, record)) = stored.filter(|(sealed, record)| *sealed == seal(record)) {
        return record;
    }

    let record = scan();
    if let (Some(path), Ok(json)) = (path, serde_json::to_vec(&(seal(&record), &record))) {
        // A cache that cannot be written costs time and nothing else.
        let _ = replace_file(&path, &json);
    }
    record
}
