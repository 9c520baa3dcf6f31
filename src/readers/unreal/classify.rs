//! Projects, plug-ins and their mounts.

use bstr::{BString, ByteSlice};

use super::{package, settings};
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
    let mut projects: Vec<Project> = Vec::new();
    for marker in markers {
        let (root, is_package) = (paths::folder(marker.path), Extension::of(marker.path).as_str() == "uplugin");
        let name = if is_package { paths::stem(marker.path).to_lowercase() } else { b"game".into() };
        if projects.iter().all(|project| project.root != root) {
            projects.push(Project {
                root: root.into(),
                is_package,
                notes: vec![[b"/", name.as_slice(), b"/"].concat().into()],
                ..Project::default()
            });
        }
    }
    let games = projects.iter().filter(|project| !project.is_package);
    let game_of = |project: &Project| {
        games
            .clone()
            .filter(|game| project.root.starts_with(&game.root))
            .map(|game| &game.root)
            .max_by_key(|root| root.len())
    };
    // A plug-in outside every game may serve any of them.
    let is_shared = |plugin: &Project, other: &Project| {
        plugin.is_package && game_of(plugin).is_none() && plugin.notes != other.notes
    };
    let sees = |own: &Project| -> Vec<BString> {
        let is_seen = |other: &&Project| {
            other.root != own.root
                && (game_of(other).is_some() && game_of(other) == game_of(own) || is_shared(other, own))
        };
        projects.iter().filter(is_seen).map(|other| other.root.clone()).collect()
    };
    projects.iter().map(|project| Project { sees: sees(project), ..project.clone() }).collect()
}

pub fn classify(project: &Project, path: &[u8]) -> Option<Class> {
    let (top, rest) = path.split_once_str("/")?;
    let (is, name) = (|folder: &str| top.eq_ignore_ascii_case(folder.as_bytes()), paths::file_name(path));
    let root = |format| Some(Class { format: Some(format), flags: Flags::ROOT.bits(), ..Class::default() });
    match Extension::of(path).as_str() {
        extension @ ("uasset" | "umap") if is("Content") => {
            let mut flags = Flags::PACKAGE;
            // A level can be opened by its bare name.
            flags.set(Flags::ROOT, extension == "umap");
            flags.set(Flags::EXTERNAL, rest.starts_with(b"__External"));
            let alias = [project.notes[0].as_slice(), &paths::without_extension(rest).to_lowercase()].concat().into();
            Some(Class { format: Some(&package::PACKAGE), flags: flags.bits(), alias })
        }
        // The editor's own settings hold stale paths from the project's template.
        "ini" if is("Config") && !name.starts_with(b"DefaultEditor") => root(&settings::INI),
        "cpp" | "h" | "hpp" | "inl" if is("Source") && !rest.contains_str("ThirdParty/") => root(&settings::CODE),
        "lua" | "as" | "ts" | "js" | "py" | "json" | "csv" | "xml" | "ini"
            if is("Content") || is("Script") || is("TypeScript") =>
        {
            Some(Class { format: Some(&settings::DATA), flags: Flags::DATA.bits(), ..Class::default() })
        }
        _ => None,
    }
}
