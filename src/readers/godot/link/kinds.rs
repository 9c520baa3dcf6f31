//! The kinds of reference in a Godot project.

use crate::graph::Kind;
use crate::graph::Looping::{Carries, Fatal, Never, Risky};
use crate::graph::Strength::{Guess, Mention, Soft};

pub static EXTERNAL: Kind = Kind::hard("ext_resource", Fatal);
pub static IDLE_EXTERNAL: Kind = Kind::hard("ext_resource", Never);
pub static IMPORT_INPUT: Kind = Kind::hard("import", Never);
pub static SIDE_FILE: Kind = Kind::hard("side-file", Never);
/// Only some machines have the content, so the reports leave these out.
pub static SIDE_FILE_IN_LFS: Kind = Kind::hard("side-file", Never).unreported();
pub static INCLUDE: Kind = Kind::hard("include", Fatal);
pub static EXTENDS: Kind = Kind::hard("extends", Fatal);
pub static PRELOAD_IN_3: Kind = Kind::hard("preload", Fatal);
/// Godot 4 lets scripts need each other. A loop through a scene or a resource depends on what loads first.
pub static PRELOAD_SCRIPT: Kind = Kind::hard("preload", Carries);
pub static PRELOAD_RESOURCE: Kind = Kind::hard("preload", Risky);
pub static CLASS: Kind = Kind::hard("class", Carries);
/// Godot 3 loads a class to parse any use of its name.
pub static CLASS_IN_3: Kind = Kind::hard("class", Fatal);
pub static AUTOLOAD_USE: Kind = Kind::hard("autoload", Never);
pub static SETTING: Kind = Kind::hard("setting", Never);
pub static MAIN_SCENE: Kind = Kind {
    is_start: true,
    ..Kind::hard("setting", Never)
};
pub static LOAD_PATH: Kind = Kind::hard("load_path", Never);
pub static PLUGIN_SCRIPT: Kind = Kind::hard("plugin-script", Never);

pub static LOAD: Kind = Kind::new("load", Soft);
pub static PLACEHOLDER: Kind = Kind::new("placeholder", Soft);

/// A name in lower case is nearly always an inherited member, and not worth a look for unstaged classes.
pub static PLAIN_NAME: Kind = Kind::new("class", Mention);
pub static LITERAL: Kind = Kind::new("literal", Mention);
/// In a file of no known kind, a path may only be talk, unless the game loads that file.
pub static LITERAL_IF_LOADED: Kind = Kind {
    if_unlisted: Some(&LISTED),
    ..Kind::new("literal", Mention)
};

pub static LISTED: Kind = Kind::new("listed", Guess);
pub static EXPORTED: Kind = Kind::new("export-filter", Guess);
pub static GENERATED: Kind = Kind::new("generated", Guess);
pub static SOURCE: Kind = Kind::new("generated-from", Guess);
pub static MODEL_PART: Kind = Kind::new("model-part", Guess);
pub static FOLDER: Kind = Kind::new("folder", Guess);
pub static TEMPLATE: Kind = Kind::new("template", Guess);
pub static FILE_NAME: Kind = Kind::new("file-name", Guess);
pub static OLD_PATH: Kind = Kind::new("old-path", Guess);
