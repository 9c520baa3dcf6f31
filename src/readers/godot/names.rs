//! Paths and UIDs, in the one spelling under which they are compared.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::facts::{Found, Use};
use crate::paths;
use crate::readers::code::LONGEST_NAME;
use crate::store::Facts;
use crate::text::At;

pub const RES: &[u8] = b"res://";
pub const UID: &[u8] = b"uid://";
const DIGITS: &[u8; 34] = b"abcdefghijklmnopqrstuvwxy012345678";

/// The engine reads base 34 with overlapping digits, so that different texts can be one UID.
pub fn uid(text: &[u8]) -> Option<Vec<u8>> {
    uid_number(text).map(uid_text)
}

pub fn uid_number(text: &[u8]) -> Option<u64> {
    let digit = |byte: &u8| match byte {
        b'a'..=b'z' => Some(u64::from(byte - b'a')),
        b'0'..=b'9' => Some(u64::from(byte - b'0') + 25),
        _ => None,
    };
    let digits = text.strip_prefix(UID).filter(|digits| !digits.is_empty())?;
    digits.iter().try_fold(0_u64, |number, byte| {
        Some(number.wrapping_mul(34).wrapping_add(digit(byte)?))
    })
}

pub fn uid_text(number: u64) -> Vec<u8> {
    let rests = std::iter::successors(Some(number & u64::MAX >> 1), |rest| {
        Some(rest / 34).filter(|rest| *rest > 0)
    });
    let mut text: Vec<u8> = rests
        .map(|rest| DIGITS[(rest % 34) as usize])
        .chain(UID.iter().rev().copied())
        .collect();
    text.reverse();
    text
}

/// `None` for what cannot name a file in git: other schemes, absolute paths and the import cache.
pub fn canonical(text: &[u8]) -> Option<Cow<'_, [u8]>> {
    if text.starts_with(UID) {
        return uid(text).map(Cow::from);
    }
    let text = text
        .split_str("::")
        .next()
        .filter(|text| !text.is_empty() && text.len() <= LONGEST_NAME)?;
    let Some(path) = text.strip_prefix(RES) else {
        return (!text.contains(&b':') && !text.starts_with(b"/")).then_some(text.into());
    };
    let path = paths::typed(b"", path);
    let is_cache = [".godot", ".import", ".mono"]
        .iter()
        .any(|cache| path.split_str("/").next() == Some(cache.as_bytes()));
    (!is_cache).then(|| [RES, &path].concat().into())
}

pub fn add(facts: &mut Facts, how: Use, at: impl Into<At>, text: &[u8]) {
    let Some(mut path) = canonical(text) else { return };

    // With its slash a literal is surely a folder. Without, it may also be the start of a name.
    if matches!(how, Use::Literal | Use::Listed) && text.ends_with(b"/") && !path.ends_with(b"/") {
        path.to_mut().push(b'/');
    }
    let before = facts.count();
    add_as_it_is(facts, how, at.into().or(text), &path);
    describe_part(facts, before, text);
}

/// For a template, or a path that is still to be pieced together.
pub fn add_as_it_is(facts: &mut Facts, how: Use, at: impl Into<At>, path: &[u8]) {
    facts.add(at, Found::Path { how, path, uid: b"" });
}

/// Tells whether `written` is a UID.
pub fn add_own_uid(facts: &mut Facts, line: u32, written: &[u8]) -> bool {
    uid(written)
        .inspect(|uid| facts.add(At::new(line, written), Found::Uid { uid }))
        .is_some()
}

/// A reference that gives a path, a UID or both.
pub fn add_pair(facts: &mut Facts, how: Use, line: u32, written: &[u8], written_uid: &[u8]) {
    let uid = uid(written_uid).unwrap_or_default();
    let before = facts.count();
    match canonical(written) {
        Some(path) => facts.add(
            At::new(line, written),
            Found::Path {
                how,
                path: &path,
                uid: &uid,
            },
        ),
        None if written.is_empty() && !uid.is_empty() => add_as_it_is(facts, how, At::new(line, written_uid), &uid),
        None => {}
    }
    describe_part(facts, before, written);
}

/// As in `res://level.tscn::Mesh_1`.
fn describe_part(facts: &mut Facts, before: usize, written: &[u8]) {
    if let Some((_, part)) = written.split_once_str("::") {
        facts.describe_since(before, b"", part);
    }
}

/// A path in the import cache as `NAME-HASH`, where the hash is the MD5 of the source's `res://` path.
pub fn import_product(path: &[u8]) -> Option<&[u8]> {
    let name = ["res://.godot/imported/", "res://.import/"]
        .iter()
        .find_map(|cache| path.strip_prefix(cache.as_bytes()))?;
    let hash = name.rfind_byte(b'-')? + 1;
    name.get(..hash + 32)
        .filter(|product| product[hash..].iter().all(u8::is_ascii_hexdigit))
}
