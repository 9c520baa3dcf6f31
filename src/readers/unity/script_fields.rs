//! The classes of a C# file, and the words that may be their fields.

use bstr::ByteSlice;

use super::facts::Found;
use crate::store::{Facts, hash_of};
use crate::text::{first_word, last_word};

pub fn field_hash(field: &[u8]) -> [u8; 4] {
    (hash_of(field) as u32).to_be_bytes()
}

/// Each class with its base, and every word that could be a field. Counting too much only withholds a proof.
pub fn add_fields(source: &[u8], facts: &mut Facts) {
    let mut has_base = false;
    for at in source.find_iter("class ") {
        let head = source[at + "class ".len()..source.len().min(at + 300)]
            .split_str("{")
            .next()
            .unwrap_or_default();
        if let Some((_, bases)) = head
            .split_once_str(":")
            .filter(|_| !source[..at].ends_with(b"partial "))
        {
            let base = bases
                .trim_ascii_start()
                .split(|byte| b",< \r\n".contains(byte))
                .next()
                .unwrap_or_default();
            let (name, base) = (
                first_word(head.trim_ascii_start()),
                base.strip_prefix(b"UnityEngine.").unwrap_or(base),
            );
            facts.add(0, Found::Class { name, base });
            has_base = true;
        }
    }
    if has_base {
        // The quote catches `[FormerlySerializedAs("old")]`.
        let ends = memchr::memchr3_iter(b';', b'=', b',', source).chain(memchr::memchr2_iter(b'{', b'"', source));
        let words = ends
            .map(|end| last_word(source[..end].trim_ascii_end()))
            .filter(|word| !word.is_empty());
        let mut fields: Vec<u32> = words.map(|word| u32::from_be_bytes(field_hash(word))).collect();
        fields.sort_unstable();
        fields.dedup();
        facts.add(
            0,
            Found::Fields {
                hashes: &fields.iter().flat_map(|field| field.to_be_bytes()).collect::<Vec<u8>>(),
            },
        );
    }
}
