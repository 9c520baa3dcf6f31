//! Small helpers for the text of users' files and of our messages.

use bstr::ByteSlice;

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// Why a file cannot be parsed.
#[derive(Debug)]
pub struct Malformed {
    /// 0 in a binary file.
    pub line: u32,
    pub message: String,
}

impl Malformed {
    pub fn at(line: u32, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
        }
    }
}

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM).unwrap_or(bytes)
}

/// UTF-8 for text that starts with a byte-order mark. Anything else, which may be binary, stays as it is.
pub fn by_its_mark(bytes: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
            encoding.decode(bytes).0.into_owned().into_bytes().into()
        }
        _ => without_bom(bytes).into(),
    }
}

pub fn utf8(bytes: &[u8]) -> Result<&str, Malformed> {
    let bytes = without_bom(bytes);
    bytes.to_str().map_err(|error| {
        let line = Lines::new(bytes).at(error.valid_up_to());
        Malformed::at(line, format!("line {line} is not UTF-8 text. Save the file as UTF-8."))
    })
}

pub fn json_error(json: &str, error: &serde_json::Error) -> Malformed {
    conflict_markers(json.as_bytes()).err().unwrap_or_else(|| {
        Malformed::at(
            error.line() as u32,
            format!("it is not valid JSON: {error}. Correct that line."),
        )
    })
}

/// Fails on a whole conflict. Some merge tools write markers longer than git's seven characters.
pub fn conflict_markers(bytes: &[u8]) -> Result<(), Malformed> {
    let start = memchr::memmem::find_iter(bytes, b"<<<<<<<").find(|at| *at == 0 || bytes[at - 1] == b'\n');
    match start {
        Some(start) if bytes[start..].contains_str("\n>>>>>>>") => Err(unfinished_merge(Lines::new(bytes).at(start))),
        _ => Ok(()),
    }
}

pub fn unfinished_merge(line: u32) -> Malformed {
    Malformed::at(
        line,
        format!("line {line} holds conflict markers. Keep one side of the merge, and remove the markers."),
    )
}

/// Where a fact stands: its line and, if its text is a slice of the file, that slice.
#[derive(Clone, Copy)]
pub struct At {
    /// 0 in a binary file.
    pub line: u32,
    pub address: usize,
    pub length: usize,
}

impl At {
    pub fn new(line: u32, written: &[u8]) -> Self {
        Self {
            line,
            address: written.as_ptr().addr(),
            length: written.len(),
        }
    }

    /// The slice, unless one is known already.
    pub fn or(self, written: &[u8]) -> Self {
        if self.length == 0 {
            Self::new(self.line, written)
        } else {
            self
        }
    }
}

impl From<u32> for At {
    fn from(line: u32) -> Self {
        Self {
            line,
            address: 0,
            length: 0,
        }
    }
}

/// Turns offsets into line numbers, cheaply while they lie close together.
pub struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            offset: 0,
            line: 1,
        }
    }

    pub fn at(&mut self, offset: usize) -> u32 {
        let offset = offset.min(self.text.len());
        let between = &self.text[offset.min(self.offset)..offset.max(self.offset)];
        let breaks = memchr::memchr_iter(b'\n', between).count() as u32;
        self.line = if offset < self.offset {
            self.line - breaks
        } else {
            self.line + breaks
        };
        self.offset = offset;
        self.line
    }

    /// Where `part`, a slice of the text, stands.
    pub fn locate(&mut self, part: &[u8]) -> At {
        At::new(self.of(part), part)
    }

    /// The line on which `part`, a slice of the text, starts.
    pub fn of(&mut self, part: &[u8]) -> u32 {
        self.at(part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr()))
    }
}

/// JSON as people save it: in UTF-8 or UTF-16, and with comments, which become spaces so that nothing moves.
pub fn plain_json(bytes: &[u8]) -> Vec<u8> {
    let mut json = by_its_mark(bytes).into_owned();
    // What it stops at is no JSON, and the parser says so with the line.
    let _ = json_strip_comments::strip_slice(&mut json);
    json
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The identifier at the end of `text`.
pub fn last_word(text: &[u8]) -> &[u8] {
    &text[text
        .iter()
        .rposition(|byte| !is_word_byte(*byte))
        .map_or(0, |at| at + 1)..]
}

/// The identifier at the start of `text`.
pub fn first_word(text: &[u8]) -> &[u8] {
    &text[..text.iter().position(|byte| !is_word_byte(*byte)).unwrap_or(text.len())]
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = (typed.chars().count() / 3).clamp(1, 3);
    // A bound on the cost, which grows with the square of the length.
    let comparable = |candidate: &&str| typed.len() < 300 && candidate.len().abs_diff(typed.len()) <= allowed;
    // Ids often start alike, and what they share adds nothing to the distance.
    let distance = |candidate: String| {
        let shared = typed.floor_char_boundary(
            typed
                .bytes()
                .zip(candidate.bytes())
                .take_while(|(one, other)| one == other)
                .count(),
        );
        strsim::osa_distance(&typed[shared..], &candidate[shared..])
    };
    let scored = candidates
        .filter(comparable)
        .map(|candidate| (distance(candidate.to_lowercase()), candidate));
    scored
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// "1 asset", "2 assets".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
