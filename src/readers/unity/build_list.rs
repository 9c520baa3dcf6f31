//! The scenes in the build settings and in build profiles. Old editors write no GUID for them, and scripts write zeros.

use bstr::ByteSlice;

use super::facts::{Found, PathField};
use super::guids;
use crate::readers::code::LONGEST_NAME;
use crate::store::Facts;
use crate::text::{At, Lines};

pub const CLASS: &[u8] = b"1045";
const PROFILE_SCRIPT: &str = "m_Script: {fileID: 15003, guid: 0000000000000000e000000000000000";

fn field(is_enabled: bool) -> PathField {
    if is_enabled {
        PathField::BuildScene
    } else {
        PathField::DisabledBuildScene
    }
}

pub fn read_text(text: &[u8], facts: &mut Facts) {
    let head = &text[..text.len().min(1000)];
    if head.contains_str("\n--- !u!1045 ") {
        read_entries(text, ["- enabled:", " path:", "guid: "], true, facts);
    } else if head.contains_str(PROFILE_SCRIPT) {
        facts.add(0, Found::FoundByEditor {});
        let is_used = !text.contains_str("m_OverrideGlobalSceneList: 0");
        read_entries(text, ["- m_enabled:", " m_path:", "m_guid: "], is_used, facts);
    }
}

fn read_entries(text: &[u8], [enabled_key, path_key, guid_key]: [&str; 3], is_used: bool, facts: &mut Facts) {
    let mut lines = Lines::new(text);
    for entry in text.split_str(enabled_key).skip(1) {
        let Some((enabled, rest)) = entry.split_once_str(path_key) else {
            continue;
        };
        let goes_on = |line: &&[u8]| line.starts_with(b"     ");
        let mut rows = rest.lines_with_terminator();
        let length = rows.next().map_or(0, <[u8]>::len) + rows.take_while(goes_on).map(<[u8]>::len).sum::<usize>();
        let (path, rest) = rest.split_at(length);
        let guid = rest
            .trim_ascii_start()
            .strip_prefix(guid_key.as_bytes())
            .and_then(|rest| rest.get(..guids::LENGTH));
        let (at, guid) = (
            At::new(lines.of(guid.unwrap_or(path)), path.trim_ascii()),
            guid.and_then(guids::whole),
        );
        let path = scalar(path);
        if guid.is_some() || !path.is_empty() {
            let field = field(is_used && enabled.trim_ascii() != b"0");
            facts.add(
                at,
                Found::Located {
                    field,
                    path: &path,
                    guid: guid.as_ref().map_or(&[][..], |guid| guid),
                },
            );
        }
    }
}

/// A scalar that may be quoted, and wrapped over several lines.
fn scalar(raw: &[u8]) -> Vec<u8> {
    let joined = bstr::join(" ", raw.lines().map(<[u8]>::trim_ascii));
    let joined = joined.trim_ascii();
    serde_json::from_slice::<String>(joined)
        .map_or_else(|_| joined.trim_with(|edge| edge == '\'').into(), String::into_bytes)
}

/// Each entry starts with a padded flag, then the path after its length.
pub fn read_binary(bytes: &[u8], facts: &mut Facts) {
    if !bytes[..bytes.len().min(4096)].contains_str("EditorBuildSettings\0") {
        return;
    }
    for start in bytes.find_iter("Assets/") {
        let Some(&[enabled @ (0 | 1), 0, 0, 0, low, high, 0, 0]) = bytes[..start].last_chunk() else {
            continue;
        };
        let path = bytes[start..].get(..usize::from(u16::from_le_bytes([low, high])).min(LONGEST_NAME));
        if let Some(path) = path.filter(|path| path.ends_with(b".unity")) {
            facts.add(
                At::new(0, path),
                Found::Located {
                    field: field(enabled == 1),
                    path,
                    guid: b"",
                },
            );
        }
    }
}
