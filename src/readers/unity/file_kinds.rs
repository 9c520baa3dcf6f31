//! What an extension says about a file.

use crate::graph::{AssetId, Table};
use crate::paths::Extension;
use crate::readers::media::holds_no_references;
use crate::store::FileId;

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

impl Flags {
    pub fn of(table: &Table, file: FileId) -> Self {
        Self::from_bits_retain(table.file(file).flags)
    }

    pub fn of_asset(table: &Table, asset: AssetId) -> Self {
        Self::of(table, table.asset(asset).site.file)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Scene,
    Asset,
    Other,
    Graph,
    CSharp,
    Assembly,
    Shader,
    Toolkit,
}

/// The syntax is `None` for a file that is not read.
pub fn by_extension(extension: Extension) -> (Option<Syntax>, Flags) {
    let (syntax, flags) = match extension.as_str() {
        "prefab" => (Syntax::Scene, Flags::PREFAB),
        "unity" => (Syntax::Scene, Flags::SCENE),
        "asset" => (Syntax::Asset, Flags::DATA),
        // The editor offers these in its menus, wherever they lie.
        "preset" | "scenetemplate" | "brush" => (Syntax::Asset, Flags::KEPT),
        "mat" | "controller" | "overridecontroller" | "anim" | "mask" | "playable" | "signal" | "mixer"
        | "spriteatlas" | "spriteatlasv2" | "terrainlayer" | "lighting" | "guiskin" | "fontsettings" | "flare"
        | "shadervariants" | "vfx" | "vfxoperator" | "vfxblock" => (Syntax::Asset, Flags::empty()),
        "physicmaterial" | "physicsmaterial" | "physicsmaterial2d" | "rendertexture" | "cubemap" | "giparams"
        | "mesh" => (Syntax::Other, Flags::empty()),
        "shadergraph" | "shadersubgraph" => (Syntax::Graph, Flags::SHADER_GRAPH),
        "cs" => (Syntax::CSharp, Flags::ROOT),
        "asmdef" | "asmref" => (Syntax::Assembly, Flags::ROOT),
        "shader" => (Syntax::Shader, Flags::SHADER_LAB),
        "cginc" | "hlsl" | "glslinc" | "compute" | "raytrace" => (Syntax::Shader, Flags::empty()),
        "uxml" | "uss" | "tss" => (Syntax::Toolkit, Flags::empty()),
        "png" | "jpg" | "jpeg" | "tga" | "tif" | "tiff" | "psd" | "psb" | "exr" | "hdr" | "bmp" | "gif" | "dds" => {
            return (None, Flags::IMAGE);
        }
        "fbx" | "obj" | "blend" | "dae" | "glb" | "mp4" | "mov" | "webm" | "ttf" | "otf" => {
            return (None, Flags::empty());
        }
        _ if is_sound(extension) => return (None, Flags::empty()),
        "dll" | "so" | "dylib" | "a" | "aar" | "jar" | "jslib" | "rsp" => return (None, Flags::ROOT),
        _ if holds_no_references(extension) => return (None, Flags::KEPT),
        _ => (Syntax::Other, Flags::KEPT),
    };
    (Some(syntax), flags)
}

pub fn is_sound(extension: Extension) -> bool {
    matches!(extension.as_str(), "wav" | "ogg" | "mp3" | "aif" | "aiff" | "flac")
}

/// Whether a string with this extension may be the path of an asset that could be deleted.
pub fn is_loadable(extension: Extension) -> bool {
    !extension.as_str().is_empty() && !by_extension(extension).1.intersects(Flags::KEPT | Flags::ROOT)
}
