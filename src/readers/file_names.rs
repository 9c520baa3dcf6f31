//! File names in text of no known form.

use bstr::ByteSlice;

use crate::paths::Extension;
use crate::text::{Lines, first_word};

/// Visits each run of text that ends in a wanted extension, with its line. A space may be part of a name or come before
/// it, so both readings are given.
pub fn file_names(text: &[u8], is_wanted: fn(Extension) -> bool, mut visit: impl FnMut(u32, &[u8])) {
    let mut lines = Lines::new(text);
    for dot in memchr::memchr_iter(b'.', text).filter(|dot| text.get(dot + 1).is_some_and(u8::is_ascii_alphabetic)) {
        let end = dot + 1 + first_word(&text[dot + 1..text.len().min(dot + 16)]).len();
        if is_wanted(Extension::of(&text[dot..end])) {
            let window = &text[dot.saturating_sub(200)..end];
            for starts in ["\"'\n\t<>=,", "\"'\n\t<>=,([ `"] {
                let path = &window[window.rfind_byteset(starts).map_or(0, |at| at + 1)..];
                visit(
                    lines.at(dot),
                    path.trim_ascii_start().trim_start_with(|start| start == '/'),
                );
            }
        }
    }
}
