//! How a path that a script builds from constants is written down, until linking knows their values.

use bstr::ByteSlice;

use crate::linker::WILDCARD;

/// These enclose a dotted name inside a path.
pub const NAME_START: u8 = 1;
pub const NAME_END: u8 = 2;
/// Starts the text of a constant that holds a preloaded script.
pub const SCRIPT_ALIAS: u8 = 3;

/// What stands before the first name, that name, and the rest.
pub fn split_at_name(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (before, rest) = text.split_once_str(&[NAME_START])?;
    let (name, after) = rest.split_once_str(&[NAME_END]).unwrap_or((rest, b""));
    Some((before, name, after))
}

pub fn without_names(mut text: &[u8]) -> Vec<u8> {
    let mut template = Vec::new();
    while let Some((before, _, after)) = split_at_name(text) {
        template.extend_from_slice(before);
        template.push(WILDCARD);
        text = after;
    }
    [&template, text].concat()
}
