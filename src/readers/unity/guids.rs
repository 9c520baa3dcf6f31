//! Finds GUIDs in any text.

use bstr::ByteSlice;

use super::facts::{Field, Found};
use crate::store::Facts;
use crate::text::{At, Lines};

pub const LENGTH: usize = 32;
pub type Guid = [u8; LENGTH];

/// In lower case. `None` also for zeros, which mean no asset, and for the editor's built-in resources.
pub fn whole(text: &[u8]) -> Option<Guid> {
    let mut guid: Guid = text
        .try_into()
        .ok()
        .filter(|_| text.iter().all(u8::is_ascii_hexdigit))?;
    guid.make_ascii_lowercase();
    let is_zero = |digits: &[u8]| digits.iter().all(|digit| *digit == b'0');
    (!(is_zero(&guid[..16]) && is_zero(&guid[17..]) && b"0def".contains(&guid[16]))).then_some(guid)
}

static IS_HEX: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_hexdigit();
        byte += 1;
    }
    table
};

/// Each run of exactly 32 hex digits, with its offset. Any such run covers one byte in 32, so most are never looked at.
pub fn find(text: &[u8]) -> impl Iterator<Item = (usize, Guid)> {
    let is_hex = |byte: &u8| IS_HEX[usize::from(*byte)];
    let mut probe = LENGTH - 1;
    std::iter::from_fn(move || {
        while let Some(byte) = text.get(probe) {
            // A run through the probe also covers one of the bytes 8 away.
            if !is_hex(byte) || !(is_hex(&text[probe - 8]) | text.get(probe + 8).is_some_and(is_hex)) {
                probe += LENGTH;
                continue;
            }
            let start = probe - text[..probe].iter().rev().take_while(|byte| is_hex(byte)).count();
            let end = probe + text[probe..].iter().take_while(|byte| is_hex(byte)).count();
            probe = end + LENGTH;
            if let Some(guid) = whole(&text[start..end]) {
                return Some((start, guid));
            }
        }
        None
    })
}

pub fn add(facts: &mut Facts, field: Field, at: impl Into<At>, guid: &Guid) {
    facts.add(
        at,
        Found::Reference {
            field,
            guid,
            detail: b"",
        },
    );
}

pub fn add_tokens(text: &[u8], facts: &mut Facts) {
    let mut lines = Lines::new(text);
    for (offset, guid) in find(text) {
        add(facts, Field::Token, lines.locate(&text[offset..][..LENGTH]), &guid);
    }
}

/// The weak references and sub-scenes of Entities, which hold a GUID as four numbers: `x`, `y`, `z` and `w`.
pub fn add_weak_references(text: &[u8], facts: &mut Facts) {
    let mut lines = Lines::new(text);
    for key in text.find_iter("GUID:") {
        let rest = &text[key + "GUID:".len()..text.len().min(key + 400)];
        if let Some(guid) = rest
            .trim_ascii_start()
            .strip_prefix(b"Value:")
            .and_then(from_four_numbers)
        {
            add(facts, Field::AssetReference, lines.at(key), &guid);
        }
    }
}

fn from_four_numbers(fields: &[u8]) -> Option<Guid> {
    let mut words = fields.fields_with(|gap| gap.is_whitespace() || "{},:".contains(gap));
    let mut digits = Vec::with_capacity(LENGTH);
    for field in ["x", "y", "z", "w"] {
        words.next().filter(|word| *word == field.as_bytes())?;
        let number: u32 = words.next()?.to_str().ok()?.parse().ok()?;

        // Each number is written from its lowest digit up.
        digits.extend(format!("{number:08x}").bytes().rev());
    }
    whole(&digits)
}
