//! Projects, plug-ins and their mounts.

use bstr::{BString, ByteSlice};

use foldhash::{HashMap, HashSet};

use super::{conventions, package, settings};
use crate::paths::{self, Extension};
use crate::readers::{Class, Marker};
use crate::store::Project;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flags: u16 {
        const PACKAGE = 1;
        const ROOT = 1 << 1;
        /// One actor or object of a World Partition map.
        const EXTERNAL = 1 << 2;
        /// A script or a table that only the game's own code reads.
        const DATA = 1 << 3;
    }
}

/// A project's one note is its mount, such as `/game/`, in lower case.
pub fn discover(markers: &[Marker]) -> Vec<Project> {
    let (mut projects, mut roots) = (Vec::new(), HashSet::default());
    for marker in markers.iter().filter(|marker| roots.insert(paths::folder(marker.path))) {
        let is_package = Extension::of(marker.path).as_str() == "uplugin";
        let name = if is_package {
            paths::stem(marker.path).to_lowercase()
        } else {
            b"game".into()
        };
        let notes = vec![[b"/", name.as_slice(), b"/"].concat().into()];
        projects.push(Project {
            root: paths::folder(marker.path).into(),
            is_package,
            notes,
            ..Project::default()
        });
    }

    let games: HashSet<&[u8]> = projects
        .iter()
        .filter(|project| !project.is_package)
        .map(|game| game.root.as_bytes())
        .collect();
    let game_of = |project: &Project| {
        paths::folders_above(&project.root)
            .rev()
            .find_map(|folder| games.get(folder).copied())
    };
    let mut by_game: HashMap<Option<&[u8]>, Vec<&Project>> = HashMap::default();
    projects
        .iter()
        .for_each(|project| by_game.entry(game_of(project)).or_default().push(project));

    // A plug-in outside every game may serve any of them.
    let sees = |own: &Project| -> Vec<BString> {
        let family = game_of(own)
            .and_then(|game| by_game.get(&Some(game)))
            .into_iter()
            .flatten();
        let shared = by_game
            .get(&None)
            .into_iter()
            .flatten()
            .filter(|plugin| plugin.notes != own.notes);
        family
            .chain(shared)
            .filter(|other| other.root != own.root)
            .map(|other| other.root.clone())
            .collect()
    };
    projects
        .iter()
        .map(|project| Project {
            sees: sees(project),
            ..project.clone()
        })
        .collect()
}

pub fn classify(project: &Project, path: &[u8]) -> Option<Class> {
    let (top, rest) = path.split_once_str("/")?;
    let (is, name) = (
        |folder: &str| top.eq_ignore_ascii_case(folder.as_bytes()),
        paths::file_name(path),
    );
    let root = |format| {
        Some(Class {
            format: Some(format),
            flags: Flags::ROOT.bits(),
            ..Class::default()
        })
    };
    match Extension::of(path).as_str() {
        extension @ ("uasset" | "umap") if is("Content") => {
            let mut flags = Flags::PACKAGE;
            // A level can be opened by its bare name.
            flags.set(Flags::ROOT, extension == "umap");
            flags.set(Flags::EXTERNAL, rest.starts_with_str(conventions::EXTERNAL_FOLDERS));
            let alias = [
                project.notes[0].as_slice(),
                &paths::without_extension(rest).to_lowercase(),
            ]
            .concat()
            .into();
            Some(Class {
                format: Some(&package::PACKAGE),
                flags: flags.bits(),
                alias,
            })
        }
        // The editor's own settings hold stale paths from the project's template.
        "ini" if is("Config") && !name.starts_with(b"DefaultEditor") => root(&settings::INI),
        "cpp" | "h" | "hpp" | "inl" if is("Source") && !rest.contains_str("ThirdParty/") => root(&settings::CODE),
        "lua" | "as" | "ts" | "js" | "py" | "json" | "csv" | "xml" | "ini"
            if is("Content") || is("Script") || is("TypeScript") =>
        {
            Some(Class {
                format: Some(&settings::DATA),
                flags: Flags::DATA.bits(),
                ..Class::default()
            })
        }
        _ => None,
    }
}
