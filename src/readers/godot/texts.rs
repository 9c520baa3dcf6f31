//! Paths inside strings, and inside text of no known form.

use bstr::ByteSlice;

use super::facts::{Found, Use};
use super::file_kinds::is_resource;
use super::names::{self, RES, UID, add};
use crate::linker::WILDCARD;
use crate::paths::{self, Extension};
use crate::readers::code::{LONGEST_NAME, with_wildcards};
use crate::readers::file_names::file_names;
use crate::store::Facts;
use crate::text::{At, first_word};

/// Any string in a script or a property. `how` is for one that is a path as a whole.
pub fn add_text(facts: &mut Facts, how: Use, at: impl Into<At>, text: &[u8]) {
    let at = at.into();
    let is_one_line = text.len() <= LONGEST_NAME && !text.contains(&b'\n');
    if is_one_line && (text.starts_with(RES) || text.starts_with(UID)) {
        // Tools keep each user's state in hidden files, and do without them.
        add(
            facts,
            if paths::file_name(text).starts_with(b".") {
                Use::Listed
            } else {
                how
            },
            at,
            text,
        );
    } else if text.contains_str(RES) || text.contains_str(UID) {
        // Such as an image in BBCode. Other text may only be talking about the file.
        let how = if text.contains_str("[img") || text.contains_str("[font") {
            how
        } else {
            Use::Listed
        };
        add_embedded(facts, how, text, |_| at.line);
    } else if is_one_line
        && (text.ends_with(b"/") || text.ends_with(&[b'/', WILDCARD]))
        && text[0].is_ascii_alphanumeric()
        && !text.contains(&b':')
    {
        add(facts, Use::Listed, at, &[RES, text].concat());
    } else if is_one_line && !Extension::of(text).as_str().is_empty() && is_resource(Extension::of(text)) {
        let template = with_wildcards(text);
        let template = template.trim_start_with(|start| start == '/' || start == char::from(WILDCARD));
        // A template with no folder in it would match a whole kind of file.
        if template.contains(&b'/') || !template.contains(&WILDCARD) && !template.starts_with(b".") {
            add(facts, Use::LooseName, at, template);
        }
    }
}

/// Each `res://` path and UID inside other text.
pub fn add_embedded(facts: &mut Facts, how: Use, text: &[u8], mut line_at: impl FnMut(usize) -> u32) {
    for start in memchr::memmem::find_iter(text, "://").filter_map(|colon| colon.checked_sub(3)) {
        let rest = &text[start..text.len().min(start + LONGEST_NAME)];
        let until = |ends: &str| rest[..rest.find_byteset(ends).unwrap_or(rest.len())].trim_ascii_end();
        if rest.starts_with(UID) {
            names::add(
                facts,
                how,
                line_at(start),
                &rest[..UID.len() + first_word(&rest[UID.len()..]).len()],
            );
        } else if let Some(product) = names::import_product(until("\0\"\r\n")).filter(|_| text.contains(&0)) {
            // The `load_path` of a texture inside a binary resource.
            facts.add(At::new(0, product), Found::ImportProduct { product });
        } else if rest.starts_with(RES) {
            // Outside quotes, a space or a comma may be part of the path or may end it.
            let is_quoted = text[..start].ends_with(b"\"");
            let (long, short) = (until("\0\"\r\n\t[]<>\\`"), until("\0\"\r\n\t[]<>\\`' ,;)"));
            for path in [long, if is_quoted { long } else { short }] {
                names::add(facts, how, line_at(start), path);
            }
        }
    }
}

pub fn add_loose_names(facts: &mut Facts, text: &[u8]) {
    file_names(text, is_resource, |line, path| add(facts, Use::LooseName, line, path));
}
