//! The table of externals in the editor's binary files: lighting, terrain and navigation data.

use bstr::ByteSlice;

use super::facts::{Field, Found};
use super::guids;
use crate::readers::binary::{Cursor, Parsed, corrupt};
use crate::store::{Facts, Note};

/// The third number is the format's version.
pub fn is_serialized(bytes: &[u8]) -> bool {
    matches!(bytes.get(8..20), Some([0, 0, 0, 9..=60, _, _, _, _, 0 | 1, 0, 0, 0]))
}

fn skip_c_string(cursor: &mut Cursor) -> Parsed<()> {
    cursor.skip(cursor.rest().find_byte(0).ok_or_else(corrupt)? + 1)
}

fn align(cursor: &mut Cursor) -> Parsed<()> {
    cursor.skip(cursor.position.next_multiple_of(4) - cursor.position)
}

pub fn read(bytes: &[u8], facts: &mut Facts) -> Parsed<()> {
    const SCRIPT_CLASS: u32 = 114;
    let mut cursor = Cursor::new(bytes);
    cursor.is_big_endian = true;
    let (_, mut file_size, version, _) = (cursor.u32()?, u64::from(cursor.u32()?), cursor.u32()?, cursor.u32()?);
    let is_big_endian = cursor.take(4)?[0] != 0;
    if version >= 22 {
        cursor.skip(4)?;
        file_size = cursor.u64()?;
        cursor.skip(16)?;
    }
    if file_size > bytes.len() as u64 {
        return Err(corrupt());
    }
    cursor.is_big_endian = is_big_endian;
    let table = if (17..=22).contains(&version) {
        None
    } else {
        Some(older_or_newer_table(bytes))
    };
    if let Some(table) = table {
        match table {
            Some(table) => read_externals(table, facts)?,
            None => {
                let why =
                    format!("it is a binary asset of format version {version}. Save it again with Unity 2018 to 6.");
                facts.note(Note::Unsupported, 0, why.as_bytes());
            }
        }
        return Ok(());
    }
    skip_c_string(&mut cursor)?;
    cursor.skip(4)?;
    let has_type_trees = cursor.take(1)?[0] != 0;
    for _ in 0..cursor.count(23)? {
        let class = cursor.u32()?;
        facts.add(
            0,
            Found::ObjectClass {
                number: class.to_string().as_bytes(),
            },
        );
        let script_hash = if class == SCRIPT_CLASS { 16 } else { 0 };
        cursor.skip(3 + script_hash + 16)?;
        if has_type_trees {
            let node_size = if version >= 19 { 32 } else { 24 };
            let (nodes, string_bytes) = (cursor.count(node_size)?, cursor.count(1)?);
            cursor.skip(nodes * node_size + string_bytes)?;
            if version >= 21 {
                let dependencies = cursor.count(4)?;
                cursor.skip(dependencies * 4)?;
            }
        }
    }
    for _ in 0..cursor.count(20)? {
        align(&mut cursor)?;
        cursor.skip(if version >= 22 { 24 } else { 20 })?;
    }
    for _ in 0..cursor.count(12)? {
        cursor.skip(4)?;
        align(&mut cursor)?;
        cursor.skip(8)?;
    }
    read_externals(cursor, facts)
}

fn read_externals(mut cursor: Cursor, facts: &mut Facts) -> Parsed<()> {
    for _ in 0..cursor.count(22)? {
        skip_c_string(&mut cursor)?;
        // Each byte is written with its low half first.
        let swapped: Vec<u8> = cursor.take(16)?.iter().map(|byte| byte.rotate_left(4)).collect();
        if let Some(guid) = guids::whole(hex::encode(swapped).as_bytes()) {
            guids::add(facts, Field::Object, 0, &guid);
        }
        cursor.skip(4)?;
        skip_c_string(&mut cursor)?;
    }
    Ok(())
}

/// Old files linger in projects, since the editor rewrites only what changes. In them the table ends the metadata,
/// so it is the one that, read from some offset, stops exactly there.
fn older_or_newer_table(bytes: &[u8]) -> Option<Cursor<'_>> {
    const HEADER: usize = 20;
    let metadata_size = u32::from_be_bytes(*bytes.first_chunk()?) as usize;
    // A last, empty string follows the table.
    let metadata = bytes
        .get(HEADER..(HEADER + metadata_size).checked_sub(1)?)
        .filter(|_| bytes[11] < 17)?;
    let ends_there = |start: &usize| {
        let mut cursor = Cursor::new(&metadata[*start..]);
        let entry = |cursor: &mut Cursor| {
            cursor
                .take(21)
                .is_ok_and(|entry| entry[0] == 0 && entry[17] <= 3 && entry[18..] == [0; 3])
                && skip_c_string(cursor).is_ok()
        };
        cursor
            .count(22)
            .is_ok_and(|count| (0..count).all(|_| entry(&mut cursor)))
            && cursor.rest().is_empty()
    };
    (metadata.len().saturating_sub(16 << 10)..metadata.len())
        .find(ends_there)
        .map(|start| Cursor::new(&metadata[start..]))
}
