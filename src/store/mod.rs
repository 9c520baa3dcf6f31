//! Extraction results by blob id, in flat arrays that the cache saves and loads as they are.

pub mod cache;
mod facts;
mod inventory;
mod names;
mod slots;

use bytemuck::{Pod, Zeroable};

pub(crate) use facts::tags;
pub use facts::{Fact, Facts, Note};
pub use inventory::{File, FileId, Inventory, Project, ProjectId, REPOSITORY, Role};
pub use names::{Name, Names};
use slots::Slots;
pub use slots::hash_of;

use crate::snapshot::ObjectId;

/// The facts of one blob, read in one way.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Record {
    /// Stands for the format, and for the settings that it depends on.
    reading: u64,
    object: u32,
    first_fact: u32,
    fact_count: u32,
    /// Not 0 once later content has replaced it.
    is_outdated: u32,
}

pub struct Store {
    pub names: Names,
    objects: Vec<ObjectId>,
    records: Vec<Record>,
    record_slots: Slots,
    facts: Vec<Fact>,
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
            record.reading == reading && record.is_outdated == 0 && self.object(record.object) == id
        })
    }

    /// The blob that a record was extracted from.
    pub fn source(&self, record: u32) -> ObjectId {
        self.object(self.records[record as usize].object)
    }

    pub fn outdate(&mut self, record: u32) {
        self.records[record as usize].is_outdated = 1;
    }

    pub fn add_record<'t>(
        &mut self,
        object: u32,
        reading: u64,
        facts: impl Iterator<Item = (u32, u32, &'t [u8], &'t [u8])>,
    ) -> u32 {
        let first_fact = self.facts.len() as u32;
        for (tag, line, name, extra) in facts {
            self.facts.push(Fact { tag, line, name: self.names.intern(name), extra: self.names.intern(extra) });
        }
        let position = self.records.len() as u32;
        let fact_count = self.facts.len() as u32 - first_fact;
        self.records.push(Record { reading, object, first_fact, fact_count, is_outdated: 0 });
        self.record_slots.insert(hash_of((self.object(object), reading)), position);
        position
    }

    pub fn facts(&self, record: u32) -> &[Fact] {
        let record = &self.records[record as usize];
        &self.facts[record.first_fact as usize..][..record.fact_count as usize]
    }

    pub fn notes(&self, record: u32) -> impl Iterator<Item = (Note, &Fact)> {
        self.facts(record).iter().rev().map_while(|fact| Some((Note::from_repr(fact.tag)?, fact)))
    }

    /// How much is stored, in units that cost about the same to load.
    pub fn weight(&self) -> usize {
        self.objects.len() * 8 + self.facts.len()
    }

    /// The weight that `files` alone would have.
    pub fn weight_of(&self, files: &[File]) -> usize {
        files.iter().map(|file| 8 + self.facts(file.record).len()).sum()
    }

    /// A store that holds only what `files` use. They are rewritten to point into it.
    pub fn only(&self, files: &mut [File]) -> Self {
        let mut kept = Self::default();
        for file in files {
            let id = self.object(file.object);
            file.path = kept.names.intern(self.names.text(file.path));
            file.alias = kept.names.intern(self.names.text(file.alias));
            file.object = kept.add_object(id);
            if file.record != 0 {
                let reading = self.records[file.record as usize].reading;
                let text = |name| &**self.names.text(name);
                let facts =
                    self.facts(file.record).iter().map(|fact| (fact.tag, fact.line, text(fact.name), text(fact.extra)));
                file.record =
                    kept.find_record(id, reading).unwrap_or_else(|| kept.add_record(file.object, reading, facts));
            }
        }
        kept
    }
}
