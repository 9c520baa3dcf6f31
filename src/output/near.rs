//! What a broken reference was probably meant to name.

use bstr::{BStr, ByteSlice};

use crate::graph::{Graph, Missing, Space};
use crate::{paths, text};

pub enum Near<'g> {
    /// The same path or id, in other letter case.
    Case(&'g BStr),
    Similar(&'g BStr),
}

pub fn near<'g>(graph: &'g Graph, missing: &Missing) -> Option<Near<'g>> {
    if missing.path.is_some() {
        let project = graph.asset(missing.from).project;
        let files = graph.inventory.files.iter().map(|file| (graph.text(file.path), graph.sees(project, file.project)));
        return near_path(graph.text(missing.path), files);
    }
    let ids = graph.asset_ids().filter_map(|asset| graph.id(asset).to_str().ok());
    let written = graph.text(missing.written).to_str_lossy();
    let id = (missing.wants[0].space == Space::ID).then(|| text::nearest(&written, ids)).flatten()?;
    Some(if id.to_lowercase() == written.to_lowercase() { Near::Case(id.into()) } else { Near::Similar(id.into()) })
}

/// `files` gives each path, and whether it lies in the referrer's project.
fn near_path<'g>(wanted: &[u8], files: impl Iterator<Item = (&'g BStr, bool)> + Clone) -> Option<Near<'g>> {
    let lower = wanted.to_lowercase();
    let mut same_length =
        files.clone().map(|(path, _)| path).filter(|path| path.len() == wanted.len() && **path != wanted);
    if let Some(path) = same_length.find(|path| path.to_lowercase() == lower) {
        return Some(Near::Case(path));
    }
    let (folder, name) = (paths::folder(wanted), paths::file_name(wanted));
    let own = files.filter(|(_, is_own)| *is_own).map(|(path, _)| path);
    let namesake = own.clone().find(|path| paths::file_name(path).eq_ignore_ascii_case(name));
    let neighbour = || {
        let neighbours = own
            .filter(|path| paths::folder(path) == folder && paths::Extension::of(path) == paths::Extension::of(wanted));
        let stems =
            neighbours.filter_map(|path| Some((paths::without_extension(paths::file_name(path)).to_str().ok()?, path)));
        let stem = text::nearest(&paths::without_extension(name).to_str_lossy(), stems.clone().map(|(stem, _)| stem))?;
        stems.clone().find(|(other, _)| *other == stem).map(|(_, path)| path)
    };
    namesake.or_else(neighbour).map(Near::Similar)
}
