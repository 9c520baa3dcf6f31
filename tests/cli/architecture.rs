//! The source keeps the shape that docs/architecture.md describes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use petgraph::graphmap::DiGraphMap;

use crate::support::PROJECT;

/// Each stage may use those before it.
const STAGES: &str = "text paths progress snapshot config store graph linker readers evidence assemble load rules gate \
                      cleanup output commands";

/// Every source file, by its path from `src`.
fn sources() -> BTreeMap<PathBuf, String> {
    let root = Path::new(PROJECT).join("src");
    let (mut folders, mut sources) = (vec![root.clone()], BTreeMap::new());
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                sources.insert(
                    path.strip_prefix(&root).unwrap().into(),
                    std::fs::read_to_string(&path).unwrap(),
                );
            }
        }
    }
    sources
}

/// The first name of each path that follows `prefix`, as in `crate::a::b` or `crate::{a, b}`.
fn names_after<'s>(source: &'s str, prefix: &str) -> Vec<&'s str> {
    let first_name = |path: &'s str| {
        path.trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap()
    };
    let paths = source
        .split(prefix)
        .skip(1)
        .flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => list.split('}').next().unwrap().split(',').collect(),
            None => vec![rest],
        });
    paths.map(first_name).filter(|name| !name.is_empty()).collect()
}

#[test]
fn a_stage_uses_only_those_before_it() {
    let rank = |name: &str| STAGES.split_whitespace().position(|stage| stage == name);
    for (path, source) in sources()
        .iter()
        .filter(|(path, _)| !path.ends_with("lib.rs") && !path.ends_with("main.rs"))
    {
        let stage = Path::new(path.iter().next().unwrap())
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap();
        for used in names_after(source, "crate::") {
            assert!(
                rank(used).unwrap() <= rank(stage).unwrap(),
                "{} uses {used}",
                path.display()
            );
        }
    }
}

#[test]
fn readers_see_no_disk_and_no_git() {
    for (path, source) in sources()
        .iter()
        .filter(|(path, _)| path.starts_with("readers") || path.starts_with("linker"))
    {
        for outside in [
            "std::fs",
            "std::process",
            "std::env",
            "git2",
            "Repo,",
            "Repo}",
            "Repo;",
            "Blobs",
            "Graph<",
        ] {
            assert!(!source.contains(outside), "{} names {outside}", path.display());
        }
    }
}

#[test]
fn no_files_of_a_folder_import_each_other_in_a_circle() {
    let sources = sources();
    let mut imports: Vec<(String, String)> = Vec::new();
    for (path, source) in sources.iter().filter(|(path, _)| !path.ends_with("mod.rs")) {
        let sibling = |name: &str| path.with_file_name(name).display().to_string();
        let own = sibling(path.file_stem().unwrap().to_str().unwrap());
        imports.extend(
            names_after(source, "super::")
                .into_iter()
                .map(|name| (own.clone(), sibling(name))),
        );
    }

    let graph: DiGraphMap<&str, ()> = imports.iter().map(|(from, to)| (from.as_str(), to.as_str())).collect();
    let circles: Vec<_> = petgraph::algo::tarjan_scc(&graph)
        .into_iter()
        .filter(|files| files.len() > 1)
        .collect();
    assert!(circles.is_empty(), "{circles:?}");
}
