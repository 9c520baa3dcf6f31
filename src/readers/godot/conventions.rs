//! What Godot, and the add-ons that most games have, find by name, type or place.

use bstr::ByteSlice;

use super::{Tag, exports, names};
use crate::graph::{AssetId, Graph, Strength};
use crate::paths::{self, Extension};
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

fn why_kept(graph: &Graph, asset: AssetId) -> Option<&'static str> {
    let file = graph.file(graph.asset(asset).site.file);
    let path = graph.text(file.alias).strip_prefix(names::RES)?;
    let facts = graph.store.facts(file.record);

    if MOD_FOLDERS.iter().any(|folder| path.starts_with(folder.as_bytes())) {
        return Some("in a folder of mods, which a loader finds by its place");
    }

    match Extension::of(path).as_str() {
        extension if USED_BY_REFERENCE.contains(&extension) => None,
        "gd" if facts.iter().any(|fact| fact.is(Tag::Class)) => {
            Some("a global class, which the engine or an add-on may find by its name")
        }
        "gd" if is_test(path) => Some("a test, which a runner finds by its name"),
        "gd" if extends_addon(graph, asset) => Some("a script that extends an add-on, which may find it by its type"),
        "gd" => None,
        "gdshader" | "gdshaderinc" | "shader" | "glsl" => Some("a shader, which a tool may find by its name"),
        "po" | "mo" | "translation" => Some("a translation, which may be found by its language"),
        _ => {
            let class = facts.iter().find(|fact| fact.is(Tag::ResourceClass));
            let is_content = class.is_some_and(|class| is_content_class(graph.text(class.name)));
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

fn extends_addon(graph: &Graph, script: AssetId) -> bool {
    let base = |script: &AssetId| {
        let mut needs = graph.references_from(*script).filter(|need| need.kind.strength == Strength::Hard);
        needs.find(|need| need.kind.name == "extends").map(|need| need.to)
    };
    let is_in_addon =
        |script| graph.text(graph.file(graph.asset(script).site.file).alias).starts_with(b"res://addons/");

    // The bound ends a loop of bases.
    std::iter::successors(base(&script), base).take(32).any(is_in_addon)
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
