//! The store and the files of one tree, as one flat, checksummed file that is replaced by rename.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use bytemuck::Pod;

use super::{File, Names, Slots, Store};
use crate::snapshot::ObjectId;

const BUILD: &[u8] = concat!("assetgate ", env!("ASSETGATE_BUILD")).as_bytes();
/// Small enough to be checksummed while it is still in the processor's cache.
const CHUNK_BYTES: usize = 256 << 10;

pub struct Cached {
    pub store: Store,
    /// `None` for the empty tree.
    pub tree: Option<ObjectId>,
    pub files: Vec<File>,
}

struct Sections {
    file: fs::File,
    checksum: crc32fast::Hasher,
    bytes_left: u64,
}

impl Sections {
    fn fill(&mut self, bytes: &mut [u8]) -> Option<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes.len() as u64)?;
        for chunk in bytes.chunks_mut(CHUNK_BYTES) {
            self.file.read_exact(chunk).ok()?;
            self.checksum.update(chunk);
        }
        Some(())
    }

    fn next<T: Pod>(&mut self) -> Option<Vec<T>> {
        let mut length = [0; 8];
        self.fill(&mut length)?;
        let length = Some(u64::from_le_bytes(length)).filter(|length| *length <= self.bytes_left)?;
        let count = length as usize / size_of::<T>();
        // Room for this run's additions, which would otherwise copy the whole list.
        let mut items = bytemuck::try_zeroed_vec(count + count / 16 + 4096).ok()?;
        items.truncate(count);
        self.fill(bytemuck::cast_slice_mut(&mut items))?;
        Some(items)
    }
}

/// `None` if the file is absent, damaged or from another build.
pub fn load(path: &Path) -> Option<Cached> {
    let file = fs::File::open(path).ok()?;
    let mut sections = Sections {
        bytes_left: file.metadata().ok()?.len(),
        file,
        checksum: crc32fast::Hasher::new(),
    };
    if sections.next::<u8>()? != BUILD {
        return None;
    }
    let cached = Cached {
        tree: sections.next()?.pop(),
        files: sections.next()?,
        store: Store {
            names: Names {
                text: sections.next()?,
                bounds: sections.next()?,
                slots: Slots(sections.next()?),
                derived: Default::default(),
            },
            objects: sections.next()?,
            records: sections.next()?,
            record_slots: Slots(sections.next()?),
            facts: sections.next()?,
        },
    };
    let computed = sections.checksum.clone().finalize();
    let mut recorded = [0; 4];
    sections.fill(&mut recorded)?;
    (u32::from_le_bytes(recorded) == computed).then_some(cached)
}

/// Nothing is flushed to disk: after a crash the checksum fails, which only costs a cold run.
pub fn save(path: &Path, store: &Store, tree: Option<ObjectId>, files: &[File]) -> io::Result<()> {
    use bytemuck::cast_slice as bytes;
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    remove_abandoned_drafts(folder)?;
    let mut draft = tempfile::Builder::new()
        .prefix("draft-")
        .make_in(folder, |path| fs::File::create_new(path))?;
    let mut checksum = crc32fast::Hasher::new();
    for section in [
        BUILD,
        bytes(tree.as_slice()),
        bytes(files),
        &store.names.text,
        bytes(&store.names.bounds),
        bytes(&store.names.slots.0),
        bytes(&store.objects),
        bytes(&store.records),
        bytes(&store.record_slots.0),
        bytes(&store.facts),
    ] {
        for part in [&(section.len() as u64).to_le_bytes(), section] {
            checksum.update(part);
            draft.write_all(part)?;
        }
    }
    draft.write_all(&checksum.finalize().to_le_bytes())?;
    draft.persist(path)?;
    Ok(())
}

/// A killed run leaves its draft behind.
fn remove_abandoned_drafts(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten() {
        let age = entry.metadata()?.modified()?.elapsed().unwrap_or_default();
        if entry.file_name().as_encoded_bytes().starts_with(b"draft-") && age > Duration::from_secs(60) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
