//! The references in a `.uasset` or `.umap`. Only its header is read.

use bstr::ByteSlice;

use super::conventions;
use super::facts::{Found, Use, add};
use super::summary::{Summary, Table, Versions, skip_string, string};
use crate::readers::Format;
use crate::readers::binary::{Cursor, Parsed, corrupt};
use crate::store::{Facts, Note};

pub static PACKAGE: Format = Format::new("unreal-package", |bytes, out| {
    let mut cursor = Cursor::new(bytes);
    let versions = Versions::read(&mut cursor)?;
    let summary = Summary::read(&mut cursor, versions);
    // Cooking can strip the versions.
    let why = if versions.ue4 == 0 || summary.as_ref().is_ok_and(|summary| summary.is_cooked) {
        format!("it is cooked ({versions}). Commit the editor's own file, or list it under `exclude` in the config.")
    } else {
        match summary.and_then(|summary| read(bytes, &summary, versions, &mut out.facts)) {
            Err(_) if !versions.is_known() => {
                format!("it has {versions}, which is newer than Unreal 5.7's. Install a newer assetgate.")
            }
            result => return result,
        }
    };
    out.facts.note(Note::Unsupported, 0, why.as_bytes());
    Ok(())
});

/// The name table. Few of its names are ever needed, so each is decoded on demand.
struct Names<'a> {
    header: &'a [u8],
    offsets: Vec<usize>,
}

impl<'a> Names<'a> {
    fn new(header: &'a [u8], table: Table, versions: Versions) -> Parsed<Self> {
        let mut cursor = table.open(header, 4)?;
        let mut offsets = Vec::with_capacity(table.count);
        for _ in 0..table.count {
            offsets.push(cursor.position);
            skip_string(&mut cursor)?;
            cursor.skip(if versions.ue4 >= 504 { 4 } else { 0 })?;
        }
        Ok(Self { header, offsets })
    }

    /// A name is an index and a number, which stands for a suffix.
    fn read(&self, cursor: &mut Cursor) -> Parsed<Vec<u8>> {
        let mut entry = Cursor::new(self.header);
        entry.position = *self.offsets.get(cursor.u32()? as usize).ok_or_else(corrupt)?;
        if skip_string(&mut entry.clone())?.len() > 2048 {
            return Err(corrupt());
        }
        let mut name = string(&mut entry)?;
        name.extend(
            cursor
                .u32()?
                .checked_sub(1)
                .into_iter()
                .flat_map(|number| format!("_{number}").into_bytes()),
        );
        Ok(name)
    }
}

fn read(bytes: &[u8], summary: &Summary, versions: Versions, facts: &mut Facts) -> Parsed<()> {
    let header = bytes
        .get(..summary.header_size)
        .filter(|_| summary.bulk_offset <= bytes.len() as u64)
        .ok_or_else(corrupt)?;
    let names = Names::new(header, summary.names, versions)?;
    let import_size = 28 + if versions.ue4 >= 520 { 8 } else { 0 } + if versions.ue5 >= 1003 { 4 } else { 0 };
    let mut imports = summary.imports.open(header, import_size)?;
    // This is what shows that an unknown version still has this layout.
    if summary.imports.offset + summary.imports.count * import_size != summary.exports.offset && !versions.is_known() {
        return Err(corrupt());
    }
    let Registry {
        hard_in_game,
        soft_in_game,
        has_previews,
    } = read_registry(header, summary, versions, facts)?;
    let bit = |bits: Option<&[u8]>, position: usize| Some(bits?.get(position / 8)? >> (position % 8) & 1 == 1);
    for position in 0..summary.imports.count {
        let mut import = Cursor::new(imports.take(import_size)?);
        // A package is the only import with no outer object.
        if import.rest()[16..20] == [0; 4] {
            import.skip(20)?;
            add(
                facts,
                if bit(hard_in_game, position).unwrap_or(true) {
                    Use::Import
                } else {
                    Use::EditorImport
                },
                0,
                &names.read(&mut import)?,
            );
        }
    }
    let mut soft = summary.soft_packages.open(header, 4)?;
    for position in 0..summary.soft_packages.count {
        let name = if versions.ue4 >= 514 {
            names.read(&mut soft)?
        } else {
            string(&mut soft)?
        };
        add(
            facts,
            if bit(soft_in_game, position).unwrap_or(!has_previews) {
                Use::Soft
            } else {
                Use::EditorSoft
            },
            0,
            &name,
        );
    }
    Ok(())
}

#[derive(Default)]
struct Registry<'a> {
    /// A bit for each import and each soft package that the game itself uses. Files from before 4.26 have none.
    hard_in_game: Option<&'a [u8]>,
    soft_in_game: Option<&'a [u8]>,
    /// It is of a class whose soft references are nearly all meshes for the editor's preview.
    has_previews: bool,
}

/// Also notes the classes that matter to linking.
fn read_registry<'a>(
    header: &'a [u8],
    summary: &Summary,
    versions: Versions,
    facts: &mut Facts,
) -> Parsed<Registry<'a>> {
    let mut registry = Registry::default();
    if summary.registry_offset == 0 {
        return Ok(registry);
    }
    let mut cursor = Cursor::new(header);
    cursor.position = summary.registry_offset;
    let dependency_offset = if versions.ue4 >= 521 { Some(cursor.u64()?) } else { None };
    for _object in 0..cursor.count(12)? {
        let (path, class) = (string(&mut cursor)?, string(&mut cursor)?);
        let last_part = |text: &[u8]| text.rsplit_str(".").next().unwrap_or_default().to_lowercase();
        match last_part(&class).as_slice() {
            b"objectredirector" => facts.add(
                0,
                Found::Redirector {
                    object: &last_part(&path),
                },
            ),
            b"soundclass" | b"soundmix" | b"soundsubmix" => facts.add(0, Found::SoundClass {}),
            b"skeleton"
            | b"physicsasset"
            | b"animsequence"
            | b"poseasset"
            | b"blendspace"
            | b"blendspace1d"
            | b"material"
            | b"materialinstanceconstant" => registry.has_previews = true,
            _ => {}
        }

        let parent = read_parent(&mut cursor)?;
        facts.add(
            0,
            Found::Class {
                class: conventions::short_class(&class),
                parent: conventions::short_class(&parent),
            },
        );
        if class.ends_with(conventions::LABEL_CLASS) && header.contains_str("bLabelAssetsInMyDirectory") {
            facts.add(0, Found::LabelsFolder {});
        }
    }
    let Some(offset) = dependency_offset
        .and_then(|offset| usize::try_from(offset).ok())
        .filter(|offset| (1..header.len()).contains(offset))
    else {
        return Ok(registry);
    };
    cursor.position = offset;
    let mut bits = |expected: usize| {
        let count = cursor.u32()? as usize;
        if count == expected {
            cursor.take(count.div_ceil(32) * 4)
        } else {
            Err(corrupt())
        }
    };
    Ok(Registry {
        hard_in_game: Some(bits(summary.imports.count)?),
        soft_in_game: Some(bits(summary.soft_packages.count)?),
        ..registry
    })
}

/// Passes over an object's tags, and gives the class that it extends: the native one, where the package records that.
fn read_parent(cursor: &mut Cursor) -> Parsed<Vec<u8>> {
    let mut parent = Vec::new();
    for _ in 0..cursor.count(8)? {
        match skip_string(cursor)? {
            b"NativeParentClass\0" => parent = string(cursor)?,
            b"ParentClass\0" if parent.is_empty() => parent = string(cursor)?,
            _ => drop(skip_string(cursor)?),
        }
    }
    Ok(parent)
}
