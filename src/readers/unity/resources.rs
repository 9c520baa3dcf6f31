//! `Resources.Load`, which finds an asset by its name and its type.

use bstr::ByteSlice;
use foldhash::HashMap;

use super::Tag;
use super::classify::is_sound;
use crate::graph::Space;
use crate::paths::Extension;
use crate::readers::code::{self, Literal};
use crate::store::Facts;
use crate::text::{is_word_byte, last_word};

const CALL: &str = "Resources.Load";

// A prefab and its icon often share a name, and neither can stand in for the other.
const ANY: Space = Space(6);
const IMAGE: Space = Space(10);
const SOUND: Space = Space(11);
const MATERIAL: Space = Space(12);
const TEXT: Space = Space(13);
const OBJECT: Space = Space(14);

/// The kinds of load that a file can answer.
pub fn spaces_of_file(path: &[u8], is_image: bool) -> &'static [Space] {
    let extension = Extension::of(path);
    match extension.as_str() {
        // A layered image is imported as a prefab too.
        "psb" => &[ANY, IMAGE, OBJECT],
        _ if is_image => &[ANY, IMAGE],
        _ if is_sound(extension) => &[ANY, SOUND],
        "mat" => &[ANY, MATERIAL],
        "prefab" => &[ANY, OBJECT],
        "txt" | "json" | "xml" | "csv" | "bytes" => &[ANY, TEXT],
        _ => &[ANY, IMAGE, SOUND, MATERIAL, TEXT, OBJECT],
    }
}

pub fn space_of_type(name: &[u8]) -> Space {
    match name {
        // The last two are type parameters.
        b"" | b"Object" | b"T" | [b'T', b'A'..=b'Z', b'a'..=b'z', ..] => ANY,
        b"TextAsset" => TEXT,
        b"AudioClip" | b"AudioResource" => SOUND,
        b"Material" => MATERIAL,
        b"Sprite" | b"Cubemap" | b"CubemapArray" => IMAGE,
        b"Texture" | b"Texture2D" | b"Texture2DArray" | b"Texture3D" => IMAGE,
        _ => OBJECT,
    }
}

/// Adds the load whose path is this literal, and says whether there is one.
pub fn add_load(literal: &Literal, facts: &mut Facts) -> bool {
    let callee = literal.callee();
    let is_load = literal.is_whole_argument() && callee.strip_suffix(b"Async").unwrap_or(callee).ends_with_str(CALL);
    if is_load {
        facts.add(Tag::Resource, literal.line, &literal.text.to_lowercase(), literal.wanted_type());
    }
    is_load
}

/// The script with each constant that it hands to a load written out in that call, if there is any.
pub fn with_constants_written_out(source: &[u8]) -> Option<Vec<u8>> {
    let arguments = source.find_iter(CALL).filter_map(|call| {
        let open = call + source[call..].iter().take(code::LONGEST_NAME).position(|byte| *byte == b'(')?;
        let rest = source[open + 1..].trim_ascii_start();
        let length = rest.iter().take_while(|byte| is_word_byte(**byte)).count();
        (length > 0).then(|| source.len() - rest.len()).map(|start| start..start + length)
    });
    let mut arguments: Vec<_> = arguments.collect();
    arguments.dedup();
    if arguments.is_empty() {
        return None;
    }
    let constants = constants(source);
    let (mut written, mut copied) = (Vec::with_capacity(source.len()), 0);
    for argument in arguments {
        if let Some(Some(value)) = constants.get(&source[argument.clone()]).filter(|_| argument.start >= copied) {
            written.extend([&source[copied..argument.start], b"\"", value, b"\""].concat());
            copied = argument.end;
        }
    }
    written.extend(&source[copied..]);
    Some(written)
}

/// `None` for a name that has several values in the file.
fn constants(source: &[u8]) -> HashMap<Vec<u8>, Option<Vec<u8>>> {
    let mut constants = HashMap::default();
    code::literals(source, |literal| {
        let Some(head) = literal.statement().strip_suffix(b"=").map(<[u8]>::trim_ascii_end) else { return };
        let is_fixed = head.fields().any(|word| word == b"const" || word == b"readonly");
        let is_plain = literal.ends_statement() && literal.text.find_byteset("\"\\\n").is_none();
        let value = (is_fixed && is_plain).then(|| literal.text.to_vec());
        constants.entry(last_word(head).to_vec()).and_modify(|known| *known = None).or_insert(value);
    });
    constants
}
