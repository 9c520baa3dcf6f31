//! What Godot, and the add-ons that most games have, find by name, type or place.

use bstr::ByteSlice;

use super::facts::Fact;
use super::lookup;
use super::{exports, names};
use crate::graph::{AssetId, Table};
use crate::paths::{self, Extension};
pub use crate::readers::conventions::is_among;
use crate::readers::{Conventions, IdSpelling};

pub static CONVENTIONS: Conventions = Conventions {
    why_kept,
    id_spellings,
    loaded_by_stem: &["tscn", "scn"],
    labels: &[
        "[node ",
        "[connection ",
        "[editable ",
        "[sub_resource ",
        "[ext_resource ",
        "NodePath(",
        "get_node(",
        "$\"",
        "\"class\": ",
        "\"base\": ",
    ],
    mount: |_| (names::RES, ""),
    caches: &[".godot", ".import", ".mono"],
    needs_start: |_| true,
    no_start: ("names no main scene", "Choose one in the project settings"),
    hiding_file: Some(".gdignore"),
    export_settings: Some(("export_presets.cfg", exports::with_excluded)),
};

/// Files at a project's root that are loaded although no setting names them.
pub const DEFAULT_FILES: &[&str] = &[
    // The default of the setting `audio/buses/default_bus_layout`.
    "default_bus_layout.tres",
    // The default of the setting `xr/openxr/default_action_map`.
    "openxr_action_map.tres",
];

/// The default of the setting `editor/script/templates_search_path`. What lies there is no script yet.
pub const SCRIPT_TEMPLATES: &str = "script_templates/";

/// The bases of scripts that people run from the editor or the command line.
pub const RUN_BY_HAND: &[&str] = &[
    // The engine's class reference: File > Run in the script editor.
    "EditorScript",
    // The engine's class reference: `godot --script` takes either.
    "SceneTree",
    "MainLoop",
    // The test runners GUT and GdUnit collect these.
    "GutTest",
    "GdUnitTestSuite",
];

/// The editor looks for plug-ins in `addons/`, and test runners look in these folders, at any depth.
const TEST_FOLDERS: &[&str] = &["test", "tests"];

pub fn is_in_root_folder(path: &[u8]) -> bool {
    let is_test = |folder: &[u8]| {
        TEST_FOLDERS
            .iter()
            .any(|name| folder.eq_ignore_ascii_case(name.as_bytes()))
    };
    path.starts_with(b"addons/") || paths::folder(path).split_str("/").any(is_test)
}

/// Textures, sounds, videos, fonts, models with their buffers, and scenes.
const USED_BY_REFERENCE: &[&str] = &[
    "png", "jpg", "jpeg", "webp", "svg", "bmp", "tga", "exr", "hdr", "dds", "ktx", "wav", "ogg", "mp3", "ogv", "webm",
    "ttf", "otf", "woff", "woff2", "ttc", "fnt", "gltf", "glb", "vrm", "obj", "dae", "fbx", "blend", "bin", "tscn",
    "scn", "escn",
];

/// How the names of the engine's classes for plain content end, once `2D` or `3D` is dropped.
const CONTENT_CLASSES: &[&str] = &[
    "Material",
    "Mesh",
    "MeshLibrary",
    "Texture",
    "Texture1D",
    "Image",
    "Shape",
    "Occluder",
    "Animation",
    "AnimationLibrary",
    "SpriteFrames",
    "TileSet",
    "Theme",
    "Font",
    "FontFile",
    "FontVariation",
    "FontData",
    "Curve",
    "Gradient",
    "Sky",
    "Environment",
    "StyleBoxFlat",
    "StyleBoxEmpty",
    "StyleBoxLine",
    "LabelSettings",
    "Skin",
    "LightmapGIData",
    "VoxelGIData",
    "GIProbeData",
    "BakedLightmapData",
    "NavigationPolygon",
    "FastNoiseLite",
    "AudioStreamWAV",
    "AudioStreamSample",
    "AudioStreamRandomizer",
    "PackedScene",
];

/// Godot Mod Loader runs what lies in these folders.
const MOD_FOLDERS: &[&str] = &["mods-unpacked/", "mods/"];

fn why_kept(table: &Table, asset: AssetId) -> Option<&'static str> {
    let file = table.file(table.asset(asset).site.file);
    let path = table.text(file.alias).strip_prefix(names::RES)?;
    let mut facts = table.facts_of::<Fact>(asset);

    if MOD_FOLDERS.iter().any(|folder| path.starts_with(folder.as_bytes())) {
        return Some("in a folder of mods, which a loader finds by its place");
    }

    match Extension::of(path).as_str() {
        extension if USED_BY_REFERENCE.contains(&extension) => None,
        "gd" if facts.any(|fact| matches!(fact, Fact::Class { .. })) => {
            Some("a global class, which the engine or an add-on may find by its name")
        }
        "gd" if is_test(path) => Some("a test, which a runner finds by its name"),
        "gd" if extends_addon(table, asset) => Some("a script that extends an add-on, which may find it by its type"),
        "gd" => None,
        "gdshader" | "gdshaderinc" | "shader" | "glsl" => Some("a shader, which a tool may find by its name"),
        "po" | "mo" | "translation" => Some("a translation, which may be found by its language"),
        _ => {
            let is_content =
                facts.any(|fact| matches!(fact, Fact::ResourceClass { class } if is_content_class(table.text(class))));
            (!is_content).then_some("a resource of a class that the engine or an add-on may find by its type")
        }
    }
}

fn is_content_class(class: &[u8]) -> bool {
    let class = class.strip_suffix(b"2D").or(class.strip_suffix(b"3D")).unwrap_or(class);
    CONTENT_CLASSES.iter().any(|ending| class.ends_with_str(ending))
}

/// The names that GUT, GdUnit and WAT look for.
fn is_test(path: &[u8]) -> bool {
    let stem = paths::stem(path);
    stem.starts_with(b"test_") || [&b"_test"[..], b".test", b"Test"].iter().any(|end| stem.ends_with(end))
}

fn extends_addon(table: &Table, script: AssetId) -> bool {
    let is_in_addon = |script| {
        table
            .text(table.file(table.asset(script).site.file).alias)
            .starts_with(b"res://addons/")
    };

    let origin = table.origin(table.asset(script).site.file);
    origin.is_some_and(|origin| {
        lookup::lineage(table, origin)
            .skip(1)
            .any(|base| is_in_addon(base.asset))
    })
}

/// Binary resources hold a UID as a number, and `ResourceUID` hands that number to scripts.
fn id_spellings(uid: &[u8]) -> Vec<IdSpelling> {
    let mut spellings = vec![IdSpelling::Word(uid.into())];

    // A short UID was made by hand, and its number could be anything.
    if let Some(number) = names::uid_number(uid).filter(|number| *number > u64::from(u32::MAX)) {
        spellings.push(IdSpelling::Text(number.to_string().into()));
        spellings.push(IdSpelling::Bytes(number.to_le_bytes().into()));
    }
    spellings
}
