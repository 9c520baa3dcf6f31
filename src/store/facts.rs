//! What extraction finds in one file: the names that it defines and the references that it holds, unresolved.
//!
//! Each reader declares its own kinds of fact with `facts!`. They are stored as rows of one size, which the cache
//! saves as they are, and only the reader that wrote a record can read it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use foldhash::HashSet;

use super::names::Name;
use super::slots::hash_of;
use crate::text::At;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    pub variant: u8,
    pub role: u8,
    /// 0 where the text does not stand in the file as it is.
    pub(super) span_length: u16,
    pub(super) span_start: u32,
    pub line: u32,
    pub texts: [Name; 2],
}

/// A row that belongs to the fact before it, with that fact's place and part.
pub(super) const DETAILS: u8 = 199;

/// A reader's facts, as linking sees them.
pub trait StoredFact: Copy {
    /// Tells the readers' records apart.
    const FAMILY: u32;

    fn from_row(row: &Row) -> Option<Self>;
}

/// The same facts, as extraction finds them.
pub trait FoundFact<'t> {
    const FAMILY: u32;

    /// The variant, the role and the texts.
    fn into_parts(self) -> (u8, u8, [&'t [u8]; 2]);
}

/// Declares `Fact`, whose fields are stored names, and `Found`, the same with the texts themselves.
///
/// A variant has up to two texts and, in brackets, one role: an enum that derives `strum::FromRepr` for `u8`.
macro_rules! facts {
    ($($(#[$doc:meta])* $variant:ident $([$role:ident: $role_type:ty])? { $($field:ident),* }),* $(,)?) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Fact<Text = $crate::store::Name> {
            $($(#[$doc])* $variant { $($role: $role_type,)? $($field: Text),* }),*
        }

        pub type Found<'t> = Fact<&'t [u8]>;

        #[derive(strum::FromRepr)]
        #[repr(u8)]
        enum Variant { $($variant),* }

        impl $crate::store::StoredFact for Fact {
            const FAMILY: u32 = $crate::store::number_for(module_path!());

            #[inline]
            fn from_row(row: &$crate::store::Row) -> Option<Self> {
                Some(match Variant::from_repr(row.variant)? {
                    $(Variant::$variant => {
                        let [$($field,)* ..] = row.texts;
                        Self::$variant { $($role: <$role_type>::from_repr(row.role)?,)? $($field),* }
                    })*
                })
            }
        }

        impl<'t> $crate::store::FoundFact<'t> for Found<'t> {
            const FAMILY: u32 = <Fact as $crate::store::StoredFact>::FAMILY;

            fn into_parts(self) -> (u8, u8, [&'t [u8]; 2]) {
                match self {
                    $(Self::$variant { $($role,)? $($field),* } => {
                        let texts: &[&[u8]] = &[$($field,)* b"", b""];
                        (Variant::$variant as u8, [$($role as u8,)? 0][0], [texts[0], texts[1]])
                    })*
                }
            }
        }
    };
}
pub(crate) use facts;

/// A number for a name in the program, so that nobody has to pick one. It is the FNV-1a hash.
pub const fn number_for(name: &str) -> u32 {
    let (mut hash, mut position) = (0x811C_9DC5_u32, 0);
    while position < name.len() {
        hash = (hash ^ name.as_bytes()[position] as u32).wrapping_mul(0x0100_0193);
        position += 1;
    }
    hash
}

/// Facts about the reading itself, which any file can have. They come last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(u8)]
pub enum Note {
    /// Its text says why.
    Malformed = DETAILS + 1,
    /// The file is whole, but in a form that we cannot read; its text says which.
    Unsupported,
    /// An LFS pointer without its content; its text is the content's hash.
    NotInLfsStore,
    /// The same, where the verdict can do without.
    OptionalContent,
    /// The blob is not in this clone.
    Absent,
    /// The same, where the verdict can do without.
    OptionalAbsent,
    /// Optional content that not every machine reads: it is in LFS, or large.
    Skipped,
}

impl Note {
    /// Whether facts that the verdict needs may be missing.
    pub fn is_damage(self) -> bool {
        matches!(
            self,
            Self::Malformed | Self::Unsupported | Self::NotInLfsStore | Self::Absent
        )
    }
}

/// The facts of one file, before their texts are stored.
#[derive(Default)]
pub struct Facts {
    pub(super) family: u32,
    text: Vec<u8>,
    /// Each row, with the lengths of its texts.
    rows: Vec<(Row, [usize; 2])>,
    seen: HashSet<u64>,
    /// Where in memory the file's bytes lie, and the offset in the file of the first of them.
    sources: Vec<(Range<usize>, usize)>,
}

impl Facts {
    /// A fact gets a span if its text is a slice of `file`.
    pub fn of_file(file: &[u8]) -> Self {
        Self {
            sources: vec![(addresses(file), 0)],
            ..Self::default()
        }
    }

    /// Lets slices of `copy` stand for `original`, of which it changes bytes and moves none.
    pub fn allow_copy(&mut self, original: &[u8], copy: &[u8]) {
        let start = self
            .offset_of(addresses(original))
            .filter(|_| original.len() == copy.len());
        self.sources.extend(start.map(|start| (addresses(copy), start)));
    }

    fn offset_of(&self, slice: Range<usize>) -> Option<usize> {
        let holds_it = |(source, _): &&(Range<usize>, usize)| source.start <= slice.start && slice.end <= source.end;
        self.sources
            .iter()
            .find(holds_it)
            .map(|(source, offset)| offset + slice.start - source.start)
    }

    /// Keeps the first of equal facts.
    pub fn add<'t, F: FoundFact<'t> + Copy>(&mut self, at: impl Into<At>, fact: F) {
        if self.seen.insert(hash_of(fact.into_parts())) {
            self.push(at, fact);
        }
    }

    /// For formats in which a fact's meaning depends on those before it.
    pub fn push<'t, F: FoundFact<'t>>(&mut self, at: impl Into<At>, fact: F) {
        self.family = F::FAMILY;
        let (variant, role, texts) = fact.into_parts();
        self.push_row(variant, role, at.into(), texts);
    }

    /// Says where the latest fact stands in the editor's words, and which part of its target it names.
    ///
    /// `before` is what `count` gave before that fact was added. A repeat is dropped, and gets no description.
    pub fn describe_since(&mut self, before: usize, place: &[u8], part: &[u8]) {
        if self.count() > before && !(place.is_empty() && part.is_empty()) {
            self.push_row(DETAILS, 0, 0.into(), [place, part]);
        }
    }

    pub fn note(&mut self, note: Note, line: u32, text: &[u8]) {
        self.push_row(note as u8, 0, line.into(), [text, b""]);
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    fn push_row(&mut self, variant: u8, role: u8, at: At, texts: [&[u8]; 2]) {
        let start = self
            .offset_of(at.address..at.address + at.length)
            .and_then(|start| u32::try_from(start).ok());
        let (span_start, span_length) = start.zip(u16::try_from(at.length).ok()).unwrap_or_default();

        texts.iter().for_each(|text| self.text.extend_from_slice(text));
        let row = Row {
            variant,
            role,
            span_length,
            span_start,
            line: at.line,
            texts: [Name::NONE; 2],
        };
        self.rows.push((row, texts.map(<[u8]>::len)));
    }

    /// Each row with its texts.
    pub fn iter(&self) -> impl Iterator<Item = (Row, [&[u8]; 2])> {
        let mut rest = self.text.as_slice();
        self.rows
            .iter()
            .map(move |(row, lengths)| (*row, lengths.map(|length| rest.split_off(..length).unwrap_or_default())))
    }
}

fn addresses(bytes: &[u8]) -> Range<usize> {
    bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len()
}
