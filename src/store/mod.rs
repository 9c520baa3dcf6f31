//! Extraction results by blob id, in flat arrays that the cache saves and loads as they are.

pub mod cache;
mod facts;
mod inventory;
mod names;
mod slots;

use bytemuck::{Pod, Zeroable};

pub(crate) use facts::facts;
pub use facts::{Facts, FoundFact, Note, Row, StoredFact, number_for};
pub use inventory::{File, FileId, Inventory, Project, ProjectId, REPOSITORY, Role};
pub use names::{Name, Names};
use slots::Slots;
pub use slots::hash_of;

use crate::snapshot::ObjectId;

/// The facts of one blob, read in one way.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Record {
    /// Stands for the format, and for the settings that it depends on. 0 once later content has replaced it.
    reading: u64,
    object: u32,
    first_fact: u32,
    fact_count: u32,
    /// Whose facts these are.
    family: u32,
}

/// Where a stored fact stands.
#[derive(Clone, Copy)]
pub struct Position {
    pub line: u32,
    pub row: RowId,
}

/// A position among all stored facts, or `NO_ROW`.
pub type RowId = u32;
pub const NO_ROW: RowId = u32::MAX;

/// A note on a file, with its line and its text.
#[derive(Clone, Copy)]
pub struct Remark {
    pub note: Note,
    pub line: u32,
    pub text: Name,
}

pub struct Store {
    pub names: Names,
    objects: Vec<ObjectId>,
    records: Vec<Record>,
    record_slots: Slots,
    facts: Vec<Row>,
}

impl Default for Store {
    fn default() -> Self {
        Self {
            names: Names::default(),
            objects: Vec::new(),
            records: vec![Record::default()],
            record_slots: Slots::default(),
            facts: Vec::new(),
        }
    }
}

impl Store {
    pub fn add_object(&mut self, id: ObjectId) -> u32 {
        self.objects.push(id);
        self.objects.len() as u32 - 1
    }

    pub fn object(&self, object: u32) -> ObjectId {
        self.objects[object as usize]
    }

    pub fn find_record(&self, id: ObjectId, reading: u64) -> Option<u32> {
        self.record_slots.find(hash_of((id, reading)), |position| {
            let record = &self.records[position as usize];
            record.reading == reading && self.object(record.object) == id
        })
    }

    /// The blob that a record was extracted from.
    pub fn source(&self, record: u32) -> ObjectId {
        self.object(self.records[record as usize].object)
    }

    pub fn outdate(&mut self, record: u32) {
        self.records[record as usize].reading = 0;
    }

    pub fn add_record(&mut self, object: u32, reading: u64, facts: &Facts) -> u32 {
        self.add_rows(
            Record {
                reading,
                object,
                family: facts.family,
                ..Record::default()
            },
            facts.iter(),
        )
    }

    fn add_rows<'t>(&mut self, record: Record, rows: impl Iterator<Item = (Row, [&'t [u8]; 2])>) -> u32 {
        let first_fact = self.facts.len() as u32;
        for (row, texts) in rows {
            self.facts.push(Row {
                texts: texts.map(|text| self.names.intern(text)),
                ..row
            });
        }

        let position = self.records.len() as u32;
        self.records.push(Record {
            first_fact,
            fact_count: self.facts.len() as u32 - first_fact,
            ..record
        });
        self.record_slots
            .insert(hash_of((self.object(record.object), record.reading)), position);
        position
    }

    fn rows(&self, record: u32) -> &[Row] {
        let record = &self.records[record as usize];
        &self.facts[record.first_fact as usize..][..record.fact_count as usize]
    }

    /// A record's facts, each with its position. Another reader's record has none.
    #[inline]
    pub fn located<F: StoredFact>(&self, record: u32) -> impl Iterator<Item = (Position, F)> + Clone + use<'_, F> {
        let Record { first_fact, family, .. } = self.records[record as usize];
        let rows = if family == F::FAMILY { self.rows(record) } else { &[] };
        (first_fact..).zip(rows).filter_map(|(id, row)| {
            Some((
                Position {
                    line: row.line,
                    row: id,
                },
                F::from_row(row)?,
            ))
        })
    }

    pub fn facts<F: StoredFact>(&self, record: u32) -> impl Iterator<Item = F> + Clone + use<'_, F> {
        self.located(record).map(|(_, fact)| fact)
    }

    /// The bytes of its file that a fact was read from. `None` where it was pieced together, unescaped or decoded.
    pub fn span(&self, row: RowId) -> Option<std::ops::Range<usize>> {
        let row = self.facts.get(row as usize).filter(|row| row.span_length > 0)?;
        Some(row.span_start as usize..row.span_start as usize + usize::from(row.span_length))
    }

    /// Where a fact stands in the editor's words, and the part of its target that it names. Either may be empty.
    pub fn place_and_part(&self, row: RowId) -> [&bstr::BStr; 2] {
        let details = self
            .facts
            .get(row as usize + 1)
            .filter(|next| next.variant == facts::DETAILS);
        details
            .map_or([Name::NONE; 2], |details| details.texts)
            .map(|name| self.names.text(name))
    }

    pub fn notes(&self, record: u32) -> impl Iterator<Item = Remark> {
        let remark = |row: &Row| {
            Some(Remark {
                note: Note::from_repr(row.variant)?,
                line: row.line,
                text: row.texts[0],
            })
        };
        self.rows(record).iter().rev().map_while(remark)
    }

    /// How much is stored, in units that cost about the same to load.
    pub fn weight(&self) -> usize {
        self.objects.len() * 8 + self.facts.len()
    }

    /// The weight that `files` alone would have.
    pub fn weight_of(&self, files: &[File]) -> usize {
        files.iter().map(|file| 8 + self.rows(file.record).len()).sum()
    }

    /// A store that holds only what `files` use. They are rewritten to point into it.
    pub fn only(&self, files: &mut [File]) -> Self {
        let mut kept = Self::default();
        for file in files {
            let id = self.object(file.object);
            file.path = kept.names.intern(self.names.text(file.path));
            file.alias = kept.names.intern(self.names.text(file.alias));
            file.object = kept.add_object(id);

            for position in [&mut file.record, &mut file.marker_record]
                .into_iter()
                .filter(|position| **position != 0)
            {
                let record = Record {
                    object: file.object,
                    ..self.records[*position as usize]
                };
                let rows = self
                    .rows(*position)
                    .iter()
                    .map(|row| (*row, row.texts.map(|name| &**self.names.text(name))));
                *position = kept
                    .find_record(id, record.reading)
                    .unwrap_or_else(|| kept.add_rows(record, rows));
            }
        }
        kept
    }
}
