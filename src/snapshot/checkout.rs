//! What a checkout holds beyond the snapshot: edited, untracked and ignored files, submodules and links.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::{BString, ByteSlice};
use walkdir::{DirEntry, WalkDir};

use super::command::Git;
use super::{Mode, ObjectId, Repo};
use crate::paths;

/// Can be asked from any thread.
pub struct Checkout {
    root: PathBuf,
    git: Git,
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<BString>,
    /// Each link that stays inside the repository, with its target.
    pub links: Vec<(BString, BString)>,
    /// Links that lead nowhere, and what may not be read.
    pub unreadable: Vec<BString>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SubmoduleFault {
    NotCheckedOut,
    AtAnotherCommit,
}

impl Repo {
    /// `None` in a bare repository.
    pub fn checkout(&self) -> Option<Checkout> {
        Some(Checkout {
            root: self.root()?.canonicalize().ok()?,
            git: self.command(),
        })
    }
}

impl Checkout {
    pub fn on_disk(&self, path: &[u8]) -> PathBuf {
        self.root.join(path.to_path_lossy())
    }

    /// The tracked files that may differ from the index: those that look edited, and those that git is told not to watch.
    pub fn edited(&self) -> Result<Vec<BString>> {
        let (changed, unwatched) = std::thread::scope(|scope| {
            let unwatched = scope.spawn(|| self.git.unwatched());
            let changed = self
                .git
                .run(&["diff-files", "--name-only", "-z", "--ignore-submodules"], b"");
            (
                changed,
                unwatched
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        let mut edited = unwatched?;
        edited.extend(
            changed?
                .split_str("\0")
                .filter(|path| !path.is_empty())
                .map(BString::from),
        );
        Ok(edited)
    }

    /// Everything on disk, through links and into submodules, but for what `is_skipped`.
    pub fn list(&self, is_skipped: impl Fn(&[u8], bool) -> bool) -> Listing {
        let mut listing = Listing::default();
        let mut walk = WalkDir::new(&self.root).min_depth(1).follow_links(true).into_iter();

        while let Some(entry) = walk.next() {
            let entry = match entry {
                Ok(entry) => entry,
                // A link back up the tree leads to nothing new.
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => {
                    let path = error.path().map(|path| self.path_of(path));
                    listing.unreadable.extend(path.filter(|path| !is_skipped(path, true)));
                    continue;
                }
            };

            let (path, is_folder) = (self.path_of(entry.path()), entry.file_type().is_dir());
            if entry.file_name() == ".git" || is_skipped(&path, is_folder) || is_tagged_as_cache(&entry) {
                if is_folder {
                    walk.skip_current_dir();
                }
                continue;
            }

            let target = entry
                .path_is_symlink()
                .then(|| entry.path().canonicalize().ok())
                .flatten();
            if let Some(target) = target.filter(|target| target.starts_with(&self.root)) {
                listing.links.push((path.clone(), self.path_of(&target)));
            }
            if entry.file_type().is_file() {
                listing.files.push(path);
            }
        }
        listing
    }

    fn path_of(&self, on_disk: &Path) -> BString {
        let inside = on_disk.strip_prefix(&self.root).unwrap_or(on_disk);
        <[u8]>::from_path(inside)
            .unwrap_or_default()
            .replace(std::path::MAIN_SEPARATOR_STR, "/")
            .into()
    }

    /// The submodule at `path`, and those inside it, that are not on disk as they are recorded.
    pub fn submodule_faults(&self, path: &[u8], recorded: ObjectId) -> Vec<(BString, SubmoduleFault)> {
        let (mut faults, mut pending) = (Vec::new(), vec![(BString::from(path), recorded)]);
        while let Some((path, recorded)) = pending.pop() {
            let Ok(submodule) = git2::Repository::open(self.on_disk(&path)) else {
                faults.push((path, SubmoduleFault::NotCheckedOut));
                continue;
            };

            // A repository that is merely untracked has no recorded commit.
            let head = submodule.head().ok().and_then(|head| head.target()).map(ObjectId::from);
            if head != Some(recorded) && recorded != ObjectId::default() {
                faults.push((path, SubmoduleFault::AtAnotherCommit));
                continue;
            }

            let Ok(index) = submodule.index() else { continue };
            let nested = index
                .iter()
                .filter(|entry| Mode::from_git(entry.mode) == Mode::Submodule);
            pending.extend(nested.map(|entry| (paths::join(&path, &entry.path), entry.id.into())));
        }
        faults
    }
}

/// Cargo and other build tools mark their output so.
fn is_tagged_as_cache(entry: &DirEntry) -> bool {
    entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").is_file()
}
