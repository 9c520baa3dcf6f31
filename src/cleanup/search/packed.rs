//! What lies inside compressed files: gzip, zlib, Zstandard, zip archives and spreadsheets, and Godot's own.

use std::io::Read;

use bstr::ByteSlice;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::views;

const ZIP_ENTRY: &[u8] = b"PK\x03\x04";
const ZSTD_FRAME: &[u8] = b"\x28\xB5\x2F\xFD";

/// A small file can unpack to any size, so each byte of it may give this many.
const MOST_GROWTH: u64 = 2000;

/// Visits the unpacked content in pieces. A stream that turns out to be something else simply ends.
pub fn each_piece(bytes: &[u8], mut visit: impl FnMut(&[u8])) {
    let mut budget = bytes.len() as u64 * MOST_GROWTH;
    let mut unpack = |stream: &mut dyn Read| {
        let mut bounded = stream.take(budget);
        let _ = views::each_piece(&mut bounded, |piece, _| visit(piece));
        budget = bounded.limit();
    };

    match bytes {
        [0x1F, 0x8B, ..] => unpack(&mut MultiGzDecoder::new(bytes)),
        [0x78, 0x01 | 0x5E | 0x9C | 0xDA, ..] => unpack(&mut ZlibDecoder::new(bytes)),
        _ if bytes.starts_with(ZIP_ENTRY) => {
            for entry in bytes
                .find_iter(ZIP_ENTRY)
                .filter_map(|start| deflated_entry(&bytes[start..]))
            {
                unpack(&mut DeflateDecoder::new(entry));
            }
        }
        _ if bytes.starts_with(ZSTD_FRAME) => unpack(&mut Blocks::new(bytes, Codec::Zstd)),
        // A compressed resource, or a file from `open_compressed`: a header, the sizes of the blocks, then the blocks.
        [b'R', b'S', b'C', b'C', header @ ..] | [b'G', b'C', b'P', b'F', header @ ..] => {
            if let Some(mut blocks) = godot_blocks(header) {
                unpack(&mut blocks);
            }
        }
        _ => {}
    }
}

/// An entry that is merely stored has been searched with the archive itself.
fn deflated_entry(entry: &[u8]) -> Option<&[u8]> {
    const DEFLATED: usize = 8;
    let number = |offset: usize| Some(usize::from(u16::from_le_bytes(*entry.get(offset..)?.first_chunk()?)));
    let (method, name_length, extra_length) = (number(8)?, number(26)?, number(28)?);
    entry
        .get(30 + name_length + extra_length..)
        .filter(|_| method == DEFLATED)
}

fn godot_blocks(header: &[u8]) -> Option<Blocks<'_>> {
    let number = |position: usize| Some(u32::from_le_bytes(*header.get(position * 4..)?.first_chunk()?) as usize);
    let codec = match number(0)? {
        1 => Codec::Zlib,
        2 => Codec::Zstd,
        3 => Codec::Gzip,
        _ => return None,
    };
    let block_count = number(2)?.checked_div(number(1)?)? + 1;
    Some(Blocks::new(header.get((3 + block_count) * 4..)?, codec))
}

#[derive(Clone, Copy)]
enum Codec {
    Zlib,
    Zstd,
    Gzip,
}

/// Streams that follow each other, read as one, since a name can cross from one into the next.
struct Blocks<'b> {
    rest: &'b [u8],
    codec: Codec,
    block: std::io::Cursor<Vec<u8>>,
}

impl<'b> Blocks<'b> {
    fn new(rest: &'b [u8], codec: Codec) -> Self {
        Self {
            rest,
            codec,
            block: Default::default(),
        }
    }
}

impl Read for Blocks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        while self.block.position() == self.block.get_ref().len() as u64 && !self.rest.is_empty() {
            let limit = (self.rest.len() as u64 * MOST_GROWTH).min(crate::snapshot::FILE_LIMIT);
            let stream: Box<dyn Read> = match self.codec {
                Codec::Zlib => Box::new(ZlibDecoder::new(&mut self.rest)),
                Codec::Gzip => Box::new(flate2::bufread::GzDecoder::new(&mut self.rest)),
                Codec::Zstd => Box::new(StreamingDecoder::new(&mut self.rest).map_err(std::io::Error::other)?),
            };
            let mut block = Vec::new();
            stream.take(limit).read_to_end(&mut block)?;
            self.block = std::io::Cursor::new(block);
        }
        self.block.read(buffer)
    }
}
