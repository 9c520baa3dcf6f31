//! The source of a native extension.

use bstr::ByteSlice;

use super::data::PROSE;
use super::facts::{Found, Use};
use super::texts;
use crate::linker::WILDCARD;
use crate::paths;
use crate::readers::{Encoding, Extraction, Format, code};
use crate::store::Facts;
use crate::text::{Malformed, first_word};

pub static SOURCE: Format = Format {
    name: "godot-native",
    extract: read_source,
    encoding: Encoding::Unicode,
    ..PROSE
};

fn read_source(bytes: &[u8], out: &mut Extraction) -> Result<(), Malformed> {
    code::literals(bytes, |literal| {
        // Such code also works with the folders of the machine, so a bare one says nothing.
        if literal.text.contains_str("://") || !paths::Extension::of(literal.text).as_str().is_empty() {
            // Kotlin and Swift interpolate with these.
            let hole = [literal.text.find_byte(b'$'), literal.text.find("\\(")]
                .into_iter()
                .flatten()
                .min();
            let text = hole.map_or(literal.text.to_vec(), |hole| {
                [&literal.text[..hole], &[WILDCARD]].concat()
            });
            texts::add_text(&mut out.facts, Use::Literal, literal.at(), &text);
        }
    });
    add_classes(bytes, &mut out.facts);
    Ok(())
}

/// As C++, Rust, Swift and Kotlin register them.
fn add_classes(source: &[u8], facts: &mut Facts) {
    for (mark, keyword) in [
        ("GDCLASS", "("),
        ("GodotClass", "struct "),
        ("@Godot", "class "),
        ("@RegisterClass", "class "),
    ] {
        for at in source.find_iter(mark) {
            let head = &source[at..source.len().min(at + code::LONGEST_NAME)];
            let Some((attributes, rest)) = head.split_once_str(keyword) else {
                continue;
            };
            let renamed = attributes
                .split_once_str("rename")
                .and_then(|(_, rest)| rest.trim_ascii_start().strip_prefix(b"="));
            facts.add(
                0,
                Found::NativeClass {
                    name: first_word(renamed.unwrap_or(rest).trim_ascii_start()),
                },
            );
        }
    }
}
