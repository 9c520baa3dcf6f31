//! Reads the packages that the editor has unpacked into `Library/PackageCache`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::classify::is_ignored;
use super::packages::{IGNORED_ASSETS, Mark, Record, Wanted, mark};
use super::{Tag, sources, yaml};
use crate::config::Fields;
use crate::readers::Extraction;
use crate::readers::json::Value;
use crate::snapshot::{Repo, replace_file};
use crate::store::{Facts, Project, hash_of};

pub fn folder(repo: &Repo, game: &Project) -> Option<PathBuf> {
    repo.on_disk(&[game.root.as_slice(), b"Library/PackageCache"].concat()).filter(|folder| folder.is_dir())
}

/// Reading every meta takes a second or so, so the result is kept in `cache_folder` until a package changes.
pub fn read(repo: &Repo, game: &Project, wanted: &Wanted, cache_folder: Option<&Path>) -> Option<Record> {
    let mut folders: Vec<PathBuf> = folder(repo, game)?.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
    folders.sort();
    let stamps: Vec<_> =
        folders.iter().map(|folder| folder.metadata().and_then(|folder| folder.modified()).ok()).collect();
    let key = hash_of((env!("ASSETGATE_BUILD"), &wanted.fingerprint, wanted.has_lock, &folders, stamps));
    let seal = |record: &Record| hash_of((key, &record.lock, &record.packages));
    let cache = cache_folder.map(|folder| folder.join(format!("packages-{:016x}", hash_of(&game.root))));
    let cached =
        cache.as_ref().and_then(|path| serde_json::from_slice::<(u64, Record)>(&std::fs::read(path).ok()?).ok());
    if let Some((_, record)) = cached.filter(|(sealed, record)| *sealed == seal(record)) {
        return Some(record);
    }
    let record = scan(repo, game, wanted, &folders);
    if let (Some(path), Ok(json)) = (cache, serde_json::to_vec(&(seal(&record), &record))) {
        // A cache that cannot be written costs time and nothing else.
        let _ = replace_file(&path, &json);
    }
    Some(record)
}

fn scan(repo: &Repo, game: &Project, wanted: &Wanted, folders: &[PathBuf]) -> Record {
    let mut files: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    let mut exact = Vec::new();
    for folder in folders {
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let (name, suffix) = folder_name.split_once('@').unwrap_or((&folder_name, ""));
        let version =
            wanted.packages.iter().find(|(other, _)| *other == name).map(|(_, version)| version.to_str_lossy());
        // Another version still shows which GUIDs the package has had, though not that it has no others.
        if version.is_some_and(|version| is_version(folder, suffix, &version)) {
            exact.push(name.to_owned());
        }
        if wanted.includes(name.as_bytes()) {
            let is_imported =
                |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_ignored(entry.file_name().as_encoded_bytes());
            files.entry(name.into()).or_default().extend(
                WalkDir::new(folder).into_iter().filter_entry(is_imported).flatten().map(walkdir::DirEntry::into_path),
            );
        }
    }
    let is_complete = wanted.packages.iter().all(|(name, _)| exact.iter().any(|found| found == name));
    let ignored = repo.ignored_beneath(&[game.root.as_slice(), b"Assets"].concat());
    if !ignored.is_empty() {
        files.insert(IGNORED_ASSETS.into(), ignored.iter().filter_map(|path| repo.on_disk(path)).collect());
    }
    let marks_of = |files: Vec<PathBuf>| {
        let mut marks: Vec<Mark> = files.par_iter().filter_map(|file| mark_of(file)).collect();
        marks.sort_unstable();
        marks.dedup();
        marks.as_flattened().to_str_lossy().into_owned()
    };
    let lock = if is_complete { wanted.fingerprint.clone() } else { String::new() };
    Record { lock, packages: files.into_iter().map(|(name, files)| (name, marks_of(files))).collect() }
}

/// A folder ends in the version or, from Unity 6 and for git packages, in a hash.
fn is_version(folder: &Path, suffix: &str, version: &str) -> bool {
    let declared = || {
        Some(
            Value::parse(&std::fs::read(folder.join("package.json")).ok()?)
                .ok()?
                .get("version")?
                .as_str()?
                .into_owned(),
        )
    };
    let is_number = version.starts_with(|first: char| first.is_ascii_digit()) && version.contains('.');
    !is_number || suffix == version || !suffix.contains('.') && declared().is_none_or(|declared| declared == version)
}

/// The mark of the GUID or the assembly name that a file defines.
fn mark_of(file: &Path) -> Option<Mark> {
    let format = match file.extension()?.to_str()? {
        "meta" => &yaml::META,
        "asmdef" => &sources::ASSEMBLY,
        _ => return None,
    };
    let mut out = Extraction { facts: Facts::default(), fields: &Fields::default() };
    // A damaged file may still have given its name.
    let _ = format.read(&std::fs::read(file).ok()?, &mut out);
    let (_, _, name, _) =
        out.facts.iter().find(|(tag, ..)| matches!(Tag::from_repr(*tag), Some(Tag::Guid | Tag::Assembly)))?;
    Some(mark(name))
}
