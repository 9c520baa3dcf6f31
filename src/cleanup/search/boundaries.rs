//! Whether what stands around a match lets it be a name.

use bstr::ByteSlice;

use crate::text::is_word_byte;

/// No path is longer.
const LONGEST_PATH: usize = 1024;

/// In a binary file, anything shorter turns up by chance.
const SHORTEST_IN_A_BINARY: usize = 4;

const QUOTES: &[u8] = b"\"'`";

/// Extensions of source code, where a name that is not quoted is an identifier.
const CODE: &[&str] = &[
    "gd",
    "cs",
    "cpp",
    "c",
    "cc",
    "h",
    "hpp",
    "rs",
    "js",
    "ts",
    "lua",
    "py",
    "java",
    "kt",
    "swift",
    "go",
    "shader",
    "gdshader",
    "gdshaderinc",
    "hlsl",
    "cginc",
    "glsl",
    "compute",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Binary,
    Code,
    /// Any other text.
    Data,
}

impl Medium {
    pub fn of_text(extension: &str) -> Self {
        if CODE.contains(&extension) {
            Self::Code
        } else {
            Self::Data
        }
    }
}

/// A match, and the text on each side of it.
#[derive(Clone, Copy)]
pub struct Match<'t> {
    pub text: &'t [u8],
    pub start: usize,
    pub end: usize,
    pub medium: Medium,
}

fn ends_a_path(byte: u8) -> bool {
    byte < b' ' || b"\"`<>|=*?".contains(&byte)
}

impl<'t> Match<'t> {
    pub fn name(self) -> &'t [u8] {
        &self.text[self.start..self.end]
    }

    fn before(self) -> &'t [u8] {
        &self.text[self.start.saturating_sub(LONGEST_PATH)..self.start]
    }

    fn after(self) -> &'t [u8] {
        &self.text[self.end..self.text.len().min(self.end + LONGEST_PATH)]
    }

    /// Binary data puts any byte next to a string, and decoding it gives any letter.
    fn is_letter(self, byte: Option<&u8>) -> bool {
        byte.is_some_and(|byte| is_word_byte(*byte) && (byte.is_ascii() || self.medium != Medium::Binary))
    }

    fn is_long_enough(self) -> bool {
        self.medium != Medium::Binary || self.name().len() >= SHORTEST_IN_A_BINARY
    }

    pub fn is_word(self) -> bool {
        /// Whatever stands beside a word so long is more likely a length or a tag than a part of it.
        const TELLING_IN_A_BINARY: usize = 12;

        let follows_escape = matches!(self.before(), [.., b'\\', b'n' | b'r' | b't']);
        let starts = !self.is_letter(self.before().last()) || follows_escape || !self.is_letter(self.name().first());
        let is_telling = self.medium == Medium::Binary && self.name().len() >= TELLING_IN_A_BINARY;
        self.is_long_enough() && (starts || is_telling) && !self.is_letter(self.after().first())
    }

    /// `a.gd` is not named by `a.gdshader`. In a binary file, whatever follows may be the next field.
    pub fn ends_a_file_name(self) -> bool {
        self.medium == Medium::Binary || !self.after().first().is_some_and(u8::is_ascii_alphanumeric)
    }

    /// A whole literal, cell or path segment.
    pub fn is_whole_field(self) -> bool {
        let (before, after) = (self.before(), self.after());
        if self.medium == Medium::Binary {
            let continues = |byte: Option<&u8>| self.is_letter(byte) || byte.is_some_and(|byte| b" -".contains(byte));
            return self.is_long_enough()
                && !continues(before.last())
                && !continues(after.first())
                && !after.starts_with(b".");
        }

        let is_among =
            |byte: Option<&u8>, marks: &[u8]| byte.is_some_and(|byte| marks.contains(byte) || QUOTES.contains(byte));
        if is_among(before.last(), b"/") && is_among(after.first(), b"")
            || is_among(before.last(), b"") && after.starts_with(b"\\\"")
        {
            return true;
        }

        // Tables and settings need no quotes.
        let before = before.trim_end_with(|space| space == ' ');
        let opens = before.last().is_none_or(|byte| b"\n\r\t,;|:=>[/\\\"".contains(byte))
            || before.ends_with(b" -")
            || before.ends_with(b"\n-");
        let closes = after
            .trim_start_with(|space| space == ' ')
            .first()
            .is_none_or(|byte| b"\n\r\t,;|<]\"".contains(byte));
        self.medium == Medium::Data && opens && closes
    }

    /// As in `".png"`, `"%s.png"` and `"{name}.png"`.
    pub fn is_appended_extension(self) -> bool {
        let follows_hole = matches!(self.before(), [.., b'"' | b'\'' | b'}'] | [.., b'%', b's' | b'd']);
        follows_hole && self.after().first().is_some_and(|byte| QUOTES.contains(byte))
    }

    /// The last segment of a quoted path that is no key.
    pub fn ends_a_literal(self) -> bool {
        let after = self.after().trim_start_with(|end| end == '/' || end == '*');
        matches!(self.before().last(), Some(b'"' | b'\'' | b'/' | b'\\'))
            && after.first().is_some_and(|byte| QUOTES.contains(byte))
            && !after[1..].trim_ascii_start().starts_with(b":")
    }

    /// The match's line, up to the match.
    pub fn line_before(self) -> &'t [u8] {
        let before = self.before();
        &before[before.rfind_byte(b'\n').map_or(0, |newline| newline + 1)..]
    }

    /// The paths that may end with the match, longest first. A space or a bracket may be part of one, or start it.
    pub fn paths(self) -> impl Iterator<Item = &'t [u8]> {
        let before = self.before();
        let length = before.iter().rev().take_while(|byte| !ends_a_path(**byte)).count();
        let stretch = &self.text[self.start - length..self.end];

        let gaps = (0..length).filter(|at| b" '([],;".contains(&stretch[*at]));
        std::iter::once(stretch).chain(gaps.map(|gap| &stretch[gap + 1..]))
    }

    /// The longer file names that end with the match.
    pub fn longer_names(self) -> impl Iterator<Item = &'t [u8]> {
        let is_in_name = |byte: &&u8| !ends_a_path(**byte) && !b"/\\".contains(byte);
        let length = self.before().iter().rev().take(255).take_while(is_in_name).count();

        // In text, a name starts where a word does.
        let starts = (self.start - length..self.start).filter(move |start| {
            self.medium == Medium::Binary || *start == 0 || !self.text[start - 1].is_ascii_alphanumeric()
        });
        starts
            .filter(move |start| !self.text[*start..self.start].ends_with(b", "))
            .map(move |start| &self.text[start..self.end])
    }

    /// The quoted literal or the bare token that the match is part of.
    pub fn tokens(self) -> [&'t [u8]; 2] {
        let extend = |is_inside: fn(&&u8) -> bool| {
            let left = self.before().iter().rev().take_while(is_inside).count();
            &self.text[self.start - left..self.end + self.after().iter().take_while(is_inside).count()]
        };
        [
            extend(|byte| **byte >= b' ' && **byte != b'"'),
            extend(|byte| is_word_byte(**byte) || b"-./:".contains(byte)),
        ]
    }

    /// The path that starts with the match, up to its end or its first placeholder.
    pub fn path_from_here(self) -> &'t [u8] {
        let is_in_path = |byte: &&u8| !ends_a_path(**byte) && !b"'%{$,;)\\".contains(byte);
        self.text[self.start..self.end + self.after().iter().take_while(is_in_path).count()].trim_ascii_end()
    }
}
