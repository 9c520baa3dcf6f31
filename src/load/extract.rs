//! Runs extraction on every core, for the blobs that the store has not seen.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use anyhow::Result;
use bstr::ByteSlice;
use rayon::prelude::*;

use super::Loader;
use crate::config::Fields;
use crate::progress::Progress;
use crate::readers::{Extraction, Format, manifest};
use crate::snapshot::{Blobs, Content, FILE_LIMIT, LfsPolicy, ObjectId};
use crate::store::{Facts, File, Inventory, Note, Role, hash_of};

/// A position in an inventory's files, and how to read the file there.
pub(super) type Job = (usize, &'static Format);

/// Facts wait in memory for their batch only.
const BATCH: usize = 4096;

static THIS_RUN: LazyLock<(u32, SystemTime)> = LazyLock::new(|| (std::process::id(), SystemTime::now()));

impl Loader<'_> {
    pub(super) fn extract(&mut self, inventory: &mut Inventory, jobs: Vec<Job>) -> Result<()> {
        let Inventory { files, config, .. } = inventory;
        self.extract_files(files, &config.settings.fields, &jobs)?;
        let is_absent = |job: &Job| {
            self.store
                .notes(files[job.0].record)
                .any(|remark| matches!(remark.note, Note::Absent | Note::OptionalAbsent))
        };
        let absent: Vec<Job> = jobs
            .into_iter()
            .filter(|job| files[job.0].role.contains(Role::NOTED) && is_absent(job))
            .collect();
        let ids: Vec<ObjectId> = absent
            .iter()
            .map(|job| self.store.object(files[job.0].object))
            .collect();
        if !ids.is_empty() && self.repo.fetch_blobs(&ids) {
            self.extract_files(files, &config.settings.fields, &absent)?;
        }
        Ok(())
    }

    /// The record of a file that is read outside any project, such as a report.
    pub fn record_of(&mut self, file: File, format: &'static Format) -> Result<u32> {
        let mut alone = Inventory {
            files: vec![file],
            ..Inventory::default()
        };
        self.extract(&mut alone, vec![(0, format)])?;
        Ok(alone.files[0].record)
    }

    pub(super) fn may_have_arrived(&self, record: u32) -> bool {
        self.store.notes(record).any(|remark| match remark.note {
            Note::NotInLfsStore | Note::OptionalContent => self
                .blobs
                .has_lfs_object(&self.store.names.text(remark.text).to_str_lossy()),
            Note::Absent | Note::OptionalAbsent => {
                self.repo.can_fetch_blobs() || self.blobs.has(self.store.source(record))
            }
            _ => false,
        })
    }

    fn extract_files(&mut self, files: &mut [File], fields: &Fields, jobs: &[Job]) -> Result<()> {
        let fields_hash = hash_of(fields);
        let reading = |blobs: &Blobs, id, format: &Format| {
            let settings = std::ptr::eq(format, &manifest::MANIFEST).then_some(fields_hash);
            // A working file may be saved between getting its id and being read, so no later run may trust these facts.
            hash_of((format.name, settings, blobs.is_on_disk(id).then(|| *THIS_RUN)))
        };
        let progress = Progress::new("Reading assets", jobs.len());
        for batch in jobs.chunks(BATCH) {
            let mut unseen = Vec::new();
            for &(position, format) in batch {
                let id = self.store.object(files[position].object);
                match self.store.find_record(id, reading(&self.blobs, id, format)) {
                    Some(record) if !self.may_have_arrived(record) => files[position].record = record,
                    known => {
                        known.inspect(|record| self.store.outdate(*record));
                        unseen.push((position, format, id));
                    }
                }
            }
            progress.advance(batch.len() - unseen.len());
            let (blobs, bytes_read) = (&self.blobs, AtomicU64::new(0));
            let read = |&(_, format, id): &(usize, &Format, ObjectId)| {
                progress.advance(1);
                read(blobs, id, format, fields, &bytes_read)
            };
            let results: Vec<Result<Facts>> = match unseen.as_slice() {
                [] | [_] => unseen.iter().map(read).collect(),
                _ => unseen.par_iter().with_max_len(16).map(read).collect(),
            };
            self.avoidable_nanos += unseen.len() as u64 * 20_000 + bytes_read.into_inner() * 5;
            for ((position, format, id), facts) in unseen.into_iter().zip(results) {
                let (facts, file) = (facts?, &mut files[position]);
                // Equal files in one batch share a record.
                let shared = self.store.find_record(id, reading(&self.blobs, id, format));
                file.record = shared.unwrap_or_else(|| {
                    self.store
                        .add_record(file.object, reading(&self.blobs, id, format), &facts)
                });
            }
        }
        for &(position, _) in jobs {
            let file = &mut files[position];
            let is_noted = |record| self.store.notes(record).next().is_some();
            file.role
                .set(Role::NOTED, is_noted(file.record) || is_noted(file.marker_record));
        }
        Ok(())
    }
}

fn read(blobs: &Blobs, id: ObjectId, format: &Format, fields: &Fields, bytes_read: &AtomicU64) -> Result<Facts> {
    let mut out = Extraction {
        facts: Facts::default(),
        fields,
    };
    let content = blobs.read(id, format.limit, format.lfs)?;
    let is_required = format.lfs == LfsPolicy::Required;
    match &content {
        Content::Plain(bytes) | Content::FromLfs(bytes) => {
            bytes_read.fetch_add(bytes.len() as u64, Ordering::Relaxed);
            if let Err(error) = format.read(bytes, &mut out) {
                out.facts.note(Note::Malformed, error.line, error.message.as_bytes());
            }
        }
        Content::Pointer(_) if format.lfs == LfsPolicy::Skipped => {}
        Content::Pointer(pointer) => {
            let note = if is_required {
                Note::NotInLfsStore
            } else {
                Note::OptionalContent
            };
            out.facts.note(note, 0, pointer.sha256.as_bytes());
        }
        Content::Absent => out.facts.note(
            if is_required {
                Note::Absent
            } else {
                Note::OptionalAbsent
            },
            0,
            b"",
        ),
        Content::TooLarge if is_required && format.limit == Some(FILE_LIMIT) => {
            out.facts.note(
                Note::Unsupported,
                0,
                b"it is larger than 1 GiB, the most that is read. Split it.",
            );
        }
        Content::TooLarge => out.facts.note(Note::Skipped, 0, b""),
    }
    if matches!(content, Content::FromLfs(_) | Content::Pointer(_)) && !is_required {
        out.facts.note(Note::Skipped, 0, b"");
    }
    Ok(out.facts)
}
