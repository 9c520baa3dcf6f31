//! File content, with Git LFS pointers followed.

use std::fs::File;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use foldhash::HashMap;
use git2::{ErrorCode, ObjectFormat, Odb, OdbLookupFlags, OdbObject};
use memmap2::Mmap;

use super::{ObjectId, Repo, Unstored};

/// The largest file that is read.
pub const FILE_LIMIT: u64 = 1 << 30;
/// From the LFS specification.
const POINTER_LIMIT: usize = 1024;

/// What a pointer means for a kind of file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LfsPolicy {
    /// The verdict needs the content.
    Required,
    /// The content is used if it is here, and not missed otherwise.
    Optional,
    /// The content is never read.
    Skipped,
}

pub struct Pointer {
    pub sha256: String,
    pub size: u64,
}

impl Pointer {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        if bytes.len() >= POINTER_LIMIT || !bytes.starts_with(b"version https://") {
            return None;
        }
        let value = |key| bytes.to_str().ok()?.lines().find_map(|line| line.strip_prefix(key));
        let sha256 = value("oid sha256:")?;
        let is_hash = sha256.len() == 64 && sha256.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then_some(Self {
            sha256: sha256.to_owned(),
            size: value("size ")?.parse().ok()?,
        })
    }
}

pub enum Bytes<'a> {
    Object(OdbObject<'a>),
    Mapped(Mmap),
    Read(Vec<u8>),
    Held(Arc<[u8]>),
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Object(object) => object.data(),
            Self::Mapped(map) => map,
            Self::Read(bytes) => bytes,
            Self::Held(bytes) => bytes,
        }
    }
}

pub enum Content<'a> {
    Plain(Bytes<'a>),
    FromLfs(Bytes<'a>),
    /// A pointer whose content was not read.
    Pointer(Pointer),
    /// A blob that this clone lacks.
    Absent,
    TooLarge,
}

/// Reads blobs from any thread.
pub struct Blobs<'a> {
    odb: Odb<'a>,
    /// One for each worker, since an object database reads one object at a time.
    worker_odbs: Vec<OnceLock<Option<Odb<'static>>>>,
    format: ObjectFormat,
    unstored: &'a RwLock<HashMap<ObjectId, Unstored>>,
    common_dir: &'a Path,
    lfs_objects: OnceLock<PathBuf>,
}

impl Repo {
    pub fn blobs(&self) -> Result<Blobs<'_>> {
        Ok(Blobs {
            odb: self.git.odb()?,
            worker_odbs: (0..rayon::current_num_threads()).map(|_| OnceLock::new()).collect(),
            format: self.git.object_format(),
            unstored: &self.unstored,
            common_dir: self.common_dir(),
            lfs_objects: OnceLock::new(),
        })
    }
}

fn map(path: &Path) -> std::io::Result<Bytes<'static>> {
    // SAFETY: an LFS object is named after its content, and never changes.
    unsafe { Mmap::map(&File::open(path)?) }.map(Bytes::Mapped)
}

impl Blobs<'_> {
    /// Content past `limit` is refused before it is inflated.
    pub fn read(&self, id: ObjectId, limit: Option<u64>, lfs: LfsPolicy) -> Result<Content<'_>> {
        let exceeds = |size: u64| limit.is_some_and(|limit| size > limit);
        if limit.is_some() && self.stored_size(id).is_some_and(exceeds) {
            return Ok(Content::TooLarge);
        }
        let Some(bytes) = self.stored(id)? else {
            return Ok(Content::Absent);
        };
        let Some(pointer) = Pointer::parse(&bytes) else {
            return Ok(Content::Plain(bytes));
        };
        if exceeds(pointer.size) {
            return Ok(Content::TooLarge);
        }
        if lfs != LfsPolicy::Skipped
            && let Ok(content) = map(&self.lfs_path(&pointer.sha256))
            && content.len() as u64 == pointer.size
        {
            return Ok(Content::FromLfs(content));
        }
        Ok(Content::Pointer(pointer))
    }

    /// The whole of a file that the run cannot do without.
    pub fn require(&self, id: ObjectId, path: &[u8]) -> Result<Bytes<'_>> {
        let path = path.as_bstr();
        match self.read(id, Some(FILE_LIMIT), LfsPolicy::Required)? {
            Content::Plain(bytes) | Content::FromLfs(bytes) => Ok(bytes),
            Content::TooLarge => anyhow::bail!("{path} is larger than 1 GiB, the most that is read. Split it."),
            Content::Pointer(_) => {
                anyhow::bail!("the content of {path} is in Git LFS and not here. Run `git lfs fetch`.")
            }
            Content::Absent => anyhow::bail!("the content of {path} is not in this clone. Run `git fetch --refetch`."),
        }
    }

    /// The size that the file has in a checkout; 0 if this clone lacks it.
    pub fn size(&self, id: ObjectId) -> u64 {
        let stored = self.stored_size(id).unwrap_or(0);
        // The three lines of a pointer take over 120 bytes.
        let may_be_pointer = (120..POINTER_LIMIT as u64).contains(&stored);
        let pointer = may_be_pointer
            .then(|| Pointer::parse(&self.stored(id).ok()??))
            .flatten();
        pointer.map_or(stored, |pointer| pointer.size)
    }

    /// Whether git could write this file out again without a network.
    pub fn can_restore(&self, id: ObjectId) -> bool {
        !matches!(
            self.read(id, None, LfsPolicy::Required),
            Err(_) | Ok(Content::Absent | Content::Pointer(_))
        )
    }

    /// Unlike a read that fails, this does not list the packs again.
    pub fn has(&self, id: ObjectId) -> bool {
        self.unstored(id).is_some()
            || id
                .to_oid(self.format)
                .is_ok_and(|oid| self.odb.exists_ext(oid, OdbLookupFlags::NO_REFRESH))
    }

    /// Whether the content is read from a working file, and so may have changed since it got its id.
    pub fn is_on_disk(&self, id: ObjectId) -> bool {
        matches!(self.unstored(id), Some(Unstored::OnDisk(_)))
    }

    pub fn has_lfs_object(&self, sha256: &str) -> bool {
        self.lfs_path(sha256).exists()
    }

    fn lfs_path(&self, sha256: &str) -> PathBuf {
        let objects = self.lfs_objects.get_or_init(|| {
            let repository = git2::Repository::open_from_env();
            let storage = repository.and_then(|git| git.config()?.get_path("lfs.storage"));
            self.common_dir
                .join(storage.unwrap_or_else(|_| "lfs".into()))
                .join("objects")
        });
        objects.join(&sha256[..2]).join(&sha256[2..4]).join(sha256)
    }

    /// A worker's database lacks the object folders that only the environment names, so the shared one has the last word.
    fn ask<'s, T>(&'s self, question: impl Fn(&'s Odb<'s>) -> Result<T, git2::Error>) -> Result<T, git2::Error> {
        let open = || {
            let odb = Odb::new_ext(self.format).ok()?;
            odb.add_disk_alternate(self.common_dir.join("objects").to_str()?)
                .ok()
                .map(|()| odb)
        };
        let own =
            rayon::current_thread_index().and_then(|worker| self.worker_odbs.get(worker)?.get_or_init(open).as_ref());
        own.and_then(|odb| question(odb).ok())
            .map_or_else(|| question(&self.odb), Ok)
    }

    fn unstored(&self, id: ObjectId) -> Option<Unstored> {
        self.unstored
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&id)
            .cloned()
    }

    fn stored_size(&self, id: ObjectId) -> Option<u64> {
        match self.unstored(id) {
            Some(Unstored::OnDisk(path)) => path.metadata().ok().map(|file| file.len()),
            Some(Unstored::InMemory(bytes)) => Some(bytes.len() as u64),
            None => self
                .ask(|odb| odb.read_header(id.to_oid(self.format)?))
                .ok()
                .map(|(size, _)| size as u64),
        }
    }

    fn stored(&self, id: ObjectId) -> Result<Option<Bytes<'_>>> {
        match self.unstored(id) {
            Some(Unstored::OnDisk(path)) => {
                // An editor may save it in place at any time, which would kill a process that had it mapped.
                let bytes = std::fs::read(&path).with_context(|| format!("{} cannot be read", path.display()))?;
                return Ok(Some(Bytes::Read(bytes)));
            }
            Some(Unstored::InMemory(bytes)) => return Ok(Some(Bytes::Held(bytes))),
            None => {}
        }
        let oid = id.to_oid(self.format)?;
        match self.ask(|odb| odb.read(oid)) {
            Ok(object) => Ok(Some(Bytes::Object(object))),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => anyhow::bail!(
                "git's object {oid} cannot be read: {}.\nRun `git fsck`.",
                error.message()
            ),
        }
    }
}
