//! What a path says about a file.

use bstr::{BString, ByteSlice};

use super::{sources, toolkit, yaml};
use crate::paths::{self, Extension};
use crate::readers::{Class, Format, holds_no_references};
use crate::store::Project;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flags: u16 {
        const META = 1;
        /// The editor skips it. It still makes its folder exist.
        const IGNORED = 1 << 1;
        const ROOT = 1 << 2;
        /// It has no meta, or need not have one.
        const UNPAIRED = 1 << 3;
        const PREFAB = 1 << 4;
        const IMAGE = 1 << 5;
        /// Documents and data, which code can read without the editor knowing.
        const KEPT = 1 << 6;
        const SHADER_LAB = 1 << 7;
        const SHADER_GRAPH = 1 << 8;
        /// It may be an object of a script's class.
        const DATA = 1 << 9;
        const SCENE = 1 << 10;
    }
}

pub static FORMATS: &[&Format] = &[
    &yaml::ASSET,
    &yaml::OTHER,
    &yaml::GRAPH,
    &yaml::META,
    &sources::CSHARP,
    &sources::SHADER,
    &sources::ASSEMBLY,
    &toolkit::DOCUMENT,
    &yaml::SCENE,
];

/// The editor, or one of Unity's own packages, loads what these hold by its path.
const ROOT_FOLDERS: [&str; 9] = [
    "Resources",
    "StreamingAssets",
    "Editor",
    "Editor Default Resources",
    "Gizmos",
    "Plugins",
    "WebGLTemplates",
    "AddressableAssetsData",
    "ReferenceImages",
];

/// Packages, whose code is not in the repository, find their settings by type. Such files have these in their names.
const SETTINGS_WORDS: [&str; 6] = ["Default", "Settings", "settings", "Config", "Resources", "Baking Set"];

fn by_extension(extension: Extension) -> (Option<&'static Format>, Flags) {
    let (format, flags) = match extension.as_str() {
        "prefab" => (&yaml::SCENE, Flags::PREFAB),
        "unity" => (&yaml::SCENE, Flags::SCENE),
        "asset" => (&yaml::ASSET, Flags::DATA),
        // The editor offers these in its menus, wherever they lie.
        "preset" | "scenetemplate" | "brush" => (&yaml::ASSET, Flags::KEPT),
        "mat" | "controller" | "overridecontroller" | "anim" | "mask" | "playable" | "signal" | "mixer"
        | "spriteatlas" | "spriteatlasv2" | "terrainlayer" | "lighting" | "guiskin" | "fontsettings" | "flare"
        | "shadervariants" | "vfx" | "vfxoperator" | "vfxblock" => (&yaml::ASSET, Flags::empty()),
        "physicmaterial" | "physicsmaterial" | "physicsmaterial2d" | "rendertexture" | "cubemap" | "giparams"
        | "mesh" => (&yaml::OTHER, Flags::empty()),
        "shadergraph" | "shadersubgraph" => (&yaml::GRAPH, Flags::SHADER_GRAPH),
        "cs" => (&sources::CSHARP, Flags::ROOT),
        "asmdef" | "asmref" => (&sources::ASSEMBLY, Flags::ROOT),
        "shader" => (&sources::SHADER, Flags::SHADER_LAB),
        "cginc" | "hlsl" | "glslinc" | "compute" | "raytrace" => (&sources::SHADER, Flags::empty()),
        "uxml" | "uss" | "tss" => (&toolkit::DOCUMENT, Flags::empty()),
        "png" | "jpg" | "jpeg" | "tga" | "tif" | "tiff" | "psd" | "psb" | "exr" | "hdr" | "bmp" | "gif" | "dds" => {
            return (None, Flags::IMAGE);
        }
        "fbx" | "obj" | "blend" | "dae" | "glb" | "mp4" | "mov" | "webm" | "ttf" | "otf" => {
            return (None, Flags::empty());
        }
        _ if is_sound(extension) => return (None, Flags::empty()),
        "dll" | "so" | "dylib" | "a" | "aar" | "jar" | "jslib" | "rsp" => return (None, Flags::ROOT),
        _ if holds_no_references(extension) => return (None, Flags::KEPT),
        _ => (&yaml::OTHER, Flags::KEPT),
    };
    (Some(format), flags)
}

pub fn is_sound(extension: Extension) -> bool {
    matches!(extension.as_str(), "wav" | "ogg" | "mp3" | "aif" | "aiff" | "flac")
}

/// Whether a string with this extension may be the path of an asset that could be deleted.
pub fn is_loadable(extension: Extension) -> bool {
    !extension.as_str().is_empty() && !by_extension(extension).1.intersects(Flags::KEPT | Flags::ROOT)
}

pub fn is_ignored(name: &[u8]) -> bool {
    name.starts_with(b".") || name.ends_with(b"~") || name.eq_ignore_ascii_case(b"cvs") || name.ends_with(b".tmp")
}

/// Newer editors import such a folder as one plug-in.
pub fn is_one_asset(folder: &[u8]) -> bool {
    matches!(
        Extension::of(folder).as_str(),
        "bundle" | "framework" | "plugin" | "androidlib" | "xcframework" | "androidpack"
    )
}

pub fn classify(project: &Project, path: &[u8]) -> Option<Class> {
    if !project.is_package && !path.starts_with(b"Assets/") {
        let is_setting =
            path.starts_with(b"ProjectSettings/") && !is_ignored(paths::file_name(path)) && !path.ends_with(b".meta");
        let format = by_extension(Extension::of(path)).0;
        return is_setting.then(|| Class { format, flags: (Flags::ROOT | Flags::UNPAIRED).bits(), ..Class::default() });
    }
    let owner = path.strip_suffix(b".meta");
    let asset = owner.unwrap_or(path);
    if asset.split_str("/").any(is_ignored) {
        return Some(Class { flags: Flags::IGNORED.bits(), ..Class::default() });
    }
    let (format, mut flags) =
        if owner.is_some() { (Some(&yaml::META), Flags::META) } else { by_extension(Extension::of(path)) };
    for folder in paths::folder(path).split_str("/") {
        let is_special = |name: &&str| folder.eq_ignore_ascii_case(name.as_bytes());
        if is_one_asset(folder) {
            flags |= Flags::ROOT | Flags::UNPAIRED;
        } else if ROOT_FOLDERS.iter().any(is_special) {
            flags |= Flags::ROOT;
        }
    }
    if flags.contains(Flags::DATA) && SETTINGS_WORDS.iter().any(|word| paths::file_name(path).contains_str(word)) {
        flags |= Flags::KEPT;
    }
    // Whoever installs a package may use any of it.
    if project.is_package || paths::file_name(path) == b"link.xml" {
        flags |= Flags::ROOT;
    }
    let alias = match owner {
        Some(owner) => [project.root.as_slice(), owner].concat().into(),
        None if flags.contains(Flags::ROOT) => resource_name(path),
        None => BString::default(),
    };
    Some(Class { format, flags: flags.bits(), alias })
}

/// What `Resources.Load` calls the file.
fn resource_name(path: &[u8]) -> BString {
    let is_resources = |folder: &&[u8]| {
        paths::file_name(folder.strip_suffix(b"/").unwrap_or(folder)).eq_ignore_ascii_case(b"Resources")
    };
    let folder = paths::folders_above(path).rfind(is_resources);
    folder.map(|folder| paths::without_extension(&path[folder.len()..]).to_lowercase().into()).unwrap_or_default()
}
