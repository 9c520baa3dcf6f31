//! What a Unity file can say.

use crate::store::facts;

facts! {
    /// `detail` is what `Field` says of each of its kinds.
    Reference [field: Field] { guid, detail },
    /// A reference by a path and, if it has one, a GUID. The path starts with a slash where it starts at the project.
    Located [field: PathField] { path, guid },
    /// Something that code asks for, and the editor or the player finds.
    Search [by: SearchBy] { text },
    /// `path` is under a `Resources` folder, in lower case, and `class` is the type that is asked for.
    Resource { path, class },
    Include [when: Included] { path },
    /// An assembly's name or GUID.
    AssemblyReference { assembly },

    /// In a meta: its asset's own.
    Guid { guid },
    /// In a meta: its asset is a folder.
    Folder {},
    /// In a meta: its asset is put in an asset bundle.
    InBundle {},
    /// In a model's meta: importing looks for parts by their names.
    SearchesByName [parts: ModelParts] {},
    /// The editor, or one of Unity's own packages, finds the asset by its type.
    FoundByEditor {},
    /// The number of a class that an `.asset` file holds.
    ObjectClass { number },

    /// A class that the script declares.
    Class { name, base },
    /// Sorted hashes of the words that may be the script's fields.
    Fields { hashes },
    /// The assembly that the file defines.
    Assembly { name },
    /// The shader that the file defines.
    ShaderName { name },
    ShaderProperty { name },
    /// What a shader graph's name starts with.
    ShaderFolder { folder },

    /// In `package.json`.
    Package { name },
    /// `version` may be a location.
    Dependency { name, version },
}

/// Where a GUID stands.
#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum Field {
    /// In a script's object, the detail is the script's GUID and the field's name.
    Object,
    Script,
    NestedPrefab,
    MaterialParent,
    Shader,
    /// The detail is the material's slot.
    Texture,
    AddressableEntry,
    AssetReference,
    Packable,
    SubGraph,
    /// Any other run of 32 hex digits.
    Token,
}

#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum PathField {
    BuildScene,
    DisabledBuildScene,
    Template,
    Url,
}

#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum SearchBy {
    /// Surely a shader's name.
    ShaderName,
    /// Perhaps a shader's name, or a template for one.
    LikelyShaderName,
    /// A class whose assets the script looks for.
    Class,
    /// A file's name, without its extension.
    Stem,
    /// In lower case.
    SceneName,
    /// A path, a folder or a template.
    Path,
    /// A path in a data file, which may start at that file.
    LooseName,
}

#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum Included {
    Always,
    /// The preprocessor may skip it.
    Perhaps,
}

#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum ModelParts {
    Textures,
    TexturesAndMaterials,
}
