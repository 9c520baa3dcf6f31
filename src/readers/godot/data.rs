//! Paths in C#, in shaders, and in a game's own data files.

use bstr::ByteSlice;

use super::names::{self, RES, UID};
use super::{Tag, binary, classify};
use crate::readers::code::{self, LONGEST_NAME};
use crate::readers::file_names::file_names;
use crate::readers::{Encoding, Extraction, Format};
use crate::snapshot::LfsPolicy;
use crate::store::Facts;
use crate::text::{Lines, Malformed, conflict_markers, first_word};

pub static CSHARP: Format = Format::new("godot-csharp", |bytes, out| {
    code::literals(bytes, |literal| {
        if !literal.text.contains(&b'/') && !literal.text.contains(&b'.') {
            return;
        }
        let callee = literal.callee();
        let is_load = [
            &b"GD.Load"[..],
            b"ResourceLoader.Load",
            b"ResourceLoader.LoadThreadedRequest",
            b"ChangeSceneToFile",
            b".ChangeScene",
        ];
        match () {
            () if !literal.is_whole_argument() => {
                names::add_text(&mut out.facts, Tag::Literal, literal.line, literal.text)
            }
            () if is_load.iter().any(|name| callee.ends_with(name)) => {
                names::add(&mut out.facts, Tag::Load, literal.line, literal.text)
            }
            () if callee.ends_with(b"Exists") => names::add(&mut out.facts, Tag::Optional, literal.line, literal.text),
            () => names::add_text(&mut out.facts, Tag::Literal, literal.line, literal.text),
        }
    });
    let is_attribute = |at: &usize| {
        bytes[at.saturating_sub(200)..*at]
            .rsplit_str("\n")
            .next()
            .is_some_and(|line| line.trim_ascii_start().starts_with(b"["))
    };
    if let Some((_, name)) =
        bytes.find_iter("GlobalClass").find(is_attribute).and_then(|at| bytes[at..].split_once_str("class "))
    {
        out.facts.add(Tag::Class, Lines::new(bytes).of(name), first_word(name.trim_ascii_start()), b"");
    }
    conflict_markers(bytes)
})
.saved_as(Encoding::Unicode);

pub static SHADER: Format = Format::new("godot-shader", |bytes, out| {
    add_includes(bytes, 0, &mut out.facts);
    conflict_markers(bytes)
});

pub fn add_includes(source: &[u8], lines_before: u32, facts: &mut Facts) {
    let has_type = source.contains_str("shader_type") || source.contains_str("#version");
    code::literals(source, |literal| {
        if literal.is_include() {
            // A fragment that includes what the engine could not is a template for the game's own preprocessor.
            let is_template = !literal.text.ends_with(b".gdshaderinc") && !has_type;
            names::add(
                facts,
                if is_template { Tag::Stray } else { Tag::Include },
                lines_before + literal.line,
                literal.text,
            );
        }
    });
}

/// Larger data files are not searched for paths.
const LARGEST_DATA_FILE: u64 = 16 << 20;

pub static DATA: Format = Format {
    limit: Some(LARGEST_DATA_FILE),
    encoding: Encoding::Unicode,
    ..Format::new("godot-data", |bytes, out| read_data(bytes, Tag::Literal, out))
};

/// A file of no known kind may be a binary resource, text or anything else, so it is not missed when it is in LFS.
pub static UNKNOWN: Format = Format { name: "godot-unknown", lfs: LfsPolicy::Skipped, ..DATA };

/// Documents and build scripts keep what they name, and never block its deletion.
pub static PROSE: Format =
    Format { name: "godot-prose", extract: |bytes, out| read_data(bytes, Tag::Listed, out), ..UNKNOWN };

fn read_data(bytes: &[u8], tag: Tag, out: &mut Extraction) -> Result<(), Malformed> {
    if binary::is_resource(bytes) {
        return binary::read(bytes, &mut out.facts);
    }
    if !bytes[..bytes.len().min(8000)].contains(&0) {
        // Some JSON writers escape every slash.
        let unescaped = bytes.contains_str("\\/").then(|| bytes.replace("\\/", "/"));
        let text = unescaped.as_deref().unwrap_or(bytes);
        let mut lines = Lines::new(text);
        add_embedded(&mut out.facts, tag, text, |offset| lines.at(offset));
        add_strays(&mut out.facts, text);
    }
    Ok(())
}

/// Each `res://` path and UID inside other text.
pub fn add_embedded(facts: &mut Facts, tag: Tag, text: &[u8], mut line_at: impl FnMut(usize) -> u32) {
    for start in memchr::memmem::find_iter(text, "://").filter_map(|colon| colon.checked_sub(3)) {
        let rest = &text[start..text.len().min(start + LONGEST_NAME)];
        let until = |ends: &str| rest[..rest.find_byteset(ends).unwrap_or(rest.len())].trim_ascii_end();
        if rest.starts_with(UID) {
            names::add(facts, tag, line_at(start), &rest[..UID.len() + first_word(&rest[UID.len()..]).len()]);
        } else if let Some(product) = names::import_product(until("\0\"\r\n")).filter(|_| text.contains(&0)) {
            // The `load_path` of a texture inside a binary resource.
            facts.add(Tag::ImportProduct, 0, product, b"");
        } else if rest.starts_with(RES) {
            // Outside quotes, a space or a comma may be part of the path or may end it.
            let is_quoted = text[..start].ends_with(b"\"");
            let (long, short) = (until("\0\"\r\n\t[]<>\\`"), until("\0\"\r\n\t[]<>\\`' ,;)"));
            for path in [long, if is_quoted { long } else { short }] {
                names::add(facts, tag, line_at(start), path);
            }
        }
    }
}

pub fn add_strays(facts: &mut Facts, text: &[u8]) {
    file_names(text, classify::is_resource, |line, path| names::add(facts, Tag::Stray, line, path));
}
