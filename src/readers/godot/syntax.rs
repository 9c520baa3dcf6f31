//! The text syntax that scenes, resources and settings files share.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::text::{Lines, Malformed, last_word, unfinished_merge};

pub enum Item<'a> {
    /// What stands between the brackets of a tag or a section.
    Heading(&'a [u8]),
    Property {
        key: &'a [u8],
        value: &'a [u8],
    },
}

pub struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    pub lines: Lines<'a>,
    /// The line of the first conflict marker. Both sides are read, so that neither's references are lost.
    conflict: Option<u32>,
}

/// The bytes at which a value's structure can change. Scenes are mostly numbers, which are none of them.
static IS_STRUCTURE: [bool; 256] = {
    let (mut table, marks, mut mark) = ([false; 256], b"\"\r\n([{)]};", 0);
    while mark < marks.len() {
        table[marks[mark] as usize] = true;
        mark += 1;
    }
    table
};

/// The offset after the quote that closes a string whose content starts at `at`.
fn string_end(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)? + 1;
        if text[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

fn is_conflict_marker(line: &[u8]) -> bool {
    line.starts_with(b"<<<<<<<") || line.starts_with(b">>>>>>>")
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            at: 0,
            lines: Lines::new(text),
            conflict: None,
        }
    }

    pub fn next(&mut self) -> Result<Option<Item<'a>>, Malformed> {
        loop {
            let rest = self.text[self.at..].trim_ascii_start();
            self.at = self.text.len() - rest.len();
            let start = self.at;
            match rest.first() {
                None => return self.conflict.map_or(Ok(None), |line| Err(unfinished_merge(line))),
                _ if is_conflict_marker(rest) => {
                    self.conflict.get_or_insert(self.lines.at(start));
                    self.at += rest.find_byte(b'\n').unwrap_or(rest.len());
                }
                Some(b'[') => {
                    self.skip_value(true)?;
                    return Ok(Some(Item::Heading(
                        self.text.get(start + 1..self.at - 1).unwrap_or_default(),
                    )));
                }
                Some(b';' | b'#') => self.at += rest.find_byte(b'\n').unwrap_or(rest.len()),
                Some(first) => {
                    let quoted = if *first == b'"' {
                        string_end(rest, 1).unwrap_or(0)
                    } else {
                        0
                    };
                    let end =
                        quoted + memchr::memchr3(b'=', b'\n', b'\r', &rest[quoted..]).unwrap_or(rest.len() - quoted);
                    self.at += end;
                    // The engine passes over a line that is no assignment.
                    if rest.get(end) == Some(&b'=') {
                        self.at += 1;
                        self.skip_value(false)?;
                        let (key, value) = (
                            rest[..end].trim_ascii(),
                            self.text[start + end + 1..self.at].trim_ascii(),
                        );
                        return Ok(Some(Item::Property { key, value }));
                    }
                }
            }
        }
    }

    /// A heading ends with its bracket, and a value with its line. Strings and brackets span lines.
    fn skip_value(&mut self, is_heading: bool) -> Result<(), Malformed> {
        let (start, mut depth) = (self.at, 0_usize);
        while let Some(found) = self.text[self.at..]
            .iter()
            .position(|byte| IS_STRUCTURE[usize::from(*byte)])
        {
            self.at += found + 1;
            match self.text[self.at - 1] {
                b'"' => self.at = string_end(self.text, self.at).ok_or_else(|| self.cut_short(start))?,
                b';' => {
                    self.at += self.text[self.at..]
                        .find_byte(b'\n')
                        .unwrap_or(self.text.len() - self.at)
                }
                b'\n' | b'\r' if depth == 0 => return Ok(()),
                b'\n' if is_conflict_marker(&self.text[self.at..]) => return Ok(()),
                b'\n' | b'\r' => {}
                b'(' | b'[' | b'{' => depth += 1,
                _ if is_heading && depth == 1 => return Ok(()),
                _ => depth = depth.saturating_sub(1),
            }
        }
        self.at = self.text.len();
        if depth == 0 { Ok(()) } else { Err(self.cut_short(start)) }
    }

    fn cut_short(&mut self, start: usize) -> Malformed {
        if let Some(line) = self.conflict {
            return unfinished_merge(line);
        }
        let line = self.lines.at(start);
        Malformed::at(
            line,
            format!(
                "the file ends inside what starts on line {line}. Close its quote or bracket, or restore an earlier version."
            ),
        )
    }
}

/// A string or a call inside a value or a heading.
pub enum Part<'a> {
    /// `before` reaches back to the previous part.
    Text { raw: &'a [u8], before: &'a [u8] },
    /// A call of `ExtResource`, with the id that it names.
    ExternalUse(&'a [u8]),
}

pub fn parts(value: &[u8]) -> impl Iterator<Item = Part<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at;
        loop {
            at += memchr::memchr2(b'"', b'(', value.get(at..)?)? + 1;
            let before = value[start..at - 1].trim_ascii_end();
            if value[at - 1] == b'"' {
                let content = std::mem::replace(&mut at, value.len());
                at = string_end(value, content)?;
                return Some(Part::Text {
                    raw: &value[content..at - 1],
                    before,
                });
            }
            if last_word(before) == b"ExtResource" {
                let id = value[at..].split_str(")").next()?;
                at += id.len();
                return Some(Part::ExternalUse(unquoted(id)));
            }
        }
    })
}

pub fn strings(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    parts(value).filter_map(|part| {
        if let Part::Text { raw, .. } = part {
            Some(raw)
        } else {
            None
        }
    })
}

pub fn unquoted(value: &[u8]) -> &[u8] {
    value.trim_with(|edge| edge == '"' || edge == ' ')
}

/// The text of a heading's attribute that holds a string.
pub fn attribute<'a>(heading: &'a [u8], name: &str) -> Option<Cow<'a, [u8]>> {
    parts(heading).find_map(|part| match part {
        Part::Text { raw, before } if last_word(before.strip_suffix(b"=")?.trim_ascii_end()) == name.as_bytes() => {
            Some(unescape(raw))
        }
        _ => None,
    })
}

/// Scripts use the same escapes.
pub fn unescape(raw: &[u8]) -> Cow<'_, [u8]> {
    if !raw.contains(&b'\\') {
        return raw.into();
    }
    let mut text = Vec::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((plain, [escape, tail @ ..])) = rest.split_once_str("\\") {
        text.extend_from_slice(plain);
        rest = tail;
        let digits = if *escape == b'u' { 4 } else { 6 };
        let code = || char::from_u32(u32::from_str_radix(tail.get(..digits)?.to_str().ok()?, 16).ok()?);
        match escape {
            b'n' => text.push(b'\n'),
            b't' => text.push(b'\t'),
            b'r' => text.push(b'\r'),
            b'u' | b'U' => {
                if let Some(character) = code() {
                    text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                    rest = &tail[digits..];
                }
            }
            other => text.push(*other),
        }
    }
    text.extend_from_slice(rest);
    text.into()
}
