//! C#, shaders and assembly definitions.

use bstr::ByteSlice;

use super::{Tag, constants, guids, resources, scenes, searches};
use crate::paths::{self, Extension};
use crate::readers::code::{self, with_wildcards};
use crate::readers::file_names::file_names;
use crate::readers::json::Value;
use crate::readers::matching::WILDCARD;
use crate::readers::{Encoding, Format};
use crate::store::Facts;
use crate::text::{Lines, conflict_markers, last_word};

pub static CSHARP: Format = Format::new("unity-csharp", |bytes, out| {
    let with_constants = constants::written_out(bytes, &[resources::CALL, searches::FIND_SHADER, scenes::CALL]);
    code::literals(with_constants.as_deref().unwrap_or(bytes), |literal| {
        let facts = &mut out.facts;
        if !resources::add_load(literal, facts) {
            scenes::add_load(literal, facts);
            searches::add_literal(literal, facts);
            guids::find(literal.text).for_each(|(_, guid)| facts.add(Tag::Token, literal.line, &guid, b""));
            add_path(facts, literal.line, literal.text);
            if let Some(path) = under_data_path(literal) {
                add_path(facts, literal.line, &path);
            }
        }
    });
    searches::add_types(bytes, &mut out.facts);
    super::proofs::add_fields(bytes, &mut out.facts);
    conflict_markers(bytes)
})
.saved_as(Encoding::Unicode);

/// In the editor, `Application.dataPath` is the `Assets` folder.
fn under_data_path(literal: &code::Literal) -> Option<Vec<u8>> {
    let head = literal.statement().strip_suffix(b"+").or(literal.statement().strip_suffix(b","));
    let is_appended = head.is_some_and(|head| head.trim_ascii_end().ends_with(b".dataPath"));
    let rest = if is_appended { Some(literal.text) } else { literal.after_hole("Application.dataPath") };
    rest.map(|rest| paths::typed(b"Assets", rest).into())
}

/// Editor tools and build scripts load assets by path.
fn add_path(facts: &mut Facts, line: u32, text: &[u8]) {
    if !text.starts_with(b"Assets/") && !super::classify::is_loadable(Extension::of(text)) {
        return;
    }
    let template = with_wildcards(text);
    let path = template.trim_start_with(|start| start == '/' || start == char::from(WILDCARD));
    if path.starts_with(b"Assets/") || !path.contains(&WILDCARD) && !path.starts_with(b".") {
        facts.add(Tag::PathLiteral, line, path, b"");
    }
}

/// Paths in a data file. Importers follow the relative ones in tile maps, glTF models and the like.
pub fn add_path_literals(text: &[u8], facts: &mut Facts) {
    let mut lines = Lines::new(text);
    for start in memchr::memmem::find_iter(text, "\"Assets/").map(|quote| quote + 1) {
        let path = text[start..text.len().min(start + code::LONGEST_NAME)].split_str("\"").next().unwrap_or_default();
        facts.add(Tag::PathLiteral, lines.at(start), path, b"");
    }
    file_names(text, super::classify::is_loadable, |line, path| {
        let path: Vec<u8> = percent_encoding::percent_decode(path).collect();
        facts.add(Tag::Stray, line, &paths::typed(b"", &path), b"")
    });
}

pub static SHADER: Format = Format::new("unity-shader", |bytes, out| {
    let first_condition = bytes.find("#if").map_or(u32::MAX, |offset| Lines::new(bytes).at(offset));
    let quoted = |line: &[u8]| {
        if line.trim_ascii_start().starts_with(b"#include") {
            line.replace("<", "\"").replace(">", "\"")
        } else {
            line.into()
        }
    };
    code::literals(&bytes.lines_with_terminator().flat_map(quoted).collect::<Vec<u8>>(), |literal| {
        let (facts, line, keyword) = (&mut out.facts, literal.line, literal.keyword());
        if literal.is_include() {
            facts.add(
                Tag::Include,
                line,
                &literal.text.replace("\\", "/"),
                if line > first_condition { b"?" } else { b"" },
            );
        } else if keyword.eq_ignore_ascii_case(b"Shader") {
            facts.add(Tag::ShaderName, line, literal.text, b"");
        } else if keyword.eq_ignore_ascii_case(b"Fallback") {
            facts.add(Tag::ShaderByName, line, literal.text, b"");
        } else if keyword.eq_ignore_ascii_case(b"UsePass") {
            facts.add(
                Tag::ShaderByName,
                line,
                literal.text.rsplit_once_str("/").map_or(literal.text, |(shader, _)| shader),
                b"",
            );
        }
    });
    // As in `_MainTex ("Albedo", 2D)`. Counting too much here only withholds a proof.
    for open in memchr::memchr_iter(b'(', bytes).filter(|open| bytes[open + 1..].trim_ascii_start().starts_with(b"\""))
    {
        out.facts.add(Tag::ShaderProperty, 0, last_word(bytes[..open].trim_ascii_end()), b"");
    }
    conflict_markers(bytes)
})
.saved_as(Encoding::Unicode);

pub static ASSEMBLY: Format = Format::new("unity-assembly", |bytes, out| {
    let mut lines = Lines::new(bytes);
    // The editor's own parser forgives a comma before a closing bracket.
    let mut tidy = bytes.to_vec();
    for comma in memchr::memchr_iter(b',', bytes)
        .filter(|comma| matches!(bytes[comma + 1..].trim_ascii_start().first(), Some(b']' | b'}')))
    {
        tidy[comma] = b' ';
    }
    let top = Value::parse(&tidy)?;
    for (tag, path) in
        [(Tag::Assembly, "name"), (Tag::AssemblyReference, "references.*"), (Tag::AssemblyReference, "reference")]
    {
        for value in top.select(path) {
            let Some(text) = value.as_str() else { continue };
            let guid = text.strip_prefix("GUID:").and_then(|guid| guids::whole(guid.as_bytes()));
            let line = lines.at(value.0.as_ptr().addr() - tidy.as_ptr().addr());
            out.facts.add(tag, line, guid.as_ref().map_or(text.as_bytes(), |guid| guid), b"");
        }
    }
    Ok(())
});
