//! What is staged, as changes against a tree.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail};
use bstr::{BString, ByteSlice};
use git2::{Index, IndexEntryExtendedFlag, ObjectFormat, ObjectType, Oid};

use super::command::Git;
use super::{Change, Entry, Mode, ObjectId, Repo};

/// Past this size, starting git costs less than git2's checksum of the index.
const HUGE_INDEX_BYTES: u64 = 600 << 10;

/// Reads the index on any thread.
pub struct IndexReader {
    git: Git,
    format: ObjectFormat,
    tree: Option<ObjectId>,
}

pub struct Staged {
    paths: Vec<Change>,
    /// git2 lists the whole index, and git only what differs from the tree.
    is_whole: bool,
    conflicts: Vec<BString>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct StagedChanges {
    /// Conflicted paths stay as the tree has them.
    pub changes: Vec<Change>,
    pub conflicts: Vec<BString>,
}

impl Repo {
    /// `tree` is `None` before the first commit.
    pub fn index_reader(&self, tree: Option<ObjectId>) -> Result<IndexReader> {
        self.require_root()?;
        Ok(IndexReader {
            git: self.command(),
            format: self.git.object_format(),
            tree,
        })
    }
}

impl IndexReader {
    pub fn read(&self) -> Result<Staged> {
        match self.git.index.metadata() {
            Err(_) if self.tree.is_some() => bail!(
                "the index file {} does not exist.\n\
                 Unset GIT_INDEX_FILE, rebuild the index with `git reset`, or read a commit with `--rev HEAD`.",
                self.git.index.display()
            ),
            Ok(file) if file.len() > HUGE_INDEX_BYTES => self.with_git(),
            // git2 refuses split and sparse indexes.
            _ => self.with_git2().or_else(|_| self.with_git()),
        }
    }

    pub fn with_git2(&self) -> Result<Staged> {
        let index = Index::open_ext(&self.git.index, self.format)?;
        let mut staged = Staged {
            paths: Vec::with_capacity(index.len()),
            is_whole: true,
            conflicts: Vec::new(),
        };
        for entry in index.iter() {
            let stage = (entry.flags >> 12) & 3;
            let flags = IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended);
            if stage != 0 {
                staged.conflicts.push(entry.path.into());
            } else if !flags.is_intent_to_add() {
                let state = Entry {
                    id: entry.id.into(),
                    mode: Mode::from_git(entry.mode),
                };
                staged.paths.push(Change {
                    path: entry.path.into(),
                    entry: Some(state),
                });
            }
        }
        Ok(staged)
    }

    pub fn with_git(&self) -> Result<Staged> {
        let tree = match self.tree {
            Some(tree) => tree.to_oid(self.format)?,
            None => Oid::hash_object_ext(ObjectType::Tree, b"", self.format)?,
        };
        let arguments = [
            "diff-index",
            "--cached",
            "--raw",
            "-z",
            "--no-renames",
            "--no-abbrev",
            "--ignore-submodules=none",
            "--ita-invisible-in-index",
            &tree.to_string(),
            "--",
        ];
        let output = self
            .git
            .run(&arguments, b"")
            .context("the index cannot be read; see what `git status` says")?;
        let mut staged = Staged {
            paths: Vec::new(),
            is_whole: false,
            conflicts: Vec::new(),
        };
        let mut parts = output.split_str("\0");
        while let (Some(header), Some(path)) = (parts.next(), parts.next()) {
            let fields: Vec<&str> = header.to_str()?.split(' ').collect();
            let entry = match fields[..] {
                [.., "U"] => {
                    staged.conflicts.push(path.into());
                    continue;
                }
                [.., "D"] => None,
                [_, mode, _, id, _] => Some(Entry {
                    id: Oid::from_str_ext(id, self.format)?.into(),
                    mode: Mode::from_git(u32::from_str_radix(mode, 8)?),
                }),
                _ => bail!("`git diff-index` printed an unknown line: {}", header.as_bstr()),
            };
            staged.paths.push(Change {
                path: path.into(),
                entry,
            });
        }
        Ok(staged)
    }
}

impl Staged {
    /// `tree` lists, in byte order, the tree that the reader was made for.
    pub fn changes<'a>(mut self, tree: impl Iterator<Item = (&'a [u8], Entry)>) -> StagedChanges {
        // Under core.ignorecase the index is not in byte order.
        self.paths.sort_by(|left, right| left.path.cmp(&right.path));
        self.conflicts.sort();
        self.conflicts.dedup();
        let mut changes = if self.is_whole {
            differences(tree, self.paths)
        } else {
            self.paths
        };
        changes.retain(|change| self.conflicts.binary_search(&change.path).is_err());
        StagedChanges {
            changes,
            conflicts: self.conflicts,
        }
    }
}

fn differences<'a>(tree: impl Iterator<Item = (&'a [u8], Entry)>, index: Vec<Change>) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut index = index.into_iter().peekable();
    for (path, entry) in tree {
        loop {
            match index.peek().map(|staged| staged.path.as_slice().cmp(path)) {
                Some(Ordering::Less) => {
                    changes.extend(index.next());
                    continue;
                }
                Some(Ordering::Equal) => changes.extend(index.next().filter(|staged| staged.entry != Some(entry))),
                _ => changes.push(Change {
                    path: path.into(),
                    entry: None,
                }),
            }
            break;
        }
    }
    changes.extend(index);
    changes
}
