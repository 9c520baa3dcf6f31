//! Where projects and their local packages lie.

use std::collections::BTreeSet;

use bstr::{BString, ByteSlice};

use super::Tag;
use super::classify::is_ignored;
use crate::config::Config;
use crate::paths;
use crate::readers::json::Value;
use crate::readers::{Format, Marker, PRESENCE};
use crate::store::{Names, Project};

const VERSION_FILE: &[u8] = b"ProjectSettings/ProjectVersion.txt";
const SETTINGS_FILE: &[u8] = b"ProjectSettings/ProjectSettings.asset";
pub const MANIFEST_FILE: &[u8] = b"Packages/manifest.json";
pub const LOCK_FILE: &[u8] = b"Packages/packages-lock.json";

pub static FORMATS: &[&Format] = &[&DEPENDENCIES, &PACKAGE, &super::packages::RECORD];

static DEPENDENCIES: Format = Format::new("unity-dependencies", |bytes, out| {
    for (name, entry) in Value::parse(bytes)?.get("dependencies").map(Value::members).unwrap_or_default() {
        // The lock file gives an object where the manifest gives the version alone.
        let version = entry.get("hash").or(entry.get("version")).unwrap_or(entry).as_str().unwrap_or_default();
        out.facts.add(Tag::Dependency, 0, name.as_bytes(), version.as_bytes());
    }
    Ok(())
});

/// Other tools use this file name too, so it is never malformed.
static PACKAGE: Format = Format::new("unity-package", |bytes, out| {
    if let Some(name) = Value::parse(bytes).ok().and_then(|top| top.get("name")?.as_str()) {
        out.facts.add(Tag::Package, 0, name.as_bytes(), b"");
        return (DEPENDENCIES.extract)(bytes, out);
    }
    Ok(())
});

fn root_before<'p>(path: &'p [u8], file: &[u8]) -> Option<&'p [u8]> {
    path.strip_suffix(file).filter(|root| root.is_empty() || root.ends_with(b"/"))
}

/// Some teams keep the version file out of git. Settings alone among assets are only a copy.
fn game_root(path: &[u8]) -> Option<&[u8]> {
    let holds_copies = |folder: &[u8]| is_ignored(folder) || matches!(folder, b"Assets" | b"Packages");
    root_before(path, VERSION_FILE)
        .or_else(|| root_before(path, SETTINGS_FILE).filter(|root| !root.split_str("/").any(holds_copies)))
}

pub fn marker(path: &[u8], config: &Config) -> Option<&'static Format> {
    let is = |file| root_before(path, file).is_some();
    match paths::file_name(path) {
        _ if path == config.settings.out.packages.as_bytes() => Some(&super::packages::RECORD),
        b"ProjectVersion.txt" if is(VERSION_FILE) => Some(&PRESENCE),
        b"ProjectSettings.asset" if game_root(path).is_some() => Some(&super::yaml::ASSET),
        b"manifest.json" | b"packages-lock.json" if is(MANIFEST_FILE) || is(LOCK_FILE) => Some(&DEPENDENCIES),
        b"package.json" if !path.contains_str("node_modules/") => Some(&PACKAGE),
        b"package.json.meta" => Some(&super::yaml::META),
        _ => None,
    }
}

/// A package's one note is its name.
pub fn discover(markers: &[Marker], names: &Names) -> Vec<Project> {
    let at =
        |path: &[u8]| markers.binary_search_by(|marker| marker.path.cmp(path)).ok().map(|position| &markers[position]);
    let dependencies =
        |path: &[u8]| at(path).into_iter().flat_map(|marker| marker.facts).filter(|fact| fact.is(Tag::Dependency));
    let roots: BTreeSet<&[u8]> = markers.iter().filter_map(|marker| game_root(marker.path)).collect();
    let mut games: Vec<Project> =
        roots.into_iter().map(|root| Project { root: root.into(), ..Project::default() }).collect();
    let mut packages: Vec<Project> = Vec::new();
    for marker in markers {
        let (Some(root), Some(name)) =
            (root_before(marker.path, b"package.json"), marker.facts.iter().find(|fact| fact.is(Tag::Package)))
        else {
            continue;
        };
        let uses_it = |game: &Project| {
            let folder = [game.root.as_slice(), b"Packages/"].concat();
            let mut locations = dependencies(&[game.root.as_slice(), MANIFEST_FILE].concat())
                .filter_map(|fact| names.text(fact.extra).strip_prefix(b"file:"));
            let is_embedded = root
                .strip_prefix(folder.as_slice())
                .is_some_and(|rest| rest.find_iter("/").count() == 1 && !is_ignored(&rest[..rest.len() - 1]));
            is_embedded || locations.any(|location| paths::as_folder(&paths::typed(&folder, location)) == root)
        };
        let users: Vec<BString> = games.iter().filter(|game| uses_it(game)).map(|game| game.root.clone()).collect();
        let is_inside_game = games
            .iter()
            .any(|game| root.starts_with(&[game.root.as_slice(), b"Assets/"].concat()) || game.root == root);
        let stands_alone = at(&[marker.path, b".meta"].concat()).is_some() && !root.split_str("/").any(is_ignored);
        if !is_inside_game && (stands_alone || !users.is_empty()) {
            packages.push(Project {
                root: root.into(),
                sees: users,
                is_package: true,
                notes: vec![names.text(name.name).into()],
                ..Project::default()
            });
        }
    }
    let outer = packages.clone();
    packages.retain(|package| {
        !package.sees.is_empty()
            || !outer.iter().any(|other| other.root != package.root && package.root.starts_with(&other.root))
    });
    let found = packages.clone();
    for game in &mut games {
        game.sees = found
            .iter()
            .filter(|package| package.sees.contains(&game.root))
            .map(|package| package.root.clone())
            .collect();
    }
    for package in &mut packages {
        let wanted: Vec<_> = dependencies(&[package.root.as_slice(), b"package.json"].concat())
            .map(|fact| names.text(fact.name))
            .collect();
        let is_seen = |other: &&Project| {
            other.sees.iter().any(|game| package.sees.contains(game)) || wanted.contains(&other.notes[0].as_bstr())
        };
        let others: Vec<BString> = found
            .iter()
            .filter(|other| other.root != package.root)
            .filter(is_seen)
            .map(|other| other.root.clone())
            .collect();
        package.sees.extend(others);
    }
    [games, packages].concat()
}
