//! `Resources.Load`, which finds an asset by its name and its type.

use crate::graph::Space;
use crate::paths::Extension;
use crate::readers::unity::file_kinds::is_sound;

// A prefab and its icon often share a name, and neither can stand in for the other.
const ANY: Space = Space::named("Unity resource");
const IMAGE: Space = Space::named("Unity image resource");
const SOUND: Space = Space::named("Unity sound resource");
const MATERIAL: Space = Space::named("Unity material resource");
const TEXT: Space = Space::named("Unity text resource");
const OBJECT: Space = Space::named("Unity object resource");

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
