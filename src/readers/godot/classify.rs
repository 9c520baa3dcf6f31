//! Where projects lie, and what a path says about a file.

use bstr::{BString, ByteSlice};
use foldhash::HashSet;

use super::facts::Fact;
use super::file_kinds::{self, Flags, Syntax};
use super::names::RES;
use super::{binary, conventions, data, gdscript, models, native, scene, settings, sidecars};
use crate::paths::{self, Extension};
use crate::readers::{Class, Format, Marker, PRESENCE};
use crate::store::Project;

pub static FORMATS: &[&Format] = &[
    &scene::TEXT,
    &binary::BINARY,
    &gdscript::SCRIPT,
    &data::CSHARP,
    &data::SHADER,
    &data::DATA,
    &data::UNKNOWN,
    &data::PROSE,
    &native::SOURCE,
    &settings::PROJECT,
    &settings::PLUGIN,
    &settings::EXPORTS,
    &settings::EXTENSION,
    &sidecars::IMPORT,
    &sidecars::UID,
    &models::GLTF,
    &models::GLB,
    &models::OBJ,
    &models::OTHER,
];

pub fn marker(path: &[u8]) -> Option<&'static Format> {
    match paths::file_name(path) {
        b"project.godot" => Some(&settings::PROJECT),
        b"plugin.cfg" => Some(&settings::PLUGIN),
        b".gdignore" => Some(&PRESENCE),
        _ => None,
    }
}

/// A project's notes are its folders with a `.gdignore`, sorted.
pub fn discover(markers: &[Marker]) -> Vec<Project> {
    let named = |name: &'static str| {
        markers
            .iter()
            .filter(move |marker| paths::file_name(marker.path) == name.as_bytes())
    };
    let mut projects: Vec<Project> = named("project.godot")
        .map(|marker| Project {
            root: paths::folder(marker.path).into(),
            ..Project::default()
        })
        .collect();
    let mut roots: HashSet<BString> = projects.iter().map(|project| project.root.clone()).collect();

    // An add-on's repository may have no project around it.
    for plugin in named("plugin.cfg").filter(|marker| marker.facts().any(|fact| matches!(fact, Fact::Plugin {}))) {
        let addons =
            paths::folders_above(plugin.path).find(|folder| plugin.path[folder.len()..].starts_with(b"addons/"));
        let root = addons.unwrap_or(paths::folder(plugin.path));
        if !paths::folders_above(root).any(|folder| roots.contains(folder.as_bstr())) {
            roots.insert(root.into());
            projects.push(Project {
                root: root.into(),
                is_package: true,
                ..Project::default()
            });
        }
    }

    let ignored: Vec<&[u8]> = named(".gdignore").map(|marker| marker.path).collect();
    for project in &mut projects {
        let from_here = &ignored[ignored.partition_point(|path| *path < project.root.as_slice())..];
        let inside = from_here
            .iter()
            .map_while(|path| paths::folder(path).strip_prefix(project.root.as_slice()));
        project.notes = inside.filter(|folder| !folder.is_empty()).map(BString::from).collect();
        project.notes.sort();
    }
    projects
}

fn by_extension(extension: Extension) -> (Option<&'static Format>, Flags) {
    let (syntax, flags) = file_kinds::by_extension(extension);
    let format = |syntax| match syntax {
        Syntax::Import => &sidecars::IMPORT,
        Syntax::Uid => &sidecars::UID,
        Syntax::Text => &scene::TEXT,
        Syntax::Binary => &binary::BINARY,
        Syntax::Script => &gdscript::SCRIPT,
        Syntax::CSharp => &data::CSHARP,
        Syntax::Shader => &data::SHADER,
        Syntax::Extension => &settings::EXTENSION,
        Syntax::Gltf => &models::GLTF,
        Syntax::Glb => &models::GLB,
        Syntax::Obj => &models::OBJ,
        Syntax::SideFile => &models::OTHER,
        Syntax::Data => &data::DATA,
        Syntax::Prose => &data::PROSE,
        Syntax::Native => &native::SOURCE,
        Syntax::Unknown => &data::UNKNOWN,
    };
    (syntax.map(format), flags)
}

fn is_text(format: Option<&Format>) -> bool {
    format.is_some_and(|format| [data::DATA.name, data::PROSE.name].contains(&format.name))
}

pub fn outside(path: &[u8]) -> Option<Class> {
    let extension = Extension::of(path);
    let (format, flags) = by_extension(extension);
    let is_text = is_text(format)
        || matches!(extension.as_str(), "js" | "ts" | "nim" | "rb")
        || matches!(
            paths::file_name(path),
            b"Makefile" | b"Dockerfile" | b"justfile" | b"SConstruct"
        );
    let (format, flags) = match flags.contains(Flags::NATIVE) || extension.as_str() == "cs" {
        true => (&native::SOURCE, Flags::OUTSIDE | Flags::NATIVE),
        false => (is_text.then_some(&data::PROSE)?, Flags::OUTSIDE),
    };
    Some(Class {
        format: Some(format),
        flags: flags.bits(),
        ..Class::default()
    })
}

pub fn classify(project: &Project, path: &[u8]) -> Class {
    let (mut format, mut flags) = by_extension(Extension::of(path));
    let asset = if flags.contains(Flags::SIDECAR) {
        paths::without_extension(path)
    } else {
        path
    };
    let is_root_by_policy = project.is_package || conventions::is_in_root_folder(path);
    match path {
        b"project.godot" => flags = Flags::RESOURCE | Flags::ROOT | Flags::PROJECT,
        b"override.cfg" => (format, flags) = (Some(&settings::PROJECT), Flags::RESOURCE | Flags::ROOT),
        b"export_presets.cfg" => (format, flags) = (Some(&settings::EXPORTS), Flags::RESOURCE | Flags::ROOT),
        _ if conventions::is_among(conventions::DEFAULT_FILES, path) => flags |= Flags::ROOT,
        _ if is_root_by_policy && (flags.contains(Flags::RESOURCE) || path.ends_with(b"/plugin.cfg")) => {
            flags |= Flags::RESOURCE | Flags::ROOT
        }
        _ => {}
    }
    let is_hidden = path.split_str("/").any(|name| name.starts_with(b"."));
    if is_hidden
        || path.starts_with_str(conventions::SCRIPT_TEMPLATES)
        || paths::folders_above(path).any(|folder| {
            project
                .notes
                .binary_search_by(|note| note.as_slice().cmp(folder))
                .is_ok()
        })
    {
        flags = (flags | Flags::UNSCANNED) - Flags::ROOT - Flags::RESOURCE;
    }
    if path.starts_with(b".godot/") || path.starts_with(b".import/") {
        format = None;
    } else if paths::file_name(path).starts_with(b".") {
        // A tool's settings, such as a test runner's, can name scripts.
        format = is_text(format).then_some(&data::PROSE);
    }
    Class {
        format,
        flags: flags.bits(),
        alias: [RES, asset].concat().into(),
    }
}
