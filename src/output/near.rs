//! What a broken reference was probably meant to name.

use bstr::{BStr, ByteSlice};

use crate::graph::{Graph, Missing, Space};
use crate::store::File;
use crate::{paths, text};

pub enum Near<'g> {
    /// The same path or id, in other letter case.
    Case(&'g BStr),
    Similar(&'g BStr),
}

/// `before` is the snapshot that still had the target. Only what is new since then can have taken its place.
pub fn near<'g>(graph: &'g Graph, missing: &Missing, before: Option<&Graph>) -> Option<Near<'g>> {
    // A material is often named like its texture, and never means itself.
    let referrer = graph.asset(missing.from).id;
    let is_new = |name| name != referrer && before.is_none_or(|before| before.definitions.with_id(name).is_none());
    if missing.path.is_some() {
        return near_path(graph, missing, |file| is_new(file.path));
    }
    let assets = graph.asset_ids().filter(|asset| is_new(graph.asset(*asset).id));
    let ids = assets.filter_map(|asset| graph.id(asset).to_str().ok());
    let written = graph.text(missing.written).to_str_lossy();
    let id = (missing.wants[0].space == Space::ID)
        .then(|| text::nearest(&written, ids))
        .flatten()?;
    Some(if id.to_lowercase() == written.to_lowercase() {
        Near::Case(id.into())
    } else {
        Near::Similar(id.into())
    })
}

fn near_path<'g>(graph: &'g Graph, missing: &Missing, is_new: impl Fn(&File) -> bool) -> Option<Near<'g>> {
    let (wanted, project) = (graph.text(missing.path), graph.asset(missing.from).project);
    let (folder, name) = (paths::folder(wanted), paths::file_name(wanted));
    let files = graph.inventory.files.iter().map(|file| (file, graph.text(file.path)));
    let namesakes: Vec<_> = files
        .filter(|(file, path)| may_end_with(path, name) && is_new(file))
        .collect();
    if let Some((_, path)) = namesakes
        .iter()
        .find(|(_, path)| *path != wanted && path.to_lowercase() == wanted.to_lowercase())
    {
        return Some(Near::Case(path));
    }
    let is_namesake = |(file, path): &&(&File, &BStr)| {
        graph.sees(project, file.project) && paths::file_name(path).eq_ignore_ascii_case(name)
    };
    let neighbour = || {
        let inside = graph
            .store
            .starting_with(&graph.inventory.files, folder)
            .map(|file| graph.file(file));
        let own = inside
            .filter(|file| graph.sees(project, file.project) && is_new(file))
            .map(|file| graph.text(file.path));
        let neighbours = own
            .filter(|path| paths::folder(path) == folder && paths::Extension::of(path) == paths::Extension::of(wanted));
        let stems = neighbours.filter_map(|path| Some((paths::stem(path).to_str().ok()?, path)));
        let stem = text::nearest(
            &paths::without_extension(name).to_str_lossy(),
            stems.clone().map(|(stem, _)| stem),
        )?;
        stems.clone().find(|(other, _)| *other == stem).map(|(_, path)| path)
    };
    namesakes
        .iter()
        .find(is_namesake)
        .map(|(_, path)| *path)
        .or_else(neighbour)
        .map(Near::Similar)
}

/// A quick test in any letter case, which lets all letters beyond ASCII pass.
fn may_end_with(path: &[u8], name: &[u8]) -> bool {
    let may_match = |(one, other): (&u8, &u8)| one.eq_ignore_ascii_case(other) || !one.is_ascii() && !other.is_ascii();
    path.len() >= name.len() && path.iter().rev().zip(name.iter().rev()).all(may_match)
}
