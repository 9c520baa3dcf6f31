//! What extraction finds in one file: the names it defines and the references it holds, unresolved.

use bytemuck::{Pod, Zeroable};
use foldhash::HashSet;

use super::Name;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Fact {
    /// Its meaning belongs to the reader that extracted it.
    pub tag: u32,
    pub line: u32,
    pub name: Name,
    pub extra: Name,
}

impl Fact {
    pub fn is(&self, tag: impl Into<u32>) -> bool {
        self.tag == tag.into()
    }
}

/// The facts of one file, before their texts are stored.
#[derive(Default)]
pub struct Facts {
    text: Vec<u8>,
    items: Vec<Item>,
    seen: HashSet<u64>,
}

struct Item {
    tag: u32,
    line: u32,
    lengths: [usize; 2],
}

impl Facts {
    /// Keeps the first of equal facts.
    pub fn add(&mut self, tag: impl Into<u32>, line: u32, name: &[u8], extra: &[u8]) {
        let tag = tag.into();
        if self.seen.insert(super::hash_of((tag, name, extra))) {
            self.push(tag, line, name, extra);
        }
    }

    /// For formats in which a fact's meaning depends on those before it.
    pub fn push(&mut self, tag: impl Into<u32>, line: u32, name: &[u8], extra: &[u8]) {
        self.text.extend_from_slice(name);
        self.text.extend_from_slice(extra);
        self.items.push(Item { tag: tag.into(), line, lengths: [name.len(), extra.len()] });
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, &[u8], &[u8])> {
        let mut rest = self.text.as_slice();
        self.items.iter().map(move |item| {
            let (name, extra);
            (name, rest) = rest.split_at(item.lengths[0]);
            (extra, rest) = rest.split_at(item.lengths[1]);
            (item.tag, item.line, name, extra)
        })
    }
}

/// Declares a reader's tags. Each set starts at its own hundred, since one engine's marker can lie in another's project.
macro_rules! tags {
    ($(#[$doc:meta])* $visibility:vis enum $name:ident { $($variants:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
        #[repr(u32)]
        $visibility enum $name { $($variants)* }

        impl From<$name> for u32 {
            fn from(tag: $name) -> Self {
                tag as Self
            }
        }
    };
}
pub(crate) use tags;

tags! {
    /// Facts about the reading itself, which any file can have. They come last.
    pub enum Note {
        /// `name` says why.
        Malformed = 1000,
        /// The file is whole, but in a form that we cannot read; `name` says which.
        Unsupported,
        /// An LFS pointer without its content; `name` is the content's hash.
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
}

impl Note {
    /// Whether facts that the verdict needs may be missing.
    pub fn is_damage(self) -> bool {
        matches!(self, Self::Malformed | Self::Unsupported | Self::NotInLfsStore | Self::Absent)
    }
}
