//! What Unity and its packages find by name, type or place.

use bstr::ByteSlice;

use super::facts::{Fact, Field};
use crate::graph::{AssetId, Table};
use crate::paths::{self, Extension};
use crate::readers::{Conventions, IdSpelling};

pub static CONVENTIONS: Conventions = Conventions {
    why_kept,
    id_spellings,
    loaded_by_stem: &["unity"],
    labels: &["m_Name: ", "m_TagString: "],
    mount: |_| (b"Assets/", "Assets/"),
    caches: &[
        "Library",
        "Temp",
        "obj",
        "Obj",
        "Logs",
        "UserSettings",
        ".vs",
        "*.csproj",
        "*.sln",
    ],
    // With no scene in its list, the editor builds the one that is open.
    needs_start: |path| Extension::of(path).as_str() == "unity",
    no_start: ("has no scene in its build list", "Add one in the build settings"),
    hiding_file: None,
    export_settings: None,
};

/// What these folders hold is loaded by its path, at any depth.
pub const ROOT_FOLDERS: &[&str] = &[
    // The manual's "Reserved folder name reference".
    "Resources",
    "StreamingAssets",
    "Editor",
    "Editor Default Resources",
    "Gizmos",
    "Plugins",
    // The web player's settings offer the templates in it.
    "WebGLTemplates",
    // The Addressables package keeps its settings and groups in it.
    "AddressableAssetsData",
    // The Graphics Test Framework compares its pictures with those in it.
    "ReferenceImages",
];

/// Code stripping reads every `link.xml`.
pub const ROOT_FILES: &[&str] = &["link.xml"];

/// Packages find their settings by type. In public projects, such files have one of these in their names.
pub const SETTINGS_WORDS: &[&str] = &["Default", "Settings", "settings", "Config", "Resources", "Baking Set"];

/// Newer editors import a folder with such an extension as one plug-in.
const PLUGIN_FOLDERS: &[&str] = &[
    // The manual's pages on importing plug-ins.
    "bundle",
    "framework",
    "plugin",
    "androidlib",
    // The tool unity-meta-check treats these alike.
    "xcframework",
    "androidpack",
];

/// Where the model importer looks for textures and materials by name, from the model's folder.
pub const MODEL_PART_FOLDERS: &[&str] = &["", "Textures", "Materials", "../Textures", "../Materials"];

/// The hidden assets of the manual's "Reserved folder name reference".
pub fn is_ignored(name: &[u8]) -> bool {
    name.starts_with(b".") || name.ends_with(b"~") || name.eq_ignore_ascii_case(b"cvs") || name.ends_with(b".tmp")
}

pub fn is_one_asset(folder: &[u8]) -> bool {
    PLUGIN_FOLDERS.contains(&Extension::of(folder).as_str())
}

/// Textures, sounds, videos, fonts, models, materials, scenes, prefabs, animation, baked data and layouts.
const USED_BY_REFERENCE: &[&str] = &[
    "png",
    "jpg",
    "jpeg",
    "tga",
    "tif",
    "tiff",
    "psd",
    "psb",
    "exr",
    "hdr",
    "bmp",
    "gif",
    "dds",
    "rendertexture",
    "cubemap",
    "wav",
    "ogg",
    "mp3",
    "aif",
    "aiff",
    "flac",
    "mixer",
    "mp4",
    "mov",
    "webm",
    "ttf",
    "otf",
    "fontsettings",
    "fbx",
    "obj",
    "blend",
    "dae",
    "glb",
    "mesh",
    "mat",
    "physicmaterial",
    "physicsmaterial",
    "physicsmaterial2d",
    "terrainlayer",
    "unity",
    "prefab",
    "anim",
    "controller",
    "overridecontroller",
    "mask",
    "playable",
    "signal",
    "vfx",
    "flare",
    "guiskin",
    "lighting",
    "giparams",
    "uxml",
    "uss",
];

/// The numbers of the classes of plain content that an `.asset` file can hold, from the manual's "YAML Class ID Reference".
const CONTENT_CLASSES: &[&str] = &[
    "21",   // Material
    "28",   // Texture2D
    "43",   // Mesh
    "74",   // AnimationClip
    "89",   // Cubemap
    "90",   // Avatar
    "117",  // Texture3D
    "156",  // TerrainData
    "187",  // Texture2DArray
    "213",  // Sprite
    "238",  // NavMeshData
    "363",  // OcclusionCullingData
    "1120", // LightingDataAsset
];
const SCRIPT_CLASS: &str = "114";

fn why_kept(table: &Table, asset: AssetId) -> Option<&'static str> {
    let path = table.id(asset);

    // The model importer gathers the clips of `Hero@walk.fbx` into `Hero.fbx`.
    if let Some((model, _)) = paths::file_name(path).split_once_str("@") {
        let sibling = [
            paths::folder(path),
            model,
            &path[paths::without_extension(path).len()..],
        ]
        .concat();
        if table.with_id(&sibling).is_some() {
            return Some("an animation file, which its model finds by its name");
        }
    }

    match Extension::of(path).as_str() {
        extension if USED_BY_REFERENCE.contains(&extension) => None,
        "asset" if is_plain_content(table, asset) => None,
        "asset" => Some("an object that the editor or a package may find by its type"),
        "shader" | "shadergraph" | "shadersubgraph" | "cginc" | "hlsl" | "glslinc" | "compute" | "raytrace" => {
            Some("a shader, which a package may find by its name")
        }
        _ => Some("of a kind that the editor or a package may find by its type"),
    }
}

fn is_plain_content(table: &Table, asset: AssetId) -> bool {
    let facts = || table.facts_of::<Fact>(asset);
    let has_class = |wanted: &&str| {
        facts().any(|fact| matches!(fact, Fact::ObjectClass { number } if table.text(number) == *wanted))
    };
    let has_script = facts().any(|fact| {
        matches!(
            fact,
            Fact::Reference {
                field: Field::Script,
                ..
            }
        )
    });

    CONTENT_CLASSES.iter().any(has_class) && !has_class(&SCRIPT_CLASS) && !has_script
}

fn id_spellings(guid: &[u8]) -> Vec<IdSpelling> {
    let Some(bytes) = hex::decode(guid)
        .ok()
        .and_then(|bytes| <[u8; 16]>::try_from(bytes).ok())
    else {
        return Vec::new();
    };
    let dashed = bstr::join(
        "-",
        [&guid[..8], &guid[8..12], &guid[12..16], &guid[16..20], &guid[20..]],
    );

    // The editor writes each byte with its low half first, and .NET turns the first three fields around.
    let editor_bytes = bytes.map(|byte| byte.rotate_left(4));
    let mut dotnet_bytes = bytes;
    for field in [0..4, 4..6, 6..8] {
        dotnet_bytes[field].reverse();
    }

    let mut spellings = vec![IdSpelling::Text(guid.into()), IdSpelling::Text(dashed)];
    spellings.extend([bytes, editor_bytes, dotnet_bytes].map(|bytes| IdSpelling::Bytes(bytes.into())));

    // Structs hold those bytes as four numbers. The first tells GUIDs apart, unless it is small.
    let first = |bytes: [u8; 16]| [bytes[0], bytes[1], bytes[2], bytes[3]];
    let numbers = [
        u32::from_le_bytes(first(editor_bytes)),
        i32::from_le_bytes(first(dotnet_bytes)).unsigned_abs(),
    ];
    let telling = numbers.into_iter().filter(|number| *number >= 100_000);
    spellings.extend(telling.map(|number| IdSpelling::Word(number.to_string().into())));
    spellings
}
