//! GDScript's tokens, as far as references need them. Comments leave none.

use bstr::ByteSlice;

use crate::text::first_word;

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Word(&'a [u8]),
    Text {
        raw: &'a [u8],
        is_raw: bool,
        is_triple: bool,
    },
    Mark(u8),
    /// The end of a line outside any bracket.
    End,
    /// A number or a node path.
    Other,
}

/// Words that never name a class of the game.
pub fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"if"
            | b"elif"
            | b"else"
            | b"while"
            | b"match"
            | b"return"
            | b"pass"
            | b"break"
            | b"continue"
            | b"and"
            | b"or"
            | b"not"
            | b"in"
            | b"is"
            | b"as"
            | b"self"
            | b"true"
            | b"false"
            | b"null"
            | b"void"
            | b"int"
            | b"float"
            | b"bool"
            | b"static"
            | b"await"
            | b"onready"
            | b"export"
            | b"tool"
            | b"String"
            | b"Array"
            | b"Dictionary"
            | b"Vector2"
            | b"Vector3"
            | b"Color"
    )
}

/// Each token with its offset.
pub fn tokens(source: &[u8]) -> Vec<(Token<'_>, usize)> {
    let mut tokens: Vec<(Token, usize)> = Vec::with_capacity(source.len() / 5);
    let (mut at, mut depth) = (0, 0_usize);
    while let Some(&byte) = source.get(at) {
        let rest = &source[at..];
        let follows_value = || match tokens.last() {
            Some((Token::Word(word), _)) => !is_keyword(word),
            last => matches!(
                last,
                Some((Token::Text { .. } | Token::Other | Token::Mark(b')' | b']'), _))
            ),
        };
        let (token, length) = match byte {
            b' ' | b'\t' | b'\r' => (None, 1),
            b'#' => (None, rest.find_byte(b'\n').unwrap_or(rest.len())),
            b'\\' => (None, if rest.starts_with(b"\\\r\n") { 3 } else { 2 }),
            b'\n' => ((depth == 0).then_some(Token::End), 1),
            b'"' | b'\'' => text(rest, 0),
            b'r' if matches!(rest.get(1), Some(b'"' | b'\'')) => text(rest, 1),
            b'$' | b'%' if (byte == b'$' || !follows_value()) && !first_word(&rest[1..]).is_empty() => {
                let is_in_path = |byte: &&u8| crate::text::is_word_byte(**byte) || b"/%".contains(byte);
                (Some(Token::Other), 1 + rest[1..].iter().take_while(is_in_path).count())
            }
            _ => match first_word(rest) {
                [] => {
                    depth = (depth + usize::from(b"([{".contains(&byte)))
                        .saturating_sub(usize::from(b")]}".contains(&byte)));
                    (Some(Token::Mark(byte)), 1)
                }
                word => (
                    Some(if byte.is_ascii_digit() {
                        Token::Other
                    } else {
                        Token::Word(word)
                    }),
                    word.len(),
                ),
            },
        };
        if let Some(token) = token {
            tokens.push((token, at));
        }
        at += length;
    }
    tokens
}

fn text(source: &[u8], prefix: usize) -> (Option<Token<'_>>, usize) {
    let quote = source[prefix];
    let is_triple = source[prefix..].starts_with(&[quote; 3]);
    let closer = &[quote; 3][..if is_triple { 3 } else { 1 }];
    let start = prefix + closer.len();
    let mut end = start;
    while end < source.len() && !source[end..].starts_with(closer) {
        end += if source[end] == b'\\' { 2 } else { 1 };
    }
    let raw = &source[start..end.min(source.len())];
    (
        Some(Token::Text {
            raw,
            is_raw: prefix > 0,
            is_triple,
        }),
        end + closer.len(),
    )
}
