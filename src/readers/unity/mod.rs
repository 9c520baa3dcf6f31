//! Unity 2018 to 6.

mod adoption;
mod build_list;
mod bundles;
mod classify;
mod constants;
mod conventions;
mod guids;
mod library;
mod link;
mod metas;
mod packages;
mod projects;
mod proofs;
mod resources;
mod scenes;
mod searches;
mod serialized;
mod sources;
mod toolkit;
mod yaml;

use bstr::BString;

use super::{Class, Conventions, Format, Linker, Marker, Reader, Survey};
use crate::config::Config;
use crate::snapshot::Repo;
use crate::store::{FileId, Inventory, Names, Project, Store, tags};

tags! {
    /// Unless a tag says otherwise, `name` is a GUID.
    enum Tag {
        /// In a meta: its asset's own.
        Guid = 300,
        /// In a meta: its asset is a folder.
        Folder,
        /// In a meta: its asset is put in an asset bundle.
        InBundle,
        /// In a model's meta: importing looks for textures by name, and with `name`, for materials too.
        SearchesByName,
        /// In a script's object, `extra` is the script's GUID and the field's name.
        Object,
        Script,
        NestedPrefab,
        MaterialParent,
        Shader,
        /// `extra` is the material's slot.
        Texture,
        /// `extra` is the scene's path.
        BuildScene,
        DisabledBuildScene,
        AddressableEntry,
        AssetReference,
        Packable,
        SubGraph,
        /// `name` is the number of a class that an `.asset` file holds.
        ObjectClass,
        /// Any other run of 32 hex digits.
        Token,
        /// `name` is a class that the script declares, and `extra` its base.
        Class,
        /// `name` holds sorted hashes of the words that may be the script's fields.
        Fields,
        /// `name` is an assembly's; the file defines it.
        Assembly,
        /// `name` is an assembly's or a GUID.
        AssemblyReference,
        /// `name` is a shader's; the file defines it.
        ShaderName,
        /// `name` is a property that the shader declares.
        ShaderProperty,
        /// `name` is a shader's.
        ShaderByName,
        /// `name` is what a shader graph's name starts with.
        ShaderFolder,
        /// `name` may be a shader's, or a template for one.
        ShaderSearch,
        /// `name` is a class whose assets the script looks for.
        TypeSearch,
        /// `name` is a file's, without its extension.
        NameSearch,
        /// `name` is a scene's, in lower case.
        SceneByName,
        /// `name` is a path in a data file, which may start at that file.
        Stray,
        /// The editor, or one of Unity's own packages, finds the asset by its type.
        FoundByEditor,
        /// `name` is a path; `extra` is set where the preprocessor may skip it.
        Include,
        /// `name` is a path, and `extra` a GUID.
        Template,
        Url,
        /// `name` is a path under a `Resources` folder, in lower case, and `extra` the type that is asked for.
        Resource,
        /// `name` is a path, a folder or a template.
        PathLiteral,
        /// In `package.json`: `name` is the package's.
        Package,
        /// `name` is a package's, and `extra` its version or location.
        Dependency,
        /// In the record of packages: `name` is the whole file.
        Record,
    }
}

pub struct Unity;

impl Reader for Unity {
    fn name(&self) -> &'static str {
        "Unity"
    }

    fn project_file(&self) -> &'static str {
        "ProjectSettings/ProjectVersion.txt"
    }

    fn formats(&self) -> Vec<&'static Format> {
        [classify::FORMATS, projects::FORMATS].concat()
    }

    fn marker(&self, path: &[u8], config: &Config) -> Option<&'static Format> {
        projects::marker(path, config)
    }

    fn discover(&self, markers: &[Marker], names: &Names) -> Vec<Project> {
        projects::discover(markers, names)
    }

    fn classify(&self, project: &Project, path: &[u8]) -> Option<Class> {
        classify::classify(project, path)
    }

    fn spelling(&self, typed: &[u8]) -> Option<BString> {
        guids::whole(typed.strip_prefix(b"GUID:").unwrap_or(typed)).map(BString::from)
    }

    fn conventions(&self) -> &'static Conventions {
        &conventions::CONVENTIONS
    }

    fn link(&self, linker: &mut Linker, files: &[FileId]) {
        link::link(linker, files);
    }

    fn survey(&self, survey: &mut Survey) {
        packages::survey(survey);
    }

    fn record_packages(&self, store: &Store, inventory: &Inventory, repo: &Repo) -> Option<String> {
        packages::record(store, inventory, repo)
    }
}
