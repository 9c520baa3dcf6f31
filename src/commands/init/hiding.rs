//! Keeps the config and the reports out of a game whose engine exports whatever lies in its folder.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use bstr::ByteSlice;

use crate::commands::out_files::OutFiles;
use crate::graph::Graph;
use crate::output::escape::terminal;
use crate::paths;
use crate::readers::reader_of;
use crate::snapshot::Repo;
use crate::store::Project;

const HIDING_NOTE: &str = "The engine skips this folder, so that assetgate's files stay out of the exported game.\n";

/// Adds the files that hide ours to those that are about to be written.
pub fn hide_our_files(repo: &Repo, graph: &Graph, files: &mut OutFiles, out: &mut dyn Write) -> Result<()> {
    let mut ours: Vec<String> = files.0.iter().map(|(path, _)| path.clone()).collect();
    ours.extend(graph.inventory.config_file().map(|file| graph.path(file).to_string()));
    ours.sort();
    ours.dedup();

    for project in graph.inventory.projects.iter().filter(|project| !project.is_package) {
        let Some(hiding_file) = reader_of(project).and_then(|reader| reader.conventions().hiding_file) else {
            continue;
        };

        let mut by_folder: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for path in ours.iter().filter(|path| path.as_bytes().starts_with(&project.root)) {
            by_folder
                .entry(&path[..paths::folder(path.as_bytes()).len()])
                .or_default()
                .push(path);
        }

        let mut among_assets = Vec::new();
        for (folder, paths) in by_folder {
            let hides = |folder: &[u8]| graph.file_at(&[folder, hiding_file.as_bytes()].concat()).is_some();
            let hider = format!("{folder}{hiding_file}");
            if paths::folders_above(folder.as_bytes()).any(hides) {
                continue;
            }

            // Hiding a folder that the game shares would hide the game's own files.
            if holds_only(repo, graph, folder, &ours, &hider) && repo.ignore_rule(hider.as_bytes()).is_none() {
                files.add(&hider, HIDING_NOTE.into());
            } else {
                among_assets.extend(paths.iter().map(|path| &path[project.root.len()..]));
            }
        }
        exclude_from_export(repo, graph, project, &among_assets, files, out)?;
    }
    Ok(())
}

fn holds_only(repo: &Repo, graph: &Graph, folder: &str, ours: &[String], hider: &str) -> bool {
    let is_ours = |path: &[u8]| {
        let is_listed = ours
            .iter()
            .map(String::as_str)
            .chain([hider])
            .any(|own| own.as_bytes() == path);
        is_listed || graph.inventory.config.settings.out.contains(path) || path.ends_with(b"/graph.schema.json")
    };
    let mut tracked = graph.store.starting_with(&graph.inventory.files, folder.as_bytes());
    let on_disk = repo
        .on_disk(folder.as_bytes())
        .and_then(|folder| folder.read_dir().ok());

    tracked.all(|file| is_ours(graph.path(file)))
        && on_disk
            .into_iter()
            .flatten()
            .flatten()
            .all(|entry| is_ours(&[folder.as_bytes(), entry.file_name().as_encoded_bytes()].concat()))
}

fn exclude_from_export(
    repo: &Repo,
    graph: &Graph,
    project: &Project,
    paths: &[&str],
    files: &mut OutFiles,
    out: &mut dyn Write,
) -> Result<()> {
    let settings = reader_of(project).and_then(|reader| reader.conventions().export_settings);
    let Some((name, with_excluded)) = settings.filter(|_| !paths.is_empty()) else {
        return Ok(());
    };
    let path = format!("{}{name}", project.root.as_bstr());

    // Untracked settings can hold passwords, and unstaged edits are not ours to stage.
    let is_staged = graph.file_at(path.as_bytes()).is_some()
        && repo
            .worktree_changes()?
            .iter()
            .all(|change| change.path != path.as_bytes());
    let old = repo
        .writable(path.as_bytes())
        .ok()
        .and_then(|on_disk| std::fs::read_to_string(on_disk).ok());
    match old.filter(|_| is_staged) {
        Some(old) => {
            let new = with_excluded(&old, paths);
            if new != old {
                files.add(&path, new);
            }
        }
        None => writeln!(
            out,
            "To keep assetgate's files out of the game, exclude these from each export: {}",
            terminal(&paths.join(", "))
        )?,
    }
    Ok(())
}
