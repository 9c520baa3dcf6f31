//! Reads binary headers. Every count and offset is checked against the bytes that are there.

use crate::text::Malformed;

pub type Parsed<T> = Result<T, Malformed>;

pub fn corrupt() -> Malformed {
    Malformed::at(
        0,
        "its header is cut short or corrupt. Save it again from the editor, or restore an earlier version.",
    )
}

#[derive(Clone)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    pub position: usize,
    pub is_big_endian: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            position: 0,
            is_big_endian: false,
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    pub fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        let taken = self.rest().get(..length).ok_or_else(corrupt)?;
        self.position += length;
        Ok(taken)
    }

    pub fn skip(&mut self, length: usize) -> Parsed<()> {
        self.take(length).map(drop)
    }

    fn number<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let mut bytes: [u8; N] = self.take(N)?.try_into().map_err(|_| corrupt())?;
        if self.is_big_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    pub fn u32(&mut self) -> Parsed<u32> {
        self.number().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Parsed<u64> {
        self.number().map(u64::from_le_bytes)
    }

    /// A count of items that follow, each of at least `item_size` bytes.
    pub fn count(&mut self, item_size: usize) -> Parsed<usize> {
        let count = self.u32()? as usize;
        if count.saturating_mul(item_size) <= self.rest().len() {
            Ok(count)
        } else {
            Err(corrupt())
        }
    }
}
