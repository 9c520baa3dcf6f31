//! Binary resources, plain or compressed.

use std::io::Read;

use bstr::ByteSlice;

use super::facts::{Found, Use};
use super::{names, texts};
use crate::readers::Format;
use crate::readers::binary::{Cursor, Parsed, corrupt};
use crate::store::{Facts, Note};
use crate::text::Malformed;

/// The most that is unpacked of one resource. Its table of externals must lie within it.
const MOST_UNPACKED: usize = 64 << 20;
/// How much is searched for paths in properties. Larger resources are meshes and baked data.
const MOST_SEARCHED: usize = 256 << 10;

pub static BINARY: Format = Format::new("godot-binary", |bytes, out| match bytes.get(..4) {
    // Other programs use these extensions too, for text.
    Some(magic)
        if !is_resource(magic)
            && bytes[..bytes.len().min(512)]
                .to_str()
                .is_ok_and(|text| !text.contains('\0')) =>
    {
        Ok(())
    }
    _ => read(bytes, &mut out.facts),
});

pub fn is_resource(bytes: &[u8]) -> bool {
    bytes.starts_with(b"RSRC") || bytes.starts_with(b"RSCC")
}

pub fn read(bytes: &[u8], facts: &mut Facts) -> Parsed<()> {
    match bytes.split_at_checked(4) {
        Some((b"RSRC", body)) => read_body(body, facts),
        Some((b"RSCC", packed)) => read_packed(Cursor::new(packed), facts),
        _ => Err(Malformed::at(
            0,
            "it is not a Godot resource. Save it again from the editor, or restore an earlier version.",
        )),
    }
}

fn read_packed(mut cursor: Cursor, facts: &mut Facts) -> Parsed<()> {
    let (codec, block_size, total) = (cursor.u32()?, cursor.u32()? as usize, cursor.u32()? as usize);
    let block_count = total
        .checked_div(block_size)
        .filter(|_| block_size <= MOST_UNPACKED)
        .ok_or_else(corrupt)?
        + 1;
    let sizes = cursor
        .take(block_count.saturating_mul(4))?
        .as_chunks()
        .0
        .iter()
        .map(|size| u32::from_le_bytes(*size) as usize);
    if sizes.clone().sum::<usize>() > cursor.rest().len() {
        return Err(corrupt());
    }
    let (mut body, mut wanted) = (Vec::new(), if total <= MOST_SEARCHED { total } else { 1 });
    for size in sizes {
        let block = cursor.take(size)?;
        let unpacker: Box<dyn Read> = match codec {
            1 => Box::new(flate2::bufread::ZlibDecoder::new(block)),
            2 => Box::new(ruzstd::decoding::StreamingDecoder::new(block).map_err(|_| corrupt())?),
            3 => Box::new(flate2::bufread::GzDecoder::new(block)),
            _ => {
                facts.note(
                    Note::Unsupported,
                    0,
                    b"it is compressed with FastLZ or Brotli. Save it again from the editor, which uses Zstandard.",
                );
                return Ok(());
            }
        };
        unpacker
            .take(block_size as u64)
            .read_to_end(&mut body)
            .map_err(|_| corrupt())?;
        if body.len() >= wanted {
            // The tables' length is known only by reading them.
            if read_body(&body, facts).is_ok() {
                return Ok(());
            }
            wanted = body.len() * 2;
        }
        if body.len() > MOST_UNPACKED {
            return Err(corrupt());
        }
    }
    read_body(&body, facts)
}

fn string<'a>(cursor: &mut Cursor<'a>) -> Parsed<&'a [u8]> {
    let length = cursor.count(1)?;
    Ok(cursor.take(length)?.split_str("\0").next().unwrap_or_default())
}

fn read_body(body: &[u8], facts: &mut Facts) -> Parsed<()> {
    const HAS_UIDS: u32 = 2;
    const HAS_SCRIPT_CLASS: u32 = 8;
    let mut cursor = Cursor::new(body);
    cursor.is_big_endian = cursor.u32()? != 0;
    // The width of reals, and three version numbers.
    cursor.skip(16)?;
    facts.add(
        0,
        Found::ResourceClass {
            class: string(&mut cursor)?,
        },
    );
    cursor.skip(8)?;
    // Godot 3 has zeros where the flags and the UID are now.
    let flags = cursor.u32()?;
    let uid = |number: u64| {
        if flags & HAS_UIDS == 0 || number == u64::MAX {
            Vec::new()
        } else {
            names::uid_text(number)
        }
    };
    let own = uid(cursor.u64()?);
    if !own.is_empty() {
        facts.add(0, Found::Uid { uid: &own });
    }
    if flags & HAS_SCRIPT_CLASS != 0 {
        string(&mut cursor)?;
    }
    cursor.skip(11 * 4)?;
    for _ in 0..cursor.count(4)? {
        string(&mut cursor)?;
    }
    for _ in 0..cursor.count(8)? {
        string(&mut cursor)?;
        let path = string(&mut cursor)?;
        let number = if flags & HAS_UIDS == 0 { u64::MAX } else { cursor.u64()? };
        names::add_pair(facts, Use::External, 0, path, &uid(number));
    }
    if body.len() <= MOST_SEARCHED {
        texts::add_embedded(facts, Use::Listed, cursor.rest(), |_| 0);
    }
    Ok(())
}
