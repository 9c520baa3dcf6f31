//! Text assets, metas and shader graphs. It finds each GUID first, and only then looks at what surrounds it.

use bstr::ByteSlice;

use super::facts::{Field, Found, ModelParts};
use super::{build_list, guids, serialized};
use crate::readers::{Encoding, Extraction, Format};
use crate::snapshot::LfsPolicy;
use crate::store::Facts;
use crate::text::{At, Lines, Malformed, conflict_markers, last_word};

/// Room for an object's header, its name and its first field.
const FIRST_FIELDS: usize = 1624;

/// The editor writes these as YAML or, for baked data, in its binary form.
pub static ASSET: Format = Format::new("unity-asset", |bytes, out| {
    // The first field of a collection of localization tables.
    if bytes[..bytes.len().min(FIRST_FIELDS)].contains_str("\n  m_SharedTableData:") {
        out.facts.add(0, Found::FoundByEditor {});
    }
    if let Some((_, header)) = bytes[..bytes.len().min(FIRST_FIELDS)].split_once_str("--- !u!") {
        out.facts.add(
            0,
            Found::ObjectClass {
                number: crate::text::first_word(header),
            },
        );
    }
    read(bytes, true, out)
});

/// No other program uses the extensions of scenes and prefabs, so any other content is damage.
pub static SCENE: Format = Format::new("unity-scene", |bytes, out| {
    read(bytes, true, out)?;
    let is_whole = bytes.contains_str("--- !u!") || serialized::is_serialized(bytes);
    if is_whole {
        Ok(())
    } else {
        Err(Malformed::at(
            1,
            "it holds no Unity object. Restore an earlier version.",
        ))
    }
});

/// A file of any other kind is told by its content, and is not missed when it is in LFS.
pub static OTHER: Format = Format {
    lfs: LfsPolicy::Skipped,
    limit: Some(64 << 20),
    encoding: Encoding::Unicode,
    ..Format::new("unity-other", |bytes, out| read(bytes, false, out))
};

pub static GRAPH: Format = Format::new("unity-graph", |bytes, out| {
    scan(bytes, &mut out.facts);
    for key in bytes.find_iter("ReferenceName") {
        let value = bytes[key + "ReferenceName".len()..].trim_start_with(|padding| "\\\": ".contains(padding));
        out.facts.add(
            0,
            Found::ShaderProperty {
                name: crate::text::first_word(value),
            },
        );
    }
    // Nested JSON has its quotes escaped, so this is the graph's own.
    if let Some(path) = bytes
        .split_once_str("\"m_Path\": \"")
        .and_then(|(_, rest)| rest.split_str("\"").next())
    {
        out.facts.add(
            0,
            Found::ShaderFolder {
                folder: &crate::paths::as_folder(path),
            },
        );
    }
    conflict_markers(bytes)
});

pub static META: Format = Format::new("unity-meta", read_meta).tiny();

fn read_meta(bytes: &[u8], out: &mut Extraction) -> Result<(), Malformed> {
    let with_line_feeds = (!bytes.contains(&b'\n')).then(|| bytes.replace("\r", "\n"));
    let text = with_line_feeds.as_deref().unwrap_or(bytes);
    let value = |key: &str| {
        text.find(key)
            .and_then(|at| text[at + key.len()..].lines().next())
            .map(<[u8]>::trim_ascii)
    };
    let own = text.lines().zip(1..).find_map(|(line, number)| {
        let written = line.strip_prefix(b"guid:")?.trim_ascii();
        Some((At::new(number, written), guids::whole(written)?))
    });
    if let Some((at, guid)) = &own {
        out.facts.add(*at, Found::Guid { guid });
    }
    if value("\nfolderAsset:") == Some(b"yes") {
        out.facts.add(0, Found::Folder {});
    }
    if value("  assetBundleName:").is_some_and(|name| !name.is_empty()) {
        out.facts.add(0, Found::InBundle {});
    }
    if text[..text.len().min(200)].contains_str("ModelImporter:")
        && value(" materialImportMode:").or_else(|| value(" importMaterials:")) != Some(b"0")
    {
        let has_own_materials = value(" materialLocation:") == Some(b"1");
        let parts = if has_own_materials {
            ModelParts::Textures
        } else {
            ModelParts::TexturesAndMaterials
        };
        out.facts.add(0, Found::SearchesByName { parts });
    }
    scan(text, &mut out.facts);
    conflict_markers(text)?;
    own.map(drop).ok_or_else(|| Malformed::at(1, "it has no `guid:` line of 32 hex digits in UTF-8 text. Restore an earlier version: a new GUID breaks what uses the asset."))
}

fn read(text: &[u8], is_editors_own: bool, out: &mut Extraction) -> Result<(), Malformed> {
    if text.starts_with(b"%YAML") || text.starts_with(b"--- !u!") || is_editors_own && text.starts_with(b"<<<<<<<") {
        scan(text, &mut out.facts);
        guids::add_weak_references(text, &mut out.facts);
        build_list::read_text(text, &mut out.facts);
        conflict_markers(text)?;
        let last_line = text.trim_ascii_end().lines().next_back().unwrap_or_default();
        let is_half_a_key =
            text.last().is_some_and(u8::is_ascii_alphanumeric) && last_line.find_byteset(":-%").is_none();
        if is_half_a_key
            || last_line
                .rfind("{fileID")
                .is_some_and(|open| !last_line[open..].contains(&b'}'))
        {
            return Err(Malformed::at(
                Lines::new(text).of(last_line),
                "it ends in the middle of a line. Restore an earlier version.",
            ));
        }
    } else if serialized::is_serialized(text) {
        build_list::read_binary(text, &mut out.facts);
        serialized::read(text, &mut out.facts).or_else(|error| if is_editors_own { Err(error) } else { Ok(()) })?;
    } else if !text[..text.len().min(8000)].contains(&0) {
        guids::add_tokens(text, &mut out.facts);
        super::sources::add_path_literals(text, &mut out.facts);
    } else if is_editors_own && (text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF")) {
        return Err(Malformed::at(1, "it is saved as UTF-16. Save it as UTF-8."));
    }
    Ok(())
}

/// How far back a GUID's key or slot may stand.
const CONTEXT: usize = 600;

struct Scan<'a> {
    text: &'a [u8],
    /// The start of the latest object that has been looked for, and how far that search went.
    object: usize,
    searched: usize,
    /// The same for the latest key of an object's own.
    field: usize,
    searched_for_field: usize,
    /// The latest `m_Script`.
    script: Option<usize>,
}

fn scan(text: &[u8], facts: &mut Facts) {
    let mut lines = Lines::new(text);
    let mut scan = Scan {
        text,
        object: 0,
        searched: 0,
        field: 0,
        searched_for_field: 0,
        script: None,
    };
    for (offset, guid) in guids::find(text) {
        if let Some((field, detail)) = scan.meaning(offset) {
            facts.add(
                lines.locate(&text[offset..][..guids::LENGTH]),
                Found::Reference {
                    field,
                    guid: &guid,
                    detail: &detail,
                },
            );
        }
    }
}

/// The key in `key: `, or in JSON's `"key": "` however often its quotes are escaped, and what precedes it.
fn key_at_end(text: &[u8]) -> (&[u8], &[u8]) {
    let padding = |byte: &&u8| b" \t\r\n\"\\'".contains(byte);
    let trimmed = |text: &'_ [u8]| text.len() - text.iter().rev().take_while(padding).count();
    let Some(text) = text[..trimmed(text)].strip_suffix(b":") else {
        return (b"", text);
    };
    let text = &text[..trimmed(text)];
    let key = last_word(text);
    (key, &text[..text.len() - key.len()])
}

impl Scan<'_> {
    /// The class number of the object around `offset`.
    fn class(&mut self, offset: usize) -> &[u8] {
        if let Some(found) = self.text[self.searched..offset].rfind("--- !u!") {
            self.object = self.searched + found + "--- !u!".len();
        }
        self.searched = offset;
        crate::text::first_word(&self.text[self.object..])
    }

    fn script_and_field(&mut self, offset: usize) -> Option<Vec<u8>> {
        let script = self
            .script
            .filter(|script| self.class(offset) == b"114" && *script > self.object)?;
        let start = self.searched_for_field.max(script);
        let breaks = memchr::memchr_iter(b'\n', &self.text[start..offset])
            .rev()
            .map(|at| start + at);
        let is_field =
            |at: &usize| matches!(self.text[at + 1..], [b' ', b' ', first, ..] if first != b' ' && first != b'-');
        self.field = breaks.into_iter().find(is_field).map_or(self.field, |at| at + 3);
        self.searched_for_field = offset;
        // A property's value is stored as `<Name>k__BackingField`, and polymorphic data under `references`.
        let field = crate::text::first_word(self.text[self.field..].trim_start_with(|start| start == '<'));
        (self.field > script && field != b"references")
            .then(|| [&self.text[script..script + guids::LENGTH], field].concat())
    }

    fn meaning(&mut self, offset: usize) -> Option<(Field, Vec<u8>)> {
        let (key, before) = key_at_end(&self.text[offset.saturating_sub(CONTEXT)..offset]);
        let field = match key {
            b"guid" => return self.keyed_guid(offset, before),
            b"m_GUID" | b"m_guid"
                if before.ends_with(b"- ")
                    && self.text[offset..]
                        .lines()
                        .nth(1)
                        .is_some_and(|next| next.contains_str("ddress:")) =>
            {
                Field::AddressableEntry
            }
            b"m_AssetGUID" | b"m_assetGUID" => Field::AssetReference,
            b"value" if before.trim_ascii_end().ends_with(b"ssetGUID") => Field::AssetReference,
            b"m_FunctionSource" => Field::AssetReference,
            // Ids inside a file, of which there are tens of thousands.
            b"m_Id" | b"m_ObjectId" | b"spriteID" | b"Hash" => return None,
            _ => Field::Token,
        };
        Some((field, Vec::new()))
    }

    fn keyed_guid(&mut self, offset: usize, before: &[u8]) -> Option<(Field, Vec<u8>)> {
        if before.is_empty() || before.ends_with(b"\n") {
            // A meta's own.
            return None;
        }
        let nearby = before.len().saturating_sub(100);
        let open = before[nearby..]
            .rfind_byteset("{}")
            .map(|at| nearby + at)
            .filter(|at| before[*at] == b'{' && before[*at..].contains_str("fileID"));
        let Some(open) = open else {
            return (self.class(offset) != build_list::CLASS).then(|| (Field::Token, Vec::new()));
        };
        let (key, head) = key_at_end(&before[..open]);
        let field = match key {
            // These repeat what the nested prefab's own edge says, and can outlive it.
            b"target" | b"targetCorrespondingSourceObject" if self.class(offset) == b"1001" => Field::Token,
            b"m_CorrespondingSourceObject" | b"m_PrefabParentObject" => Field::Token,
            b"m_Script" => {
                self.script = Some(offset);
                Field::Script
            }
            b"m_SourcePrefab" | b"m_ParentPrefab" if self.class(offset) == b"1001" => Field::NestedPrefab,
            b"m_Parent" if self.class(offset) == b"21" => Field::MaterialParent,
            b"m_Shader" if self.class(offset) == b"21" => Field::Shader,
            b"m_Texture" if self.class(offset) == b"21" => {
                // The slot stands on the line above or, before Unity 2017, as `name:` two lines above.
                let (slot, head) = key_at_end(head);
                return Some((
                    Field::Texture,
                    if slot == b"second" {
                        last_word(head.trim_ascii_end())
                    } else {
                        slot
                    }
                    .into(),
                ));
            }
            b"subGraph" => Field::SubGraph,
            // A list of what an override removes.
            b"" if self.class(offset) == b"1001" => Field::Token,
            b"" if matches!(self.class(offset), b"687078895" | b"612988286") => Field::Packable,
            _ => return Some((Field::Object, self.script_and_field(offset).unwrap_or_default())),
        };
        Some((field, Vec::new()))
    }
}
