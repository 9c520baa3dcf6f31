//! What a Godot file can say.

use crate::store::facts;

facts! {
    /// `path` is a `res://` path, a relative path or a UID. `uid` stands beside it, and wins if it is known.
    Path [how: Use] { path, uid },
    /// The file's own or, in a sidecar, its asset's.
    Uid { uid },
    /// `name` is empty unless scripts can use it.
    Autoload { path, name },
    /// What importing makes of a file, without its extension.
    ImportProduct { product },
    /// The class of the resource that the file holds.
    ResourceClass { class },
    /// A global class that the script declares.
    Class { name },
    /// A constant, class or enum that scripts inherit. `value` is a constant's text.
    Member { name, value },
    /// An add-on that the script can do without.
    OptionalAddon { folder },
    /// A class that an extension registers.
    NativeClass { name },
    Identifier { name },
    BaseClass { name },
    /// In `project.godot`: the project is for Godot 3.
    Version3 {},
    /// In `project.godot`: the project is older than `.uid` files.
    BeforeUidFiles {},
    /// In `plugin.cfg`: it describes an editor plug-in.
    Plugin {},
}

/// What a file does with a path.
#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u8)]
pub enum Use {
    /// An `ext_resource`.
    External,
    /// The same, declared and never used.
    IdleExternal,
    /// A file that importing needs.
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
    PluginScript,
    /// Names a file, a folder or a template.
    Literal,
    /// The same, where deleting the target is harmless.
    Listed,
    /// A relative path whose base is unknown.
    LooseName,
    /// A template that an export matches without regard to case.
    ExportFilter,
    /// A file that importing writes.
    Generated,
    /// A folder into which importing puts a model's materials.
    ExtractsTo,
}
