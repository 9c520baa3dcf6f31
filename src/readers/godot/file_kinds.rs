//! What an extension says about a file.

use crate::graph::{AssetId, Table};
use crate::paths::Extension;
use crate::readers::media::holds_no_references;
use crate::store::FileId;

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
    Import,
    Uid,
    Text,
    Binary,
    Script,
    CSharp,
    Shader,
    Extension,
    Gltf,
    Glb,
    Obj,
    SideFile,
    Data,
    Prose,
    Native,
    Unknown,
}

/// The syntax is `None` for a file that is not read.
pub fn by_extension(extension: Extension) -> (Option<Syntax>, Flags) {
    let (resource, imported) = (Flags::RESOURCE, Flags::RESOURCE | Flags::IMPORTED);
    let (syntax, flags) = match extension.as_str() {
        "import" => (Syntax::Import, Flags::SIDECAR),
        "uid" => (Syntax::Uid, Flags::SIDECAR),
        "tscn" | "tres" | "escn" | "gdns" => (Syntax::Text, resource),
        "res" | "scn" | "mesh" | "material" | "theme" | "anim" | "atlastex" | "stylebox" | "lmbake" | "occ"
        | "shape" | "multimesh" | "meshlib" | "fontdata" | "font" | "phymat" | "largetex" | "meshtex" | "tex"
        | "vs" => (Syntax::Binary, resource),
        "gd" => (Syntax::Script, resource | Flags::SCRIPT | Flags::HAS_UID_FILE),
        "cs" => (
            Syntax::CSharp,
            resource | Flags::SCRIPT | Flags::HAS_UID_FILE | Flags::ROOT,
        ),
        "gdshader" | "gdshaderinc" => (Syntax::Shader, resource | Flags::HAS_UID_FILE),
        "shader" | "glsl" => (Syntax::Shader, resource),
        "gdextension" | "gdnlib" => (Syntax::Extension, resource | Flags::ROOT),
        "gltf" => (Syntax::Gltf, imported | Flags::MODEL),
        "glb" | "vrm" => (Syntax::Glb, imported | Flags::MODEL),
        "obj" => (Syntax::Obj, imported | Flags::MODEL),
        "dae" => return (None, imported | Flags::MODEL),
        "fbx" | "blend" => return (None, imported | Flags::MODEL | Flags::OPTIONAL_IMPORT),
        // Templates for translators, and the copies that editors and merges leave behind.
        "pot" | "bak" | "tmp" | "orig" | "depren" => return (None, Flags::empty()),
        "fnt" => (Syntax::SideFile, resource),
        "mtl" => (Syntax::SideFile, Flags::empty()),
        "png" | "jpg" | "jpeg" | "webp" | "svg" | "bmp" | "tga" | "exr" | "hdr" => {
            return (None, imported | Flags::IMAGE);
        }
        "dds" | "ktx" => return (None, resource | Flags::IMAGE),
        "wav" | "ogg" | "mp3" | "ttf" | "otf" | "woff" | "woff2" | "ttc" => return (None, imported),
        "ogv" | "webm" | "po" | "mo" | "translation" => return (None, resource),
        "json" | "cfg" | "ini" | "txt" | "csv" | "tsv" | "xml" | "yaml" | "toml" | "tmx" | "tsx" | "tmj" | "ldtk"
        | "lua" => (Syntax::Data, Flags::empty()),
        "md" | "rst" | "html" | "yml" | "sh" | "bat" | "ps1" | "py" | "csproj" => (Syntax::Prose, Flags::empty()),
        "rs" | "c" | "cc" | "cpp" | "cxx" | "h" | "hpp" | "mm" | "swift" | "kt" | "java" | "scala" | "go" | "d"
        | "zig" | "odin" | "hx" | "fs" => (Syntax::Native, Flags::NATIVE),
        _ if holds_no_references(extension) => {
            return (None, Flags::empty());
        }
        _ => (Syntax::Unknown, Flags::UNKNOWN),
    };
    (Some(syntax), flags)
}

pub fn is_resource(extension: Extension) -> bool {
    by_extension(extension).1.contains(Flags::RESOURCE) || matches!(extension.as_str(), "json" | "csv")
}
