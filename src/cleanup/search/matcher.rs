//! Finds many byte strings at once, in any letter case.
//!
//! An automaton that is stepped through every byte waits for memory at each, and manages about 200 MB a second.
//! So a sieve of hashes picks the few offsets at which a key may start, and the automaton runs from those alone.

use aho_corasick::{AhoCorasick, AhoCorasickKind, Anchored, Input, MatchKind, StartKind};
use anyhow::Result;

/// Shorter keys would let every offset through the sieve.
const SHORTEST_SIFTED: usize = 3;
const BLOCK: usize = 1024;
/// Setting this bit makes an ASCII letter small. What it does to other bytes, it does to keys and text alike.
const SMALL_LETTERS: u64 = 0x2020_2020_2020_2020;

pub struct Matcher {
    sieve: Sieve,
    sifted: Keys,
    short: Option<Keys>,
}

struct Keys {
    automaton: AhoCorasick,
    /// Each pattern's position among all keys.
    positions: Vec<usize>,
}

impl Matcher {
    pub fn new(keys: &[&[u8]]) -> Result<Self> {
        let (sifted, short): (Vec<usize>, Vec<usize>) =
            (0..keys.len()).partition(|key| keys[*key].len() >= SHORTEST_SIFTED);
        let sieve = Sieve::new(&sifted.iter().map(|key| keys[*key]).collect::<Vec<_>>());

        let build = |positions: Vec<usize>, start, kind| {
            let mut builder = AhoCorasick::builder();
            builder
                .ascii_case_insensitive(true)
                .match_kind(MatchKind::Standard)
                .start_kind(start)
                .kind(kind);
            anyhow::Ok(Keys {
                automaton: builder.build(positions.iter().map(|key| keys[*key]))?,
                positions,
            })
        };
        Ok(Self {
            sieve,
            // This kind is the quickest to build, which counts for more where so little is searched.
            sifted: build(sifted, StartKind::Anchored, Some(AhoCorasickKind::NoncontiguousNFA))?,
            short: (!short.is_empty())
                .then(|| build(short, StartKind::Unanchored, None))
                .transpose()?,
        })
    }

    /// Visits each occurrence of each key, with the key's position and the offset.
    pub fn find(&self, text: &[u8], mut visit: impl FnMut(usize, usize)) {
        self.sieve.each_offset(text, |start| {
            let input = Input::new(text).range(start..).anchored(Anchored::Yes);
            let mut state = aho_corasick::automaton::OverlappingState::start();
            loop {
                self.sifted.automaton.find_overlapping(input.clone(), &mut state);
                let Some(key) = state.get_match() else { break };
                if key.start() == start {
                    visit(self.sifted.positions[key.pattern()], start);
                }
            }
        });

        if let Some(short) = &self.short {
            short
                .automaton
                .find_overlapping_iter(text)
                .for_each(|key| visit(short.positions[key.pattern()], key.start()));
        }
    }
}

/// Marks, by hash, the first four bytes of every key, and the first six and eight of those that have as many.
struct Sieve {
    marks: Vec<u8>,
    shift: u32,
}

impl Sieve {
    /// Every key has this mark for its first four bytes.
    const ANY: u8 = 1;
    /// The marks for a key's longest start that is hashed: four, six or eight bytes.
    const WHOLE: [(usize, u8); 3] = [(4, 2), (6, 4), (8, 8)];

    fn new(keys: &[&[u8]]) -> Self {
        let size = (keys.len() * 64).next_power_of_two().clamp(1 << 14, 1 << 22);
        let mut sieve = Self {
            marks: vec![0; size],
            shift: u64::BITS - size.ilog2(),
        };

        for key in keys {
            let mut start = [0; 8];
            start.iter_mut().zip(*key).for_each(|(slot, byte)| *slot = *byte);

            // Any byte may follow a key of three.
            let fourths = if key.len() == 3 {
                0..=u8::MAX
            } else {
                start[3]..=start[3]
            };
            for fourth in fourths {
                start[3] = fourth;
                let (length, mark) = Self::WHOLE[(key.len().clamp(4, 8) - 4) / 2];
                let slots = [(sieve.slot(start, 4), Self::ANY), (sieve.slot(start, length), mark)];
                slots.into_iter().for_each(|(slot, mark)| sieve.marks[slot] |= mark);
            }
        }
        sieve
    }

    #[inline]
    fn slot(&self, bytes: [u8; 8], length: usize) -> usize {
        let start = (u64::from_le_bytes(bytes) | SMALL_LETTERS) & (u64::MAX >> (64 - 8 * length));
        (start.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> self.shift) as usize & (self.marks.len() - 1)
    }

    fn each_offset(&self, text: &[u8], mut visit: impl FnMut(usize)) {
        let last_whole = text.len().saturating_sub(7);
        let mut passed = [0_u16; BLOCK];

        for block in (0..last_whole).step_by(BLOCK) {
            let bytes = &text[block..text.len().min(block + BLOCK + 7)];

            // Counting in place of branching: which offsets pass cannot be predicted.
            let mut count = 0;
            for (offset, start) in bytes.array_windows().enumerate() {
                passed[count % BLOCK] = offset as u16;
                count += usize::from(self.marks[self.slot(*start, 4)] & Self::ANY);
            }

            for offset in passed[..count].iter().map(|offset| usize::from(*offset)) {
                let Some(start) = bytes[offset..].first_chunk() else {
                    continue;
                };
                let marks = Self::WHOLE.map(|(length, mark)| self.marks[self.slot(*start, length)] & mark);
                if marks != [0; 3] {
                    visit(block + offset);
                }
            }
        }
        (last_whole..text.len()).for_each(visit);
    }
}
