//! Where projects and their local packages lie.

use std::collections::{BTreeMap, BTreeSet};

use bstr::{BString, ByteSlice};

use super::conventions::is_ignored;
use super::facts::{Fact, Found};
use crate::paths;
use crate::readers::json::Value;
use crate::readers::{Format, Marker, PRESENCE};
use crate::store::Project;

const VERSION_FILE: &str = "ProjectSettings/ProjectVersion.txt";
const SETTINGS_FILE: &str = "ProjectSettings/ProjectSettings.asset";
pub const MANIFEST_FILE: &str = "Packages/manifest.json";
pub const LOCK_FILE: &str = "Packages/packages-lock.json";

pub static FORMATS: &[&Format] = &[&DEPENDENCIES, &PACKAGE];

static DEPENDENCIES: Format = Format::new("unity-dependencies", |bytes, out| {
    for (name, entry) in Value::parse(bytes)?
        .get("dependencies")
        .map(Value::members)
        .unwrap_or_default()
    {
        // The lock file gives an object where the manifest gives the version alone.
        let version = entry
            .get("hash")
            .or(entry.get("version"))
            .unwrap_or(entry)
            .as_str()
            .unwrap_or_default();
        out.facts.add(
            0,
            Found::Dependency {
                name: name.as_bytes(),
                version: version.as_bytes(),
            },
        );
    }
    Ok(())
});

/// Other tools use this file name too, so it is never malformed.
static PACKAGE: Format = Format::new("unity-package", |bytes, out| {
    if let Some(name) = Value::parse(bytes).ok().and_then(|top| top.get("name")?.as_str()) {
        out.facts.add(0, Found::Package { name: name.as_bytes() });
        return (DEPENDENCIES.extract)(bytes, out);
    }
    Ok(())
});

fn root_before<'p>(path: &'p [u8], file: &str) -> Option<&'p [u8]> {
    path.strip_suffix(file.as_bytes())
        .filter(|root| root.is_empty() || root.ends_with(b"/"))
}

/// Some teams keep the version file out of git. Settings alone among assets are only a copy.
fn game_root(path: &[u8]) -> Option<&[u8]> {
    let holds_copies = |folder: &[u8]| is_ignored(folder) || matches!(folder, b"Assets" | b"Packages");
    root_before(path, VERSION_FILE)
        .or_else(|| root_before(path, SETTINGS_FILE).filter(|root| !root.split_str("/").any(holds_copies)))
}

pub fn marker(path: &[u8]) -> Option<&'static Format> {
    let is = |file| root_before(path, file).is_some();
    match paths::file_name(path) {
        b"ProjectVersion.txt" if is(VERSION_FILE) => Some(&PRESENCE),
        b"ProjectSettings.asset" if game_root(path).is_some() => Some(&super::yaml::ASSET),
        b"manifest.json" | b"packages-lock.json" if is(MANIFEST_FILE) || is(LOCK_FILE) => Some(&DEPENDENCIES),
        b"package.json" if !path.contains_str("node_modules/") => Some(&PACKAGE),
        b"package.json.meta" => Some(&super::yaml::META),
        _ => None,
    }
}

struct Markers<'m>(&'m [Marker<'m>]);

impl<'m> Markers<'m> {
    fn at(&self, root: &[u8], file: &str) -> Option<&'m Marker<'m>> {
        let path = [root, file.as_bytes()].concat();
        self.0
            .binary_search_by(|marker| marker.path.cmp(&path))
            .ok()
            .map(|position| &self.0[position])
    }

    /// The name and the version of each package that a file asks for.
    fn dependencies(&self, root: &[u8], file: &str) -> Vec<[&'m [u8]; 2]> {
        let Some(marker) = self.at(root, file) else {
            return Vec::new();
        };
        let listed = marker.facts().filter_map(|fact| match fact {
            Fact::Dependency { name, version } => Some([name, version].map(|text| marker.text(text).as_bytes())),
            _ => None,
        });
        listed.collect()
    }
}

/// A package's one note is its name.
pub fn discover(markers: &[Marker]) -> Vec<Project> {
    let roots: BTreeSet<&[u8]> = markers.iter().filter_map(|marker| game_root(marker.path)).collect();
    let mut packages = find_packages(&Markers(markers), &roots);

    // A package that no game uses is only a part of the one around it, if there is one.
    let all_roots: BTreeSet<BString> = packages.iter().map(|package| package.root.clone()).collect();
    packages.retain(|package| {
        !package.sees.is_empty()
            || !paths::folders_above(&package.root)
                .rev()
                .skip(1)
                .any(|folder| all_roots.contains(folder.as_bstr()))
    });

    let mut by_game: BTreeMap<BString, Vec<BString>> = roots.iter().map(|root| ((*root).into(), Vec::new())).collect();
    let mut by_name: BTreeMap<BString, Vec<BString>> = BTreeMap::new();
    for package in &packages {
        package
            .sees
            .iter()
            .for_each(|game| by_game.entry(game.clone()).or_default().push(package.root.clone()));
        by_name
            .entry(package.notes[0].clone())
            .or_default()
            .push(package.root.clone());
    }

    // A package sees its games, their other packages, and those that it asks for.
    for package in &mut packages {
        let wanted = Markers(markers).dependencies(&package.root, "package.json");
        let wanted = wanted.iter().filter_map(|[name, _]| by_name.get(name.as_bstr()));
        let others = package.sees.iter().map(|game| &by_game[game]).chain(wanted).flatten();
        let others: BTreeSet<BString> = others.filter(|other| **other != package.root).cloned().collect();
        package.sees.extend(others);
    }

    let games = by_game.into_iter().map(|(root, sees)| Project {
        root,
        sees,
        ..Project::default()
    });
    games.chain(packages).collect()
}

/// Each sees the games that use it.
fn find_packages(markers: &Markers, games: &BTreeSet<&[u8]>) -> Vec<Project> {
    let mut users: BTreeMap<BString, BTreeSet<&[u8]>> = BTreeMap::new();
    for game in games {
        for location in markers
            .dependencies(game, MANIFEST_FILE)
            .iter()
            .filter_map(|[_, version]| version.strip_prefix(b"file:"))
        {
            let root = paths::as_folder(&paths::typed(&[game, &b"Packages/"[..]].concat(), location));
            users.entry(root).or_default().insert(game);
        }
    }

    let packages = markers.0.iter().filter_map(|marker| {
        let root = root_before(marker.path, "package.json")?;
        let name = marker.facts().find_map(|fact| {
            if let Fact::Package { name } = fact {
                Some(name)
            } else {
                None
            }
        })?;

        let own_folder = root.strip_suffix(b"/").unwrap_or(root);
        let embedder = root_before(paths::folder(own_folder), "Packages/")
            .filter(|game| games.contains(game) && !is_ignored(paths::file_name(own_folder)));
        let mut users = users.get(root.as_bstr()).cloned().unwrap_or_default();
        users.extend(embedder);

        let is_inside_game = paths::folders_above(root)
            .any(|game| games.contains(game) && (game == root || root[game.len()..].starts_with(b"Assets/")));
        let stands_alone = markers.at(marker.path, ".meta").is_some() && !root.split_str("/").any(is_ignored);
        (!is_inside_game && (stands_alone || !users.is_empty())).then(|| Project {
            root: root.into(),
            sees: users.into_iter().map(BString::from).collect(),
            is_package: true,
            notes: vec![marker.text(name).into()],
            ..Project::default()
        })
    });
    packages.collect()
}
