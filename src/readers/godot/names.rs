//! Paths and UIDs, in the one spelling under which they are compared.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::Tag;
use crate::paths::{self, Extension};
use crate::readers::code::{LONGEST_NAME, with_wildcards};
use crate::readers::matching::WILDCARD;
use crate::store::Facts;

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
    digits.iter().try_fold(0_u64, |number, byte| Some(number.wrapping_mul(34).wrapping_add(digit(byte)?)))
}

pub fn uid_text(number: u64) -> Vec<u8> {
    let rests = std::iter::successors(Some(number & u64::MAX >> 1), |rest| Some(rest / 34).filter(|rest| *rest > 0));
    let mut text: Vec<u8> = rests.map(|rest| DIGITS[(rest % 34) as usize]).chain(UID.iter().rev().copied()).collect();
    text.reverse();
    text
}

/// `None` for what cannot name a file in git: other schemes, absolute paths and the import cache.
pub fn canonical(text: &[u8]) -> Option<Cow<'_, [u8]>> {
    if text.starts_with(UID) {
        return uid(text).map(Cow::from);
    }
    let text = text.split_str("::").next().filter(|text| !text.is_empty() && text.len() <= LONGEST_NAME)?;
    let Some(path) = text.strip_prefix(RES) else {
        return (!text.contains(&b':') && !text.starts_with(b"/")).then_some(text.into());
    };
    let path = paths::typed(b"", path);
    let is_cache =
        [".godot", ".import", ".mono"].iter().any(|cache| path.split_str("/").next() == Some(cache.as_bytes()));
    (!is_cache).then(|| [RES, &path].concat().into())
}

pub fn add(facts: &mut Facts, tag: Tag, line: u32, text: &[u8]) {
    let Some(mut name) = canonical(text) else { return };

    // With its slash a literal is surely a folder. Without, it may also be the start of a name.
    if matches!(tag, Tag::Literal | Tag::Listed) && text.ends_with(b"/") && !name.ends_with(b"/") {
        name.to_mut().push(b'/');
    }
    facts.add(tag, line, &name, b"");
}

/// A reference that gives a path, a UID or both.
pub fn add_pair(facts: &mut Facts, tag: Tag, line: u32, path: &[u8], uid_text: &[u8]) {
    let uid = uid(uid_text).unwrap_or_default();
    match canonical(path) {
        Some(path) => facts.add(tag, line, &path, &uid),
        None if path.is_empty() && !uid.is_empty() => facts.add(tag, line, &uid, b""),
        None => {}
    }
}

/// Any string in a script or a property. `tag` is for one that is a path as a whole.
pub fn add_text(facts: &mut Facts, tag: Tag, line: u32, text: &[u8]) {
    let is_one_line = text.len() <= LONGEST_NAME && !text.contains(&b'\n');
    if is_one_line && (text.starts_with(RES) || text.starts_with(UID)) {
        // Tools keep each user's state in hidden files, and do without them.
        add(facts, if paths::file_name(text).starts_with(b".") { Tag::Listed } else { tag }, line, text);
    } else if text.contains_str(RES) || text.contains_str(UID) {
        // Such as an image in BBCode. Other text may only be talking about the file.
        let tag = if text.contains_str("[img") || text.contains_str("[font") { tag } else { Tag::Listed };
        super::data::add_embedded(facts, tag, text, |_| line);
    } else if is_one_line
        && (text.ends_with(b"/") || text.ends_with(&[b'/', WILDCARD]))
        && text[0].is_ascii_alphanumeric()
        && !text.contains(&b':')
    {
        add(facts, Tag::Listed, line, &[RES, text].concat());
    } else if is_one_line
        && !Extension::of(text).as_str().is_empty()
        && super::classify::is_resource(Extension::of(text))
    {
        let template = with_wildcards(text);
        let template = template.trim_start_with(|start| start == '/' || start == char::from(WILDCARD));
        // A template with no folder in it would match a whole kind of file.
        if template.contains(&b'/') || !template.contains(&WILDCARD) && !template.starts_with(b".") {
            add(facts, Tag::Stray, line, template);
        }
    }
}

/// A path in the import cache as `NAME-HASH`, where the hash is the MD5 of the source's `res://` path.
pub fn import_product(path: &[u8]) -> Option<&[u8]> {
    let name =
        ["res://.godot/imported/", "res://.import/"].iter().find_map(|cache| path.strip_prefix(cache.as_bytes()))?;
    let hash = name.rfind_byte(b'-')? + 1;
    name.get(..hash + 32).filter(|product| product[hash..].iter().all(u8::is_ascii_hexdigit))
}
