//! The paths of which a snapshot cannot tell whether anything lies there.

use super::ignore::Ignores;
use crate::graph::Table;
use crate::paths;
use crate::store::Role;

pub struct Surroundings<'t> {
    table: &'t Table<'t>,
    ignores: Ignores,
}

impl<'t> Surroundings<'t> {
    pub fn new(table: &'t Table<'t>) -> Self {
        Self {
            table,
            ignores: Ignores::default(),
        }
    }

    pub fn is_ignored(&mut self, path: &[u8]) -> bool {
        self.ignores.covers(self.table, path)
    }

    /// Why a file at `path` would not be in git, and what to do about that.
    pub fn why_unknown(&mut self, path: &[u8]) -> Option<&'static str> {
        let is_opaque = |folder: &[u8]| {
            self.table
                .file_at(&folder[..folder.len() - 1])
                .is_some_and(|file| file.role.intersects(Role::OPAQUE))
        };

        if paths::leaves_root(path) {
            Some("The path leaves the repository. If it is meant to, list it under `external` in the config.")
        } else if paths::folders_above(path).skip(1).any(is_opaque) {
            Some(
                "The path lies in a submodule or behind a link, which is not read. \
                 If it is sound, list it under `external` in the config.",
            )
        } else if self.is_ignored(path) {
            Some(
                "Git ignores the path, so other people may not have the file. \
                 Commit it with `git add -f`, or list it under `external` in the config.",
            )
        } else {
            None
        }
    }
}
