//! Unreal Engine 4 and 5.

mod classify;
mod conventions;
mod link;
mod package;
mod settings;
mod summary;

use bstr::{BString, ByteSlice};

use super::{Class, Conventions, Format, Linker, Marker, PRESENCE, Reader};
use crate::config::Config;
use crate::paths::Extension;
use crate::store::{FileId, Names, Project, tags};

tags! {
    /// Unless a tag says otherwise, `name` is a package's name in lower case, and `extra` the same as written.
    enum Tag {
        Import = 400,
        EditorImport,
        Soft,
        EditorSoft,
        /// `name` is the name, in lower case, of an object that only forwards to another package.
        Redirector,
        /// The package holds a sound class or mix, which the engine links both ways.
        SoundClass,
        /// `name` is the class of an object in the package, and `extra` the native class that a Blueprint extends.
        Class,
        /// The package is a label that says it covers its folder.
        LabelsFolder,
        /// The settings name the map that the game starts with.
        DefaultMap,
        /// A folder that the engine scans for one class, which `extra` names.
        ClassScan,
        /// A setting or a call that the engine loads.
        Load,
        /// Any other literal, which may name a package or a folder.
        Literal,
        /// A package or a folder that a script or a data file names.
        Listed,
        /// `name` is a map's bare name, in lower case.
        Map,
        /// A folder that the engine scans or cooks.
        Folder,
        /// `name` is now called `extra`, both in lower case.
        Redirect,
        /// The same, for any part of a name.
        PartialRedirect,
    }
}

/// Engine names are compared without regard to case.
fn package_name(path: &[u8]) -> Option<(BString, &[u8])> {
    let name = path.split(|byte| b".:'?".contains(byte)).next()?.trim_end_with(|end| end == '/');
    // Code has no package on disk.
    (name.starts_with(b"/") && name.len() > 1 && !name.starts_with(b"/Script/"))
        .then(|| (name.to_lowercase().into(), name))
}

fn add(facts: &mut crate::store::Facts, tag: Tag, line: u32, path: &[u8]) {
    if let Some((name, written)) = package_name(path) {
        facts.add(tag, line, &name, written);
    }
}

pub struct Unreal;

impl Reader for Unreal {
    fn name(&self) -> &'static str {
        "Unreal"
    }

    fn project_file(&self) -> &'static str {
        ".uproject file"
    }

    fn formats(&self) -> Vec<&'static Format> {
        vec![&package::PACKAGE, &settings::INI, &settings::CODE, &settings::DATA]
    }

    fn marker(&self, path: &[u8], _: &Config) -> Option<&'static Format> {
        matches!(Extension::of(path).as_str(), "uproject" | "uplugin").then_some(&PRESENCE)
    }

    fn discover(&self, markers: &[Marker], _: &Names) -> Vec<Project> {
        classify::discover(markers)
    }

    fn classify(&self, project: &Project, path: &[u8]) -> Option<Class> {
        classify::classify(project, path)
    }

    fn spelling(&self, typed: &[u8]) -> Option<BString> {
        // The editor copies a reference as `Class'/Game/A.A'`.
        package_name(typed.split_str("'").nth(1).unwrap_or(typed)).map(|(name, _)| name)
    }

    fn conventions(&self) -> &'static Conventions {
        &conventions::CONVENTIONS
    }

    fn link(&self, linker: &mut Linker, files: &[FileId]) {
        link::link(linker, files);
    }
}
