//! Every path, id and reference is stored once and handled as a number.

use std::sync::{Mutex, PoisonError};

use bstr::{BStr, BString, ByteSlice};
use bytemuck::{Pod, Zeroable};

use foldhash::HashMap;

use super::slots::{Slots, hash_of};

/// Numbers depend on what the cache has seen, so no output may depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Name(pub u32);

impl Name {
    /// The empty text.
    pub const NONE: Self = Self(0);

    /// Marks a text that linking pieced together, and that no file holds.
    const DERIVED: u32 = 1 << 31;

    pub fn is_derived(self) -> bool {
        self.0 >= Self::DERIVED
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_some(self) -> bool {
        self != Self::NONE
    }
}

pub struct Names {
    pub(super) text: Vec<u8>,
    /// Name `n` spans `bounds[n]..bounds[n + 1]`.
    pub(super) bounds: Vec<u64>,
    pub(super) slots: Slots,
    pub(super) derived: Derived,
}

/// Shared by all graphs that are linked from the store, so that their names can be compared. It is never saved.
#[derive(Default)]
pub(super) struct Derived {
    texts: boxcar::Vec<BString>,
    numbers: Mutex<HashMap<BString, u32>>,
}

impl Default for Names {
    fn default() -> Self {
        Self {
            text: Vec::new(),
            bounds: vec![0, 0],
            slots: Slots::default(),
            derived: Derived::default(),
        }
    }
}

impl Names {
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub fn text(&self, name: Name) -> &BStr {
        if name.is_derived() {
            return self.derived.texts[(name.0 - Name::DERIVED) as usize].as_bstr();
        }
        self.text[self.bounds[name.index()] as usize..self.bounds[name.index() + 1] as usize].as_bstr()
    }

    /// `Name::NONE` for a text that was never stored.
    pub fn find(&self, text: &[u8]) -> Name {
        self.find_hashed(text, hash_of(text))
    }

    /// A name for any text. Any thread may ask.
    pub fn derive(&self, text: &[u8]) -> Name {
        let stored = self.find(text);
        if stored.is_some() || text.is_empty() {
            return stored;
        }
        let mut numbers = self.derived.numbers.lock().unwrap_or_else(PoisonError::into_inner);
        let number = numbers
            .entry(text.into())
            .or_insert_with(|| self.derived.texts.push(text.into()) as u32);
        Name(Name::DERIVED + *number)
    }

    fn find_hashed(&self, text: &[u8], hash: u64) -> Name {
        Name(self.slots.find(hash, |name| self.text(Name(name)) == text).unwrap_or(0))
    }

    pub fn intern(&mut self, text: &[u8]) -> Name {
        if text.is_empty() {
            return Name::NONE;
        }
        let hash = hash_of(text);
        let known = self.find_hashed(text, hash);
        if known.is_some() {
            return known;
        }
        let name = Name(self.count() as u32);
        self.text.extend_from_slice(text);
        self.bounds.push(self.text.len() as u64);
        self.slots.insert(hash, name.0);
        name
    }
}
