//! Finds what a path, a UID or a constant stands for, in the engine's order.

use bstr::{BString, ByteSlice};

use super::constants::{SCRIPT_ALIAS, split_at_name};
use super::facts::{Fact, Use};
use super::names::{self, RES, UID};
use crate::graph::{AssetId, Origin, Space, Table, Traits};
use crate::linker::WILDCARD;
use crate::paths;
use crate::readers::code::{LONGEST_NAME, with_wildcards};
use crate::store::{Name, Project};

pub const PATH: Space = Space::named("Godot res:// path");
pub const GLOBAL: Space = Space::named("Godot class");
pub const AUTOLOAD: Space = Space::named("Godot autoload");
/// Names that some script declares for itself and its heirs.
pub const MEMBER: Space = Space::named("Godot member");
/// What importing makes of a file.
pub const PRODUCT: Space = Space::named("Godot import product");

/// Bounds both inheritance and constants that are made of constants.
const MOST_STEPS: usize = 32;

pub fn project<'t>(table: &Table<'t>, origin: Origin) -> &'t Project {
    table.project(table.asset(origin.asset).project)
}

/// The referrer's path in its project; empty for a file outside it.
pub fn own_path<'t>(table: &Table<'t>, origin: Origin) -> &'t [u8] {
    table
        .path(origin.site.file)
        .strip_prefix(project(table, origin).root.as_slice())
        .unwrap_or_default()
}

/// A written path as a path in the project. A relative one starts at the referrer's folder.
pub fn in_project(table: &Table, path: &[u8], origin: Origin) -> BString {
    match path.strip_prefix(RES) {
        Some(path) => paths::join(b"", path),
        None => paths::typed(paths::folder(own_path(table, origin)), path),
    }
}

pub fn in_repository(table: &Table, path: &[u8], origin: Origin) -> BString {
    paths::join(&project(table, origin).root, &in_project(table, path, origin))
}

/// The asset that any written path or UID names.
pub fn by_text(table: &Table, text: &[u8], origin: Origin) -> Option<AssetId> {
    if text.starts_with(UID) {
        return table.target(Space::IDENTITY.of(table.find(&names::uid(text)?)), origin);
    }
    let (project, path) = (project(table, origin), in_project(table, text, origin));
    let by_alias = |path: &[u8]| table.target(PATH.of(table.find(&[RES, path].concat())), origin);

    // The files of a nested project still load by path.
    by_alias(&path)
        .or_else(|| table.with_id(&paths::join(&project.root, &path)))
        .or_else(|| {
            if let Some(language) = path.strip_suffix(b".translation") {
                // Without the sheet's sidecar, its name is all there is to go by.
                let sheet = by_alias(&[paths::without_extension(language), b".csv"].concat())?;
                return table.has_traits(sheet, Traits::KEPT).then_some(sheet);
            }
            // A repository that is one add-on is installed as `addons/NAME/`.
            by_alias(
                path.strip_prefix(b"addons/")
                    .filter(|_| project.is_package)?
                    .split_once_str("/")?
                    .1,
            )
        })
}

/// The same for a stored name, at the cost of no text in the usual case.
pub fn by_name(table: &Table, name: Name, origin: Origin) -> Option<AssetId> {
    let direct = table
        .target(PATH.of(name), origin)
        .or_else(|| table.target(Space::IDENTITY.of(name), origin));
    direct.or_else(|| by_text(table, table.text(name), origin))
}

/// A script, then its bases.
pub fn lineage(table: &Table, script: Origin) -> impl Iterator<Item = Origin> {
    let base = |script: &Origin| {
        let base = table.facts(script.site.file).find_map(|fact| match fact {
            Fact::Path {
                how: Use::Extends,
                path,
                ..
            } => by_text(table, table.text(path), *script),
            Fact::BaseClass { name } => table.target(GLOBAL.of(name), *script),
            _ => None,
        });
        table.origin(table.asset(base?).site.file)
    };
    std::iter::successors(Some(script), base).take(MOST_STEPS)
}

/// The value with which a script or one of its bases declares `wanted`, and that script.
pub fn member<'t>(table: &Table<'t>, wanted: Name, script: Origin) -> Option<(&'t [u8], Origin)> {
    lineage(table, script).filter(|_| wanted.is_some()).find_map(|script| {
        table.facts(script.site.file).find_map(|fact| match fact {
            Fact::Member { name, value } if name == wanted => Some((table.text(value).as_bytes(), script)),
            _ => None,
        })
    })
}

/// `text` with each constant's value in its place, and `WILDCARD` for any other name.
pub fn expand(table: &Table, text: &[u8], origin: Origin) -> Vec<u8> {
    let (mut expanded, mut pending, mut steps) = (Vec::new(), vec![(text, origin)], 0);
    while let Some((text, script)) = pending.pop() {
        let (before, name, after) = split_at_name(text).unwrap_or((text, b"", b""));
        expanded.extend_from_slice(before);
        if name.is_empty() {
            continue;
        }

        steps += 1;
        pending.push((after, script));
        let is_bounded = steps <= MOST_STEPS && expanded.len() <= LONGEST_NAME;
        match is_bounded.then(|| constant(table, name, script)).flatten() {
            Some((value, home)) if !value.is_empty() && value[0] != SCRIPT_ALIAS => pending.push((value, home)),
            _ => expanded.push(WILDCARD),
        }
    }
    if expanded.contains(&WILDCARD) {
        with_wildcards(&expanded)
    } else {
        expanded
    }
}

fn constant<'t>(table: &Table<'t>, dotted: &[u8], mut script: Origin) -> Option<(&'t [u8], Origin)> {
    let mut names = dotted.split(|byte| *byte == b'.').map(|name| table.find(name));
    let last = names.next_back()?;

    for holder in names {
        let target = match member(table, holder, script) {
            Some((value, home)) => by_text(table, value.strip_prefix(&[SCRIPT_ALIAS])?, home)?,
            None => table
                .target(GLOBAL.of(holder), script)
                .or_else(|| table.target(AUTOLOAD.of(holder), script))?,
        };
        script = table.origin(table.asset(target).site.file)?;
    }
    member(table, last, script)
}
