//! `Resources.Load`, which finds an asset by its name and its type.

use bstr::ByteSlice;

use super::Tag;
use super::classify::is_sound;
use crate::graph::Space;
use crate::paths::Extension;
use crate::readers::code::Literal;
use crate::store::Facts;

pub const CALL: &str = "Resources.Load";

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
    let is_load = literal.is_loaded_by(CALL);
    if is_load {
        facts.add(Tag::Resource, literal.line, &literal.text.to_lowercase(), literal.wanted_type());
    }
    is_load
}
