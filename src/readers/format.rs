//! From the bytes of one file to its facts.

use crate::config::Fields;
use crate::snapshot::{FILE_LIMIT, LfsPolicy};
use crate::store::Facts;
use crate::text::{Malformed, without_bom};

/// A way to read a file.
pub struct Format {
    /// Unique, since it keys the cache.
    pub name: &'static str,
    /// Facts found before a failure are kept.
    pub extract: fn(&[u8], &mut Extraction) -> Result<(), Malformed>,
    pub lfs: LfsPolicy,
    /// The size past which the file is not read; `None` saves the look-up where files are tiny.
    pub limit: Option<u64>,
    pub encoding: Encoding,
}

/// What `extract` is handed.
#[derive(Clone, Copy)]
pub enum Encoding {
    /// The file without a UTF-8 byte-order mark.
    Plain,
    /// UTF-8, whichever mark the file has: compilers and the Unreal editor take UTF-16 too.
    Unicode,
    /// The file as it is, for an engine that rejects the mark.
    Exact,
}

impl Format {
    pub const fn new(name: &'static str, extract: fn(&[u8], &mut Extraction) -> Result<(), Malformed>) -> Self {
        Self {
            name,
            extract,
            lfs: LfsPolicy::Required,
            limit: Some(FILE_LIMIT),
            encoding: Encoding::Plain,
        }
    }

    pub const fn saved_as(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    pub fn read(&self, bytes: &[u8], out: &mut Extraction) -> Result<(), Malformed> {
        out.facts = Facts::of_file(bytes);
        match self.encoding {
            Encoding::Plain => (self.extract)(without_bom(bytes), out),
            Encoding::Unicode => (self.extract)(&crate::text::by_its_mark(bytes), out),
            Encoding::Exact => (self.extract)(bytes, out),
        }
    }

    pub const fn tiny(self) -> Self {
        Self { limit: None, ..self }
    }
}

/// For a marker whose content says nothing.
pub static PRESENCE: Format = Format {
    lfs: LfsPolicy::Skipped,
    ..Format::new("presence", |_, _| Ok(())).tiny()
};

pub struct Extraction<'a> {
    pub facts: Facts,
    /// The only settings that extraction may depend on.
    pub fields: &'a Fields,
}
