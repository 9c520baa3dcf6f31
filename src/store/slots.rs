//! A hash index over positions in a list. It is one flat array, so the cache can hold it as it is.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;

pub fn hash_of(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// Each slot holds the upper half of a hash, then a position plus one; 0 is free.
#[derive(Default)]
pub struct Slots(pub(super) Vec<u64>);

const HASH_BITS: u64 = 0xFFFF_FFFF_0000_0000;

impl Slots {
    fn probe(&self, hash: u64) -> impl Iterator<Item = usize> + use<> {
        let length = self.0.len();
        let start = (((hash >> 32) * length as u64) >> 32) as usize;
        (start..length).chain(0..start)
    }

    pub fn find(&self, hash: u64, is_match: impl Fn(u32) -> bool) -> Option<u32> {
        self.probe(hash)
            .map(|at| self.0[at])
            .take_while(|slot| *slot != 0)
            .filter(|slot| slot & HASH_BITS == hash & HASH_BITS)
            .map(|slot| slot as u32 - 1)
            .find(|position| is_match(*position))
    }

    /// `position` is the last of its list, so it also tells how full the index is.
    pub fn insert(&mut self, hash: u64, position: u32) {
        if (position as usize + 1) * 4 > self.0.len() * 3 {
            let larger = vec![0; (position as usize * 2).max(1024)];
            for slot in std::mem::replace(&mut self.0, larger)
                .into_iter()
                .filter(|slot| *slot != 0)
            {
                self.place(slot);
            }
        }
        self.place(hash & HASH_BITS | u64::from(position + 1));
    }

    fn place(&mut self, slot: u64) {
        if let Some(free) = self.probe(slot).find(|at| self.0[*at] == 0) {
            self.0[free] = slot;
        }
    }
}
