//! What an Unreal file can say.

use bstr::{BString, ByteSlice};

use crate::store::{Facts, facts};
use crate::text::At;

facts! {
    /// `name` is a package's or a folder's, in lower case.
    Package [how: Use] { name, written },
    /// A map's bare name, in lower case.
    Map { name },
    /// The settings name the map that the game starts with.
    DefaultMap {},
    /// A folder that the engine scans for one class.
    ClassScan { folder, class },
    /// Both are in lower case.
    Redirect [matching: Matching] { old, new },

    /// The class of an object in the package and, for a Blueprint, the native class that it extends.
    Class { class, parent },
    /// An object, named in lower case, that only forwards to another package.
    Redirector { object },
    /// The package holds a sound class or mix, which the engine links both ways.
    SoundClass {},
    /// The package is a label that says it covers its folder.
    LabelsFolder {},
}

/// What a file does with a package.
#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum Use {
    Import,
    EditorImport,
    Soft,
    EditorSoft,
    /// A setting or a call that the engine loads.
    Load,
    /// Any other literal, which may name a package or a folder.
    Literal,
    /// A package or a folder that a script or a data file names.
    Listed,
    /// A folder that the engine scans or cooks.
    Folder,
}

#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum Matching {
    WholeName,
    AnyPart,
}

/// Engine names are compared without regard to case.
pub fn package_name(path: &[u8]) -> Option<(BString, &[u8])> {
    let name = path
        .split(|byte| b".:'?".contains(byte))
        .next()?
        .trim_end_with(|end| end == '/');
    // Code has no package on disk.
    (name.starts_with(b"/") && name.len() > 1 && !name.starts_with(b"/Script/"))
        .then(|| (name.to_lowercase().into(), name))
}

pub fn add(facts: &mut Facts, how: Use, at: impl Into<At>, path: &[u8]) {
    if let Some((name, written)) = package_name(path) {
        facts.add(
            at.into().or(written),
            Found::Package {
                how,
                name: &name,
                written,
            },
        );
    }
}
