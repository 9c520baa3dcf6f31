//! What a path says about a file.

use bstr::{BString, ByteSlice};

use super::conventions::{ROOT_FILES, ROOT_FOLDERS, SETTINGS_WORDS, is_ignored, is_one_asset};
use super::file_kinds::{self, Flags, Syntax};
use super::{sources, toolkit, yaml};
use crate::paths::{self, Extension};
use crate::readers::conventions::is_among;
use crate::readers::{Class, Format};
use crate::store::Project;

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

fn by_extension(extension: Extension) -> (Option<&'static Format>, Flags) {
    let (syntax, flags) = file_kinds::by_extension(extension);
    let format = |syntax| match syntax {
        Syntax::Scene => &yaml::SCENE,
        Syntax::Asset => &yaml::ASSET,
        Syntax::Other => &yaml::OTHER,
        Syntax::Graph => &yaml::GRAPH,
        Syntax::CSharp => &sources::CSHARP,
        Syntax::Assembly => &sources::ASSEMBLY,
        Syntax::Shader => &sources::SHADER,
        Syntax::Toolkit => &toolkit::DOCUMENT,
    };
    (syntax.map(format), flags)
}

pub fn classify(project: &Project, path: &[u8]) -> Option<Class> {
    if !project.is_package && !path.starts_with(b"Assets/") {
        let is_setting =
            path.starts_with(b"ProjectSettings/") && !is_ignored(paths::file_name(path)) && !path.ends_with(b".meta");
        let format = by_extension(Extension::of(path)).0;
        return is_setting.then(|| Class {
            format,
            flags: (Flags::ROOT | Flags::UNPAIRED).bits(),
            ..Class::default()
        });
    }
    let owner = path.strip_suffix(b".meta");
    let asset = owner.unwrap_or(path);
    if asset.split_str("/").any(is_ignored) {
        return Some(Class {
            flags: Flags::IGNORED.bits(),
            ..Class::default()
        });
    }
    let (format, mut flags) = if owner.is_some() {
        (Some(&yaml::META), Flags::META)
    } else {
        by_extension(Extension::of(path))
    };
    for folder in paths::folder(path).split_str("/") {
        let is_special = |name: &&str| folder.eq_ignore_ascii_case(name.as_bytes());
        if is_one_asset(folder) {
            flags |= Flags::ROOT | Flags::UNPAIRED;
        } else if ROOT_FOLDERS.iter().any(is_special) {
            flags |= Flags::ROOT;
        }
    }
    if flags.contains(Flags::DATA)
        && SETTINGS_WORDS
            .iter()
            .any(|word| paths::file_name(path).contains_str(word))
    {
        flags |= Flags::KEPT;
    }
    // Whoever installs a package may use any of it.
    if project.is_package || is_among(ROOT_FILES, paths::file_name(path)) {
        flags |= Flags::ROOT;
    }
    let alias = match owner {
        Some(owner) => [project.root.as_slice(), owner].concat().into(),
        None if flags.contains(Flags::ROOT) => resource_name(path),
        None => BString::default(),
    };
    Some(Class {
        format,
        flags: flags.bits(),
        alias,
    })
}

/// What `Resources.Load` calls the file.
fn resource_name(path: &[u8]) -> BString {
    let is_resources = |folder: &&[u8]| {
        paths::file_name(folder.strip_suffix(b"/").unwrap_or(folder)).eq_ignore_ascii_case(b"Resources")
    };
    let folder = paths::folders_above(path).rfind(is_resources);
    folder
        .map(|folder| paths::without_extension(&path[folder.len()..]).to_lowercase().into())
        .unwrap_or_default()
}
