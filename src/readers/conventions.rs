//! What cleanup must know of an engine.

use crate::graph::{AssetId, Table};
use crate::store::Project;

pub struct Conventions {
    /// Why an asset may be in use although nothing refers to it. `None` only for kinds that are used by reference alone.
    pub why_kept: fn(&Table, AssetId) -> Option<&'static str>,
    /// The ways in which a file may hold the lasting id of an asset.
    pub id_spellings: fn(&[u8]) -> Vec<IdSpelling>,
    /// The extensions of the files that code names without one.
    pub loaded_by_stem: &'static [&'static str],
    /// What stands before the name of an object, which is often that of a file and never means it.
    pub labels: &'static [&'static str],
    /// What the engine's paths start with in a project, and the folder that this stands for.
    pub mount: fn(&Project) -> (&[u8], &'static str),
    /// Globs, from a project's root, of what the engine writes for itself and can make again.
    pub caches: &'static [&'static str],
    /// Whether an asset at this path may be in use for all that a project without a start tells.
    pub needs_start: fn(&[u8]) -> bool,
    /// What a project without a start lacks, and how to give it one.
    pub no_start: (&'static str, &'static str),
    /// The file that keeps a folder out of the game, for an engine that would otherwise ship our files.
    pub hiding_file: Option<&'static str>,
    /// The file, from a project's root, that can keep single files out of the game, and how to add some to it.
    pub export_settings: Option<(&'static str, ExcludeFromExport)>,
}

pub static KEEP_EVERYTHING: Conventions = Conventions {
    why_kept: |_, _| Some("of a kind that is not known to be used by reference only"),
    id_spellings: |_| Vec::new(),
    loaded_by_stem: &[],
    labels: &[],
    mount: |_| (b"", ""),
    caches: &[],
    needs_start: |_| false,
    no_start: ("", ""),
    hiding_file: None,
    export_settings: None,
};

/// Gives the settings anew, with these paths from the project's root left out of every export.
pub type ExcludeFromExport = fn(&str, &[&str]) -> String;

pub enum IdSpelling {
    /// Too long and too random to be anything else.
    Text(Vec<u8>),
    /// It counts only where it is no part of a longer word.
    Word(Vec<u8>),
    /// It counts only in a binary file.
    Bytes(Vec<u8>),
}

pub fn is_among(list: &[&str], name: &[u8]) -> bool {
    list.iter().any(|listed| listed.as_bytes() == name)
}
