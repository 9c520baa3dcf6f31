//! Paths and blob ids of the index, a commit or the working tree. The only code that reads git.

mod blobs;
mod checkout;
mod command;
mod disk;
mod history;
mod index;
mod tree;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, RwLock};

use anyhow::{Result, anyhow};
use bstr::{BString, ByteSlice};
use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use git2::{ErrorCode, ObjectFormat, Oid, Repository};

pub use blobs::{Blobs, Content, FILE_LIMIT, LfsPolicy, Pointer};
pub use checkout::{Checkout, Listing, SubmoduleFault};
pub use command::lfs_patterns;
pub use disk::replace_file;
pub use history::Commit;
pub use index::{IndexReader, Staged, StagedChanges};

/// A git object id. SHA-1 ids are padded with zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ObjectId([u8; 32]);

impl ObjectId {
    fn from_bytes(bytes: &[u8]) -> Self {
        let mut id = Self::default();
        id.0[..bytes.len()].copy_from_slice(bytes);
        id
    }

    fn to_oid(self, format: ObjectFormat) -> Result<Oid, git2::Error> {
        Oid::from_bytes(&self.0[..id_length(format)])
    }
}

impl From<Oid> for ObjectId {
    fn from(oid: Oid) -> Self {
        Self::from_bytes(oid.as_bytes())
    }
}

fn id_length(format: ObjectFormat) -> usize {
    if format == ObjectFormat::Sha256 { 32 } else { 20 }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    File,
    Symlink,
    Submodule,
}

impl Mode {
    fn from_git(mode: u32) -> Self {
        match mode & 0o170_000 {
            0o120_000 => Self::Symlink,
            0o160_000 => Self::Submodule,
            _ => Self::File,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub id: ObjectId,
    pub mode: Mode,
}

/// A path's new state; `None` deletes it. Lists of changes are sorted by path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: BString,
    pub entry: Option<Entry>,
}

#[derive(Clone)]
enum Unstored {
    OnDisk(PathBuf),
    InMemory(Arc<[u8]>),
}

pub struct Repo {
    git: Repository,
    /// Content that is judged although the object database lacks it.
    unstored: RwLock<HashMap<ObjectId, Unstored>>,
    promisor: OnceLock<Option<String>>,
}

impl Repo {
    /// Opens the repository that git itself would use in the current folder.
    pub fn open() -> Result<Self> {
        // SAFETY: no other thread uses libgit2 yet.
        unsafe {
            git2::opts::strict_hash_verification(false);
            git2::opts::set_extensions(&["partialclone"])?;
        }
        let git = Repository::open_from_env().map_err(|error| match error.code() {
            ErrorCode::NotFound => anyhow!(
                "this folder is not in a git repository.\n\
                 Run assetgate inside your game's repository, or name it with `-C DIR`."
            ),
            ErrorCode::Owner => {
                anyhow!(
                    "{}.\nIf you trust it, run `git config --global --add safe.directory DIR`.",
                    error.message()
                )
            }
            _ => anyhow!(
                "the repository cannot be opened: {}.\nSee whether `git status` works here.",
                error.message()
            ),
        })?;
        Ok(Self {
            git,
            unstored: RwLock::default(),
            promisor: OnceLock::new(),
        })
    }

    /// The root of the working tree; `None` in a bare repository.
    pub fn root(&self) -> Option<&Path> {
        self.git.workdir()
    }

    pub fn require_root(&self) -> Result<&Path> {
        self.root().ok_or_else(|| {
            anyhow!(
                "this repository is bare, so it has no index or working tree.\n\
                 Read a commit with `--rev HEAD`, or work in a checkout."
            )
        })
    }

    /// The git folder that all linked worktrees share.
    pub fn common_dir(&self) -> &Path {
        self.git.commondir()
    }

    /// `path`, taken from the current folder, as a path from the root.
    pub fn path_from_root(&self, path: &Path) -> Option<BString> {
        let root = self.root()?.canonicalize().ok()?;
        let (base, rest) = path.ancestors().find_map(|base| {
            Some((
                Path::new(".").join(base).canonicalize().ok()?,
                path.strip_prefix(base).ok()?,
            ))
        })?;
        let inside = base.join(rest);
        let inside = inside.strip_prefix(root).ok()?.as_os_str().as_encoded_bytes();
        Some(crate::paths::typed(b"", inside))
    }

    pub fn is_at_root(&self) -> bool {
        self.path_from_root(".".as_ref()).is_none_or(|folder| folder.is_empty())
    }

    /// Where a path from the root lies on disk.
    pub fn on_disk(&self, path: &[u8]) -> Option<PathBuf> {
        Some(self.root()?.join(path.to_path().ok()?))
    }

    fn oid(&self, id: ObjectId) -> Result<Oid, git2::Error> {
        id.to_oid(self.git.object_format())
    }
}
