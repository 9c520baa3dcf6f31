//! UI Toolkit documents and style sheets.

use bstr::ByteSlice;

use super::facts::{Found, PathField};
use super::guids;
use crate::readers::code::LONGEST_NAME;
use crate::readers::{Encoding, Format};
use crate::store::Facts;
use crate::text::{At, Lines, conflict_markers, last_word};

pub static DOCUMENT: Format = Format::new("unity-toolkit", |bytes, out| {
    // The spaces keep everything where it stands in the file.
    let text = without_comments(bytes)
        .replace("&quot;", "     '")
        .replace("&apos;", "     '");
    out.facts.allow_copy(bytes, &text);

    let mut lines = Lines::new(&text);
    let mut element: &[u8] = b"";
    for at in memchr::memchr3_iter(b'<', b'(', b'=', &text) {
        let (word, rest) = (
            last_word(&text[at.saturating_sub(40)..at]),
            text[at + 1..text.len().min(at + LONGEST_NAME)].trim_ascii_start(),
        );
        let value = match rest {
            [quote @ (b'"' | b'\''), rest @ ..] => rest.split(|byte| byte == quote).next(),
            _ => rest.split_str(")").next(),
        };
        let (value, line) = (value.unwrap_or_default().trim_ascii_end(), lines.at(at));
        match (text[at], word) {
            (b'<', _) => element = last_word(rest.fields().next().unwrap_or_default()),
            (b'(', b"resource") => out.facts.add(
                At::new(line, value),
                Found::Resource {
                    path: &crate::paths::without_extension(value).to_lowercase(),
                    class: b"",
                },
            ),
            (b'(', b"url") => add_url(&mut out.facts, PathField::Url, line, value),
            (b'=', b"src") if element == b"Template" => add_url(&mut out.facts, PathField::Template, line, value),
            (b'=', b"source") if text[..at].ends_with(b"data-source") && value.contains(&b'.') => {
                add_url(&mut out.facts, PathField::Url, line, value)
            }
            (b'=', _) if word == b"src" && element == b"Style" || value.starts_with(b"project:") => {
                add_url(&mut out.facts, PathField::Url, line, value)
            }
            _ => {}
        }
    }
    for at in text.find_iter("@import") {
        if let [quote @ (b'"' | b'\''), rest @ ..] =
            text[at + "@import".len()..text.len().min(at + LONGEST_NAME)].trim_ascii_start()
        {
            add_url(
                &mut out.facts,
                PathField::Url,
                lines.at(at),
                rest.split(|byte| byte == quote).next().unwrap_or_default(),
            );
        }
    }
    guids::add_tokens(&text, &mut out.facts);
    conflict_markers(bytes)
})
.saved_as(Encoding::Unicode);

/// Each becomes spaces and line breaks, so that nothing moves.
fn without_comments(bytes: &[u8]) -> Vec<u8> {
    let (open, close) = if bytes.trim_ascii_start().starts_with(b"<") {
        ("<!--", "-->")
    } else {
        ("/*", "*/")
    };
    let (mut text, mut done) = (bytes.to_vec(), 0);
    while let Some(start) = bytes[done..].find(open).map(|found| done + found) {
        let inside = start + open.len();
        done = bytes[inside..]
            .find(close)
            .map_or(bytes.len(), |found| inside + found + close.len());
        text[start..done]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
    }
    text
}

/// The path is stored with a leading slash if it starts at the project.
fn add_url(facts: &mut Facts, field: PathField, line: u32, url: &[u8]) {
    let (path, query) = url.split_at(url.find_byteset("?#").unwrap_or(url.len()));
    let at = At::new(line, path);
    let guid = query
        .split_once_str("guid=")
        .and_then(|(_, rest)| guids::whole(rest.get(..guids::LENGTH)?));
    let path = match path
        .strip_prefix(b"project://database")
        .or(path.strip_prefix(b"project://"))
        .or(path.strip_prefix(b"project:"))
    {
        Some(path) => path,
        None if path.contains(&b':') || path.is_empty() => return,
        None => path,
    };
    let path: Vec<u8> = percent_encoding::percent_decode(&path.replace("&amp;", "&")).collect();
    // The editor's built-in resources have a path and no file.
    if !path.starts_with(b"/Library/") && !path.starts_with(b"/Resources/unity_builtin") {
        let before = facts.count();
        facts.add(
            at,
            Found::Located {
                field,
                path: &path,
                guid: guid.as_ref().map_or(b"", |guid| guid),
            },
        );
        facts.describe_since(
            before,
            b"",
            query.rsplit_once_str("#").map_or(b"", |(_, object)| object),
        );
    }
}
