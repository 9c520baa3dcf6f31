//! One snapshot's files, each with its project and its facts.

use std::sync::Arc;

use bstr::BString;
use bytemuck::{Pod, Zeroable};

use super::{Name, Remark, Store};
use crate::config::Config;
use crate::snapshot::{Entry, Mode};

/// A position in an inventory's list of files.
pub type FileId = u32;
/// A position in an inventory's list of projects.
pub type ProjectId = u32;
/// The repository itself, which holds the manifests and every file that no engine claims.
pub const REPOSITORY: ProjectId = 0;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct File {
    pub path: Name,
    /// The name by which its project knows it or, for a sidecar, its asset.
    pub alias: Name,
    pub object: u32,
    /// 0 for a file that is not read.
    pub record: u32,
    /// What it says of where projects lie. It may lie in the project of another engine, which reads it in its own way.
    pub marker_record: u32,
    pub project: ProjectId,
    /// What its reader concluded from the path.
    pub flags: u16,
    pub role: Role,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Role(u16);

bitflags::bitflags! {
    impl Role: u16 {
        const SYMLINK = 1;
        const SUBMODULE = 1 << 1;
        const EXCLUDED = 1 << 2;
        /// Its presence or content decides where projects lie.
        const MARKER = 1 << 3;
        const CONFIG = 1 << 4;
        const MANIFEST = 1 << 5;
        /// Its facts end in a note.
        const NOTED = 1 << 6;
    }
}

impl Role {
    /// What lies beneath such a path is unknown.
    pub const OPAQUE: Self = Self::SYMLINK.union(Self::SUBMODULE);

    pub fn of(mode: Mode) -> Self {
        match mode {
            Mode::File => Self::empty(),
            Mode::Symlink => Self::SYMLINK,
            Mode::Submodule => Self::SUBMODULE,
        }
    }
}

/// A namespace of assets.
#[derive(Clone, Default, PartialEq)]
pub struct Project {
    /// Its reader's name.
    pub engine: &'static str,
    /// With its final slash; empty at the repository's root.
    pub root: BString,
    /// The roots of the other projects whose names it can use.
    pub sees: Vec<BString>,
    /// A part of other projects or a plug-in for them, and no game by itself.
    pub is_package: bool,
    /// Its reader's own notes for classifying paths.
    pub notes: Vec<BString>,
}

#[derive(Clone)]
pub struct Inventory {
    /// Sorted by path.
    pub files: Vec<File>,
    pub projects: Arc<[Project]>,
    pub config: Arc<Config>,
    /// Why the snapshot's own config was set aside.
    pub config_error: Option<String>,
}

impl Default for Inventory {
    fn default() -> Self {
        Self {
            files: Vec::new(),
            projects: [Project::default()].into(),
            config: Arc::default(),
            config_error: None,
        }
    }
}

impl Inventory {
    pub fn config_file(&self) -> Option<FileId> {
        let position = self.files.iter().position(|file| file.role.contains(Role::CONFIG));
        position.map(|position| position as FileId)
    }
}

impl Store {
    /// Where `path` is, or where it would be inserted.
    pub fn position(&self, files: &[File], path: &[u8]) -> Result<usize, usize> {
        files.binary_search_by(|file| (**self.names.text(file.path)).cmp(path))
    }

    pub fn file_at<'f>(&self, files: &'f [File], path: &[u8]) -> Option<&'f File> {
        self.position(files, path).ok().map(|position| &files[position])
    }

    /// The files whose paths start with `prefix`.
    pub fn starting_with(&self, files: &[File], prefix: &[u8]) -> std::ops::Range<FileId> {
        let (Ok(start) | Err(start)) = self.position(files, prefix);
        let length = files[start..].partition_point(|file| self.names.text(file.path).starts_with(prefix));
        start as FileId..(start + length) as FileId
    }

    /// The note that says why a file's facts may be incomplete.
    pub fn damage(&self, file: &File) -> Option<Remark> {
        let mut notes = [file.record, file.marker_record]
            .into_iter()
            .flat_map(|record| self.notes(record));
        file.role
            .contains(Role::NOTED)
            .then(|| notes.find(|remark| remark.note.is_damage()))
            .flatten()
    }

    pub fn entry(&self, file: &File) -> Entry {
        let mode = match file.role & Role::OPAQUE {
            Role::SYMLINK => Mode::Symlink,
            Role::SUBMODULE => Mode::Submodule,
            _ => Mode::File,
        };
        Entry {
            id: self.objects[file.object as usize],
            mode,
        }
    }
}
