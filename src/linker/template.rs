//! Paths of which only parts are known.

use bstr::ByteSlice;

/// Stands for any text in a path template.
pub const WILDCARD: u8 = 0;

pub fn fits(template: &[u8], text: &[u8]) -> bool {
    let mut parts = template.split(|byte| *byte == WILDCARD);
    let Some(rest) = text.strip_prefix(parts.next().unwrap_or_default()) else {
        return false;
    };
    let Some(suffix) = parts.next_back() else {
        return rest.is_empty();
    };
    rest.strip_suffix(suffix)
        .and_then(|middle| parts.try_fold(middle, |rest, part| Some(&rest[rest.find(part)? + part.len()..])))
        .is_some()
}

/// What stands before the first wildcard.
pub fn prefix_of(template: &[u8]) -> &[u8] {
    template.split(|byte| *byte == WILDCARD).next().unwrap_or_default()
}
