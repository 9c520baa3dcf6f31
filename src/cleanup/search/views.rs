//! The ways to read a stretch of bytes as text, so that one set of patterns serves every encoding.

use std::io::Read;

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

use crate::text::Lines;

/// Longer than any name, in any encoding.
const OVERLAP: usize = 4096;
const PIECE: usize = 4 << 20;
const SNIFFED_BLOCK: usize = 64;

/// The letters that the names have. Plainer ones can be written in fewer ways, which saves work.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Alphabet {
    /// No format escapes these.
    #[default]
    Plain,
    /// Spaces and punctuation too.
    Ascii,
    /// Letters beyond ASCII that have one form, as in Chinese.
    Caseless,
    /// Letters that have cases, or accents that may be written apart.
    Any,
}

impl Alphabet {
    pub fn of(name: &[u8]) -> Self {
        let of_letter = |letter: char| match letter {
            _ if letter.is_ascii_alphanumeric() || "._-/:".contains(letter) => Self::Plain,
            _ if letter.is_ascii() => Self::Ascii,
            _ if letter.is_lowercase() || std::iter::once(letter).nfd().ne([letter]) => Self::Any,
            _ => Self::Caseless,
        };
        name.chars().map(of_letter).max().unwrap_or_default()
    }
}

/// Text has no zero anywhere, and at its start no control character but white space and a terminal's escape.
pub fn is_binary(bytes: &[u8]) -> bool {
    let is_control = |byte: &u8| *byte < b' ' && !b"\t\n\r\x0C\x1B".contains(byte);
    bytes[..bytes.len().min(256)].iter().any(is_control) || memchr::memchr(0, bytes).is_some()
}

/// Visits a stream in pieces that overlap, each with its first line. What came before an error is visited too.
pub fn each_piece(mut stream: impl Read, mut visit: impl FnMut(&[u8], u32)) -> std::io::Result<()> {
    let (mut piece, mut line) = (Vec::new(), 1_u32);
    loop {
        let read = stream.by_ref().take(PIECE as u64).read_to_end(&mut piece);
        visit(&piece, line);
        if read? < PIECE {
            return Ok(());
        }

        let done = piece.len() - OVERLAP;
        line = line.saturating_add(memchr::memchr_iter(b'\n', &piece[..done]).count() as u32);
        piece.drain(..done);
    }
}

/// Visits, as UTF-8, each stretch that looks like UTF-16.
///
/// Binary formats mix it with anything else, in either byte order and at any alignment.
pub fn each_utf16_run(bytes: &[u8], alphabet: Alphabet, mut visit: impl FnMut(&[u8])) {
    // How far a name may stretch around the ASCII letters by which it is noticed. One byte on, ASCII is the same in both orders.
    let (margin, encodings) = match alphabet {
        Alphabet::Plain | Alphabet::Ascii => (2 * SNIFFED_BLOCK, &[encoding_rs::UTF_16LE][..]),
        Alphabet::Caseless | Alphabet::Any => (600, &[encoding_rs::UTF_16LE, encoding_rs::UTF_16BE][..]),
    };

    let mut run: Option<std::ops::Range<usize>> = None;
    let mut flush = |run: std::ops::Range<usize>| {
        for encoding in encodings {
            for start in [run.start, run.start + 1] {
                // Big-endian ASCII that ends the file lacks the zero that would follow its last letter.
                let padded = [&bytes[start..run.end], &[0][..(run.end - start) % 2]].concat();
                visit(encoding.decode_without_bom_handling(&padded).0.as_bytes());
            }
        }
    };

    for at in wide_letters(bytes) {
        let (start, end) = (at.saturating_sub(margin), bytes.len().min(at + margin));
        match &mut run {
            Some(open) if start <= open.end => open.end = end,
            _ => run.replace(start..end).into_iter().for_each(&mut flush),
        }
    }
    run.into_iter().for_each(flush);
}

/// Offsets at which printable bytes alternate with zeros. Every name has three such letters in a row: in its extension,
/// or as the quotes and keys around it.
fn wide_letters(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let is_letter = |byte: u8| byte.wrapping_sub(b' ') < 95;
    let starts_here = move |window: &[u8]| {
        is_letter(window[0]) & (window[1] == 0) & is_letter(window[2]) & (window[3] == 0) & is_letter(window[4])
    };

    // Without an early exit, the compiler tests a whole block at once.
    (0..bytes.len()).step_by(SNIFFED_BLOCK).filter(move |start| {
        match bytes[*start..].first_chunk::<{ SNIFFED_BLOCK + 4 }>() {
            Some(block) => (0..SNIFFED_BLOCK).fold(false, |found, at| found | starts_here(&block[at..at + 5])),
            None => bytes[*start..].windows(5).any(starts_here),
        }
    })
}

/// Visits each line that changes once escapes are undone and letters beyond ASCII are folded, with its number from 0.
pub fn each_folded_line(text: &[u8], is_binary: bool, alphabet: Alphabet, mut visit: impl FnMut(&[u8], u32)) {
    if alphabet == Alphabet::Plain {
        return;
    }
    let next_oddity = |text: &[u8]| next_oddity(text, alphabet == Alphabet::Any);

    let mut lines = Lines::new(text);
    let mut fold = |line: &[u8]| {
        let plain = unescape(line);
        let folded = if alphabet == Alphabet::Any {
            fold_beyond_ascii(&plain)
        } else {
            plain
        };
        if folded != line {
            visit(&folded, lines.of(line) - 1);
        }
    };

    // Most of a binary file is no text at all, so only what leads up to an extension is looked at.
    if is_binary {
        for dot in memchr::memchr_iter(b'.', text) {
            let extension = text[dot + 1..]
                .iter()
                .take(24)
                .take_while(|byte| byte.is_ascii_alphanumeric())
                .count();
            if extension >= 2 {
                let name = text[..dot]
                    .iter()
                    .rev()
                    .take(1024)
                    .take_while(|byte| **byte >= b' ')
                    .count();
                let string = &text[dot - name..=dot + extension];
                if next_oddity(string).is_some() {
                    fold(string);
                }
            }
        }
        return;
    }

    let mut rest = text;
    while let Some(found) = next_oddity(rest) {
        let start = rest[..found].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let end = rest[found..]
            .find_byte(b'\n')
            .map_or(rest.len(), |newline| found + newline);
        fold(&rest[start..end]);
        rest = &rest[end..];
    }
}

/// The first byte that starts an escape or, if that matters, lies beyond ASCII.
fn next_oddity(text: &[u8], minds_non_ascii: bool) -> Option<usize> {
    // Block by block, so that the rarer of the two is not looked for again and again.
    const BLOCK: usize = 512;
    text.chunks(BLOCK).enumerate().find_map(|(number, block)| {
        let escape = memchr::memchr3(b'%', b'\\', b'&', block);
        let letter = minds_non_ascii
            .then(|| block[..escape.unwrap_or(block.len())].find_non_ascii_byte())
            .flatten();
        Some(number * BLOCK + letter.or(escape)?)
    })
}

/// ASCII keeps its case, so that a path can still be told from its namesakes.
pub fn fold_beyond_ascii(text: &[u8]) -> Vec<u8> {
    if text.is_ascii() {
        return text.into();
    }
    let mut folded = String::with_capacity(text.len());
    for letter in text.chars().nfc() {
        if letter.is_ascii() {
            folded.push(letter)
        } else {
            folded.extend(letter.to_lowercase())
        }
    }
    folded.into()
}

/// Undoes the escapes of URLs, JSON, YAML, source code and XML.
fn unescape(line: &[u8]) -> Vec<u8> {
    let (mut plain, mut rest) = (Vec::with_capacity(line.len()), line);
    while let Some(at) = memchr::memchr3(b'%', b'\\', b'&', rest) {
        plain.extend_from_slice(&rest[..at]);
        rest = &rest[at..];

        let length = match (rest[0], escaped_letter(rest)) {
            (b'%', _) if let Some(byte) = number(rest.get(1..3), 16) => {
                plain.push(byte as u8);
                3
            }
            (_, Some((letter, length))) => {
                plain.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
                length
            }
            (other, None) => {
                plain.push(other);
                1
            }
        };
        rest = &rest[length..];
    }
    plain.extend_from_slice(rest);
    plain
}

fn number(digits: Option<&[u8]>, radix: u32) -> Option<u32> {
    u32::from_str_radix(digits?.to_str().ok()?, radix).ok()
}

/// The letter that an escape at the start of `text` stands for, and the escape's length.
fn escaped_letter(text: &[u8]) -> Option<(char, usize)> {
    let hex = |range: std::ops::Range<usize>| number(text.get(range), 16);
    match text {
        [b'\\', b'u', ..] => {
            let units = [hex(2..6)? as u16, hex(8..12).unwrap_or(0) as u16];
            let letter = char::decode_utf16(units).next()?.ok()?;
            Some((letter, letter.len_utf16() * 6))
        }
        [b'\\', b'U', ..] => Some((char::from_u32(hex(2..10)?)?, 10)),
        [b'\\', b'x', ..] => Some((char::from_u32(hex(2..4)?)?, 4)),
        [b'\\', letter @ (b'/' | b'\'' | b' '), ..] => Some((char::from(*letter), 2)),
        [b'&', rest @ ..] => {
            let entity = &rest[..rest[..rest.len().min(9)].find_byte(b';')?];
            let letter = match entity {
                b"amp" => '&',
                b"apos" => '\'',
                b"quot" => '"',
                [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(Some(digits), 16)?)?,
                [b'#', digits @ ..] => char::from_u32(number(Some(digits), 10)?)?,
                _ => return None,
            };
            Some((letter, entity.len() + 2))
        }
        _ => None,
    }
}
