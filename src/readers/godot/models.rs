//! The side files of models and bitmap fonts.

use bstr::ByteSlice;

use super::facts::Use;
use super::{binary, names, texts};
use crate::readers::Format;
use crate::readers::binary::Cursor;
use crate::readers::json::Value;
use crate::snapshot::LfsPolicy;
use crate::store::Facts;
use crate::text::{At, Lines, Malformed};

pub static GLTF: Format = Format::new("godot-gltf", |bytes, out| read_gltf(bytes, true, &mut out.facts));

/// Nearly all hold their textures inside, so one whose content is absent does not stop the gate.
pub static GLB: Format = Format {
    lfs: LfsPolicy::Optional,
    ..Format::new("godot-glb", |bytes, out| {
        let mut cursor = Cursor::new(bytes);
        // The magic, the version and the total length; then the first chunk's length and type.
        cursor.skip(12)?;
        let length = cursor.count(1)?;
        cursor.skip(4)?;
        read_gltf(
            cursor.take(length)?.trim_end_with(|end| end == '\0'),
            false,
            &mut out.facts,
        )
    })
};

fn read_gltf(json: &[u8], has_lines: bool, facts: &mut Facts) -> Result<(), Malformed> {
    let mut lines = Lines::new(json);
    let members = Value::parse(json)?.members();
    for uri in ["buffers.*.uri", "images.*.uri"]
        .into_iter()
        .flat_map(|path| crate::readers::json::select_in(&members, path))
    {
        if let Some(text) = uri.as_str().filter(|text| !text.starts_with("data:")) {
            let path: Vec<u8> = percent_encoding::percent_decode_str(&text).collect();
            names::add(
                facts,
                Use::SideFile,
                At::new(if has_lines { lines.of(uri.bytes()) } else { 0 }, uri.content()),
                &path.replace("\\", "/"),
            );
        }
    }
    Ok(())
}

pub static OBJ: Format = Format {
    lfs: LfsPolicy::Optional,
    ..Format::new("godot-obj", |bytes, out| {
        let mut lines = Lines::new(bytes);
        for start in bytes.find_iter("mtllib ") {
            let path = bytes[start + "mtllib ".len()..].lines().next().unwrap_or_default();
            names::add(&mut out.facts, Use::Literal, lines.at(start), path.trim_ascii());
        }
        Ok(())
    })
};

/// Material libraries and bitmap fonts, which name images beside them.
pub static OTHER: Format = Format {
    lfs: LfsPolicy::Optional,
    ..Format::new("godot-side-file", |bytes, out| {
        // GUT, the usual test runner, ships a damaged font of Godot 2, which must not stop anyone from adding it.
        if binary::is_resource(bytes) && binary::read(bytes, &mut out.facts).is_ok() {
            return Ok(());
        }
        let mut lines = Lines::new(bytes);
        for line in bytes.lines() {
            let path = match line.trim_ascii().split_once_str(" ") {
                Some((key, path)) if key.starts_with(b"map_") => path,
                Some((b"page", rest)) => rest.split_str("\"").nth(1).unwrap_or_default(),
                _ => continue,
            };
            names::add(
                &mut out.facts,
                Use::Literal,
                lines.locate(path.trim_ascii()),
                &path.trim_ascii().replace("\\", "/"),
            );
        }
        texts::add_loose_names(&mut out.facts, &bytes.replace("\0", "\n"));
        Ok(())
    })
};
