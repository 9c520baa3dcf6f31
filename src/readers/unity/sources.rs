//! C#, shaders and assembly definitions.

use bstr::ByteSlice;

use super::facts::{Field, Found, Included, SearchBy};
use super::file_kinds::is_loadable;
use super::{constants, guids, script_fields, searches};
use crate::linker::WILDCARD;
use crate::paths::{self, Extension};
use crate::readers::code::{self, with_wildcards};
use crate::readers::file_names::file_names;
use crate::readers::json::Value;
use crate::readers::{Encoding, Format};
use crate::store::Facts;
use crate::text::{At, Lines, conflict_markers, last_word};

pub static CSHARP: Format = Format::new("unity-csharp", |bytes, out| {
    let with_constants = constants::written_out(
        bytes,
        &[searches::LOAD_RESOURCE, searches::FIND_SHADER, searches::LOAD_SCENE],
    );
    code::literals(with_constants.as_deref().unwrap_or(bytes), |literal| {
        let facts = &mut out.facts;
        if literal.is_loaded_by(searches::LOAD_RESOURCE) {
            facts.add(
                literal.at(),
                Found::Resource {
                    path: &literal.text.to_lowercase(),
                    class: literal.wanted_type(),
                },
            );
        } else {
            searches::add_literal(literal, facts);
            guids::find(literal.text).for_each(|(_, guid)| guids::add(facts, Field::Token, literal.line, &guid));
            add_path(facts, literal.at(), literal.text);
            if let Some(path) = under_data_path(literal) {
                add_path(facts, literal.at(), &path);
            }
        }
    });
    searches::add_types(bytes, &mut out.facts);
    script_fields::add_fields(bytes, &mut out.facts);
    conflict_markers(bytes)
})
.saved_as(Encoding::Unicode);

/// In the editor, `Application.dataPath` is the `Assets` folder.
fn under_data_path(literal: &code::Literal) -> Option<Vec<u8>> {
    let head = literal
        .statement()
        .strip_suffix(b"+")
        .or(literal.statement().strip_suffix(b","));
    let is_appended = head.is_some_and(|head| head.trim_ascii_end().ends_with(b".dataPath"));
    let rest = if is_appended {
        Some(literal.text)
    } else {
        literal.after_hole("Application.dataPath")
    };
    rest.map(|rest| paths::typed(b"Assets", rest).into())
}

/// Editor tools and build scripts load assets by path.
fn add_path(facts: &mut Facts, at: At, text: &[u8]) {
    if !text.starts_with(b"Assets/") && !is_loadable(Extension::of(text)) {
        return;
    }
    let template = with_wildcards(text);
    let path = template.trim_start_with(|start| start == '/' || start == char::from(WILDCARD));
    if path.starts_with(b"Assets/") || !path.contains(&WILDCARD) && !path.starts_with(b".") {
        searches::add(facts, SearchBy::Path, at, path);
    }
}

/// Paths in a data file. Importers follow the relative ones in tile maps, glTF models and the like.
pub fn add_path_literals(text: &[u8], facts: &mut Facts) {
    let mut lines = Lines::new(text);
    for start in memchr::memmem::find_iter(text, "\"Assets/").map(|quote| quote + 1) {
        let path = text[start..text.len().min(start + code::LONGEST_NAME)]
            .split_str("\"")
            .next()
            .unwrap_or_default();
        searches::add(facts, SearchBy::Path, lines.locate(path), path);
    }
    file_names(text, is_loadable, |line, written| {
        let path: Vec<u8> = percent_encoding::percent_decode(written).collect();
        searches::add(
            facts,
            SearchBy::LooseName,
            At::new(line, written),
            &paths::typed(b"", &path),
        )
    });
}

pub static SHADER: Format = Format::new("unity-shader", |bytes, out| {
    let first_condition = bytes
        .find("#if")
        .map_or(u32::MAX, |offset| Lines::new(bytes).at(offset));
    let quoted = |line: &[u8]| {
        if line.trim_ascii_start().starts_with(b"#include") {
            line.replace("<", "\"").replace(">", "\"")
        } else {
            line.into()
        }
    };
    let source: Vec<u8> = bytes.lines_with_terminator().flat_map(quoted).collect();
    out.facts.allow_copy(bytes, &source);

    code::literals(&source, |literal| {
        let (facts, at, text) = (&mut out.facts, literal.at(), literal.text);
        let follows = |keyword: &str| literal.keyword().eq_ignore_ascii_case(keyword.as_bytes());
        if literal.is_include() {
            let when = if literal.line > first_condition {
                Included::Perhaps
            } else {
                Included::Always
            };
            facts.add(
                at,
                Found::Include {
                    when,
                    path: &text.replace("\\", "/"),
                },
            );
        } else if follows("Shader") {
            facts.add(at, Found::ShaderName { name: text });
        } else if follows("Fallback") {
            searches::add(facts, SearchBy::ShaderName, at, text);
        } else if follows("UsePass") {
            searches::add(
                facts,
                SearchBy::ShaderName,
                at,
                text.rsplit_once_str("/").map_or(text, |(shader, _)| shader),
            );
        }
    });

    // As in `_MainTex ("Albedo", 2D)`. Counting too much here only withholds a proof.
    for open in memchr::memchr_iter(b'(', bytes).filter(|open| bytes[open + 1..].trim_ascii_start().starts_with(b"\""))
    {
        out.facts.add(
            0,
            Found::ShaderProperty {
                name: last_word(bytes[..open].trim_ascii_end()),
            },
        );
    }
    conflict_markers(bytes)
})
.saved_as(Encoding::Unicode);

pub static ASSEMBLY: Format = Format::new("unity-assembly", |bytes, out| {
    // The editor's own parser forgives a comma before a closing bracket.
    let mut tidy = bytes.to_vec();
    for comma in memchr::memchr_iter(b',', bytes)
        .filter(|comma| matches!(bytes[comma + 1..].trim_ascii_start().first(), Some(b']' | b'}')))
    {
        tidy[comma] = b' ';
    }
    out.facts.allow_copy(bytes, &tidy);

    let (top, mut lines) = (Value::parse(&tidy)?, Lines::new(&tidy));
    for path in ["name", "references.*", "reference"] {
        for value in top.select(path) {
            let Some(text) = value.as_str() else { continue };
            let guid = text
                .strip_prefix("GUID:")
                .and_then(|guid| guids::whole(guid.as_bytes()));
            let name = guid.as_ref().map_or(text.as_bytes(), |guid| guid);
            let fact = if path == "name" {
                Found::Assembly { name }
            } else {
                Found::AssemblyReference { assembly: name }
            };
            out.facts.add(lines.locate(value.content()), fact);
        }
    }
    Ok(())
});
