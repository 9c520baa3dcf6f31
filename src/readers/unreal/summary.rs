//! The summary at the start of a package, which says where its tables lie. Three versions drive its layout.

use bstr::ByteSlice;

use crate::readers::binary::{Cursor, Parsed, corrupt};
use crate::text::Malformed;

const MAGIC: u32 = 0x9E2A_83C1;
const FILTER_EDITOR_ONLY: u32 = 0x8000_0000;
/// The versions that Unreal 5.7 writes.
const NEWEST: Versions = Versions {
    legacy: -9,
    ue4: 522,
    ue5: 1018,
};

#[derive(Clone, Copy)]
pub struct Versions {
    legacy: i32,
    pub ue4: u32,
    pub ue5: u32,
}

impl Versions {
    pub fn read(cursor: &mut Cursor) -> Parsed<Self> {
        if cursor.u32()? != MAGIC {
            return Err(Malformed::at(
                0,
                "it is not an Unreal package. Save it again from the editor, or restore an earlier version.",
            ));
        }
        let legacy = cursor.u32()?.cast_signed();
        if legacy != -4 {
            cursor.skip(4)?;
        }
        let (ue4, ue5) = (cursor.u32()?, if legacy <= -8 { cursor.u32()? } else { 0 });
        // The licensee's version.
        cursor.skip(4)?;
        Ok(Self { legacy, ue4, ue5 })
    }

    pub fn is_known(self) -> bool {
        self.legacy >= NEWEST.legacy && self.ue4 <= NEWEST.ue4 && self.ue5 <= NEWEST.ue5
    }
}

impl std::fmt::Display for Versions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "package version {}/{}/{}", self.legacy, self.ue4, self.ue5)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Table {
    pub count: usize,
    pub offset: usize,
}

impl Table {
    fn read(cursor: &mut Cursor) -> Parsed<Self> {
        Ok(Self {
            count: cursor.u32()? as usize,
            offset: cursor.u32()? as usize,
        })
    }

    /// A cursor at its first entry, once its entries of at least `entry_size` bytes are known to fit.
    pub fn open<'a>(self, header: &'a [u8], entry_size: usize) -> Parsed<Cursor<'a>> {
        let mut cursor = Cursor::new(header);
        cursor.position = self.offset;
        if self.count.saturating_mul(entry_size) <= cursor.rest().len() {
            Ok(cursor)
        } else {
            Err(corrupt())
        }
    }
}

pub struct Summary {
    pub header_size: usize,
    pub is_cooked: bool,
    pub names: Table,
    pub exports: Table,
    pub imports: Table,
    pub soft_packages: Table,
    pub registry_offset: usize,
    /// Where the exports end. The file is at least this long.
    pub bulk_offset: u64,
}

pub fn string(cursor: &mut Cursor) -> Parsed<Vec<u8>> {
    let length = cursor.u32()?.cast_signed();
    let units = length.unsigned_abs() as usize;
    let text: String = if length < 0 {
        let pairs = cursor
            .take(units.saturating_mul(2))?
            .as_chunks()
            .0
            .iter()
            .map(|pair| u16::from_le_bytes(*pair));
        char::decode_utf16(pairs)
            .map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect()
    } else {
        // One byte a character, as in Latin-1.
        cursor.take(units)?.iter().copied().map(char::from).collect()
    };
    Ok(text.as_bytes().trim_end_with(|end| end == '\0').into())
}

/// The bytes of a string, undecoded.
pub fn skip_string<'a>(cursor: &mut Cursor<'a>) -> Parsed<&'a [u8]> {
    let length = cursor.u32()?.cast_signed();
    cursor.take((length.unsigned_abs() as usize).saturating_mul(if length < 0 { 2 } else { 1 }))
}

fn skip_if(cursor: &mut Cursor, is_present: bool, length: usize) -> Parsed<()> {
    cursor.skip(if is_present { length } else { 0 })
}

impl Summary {
    pub fn read(cursor: &mut Cursor, Versions { legacy, ue4, ue5 }: Versions) -> Parsed<Self> {
        let has_saved_hash = ue5 >= 1016;
        skip_if(cursor, has_saved_hash, 20)?;
        let early_header_size = if has_saved_hash { Some(cursor.u32()?) } else { None };
        for _custom_version in 0..cursor.count(8)? {
            cursor.skip(if legacy == -2 { 8 } else { 20 })?;
            if (-5..=-3).contains(&legacy) {
                skip_string(cursor)?;
            }
        }
        let header_size = early_header_size.map_or_else(|| cursor.u32(), Ok)? as usize;
        skip_string(cursor)?;
        let is_cooked = cursor.u32()? & FILTER_EDITOR_ONLY != 0;
        let names = Table::read(cursor)?;
        // Soft object paths, a localisation id and gatherable text.
        skip_if(cursor, ue5 >= 1008, 8)?;
        if ue4 >= 516 && !is_cooked {
            skip_string(cursor)?;
        }
        skip_if(cursor, ue4 >= 459, 8)?;
        let (exports, imports) = (Table::read(cursor)?, Table::read(cursor)?);
        // Verse cells, metadata, and the table of depends.
        skip_if(cursor, ue5 >= 1015, 16)?;
        skip_if(cursor, ue5 >= 1014, 4)?;
        cursor.skip(4)?;
        let soft_packages = if ue4 >= 384 {
            Table::read(cursor)?
        } else {
            Table::default()
        };
        // Searchable names, thumbnails, type hierarchies and the package's GUIDs.
        skip_if(cursor, ue4 >= 510, 4)?;
        cursor.skip(4)?;
        skip_if(cursor, ue5 >= 1018, 8)?;
        skip_if(cursor, !has_saved_hash, 16)?;
        skip_if(cursor, !is_cooked && ue4 >= 518, if ue4 < 520 { 32 } else { 16 })?;
        let generations = cursor.count(8)?;
        cursor.skip(generations * 8)?;
        for _engine_version in 0..if ue4 >= 444 { 2 } else { 1 } {
            cursor.skip(if ue4 < 336 { 4 } else { 10 })?;
            if ue4 >= 336 {
                skip_string(cursor)?;
            }
        }
        let (_compression, compressed_chunks, _source) = (cursor.u32()?, cursor.u32()?, cursor.u32()?);
        for _package_to_cook in 0..cursor.count(4)? {
            skip_string(cursor)?;
        }
        skip_if(cursor, legacy > -7, 4)?;
        let (registry_offset, bulk_offset) = (cursor.u32()? as usize, cursor.u64()?);
        Ok(Self {
            header_size,
            is_cooked: is_cooked || compressed_chunks != 0,
            names,
            exports,
            imports,
            soft_packages,
            registry_offset,
            bulk_offset,
        })
    }
}
