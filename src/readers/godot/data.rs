//! Paths in C#, in shaders, and in a game's own data files.

use bstr::ByteSlice;

use super::facts::{Found, Use};
use super::texts::{self, add_embedded, add_loose_names};
use super::{binary, names};
use crate::readers::code;
use crate::readers::{Encoding, Extraction, Format};
use crate::snapshot::LfsPolicy;
use crate::store::Facts;
use crate::text::{At, Lines, Malformed, conflict_markers, first_word};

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
                texts::add_text(&mut out.facts, Use::Literal, literal.at(), literal.text)
            }
            () if is_load.iter().any(|name| callee.ends_with(name)) => {
                names::add(&mut out.facts, Use::Load, literal.at(), literal.text)
            }
            () if callee.ends_with(b"Exists") => names::add(&mut out.facts, Use::Optional, literal.at(), literal.text),
            () => texts::add_text(&mut out.facts, Use::Literal, literal.at(), literal.text),
        }
    });
    let is_attribute = |at: &usize| {
        bytes[at.saturating_sub(200)..*at]
            .rsplit_str("\n")
            .next()
            .is_some_and(|line| line.trim_ascii_start().starts_with(b"["))
    };
    if let Some((_, name)) = bytes
        .find_iter("GlobalClass")
        .find(is_attribute)
        .and_then(|at| bytes[at..].split_once_str("class "))
    {
        let name = first_word(name.trim_ascii_start());
        out.facts.add(Lines::new(bytes).locate(name), Found::Class { name });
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
                if is_template { Use::LooseName } else { Use::Include },
                At {
                    line: lines_before + literal.line,
                    ..literal.at()
                },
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
    ..Format::new("godot-data", |bytes, out| read_data(bytes, Use::Literal, out))
};

/// A file of no known kind may be a binary resource, text or anything else, so it is not missed when it is in LFS.
pub static UNKNOWN: Format = Format {
    name: "godot-unknown",
    lfs: LfsPolicy::Skipped,
    ..DATA
};

/// Documents and build scripts keep what they name, and never block its deletion.
pub static PROSE: Format = Format {
    name: "godot-prose",
    extract: |bytes, out| read_data(bytes, Use::Listed, out),
    ..UNKNOWN
};

fn read_data(bytes: &[u8], how: Use, out: &mut Extraction) -> Result<(), Malformed> {
    if binary::is_resource(bytes) {
        return binary::read(bytes, &mut out.facts);
    }
    if !bytes[..bytes.len().min(8000)].contains(&0) {
        // Some JSON writers escape every slash.
        let unescaped = bytes.contains_str("\\/").then(|| bytes.replace("\\/", "/"));
        let text = unescaped.as_deref().unwrap_or(bytes);
        let mut lines = Lines::new(text);
        add_embedded(&mut out.facts, how, text, |offset| lines.at(offset));
        add_loose_names(&mut out.facts, text);
    }
    Ok(())
}
