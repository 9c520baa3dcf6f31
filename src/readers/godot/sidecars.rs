//! `.import` and `.uid` files.

use bstr::ByteSlice;

use super::facts::Use;
use super::names;
use super::settings::{Setting, each_setting};
use super::syntax::{Part, parts, unescape, unquoted};
use crate::readers::Format;
use crate::store::Facts;
use crate::text::conflict_markers;

pub static UID: Format = Format::new("godot-uid", |bytes, out| {
    // The engine gives a file a new UID if it cannot read this one, so only a conflict is an error.
    bytes
        .lines()
        .any(|line| names::add_own_uid(&mut out.facts, 1, line.trim_ascii()));
    conflict_markers(bytes)
})
.tiny();

pub static IMPORT: Format = Format::new("godot-import", |bytes, out| {
    let (mut extracts, mut folder) = (false, b"./".to_vec());
    let facts = &mut out.facts;
    let result = each_setting(bytes, |setting| match (setting.section, setting.key) {
        (b"remap", b"uid") => drop(names::add_own_uid(facts, setting.line, unquoted(setting.value))),
        (b"deps", b"dest_files" | b"files") => {
            for (line, path) in setting.texts().filter(|(_, path)| !path.starts_with(b"res://.")) {
                names::add(facts, Use::Generated, line, &path);
            }
        }
        (b"params", b"materials/extract" | b"materials/storage" | b"meshes/storage" | b"animation/storage") => {
            extracts |= !matches!(setting.value, b"0" | b"false");
        }
        (b"params", b"materials/extract_path") if setting.value != b"\"\"" => {
            folder = unescape(unquoted(setting.value)).into()
        }
        (b"params", _) => add_parameter(facts, setting),
        _ => {}
    });
    if extracts {
        names::add(facts, Use::ExtractsTo, 0, &folder);
    }
    result
})
.tiny();

fn add_parameter(facts: &mut Facts, setting: &Setting) {
    if !setting.value.contains(&b'/') {
        return;
    }
    let mut lines = crate::text::Lines::new(setting.value);
    // In a dictionary, a key is the string before a colon. Keys come in alphabetical order.
    let (mut key, mut is_enabled, mut fallback) = (setting.key, true, Vec::new());
    for part in parts(setting.value) {
        let Part::Text { raw, before } = part else { continue };
        if key.ends_with(b"/enabled") {
            (is_enabled, fallback) = (before.contains_str("true"), Vec::new());
        }
        let (line, text) = (setting.line + lines.of(raw) - 1, unescape(raw));
        match key {
            _ if !text.starts_with(names::RES) && !text.starts_with(names::UID) => key = raw,
            b"use_external/fallback_path" => fallback = text.into(),
            b"use_external/path" if is_enabled && text.starts_with(names::UID) => {
                names::add_pair(facts, Use::ImportInput, line, &fallback, &text)
            }
            b"use_external/path" if is_enabled => names::add(facts, Use::ImportInput, line, &text),
            _ if key == b"import_script/path" || before.ends_with(b"Resource(") => {
                names::add(facts, Use::ImportInput, line, &text)
            }
            _ if key.starts_with(b"save_to_file/") && is_enabled => names::add(facts, Use::Generated, line, &text),
            _ => names::add(facts, Use::Listed, line, &text),
        }
    }
}
