//! What an engine says of the packages that it downloads, so that their names can be found without it.

use bstr::BStr;

use crate::graph::Absence;
use crate::store::{Inventory, Project, ProjectId, Store};

pub struct Packages {
    /// What the reader says of a missing name that a package may define.
    pub doubt: Absence,
    pub wanted: for<'s> fn(&'s Store, &Inventory, &Project) -> Wanted<'s>,
    /// From a project's root: the file that lists packages, where they are unpacked, and where its own assets lie.
    pub list_file: &'static str,
    pub unpacked_folder: &'static str,
    pub assets_folder: &'static str,
    /// The file in which a package describes itself.
    pub description_file: &'static str,
    /// From an unpacked folder's name and that description: the package, and whether it has the wanted version.
    pub identify: fn(&str, &[u8], &Wanted) -> (String, bool),
    /// Whether the editor passes over a file or folder of this name.
    pub is_skipped: fn(&[u8]) -> bool,
    /// The files that define a name, and that name, from a file's extension and content.
    pub defining_extensions: &'static [&'static str],
    pub name_defined_by: fn(&str, &[u8]) -> Option<Vec<u8>>,
}

/// What a project asks for.
pub struct Wanted<'w> {
    /// Names and versions of the packages that the editor downloads.
    pub packages: Vec<(&'w BStr, &'w BStr)>,
    /// Without a lock file, the packages that these need in turn are not known.
    pub has_lock: bool,
    pub fingerprint: String,
    /// False where some of the project's own content is out of sight.
    pub can_be_exact: bool,
}

impl Wanted<'_> {
    pub fn includes(&self, package: &[u8]) -> bool {
        !self.has_lock || self.packages.iter().any(|(name, _)| *name == package)
    }
}

/// A project of an engine that has packages.
pub struct Game<'g> {
    pub id: ProjectId,
    pub project: &'g Project,
    pub packages: &'static Packages,
}

impl Game<'_> {
    pub fn wanted<'s>(&self, store: &'s Store, inventory: &Inventory) -> Wanted<'s> {
        (self.packages.wanted)(store, inventory, self.project)
    }
}
