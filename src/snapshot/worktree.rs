//! Files as they lie on disk.

use std::path::Path;
use std::sync::PoisonError;

use anyhow::{Context, Result};
use bstr::{BString, ByteSlice};
use git2::{ObjectType, OdbLookupFlags, Oid};

use super::{Change, Entry, Mode, ObjectId, Repo, Unstored};

/// A larger file is known by its size and time, as git knows it: hashing raw art takes seconds.
const HASHED_BYTES: u64 = 1 << 20;

impl Repo {
    /// What turns the index into the working tree, with untracked files that git does not ignore.
    pub fn worktree_changes(&self) -> Result<Vec<Change>> {
        let root = self.require_root()?;
        let status = [
            "--no-optional-locks",
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=all",
        ];
        let output = self.command().run(&status, b"")?;
        let mut changes = Vec::new();
        for line in output.split_str("\0") {
            let [_, unstaged, b' ', path @ ..] = line else { continue };
            if *unstaged == b' ' {
                continue;
            }
            let on_disk = root.join(path.to_path()?);
            let other = |mode| {
                Some(Entry {
                    id: ObjectId::default(),
                    mode,
                })
            };
            let entry = match on_disk.symlink_metadata() {
                Ok(file) if file.is_file() => Some(self.read_from_disk(&on_disk)?),
                Ok(file) if file.is_symlink() => other(Mode::Symlink),
                // Git lists a nested repository as one folder.
                Ok(_) if path.ends_with(b"/") => other(Mode::Submodule),
                _ => None,
            };
            changes.push(Change {
                path: BString::from(path.strip_suffix(b"/").unwrap_or(path)),
                entry,
            });
        }
        changes.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(changes)
    }

    /// Makes a file on disk readable as if it were a blob.
    pub fn read_from_disk(&self, path: &Path) -> Result<Entry> {
        let format = self.git.object_format();
        let identify = || -> Result<Oid> {
            let file = path.metadata()?;
            if file.len() <= HASHED_BYTES {
                return Ok(Oid::hash_file_ext(ObjectType::Blob, path, format)?);
            }
            let stamp = format!("{path:?} {} {:?}", file.len(), file.modified()?);
            Ok(Oid::hash_object_ext(ObjectType::Tag, stamp.as_bytes(), format)?)
        };
        let oid = identify().with_context(|| format!("{} cannot be read", path.display()))?;
        Ok(self.remember(oid, Unstored::OnDisk(path.into())))
    }

    /// Makes content that is not yet written readable as if it were a blob.
    pub fn hold(&self, content: &[u8]) -> Result<Entry> {
        let oid = Oid::hash_object_ext(ObjectType::Blob, content, self.git.object_format())?;
        Ok(self.remember(oid, Unstored::InMemory(content.into())))
    }

    fn remember(&self, oid: Oid, content: Unstored) -> Entry {
        // Git's own copy cannot change under us.
        if !self
            .git
            .odb()
            .is_ok_and(|odb| odb.exists_ext(oid, OdbLookupFlags::NO_REFRESH))
        {
            self.unstored
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(oid.into(), content);
        }
        Entry {
            id: oid.into(),
            mode: Mode::File,
        }
    }
}
