//! Where projects lie, and what a path says about a file.

use bstr::{BString, ByteSlice};

use super::names::RES;
use super::{Tag, binary, data, gdscript, models, native, scene, settings, sidecars};
use crate::paths::{self, Extension};
use crate::readers::{Class, Format, Marker, PRESENCE};
use crate::store::Project;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flags: u16 {
        const SIDECAR = 1;
        /// Something that the engine loads, and that can be deleted when nothing does.
        const RESOURCE = 1 << 1;
        const ROOT = 1 << 2;
        /// The editor's scan does not see it, so it has no UID and declares no class.
        const UNSCANNED = 1 << 3;
        const IMPORTED = 1 << 4;
        const HAS_UID_FILE = 1 << 5;
        const SCRIPT = 1 << 6;
        const IMAGE = 1 << 7;
        const MODEL = 1 << 8;
        const PROJECT = 1 << 9;
        /// Of no known kind, so that what it names may only be talk.
        const UNKNOWN = 1 << 10;
        /// Imported only where its importer is switched on.
        const OPTIONAL_IMPORT = 1 << 11;
        /// Source code that is compiled for the game outside the engine.
        const NATIVE = 1 << 12;
        /// In no project.
        const OUTSIDE = 1 << 13;
    }
}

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

/// A project's notes are its folders with a `.gdignore`.
pub fn discover(markers: &[Marker]) -> Vec<Project> {
    let named =
        |name: &'static str| markers.iter().filter(move |marker| paths::file_name(marker.path) == name.as_bytes());
    let mut projects: Vec<Project> = named("project.godot")
        .map(|marker| Project { root: paths::folder(marker.path).into(), ..Project::default() })
        .collect();
    // An add-on's repository may have no project around it.
    for plugin in named("plugin.cfg").filter(|marker| marker.facts.iter().any(|fact| fact.is(Tag::Plugin))) {
        let addons =
            paths::folders_above(plugin.path).find(|folder| plugin.path[folder.len()..].starts_with(b"addons/"));
        let root = addons.unwrap_or(paths::folder(plugin.path));
        if !projects.iter().any(|project| root.starts_with(&project.root)) {
            projects.push(Project { root: root.into(), is_package: true, ..Project::default() });
        }
    }
    for project in &mut projects {
        let ignored =
            named(".gdignore").filter_map(|marker| paths::folder(marker.path).strip_prefix(project.root.as_slice()));
        project.notes = ignored.filter(|folder| !folder.is_empty()).map(BString::from).collect();
    }
    projects
}

fn by_extension(extension: Extension) -> (Option<&'static Format>, Flags) {
    let (resource, imported) = (Flags::RESOURCE, Flags::RESOURCE | Flags::IMPORTED);
    let (format, flags) = match extension.as_str() {
        "import" => (&sidecars::IMPORT, Flags::SIDECAR),
        "uid" => (&sidecars::UID, Flags::SIDECAR),
        "tscn" | "tres" | "escn" | "gdns" => (&scene::TEXT, resource),
        "res" | "scn" | "mesh" | "material" | "theme" | "anim" | "atlastex" | "stylebox" | "lmbake" | "occ"
        | "shape" | "multimesh" | "meshlib" | "fontdata" | "font" | "phymat" | "largetex" | "meshtex" | "tex"
        | "vs" => (&binary::BINARY, resource),
        "gd" => (&gdscript::SCRIPT, resource | Flags::SCRIPT | Flags::HAS_UID_FILE),
        "cs" => (&data::CSHARP, resource | Flags::SCRIPT | Flags::HAS_UID_FILE | Flags::ROOT),
        "gdshader" | "gdshaderinc" => (&data::SHADER, resource | Flags::HAS_UID_FILE),
        "shader" | "glsl" => (&data::SHADER, resource),
        "gdextension" | "gdnlib" => (&settings::EXTENSION, resource | Flags::ROOT),
        "gltf" => (&models::GLTF, imported | Flags::MODEL),
        "glb" | "vrm" => (&models::GLB, imported | Flags::MODEL),
        "obj" => (&models::OBJ, imported | Flags::MODEL),
        "dae" => return (None, imported | Flags::MODEL),
        "fbx" | "blend" => return (None, imported | Flags::MODEL | Flags::OPTIONAL_IMPORT),
        // Templates for translators, and the copies that editors and merges leave behind.
        "pot" | "bak" | "tmp" | "orig" | "depren" => return (None, Flags::empty()),
        "fnt" => (&models::OTHER, resource),
        "mtl" => (&models::OTHER, Flags::empty()),
        "png" | "jpg" | "jpeg" | "webp" | "svg" | "bmp" | "tga" | "exr" | "hdr" => {
            return (None, imported | Flags::IMAGE);
        }
        "dds" | "ktx" => return (None, resource | Flags::IMAGE),
        "wav" | "ogg" | "mp3" | "ttf" | "otf" | "woff" | "woff2" | "ttc" => return (None, imported),
        "ogv" | "webm" | "po" | "mo" | "translation" => return (None, resource),
        "json" | "cfg" | "ini" | "txt" | "csv" | "tsv" | "xml" | "yaml" | "toml" | "tmx" | "tsx" | "tmj" | "ldtk"
        | "lua" => (&data::DATA, Flags::empty()),
        "md" | "rst" | "html" | "yml" | "sh" | "bat" | "ps1" | "py" | "csproj" => (&data::PROSE, Flags::empty()),
        "rs" | "c" | "cc" | "cpp" | "cxx" | "h" | "hpp" | "mm" | "swift" | "kt" | "java" | "scala" | "go" | "d"
        | "zig" | "odin" | "hx" | "fs" => (&native::SOURCE, Flags::NATIVE),
        _ if crate::readers::holds_no_references(extension) => {
            return (None, Flags::empty());
        }
        _ => (&data::UNKNOWN, Flags::UNKNOWN),
    };
    (Some(format), flags)
}

pub fn is_resource(extension: Extension) -> bool {
    by_extension(extension).1.contains(Flags::RESOURCE) || matches!(extension.as_str(), "json" | "csv")
}

fn is_text(format: Option<&Format>) -> bool {
    format.is_some_and(|format| [data::DATA.name, data::PROSE.name].contains(&format.name))
}

pub fn outside(path: &[u8]) -> Option<Class> {
    let extension = Extension::of(path);
    let (format, flags) = by_extension(extension);
    let is_text = is_text(format)
        || matches!(extension.as_str(), "js" | "ts" | "nim" | "rb")
        || matches!(paths::file_name(path), b"Makefile" | b"Dockerfile" | b"justfile" | b"SConstruct");
    let (format, flags) = match flags.contains(Flags::NATIVE) || extension.as_str() == "cs" {
        true => (&native::SOURCE, Flags::OUTSIDE | Flags::NATIVE),
        false => (is_text.then_some(&data::PROSE)?, Flags::OUTSIDE),
    };
    Some(Class { format: Some(format), flags: flags.bits(), ..Class::default() })
}

pub fn classify(project: &Project, path: &[u8]) -> Class {
    let (mut format, mut flags) = by_extension(Extension::of(path));
    let asset = if flags.contains(Flags::SIDECAR) { paths::without_extension(path) } else { path };
    let folders = || paths::folder(path).split_str("/");
    let is_test = |folder: &[u8]| ["test", "tests"].iter().any(|name| folder.eq_ignore_ascii_case(name.as_bytes()));
    let is_root_by_policy = project.is_package || path.starts_with(b"addons/") || folders().any(is_test);
    match path {
        b"project.godot" => flags = Flags::RESOURCE | Flags::ROOT | Flags::PROJECT,
        b"override.cfg" => (format, flags) = (Some(&settings::PROJECT), Flags::RESOURCE | Flags::ROOT),
        b"export_presets.cfg" => (format, flags) = (Some(&settings::EXPORTS), Flags::RESOURCE | Flags::ROOT),
        // Defaults that project.godot does not write down.
        b"default_bus_layout.tres" | b"openxr_action_map.tres" => flags |= Flags::ROOT,
        _ if is_root_by_policy && (flags.contains(Flags::RESOURCE) || path.ends_with(b"/plugin.cfg")) => {
            flags |= Flags::RESOURCE | Flags::ROOT
        }
        _ => {}
    }
    let is_hidden = path.split_str("/").any(|name| name.starts_with(b"."));
    if is_hidden
        || path.starts_with(b"script_templates/")
        || project.notes.iter().any(|folder| path.starts_with(folder))
    {
        flags = (flags | Flags::UNSCANNED) - Flags::ROOT - Flags::RESOURCE;
    }
    if path.starts_with(b".godot/") || path.starts_with(b".import/") {
        format = None;
    } else if paths::file_name(path).starts_with(b".") {
        // A tool's settings, such as a test runner's, can name scripts.
        format = is_text(format).then_some(&data::PROSE);
    }
    Class { format, flags: flags.bits(), alias: [RES, asset].concat().into() }
}
