//! The path that an expression builds, as far as it can be known.

use super::{LONGEST_EXPRESSION, Script};
use crate::linker::WILDCARD;
use crate::readers::code::{LONGEST_NAME, with_wildcards};
use crate::readers::godot::constants::{NAME_END, NAME_START, SCRIPT_ALIAS};
use crate::readers::godot::syntax::unescape;
use crate::readers::godot::tokens::Token::{Mark, Text, Word};

impl Script<'_> {
    pub(super) fn text(&mut self, at: usize) -> Vec<u8> {
        let Text { raw, is_raw, .. } = self.token(at) else {
            return Vec::new();
        };
        self.is_taken[at] = true;
        if is_raw { raw.into() } else { unescape(raw).into() }
    }

    /// The text that a sum of strings and names builds, and the position after it.
    pub(super) fn expression(&mut self, start: usize) -> (Vec<u8>, usize) {
        let (mut text, mut at, mut open) = (Vec::new(), start, 0);
        loop {
            let operand = text.len();
            match self.token(at) {
                _ if at > start + LONGEST_EXPRESSION => return ([text, vec![WILDCARD]].concat(), at),
                Mark(b'(') => {
                    (at, open) = (at + 1, open + 1);
                    continue;
                }
                Text { .. } => {
                    text.extend(self.text(at));
                    at += 1;
                }
                Word(word) if let Some(value) = self.local_constants.get(word) => {
                    text.extend(if value.first().is_none_or(|first| *first == SCRIPT_ALIAS) {
                        &[WILDCARD]
                    } else {
                        value.as_slice()
                    });
                    at += 1;
                }
                Word(_) => at = self.dotted_name(at, &mut text),
                _ => {
                    text.push(WILDCARD);
                    at = self.after_brackets(at);
                }
            }
            while open > 0 && self.token(at) == Mark(b')') {
                (at, open) = (at + 1, open - 1);
            }
            at = match (self.token(at), self.token(at + 1)) {
                (Mark(b'.'), Word(b"path_join" | b"plus_file")) => {
                    text.push(b'/');
                    at += 2;
                    continue;
                }
                (Mark(b'%'), _) | (Mark(b'.'), Word(b"format")) => {
                    let format = text.split_off(operand);
                    text.extend(with_wildcards(&format));
                    // A constant's fields are found once its text is known.
                    text.extend(format.contains(&NAME_START).then_some(WILDCARD));
                    self.after_operand(at + 1)
                }
                (Mark(b'.' | b'(' | b'['), _) => {
                    if text[operand..].starts_with(&[NAME_START]) {
                        text.truncate(operand);
                    }
                    text.push(WILDCARD);
                    self.after_postfix(at)
                }
                _ => at,
            };
            if self.token(at) != Mark(b'+') {
                return (text, at);
            }
            at += 1;
        }
    }

    fn dotted_name(&self, mut at: usize, text: &mut Vec<u8>) -> usize {
        text.push(NAME_START);
        while let Word(word) = self.token(at) {
            text.extend_from_slice(word);
            at += 1;
            if self.token(at) != Mark(b'.') || self.token(at + 2) == Mark(b'(') || text.len() > LONGEST_NAME {
                break;
            }
            text.push(b'.');
            at += 1;
        }
        text.push(NAME_END);
        at
    }

    fn after_operand(&self, at: usize) -> usize {
        self.after_postfix(self.after_brackets(at))
    }

    /// Passes over calls, indexes and members.
    fn after_postfix(&self, mut at: usize) -> usize {
        for _ in 0..LONGEST_EXPRESSION / 10 {
            at = match self.token(at) {
                Mark(b'.') => at + 2,
                Mark(b'(' | b'[') => self.after_brackets(at),
                _ => break,
            };
        }
        at
    }
}
