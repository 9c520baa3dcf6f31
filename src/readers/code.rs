//! String literals and includes in languages of the C family: C#, C++ and shaders. Comments never count.

use std::ops::Range;

use bstr::ByteSlice;

use crate::linker::WILDCARD;
use crate::text::{At, Lines, is_word_byte, last_word};

/// No path or name that we look for is longer.
pub const LONGEST_NAME: usize = 1024;

pub struct Literal<'a> {
    /// Unescaped, with `WILDCARD` for each interpolation and for whatever is appended with `+`.
    pub text: &'a [u8],
    pub line: u32,
    before: &'a [u8],
    after: &'a [u8],
    /// As it stands in the source, without its opening quote.
    raw: &'a [u8],
}

impl<'a> Literal<'a> {
    /// Its line, and what stands between its quotes.
    pub fn at(&self) -> At {
        At::new(self.line, self.raw.strip_suffix(b"\"").unwrap_or(self.raw))
    }

    /// The dotted name, without type arguments, of the call whose first argument starts with this literal.
    pub fn callee(&self) -> &'a [u8] {
        callee_before(self.before)
    }

    /// Whether nothing is added to it before its argument ends.
    pub fn is_whole_argument(&self) -> bool {
        !self.text.contains(&WILDCARD) && matches!(self.after.first(), Some(b')' | b','))
    }

    /// Whether it is the whole first argument of `call`, or of its `Async` form.
    pub fn is_loaded_by(&self, call: &str) -> bool {
        let callee = self.callee();
        self.is_whole_argument() && callee.strip_suffix(b"Async").unwrap_or(callee).ends_with_str(call)
    }

    /// The last word of its call's type argument, or of a `typeof` that follows it. Empty if there is neither.
    pub fn wanted_type(&self) -> &'a [u8] {
        let generic = self
            .before
            .strip_suffix(b"(")
            .and_then(|head| head.trim_ascii_end().strip_suffix(b">"));
        let passed = || {
            self.after
                .strip_prefix(b",")?
                .trim_ascii_start()
                .strip_prefix(b"typeof(")?
                .split_str(")")
                .next()
        };
        last_word(generic.or_else(passed).unwrap_or_default().trim_ascii_end())
    }

    /// The rest of an interpolated string that starts with exactly this expression.
    pub fn after_hole(&self, expression: &str) -> Option<&'a [u8]> {
        let is_there = self
            .raw
            .strip_prefix(b"{")?
            .strip_prefix(expression.as_bytes())?
            .starts_with(b"}");
        self.text.strip_prefix(&[WILDCARD]).filter(|_| is_there)
    }

    pub fn ends_statement(&self) -> bool {
        !self.text.contains(&WILDCARD) && self.after.starts_with(b";")
    }

    /// The end of its statement, up to the literal.
    pub fn statement(&self) -> &'a [u8] {
        &self.before[self.before.rfind_byteset(";{}").map_or(0, |at| at + 1)..]
    }

    /// The word just before it, such as `include`.
    pub fn keyword(&self) -> &'a [u8] {
        last_word(self.before)
    }

    pub fn is_include(&self) -> bool {
        let keyword = self.keyword();
        keyword.starts_with(b"include")
            && self.before[..self.before.len() - keyword.len()]
                .trim_ascii_end()
                .ends_with(b"#")
    }
}

fn callee_before(before: &[u8]) -> &[u8] {
    let Some(mut head) = before.strip_suffix(b"(").map(<[u8]>::trim_ascii_end) else {
        return b"";
    };
    if head.ends_with(b">") {
        let mut depth = 0;
        let opens = |byte: &u8| {
            depth += i32::from(*byte == b'>') - i32::from(*byte == b'<');
            depth == 0
        };
        head = &head[..head.iter().rposition(opens).unwrap_or(0)];
    }
    &head[head
        .iter()
        .rposition(|byte| !is_word_byte(*byte) && *byte != b'.')
        .map_or(0, |at| at + 1)..]
}

pub fn literals(source: &[u8], mut visit: impl FnMut(&Literal)) {
    let (mut holes, disabled) = (Vec::new(), disabled_lines(source));
    let mut visit = |literal: &Literal| {
        let next = disabled.get(disabled.partition_point(|lines| lines.end <= literal.line));
        if !next.is_some_and(|lines| lines.contains(&literal.line)) {
            visit(literal);
        }
    };
    scan(source, 0, &mut holes, &mut visit);
    for (hole, lines_before) in holes {
        scan(hole, lines_before, &mut Vec::new(), &mut visit);
    }
}

/// The lines under `#if 0` or `#if false`, which is how people comment out a block.
fn disabled_lines(source: &[u8]) -> Vec<Range<u32>> {
    let (mut ranges, mut lines, mut start, mut depth) = (Vec::new(), Lines::new(source), 0, 0);
    for hash in memchr::memchr_iter(b'#', source) {
        if source[..hash]
            .iter()
            .rev()
            .find(|byte| !b" \t".contains(byte))
            .is_some_and(|byte| !b"\r\n".contains(byte))
        {
            continue;
        }
        let mut words = source[hash + 1..]
            .split(|byte| b"\r\n/".contains(byte))
            .next()
            .unwrap_or_default()
            .fields();
        match (words.next().unwrap_or_default(), words.next(), words.next()) {
            (b"if", Some(b"0" | b"false"), None) if depth == 0 => (start, depth) = (lines.at(hash), 1),
            (word, ..) if depth > 0 && word.starts_with(b"if") => depth += 1,
            (b"endif" | b"else" | b"elif", ..) if depth == 1 => {
                ranges.push(start..lines.at(hash));
                depth = 0;
            }
            (b"endif", ..) if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    ranges
}

/// `holes` collects the code inside interpolated strings, each with the number of lines before it.
fn scan<'s>(source: &'s [u8], lines_before: u32, holes: &mut Vec<(&'s [u8], u32)>, visit: &mut dyn FnMut(&Literal)) {
    let (mut lines, mut text, mut at) = (Lines::new(source), Vec::new(), 0);
    let end_of = |from: usize, needle: &[u8]| {
        source[from..]
            .find(needle)
            .map_or(source.len(), |found| from + found + needle.len())
    };
    while let Some(found) = source
        .get(at..)
        .and_then(|rest| memchr::memchr3(b'"', b'/', b'\'', rest))
    {
        let start = at + found;
        at = match source[start..] {
            [b'/', b'/', ..] => end_of(start, b"\n"),
            [b'/', b'*', ..] => end_of(start + 2, b"*/"),
            [b'\'', b'\\', _, b'\'', ..] => start + 4,
            [b'\'', _, b'\'', ..] => start + 3,
            [b'"', b'"', b'"', ..] if !source[..start].ends_with(b"@") => {
                let quotes = source[start..].iter().take_while(|byte| **byte == b'"').count();
                end_of(start + quotes, &source[start..start + quotes])
            }
            [b'"', ..] => {
                let prefix = source[..start]
                    .iter()
                    .rev()
                    .take(2)
                    .take_while(|byte| b"@$".contains(byte))
                    .count();
                text.clear();
                let line = lines_before + lines.at(start);
                let end = read_string(source, start + 1, &source[start - prefix..start], &mut text, |hole| {
                    holes.push((hole, line - 1))
                });
                let after = source[end..].trim_ascii_start();
                if after.starts_with(b"+") {
                    text.push(WILDCARD);
                }
                if !text.is_empty() && text.len() <= LONGEST_NAME {
                    let before = source[start.saturating_sub(200)..start - prefix].trim_ascii_end();
                    visit(&Literal {
                        text: &text,
                        line,
                        before,
                        after,
                        raw: &source[start + 1..end],
                    });
                }
                end
            }
            _ => start + 1,
        };
    }
}

/// Returns the offset after the closing quote.
fn read_string<'s>(
    source: &'s [u8],
    mut at: usize,
    prefix: &[u8],
    text: &mut Vec<u8>,
    mut on_hole: impl FnMut(&'s [u8]),
) -> usize {
    let (is_verbatim, is_interpolated) = (prefix.contains(&b'@'), prefix.contains(&b'$'));
    while let Some(&byte) = source.get(at) {
        let next = source.get(at + 1).copied();
        at += 1;
        match byte {
            b'"' if is_verbatim && next == Some(b'"') => at += 1,
            b'"' => break,
            b'\n' if !is_verbatim => break,
            // Shaders name includes with single backslashes, so only two escapes are undone.
            b'\\' if !is_verbatim && matches!(next, Some(b'"' | b'\\')) => {
                text.extend(next);
                at += 1;
                continue;
            }
            b'{' if is_interpolated && next == Some(b'{') => at += 1,
            b'{' if is_interpolated => {
                let start = at;
                at = source[at..]
                    .find_byteset("}\n")
                    .map_or(source.len(), |end| at + end + 1);
                on_hole(&source[start..at]);
                text.push(WILDCARD);
                continue;
            }
            _ => {}
        }
        text.push(byte);
    }
    at
}

/// Turns the fields of a format string, such as `%s`, `%02d` and `{name}`, into `WILDCARD`.
pub fn with_wildcards(text: &[u8]) -> Vec<u8> {
    let mut template = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((&byte, tail)) = rest.split_first() {
        let field_end = match byte {
            b'{' => tail.find_byte(b'}'),
            b'%' => tail
                .iter()
                .position(|byte| !b"0123456789.-+*".contains(byte))
                .filter(|at| b"sdfxXcov".contains(&tail[*at])),
            _ => None,
        };
        template.push(if field_end.is_some() { WILDCARD } else { byte });
        rest = &tail[field_end.map_or(0, |end| end + 1)..];
    }
    template
}
