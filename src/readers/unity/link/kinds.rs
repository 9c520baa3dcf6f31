//! The kinds of reference in a Unity project.

use crate::graph::Kind;
use crate::graph::Looping::{Fatal, Never, Risky};
use crate::graph::Strength::{Guess, Mention, Soft};

pub static OBJECT: Kind = Kind::hard("object", Never);
pub static PREFAB_FIELD: Kind = Kind::hard("prefab-field", Risky);
pub static IMPORTER: Kind = Kind::hard("importer", Never);
pub static SCRIPT: Kind = Kind::hard("script", Never);
/// A variant is written as a prefab that nests its base.
pub static NESTED_PREFAB: Kind = Kind::hard("nested-prefab", Fatal);
pub static MATERIAL_PARENT: Kind = Kind::hard("material-variant", Fatal);
pub static MATERIAL_SHADER: Kind = Kind::hard("shader", Never);
pub static TEXTURE: Kind = Kind::hard("texture", Never);
pub static SUB_GRAPH: Kind = Kind::hard("sub-graph", Fatal);
pub static ASSEMBLY_REFERENCE: Kind = Kind::hard("assembly", Fatal);
pub static INCLUDE: Kind = Kind::hard("include", Never);
pub static TEMPLATE: Kind = Kind::hard("template", Fatal);
pub static URL: Kind = Kind::hard("url", Never);
pub static PACKED: Kind = Kind::hard("packed", Never);

pub static BUILD_SCENE: Kind = Kind::new("build-scene", Soft);
pub static ENTRY: Kind = Kind {
    is_bundling: true,
    ..Kind::new("addressable", Soft)
};
pub static ASSET_REFERENCE: Kind = Kind::new("asset-reference", Soft);

pub static RESOURCE_LOAD: Kind = Kind::new("resource", Mention);
pub static SHADER_NAME: Kind = Kind::new("shader-name", Mention);
pub static SCENE_NAME: Kind = Kind {
    finds_only_shipped: true,
    ..Kind::new("scene-name", Mention)
};

pub static TOKEN: Kind = Kind::new("token", Guess);
pub static FOLDER: Kind = Kind::new("folder", Guess);
pub static PATH: Kind = Kind::new("path", Guess);
pub static ATLAS: Kind = Kind::new("atlas", Guess);
pub static MODEL_PART: Kind = Kind::new("model-part", Guess);
pub static SCENE_SEARCH: Kind = Kind::new("scene-search", Guess);
pub static TYPE_SEARCH: Kind = Kind::new("type-search", Guess);
pub static NAME_SEARCH: Kind = Kind::new("name-search", Guess);
