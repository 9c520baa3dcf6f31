//! Godot 4 and 3.

mod binary;
mod classify;
mod constants;
mod conventions;
mod data;
mod exports;
mod gdscript;
mod link;
mod models;
mod names;
mod native;
mod resolve;
mod scene;
mod settings;
mod sidecars;
mod syntax;
mod tokens;

use super::{Class, Conventions, Format, Linker, Marker, Reader};
use crate::config::Config;
use crate::store::{FileId, Names, Project, tags};

tags! {
    /// Unless a tag says otherwise, `name` is a `res://` path, a relative path or a UID.
    enum Tag {
        /// The file's own UID or, in a sidecar, its asset's.
        Uid = 200,
        /// An `ext_resource`; `extra` is its UID.
        External,
        /// The same, declared and never used.
        IdleExternal,
        /// A file that importing needs; `extra` is its UID.
        ImportInput,
        SideFile,
        Include,
        Extends,
        Preload,
        Load,
        /// Passed to a test for existence, so the script copes without it.
        Optional,
        Placeholder,
        Setting,
        MainScene,
        /// `name` is what importing makes of a file, without its extension.
        ImportProduct,
        /// `name` is the class of the resource that the file holds.
        ResourceClass,
        /// `extra` is the autoload's name.
        Autoload,
        PluginScript,
        /// Names a file, a folder or a template.
        Literal,
        /// The same, where deleting the target is harmless.
        Listed,
        /// A relative path whose base is unknown.
        Stray,
        /// A template that an export matches without regard to case.
        ExportFilter,
        /// A file that importing writes.
        Generated,
        /// A folder into which importing puts a model's materials.
        ExtractsTo,
        /// `name` is a global class that the script declares.
        Class,
        /// `name` is a constant, class or enum that scripts inherit; `extra` is a constant's text.
        Member,
        /// `name` is the folder of an add-on that the script can do without.
        OptionalAddon,
        /// `name` is a class that an extension registers.
        NativeClass,
        /// In these two, `name` is an identifier.
        Identifier,
        BaseClass,
        /// In `project.godot`: the project is for Godot 3.
        Version3,
        /// In `project.godot`: the project is older than `.uid` files.
        BeforeUidFiles,
        /// In `plugin.cfg`: it describes an editor plug-in.
        Plugin,
    }
}

pub struct Godot;

impl Reader for Godot {
    fn name(&self) -> &'static str {
        "Godot"
    }

    fn project_file(&self) -> &'static str {
        "project.godot"
    }

    fn formats(&self) -> Vec<&'static Format> {
        classify::FORMATS.to_vec()
    }

    fn marker(&self, path: &[u8], _: &Config) -> Option<&'static Format> {
        classify::marker(path)
    }

    fn discover(&self, markers: &[Marker], _: &Names) -> Vec<Project> {
        classify::discover(markers)
    }

    fn classify(&self, project: &Project, path: &[u8]) -> Option<Class> {
        Some(classify::classify(project, path))
    }

    fn classify_outside(&self, path: &[u8]) -> Option<Class> {
        classify::outside(path)
    }

    fn spelling(&self, typed: &[u8]) -> Option<bstr::BString> {
        names::canonical(typed).map(|name| name.into_owned().into())
    }

    fn conventions(&self) -> &'static Conventions {
        &conventions::CONVENTIONS
    }

    fn link(&self, linker: &mut Linker, files: &[FileId]) {
        link::link(linker, files);
    }
}
