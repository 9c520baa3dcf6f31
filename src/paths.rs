//! Paths as git stores them: bytes, separated by `/`, relative to the repository root.

use bstr::{BString, ByteSlice};
use unicode_normalization::UnicodeNormalization;

pub fn file_name(path: &[u8]) -> &[u8] {
    &path[folder(path).len()..]
}

/// The folder that holds `path`, with its final slash; empty at the root.
pub fn folder(path: &[u8]) -> &[u8] {
    &path[..path.rfind_byte(b'/').map_or(0, |slash| slash + 1)]
}

pub fn without_extension(path: &[u8]) -> &[u8] {
    let name = file_name(path);
    let cut = name.rfind_byte(b'.').map_or(0, |dot| name.len() - dot);
    &path[..path.len() - cut]
}

/// Every folder above `path`, from the root down, each with its final slash.
pub fn folders_above(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let ends = memchr::memchr_iter(b'/', path).map(|slash| slash + 1);
    std::iter::once(0).chain(ends).map(|end| &path[..end])
}

/// Resolves `.`, `..` and doubled slashes. A result that leaves the root starts with `../`.
pub fn join(folder: &[u8], relative: &[u8]) -> BString {
    let mut path = Vec::with_capacity(folder.len() + relative.len() + 2);
    for segment in [folder, relative]
        .into_iter()
        .flat_map(|part| part.split(|byte| *byte == b'/'))
    {
        match segment {
            b"" | b"." => {}
            b".." if !path.is_empty() && file_name(&path) != b".." => {
                path.truncate(self::folder(&path).len().saturating_sub(1))
            }
            _ => {
                path.extend((!path.is_empty()).then_some(b'/'));
                path.extend_from_slice(segment);
            }
        }
    }
    path.into()
}

/// The file's name without its extension.
pub fn stem(path: &[u8]) -> &[u8] {
    without_extension(file_name(path))
}

/// A path as a person typed it, on any system.
pub fn typed(folder: &[u8], text: &[u8]) -> BString {
    if text.contains(&b'\\') {
        join(folder, &text.replace("\\", "/"))
    } else {
        join(folder, text)
    }
}

/// The form in which Windows and macOS compare names: without letter case, and with accents composed.
pub fn folded(text: &[u8]) -> Vec<u8> {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.to_lowercase().chars().nfc().collect::<String>().into()
}

pub fn leaves_root(path: &[u8]) -> bool {
    path == b".." || path.starts_with(b"../")
}

/// `path` as a prefix of the paths beneath it.
pub fn as_folder(path: &[u8]) -> BString {
    let mut folder = BString::from(path);
    if !folder.is_empty() && !folder.ends_with(b"/") {
        folder.push(b'/');
    }
    folder
}

/// A file extension in lower case, held inline because every path is asked for one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Extension {
    bytes: [u8; 23],
    length: u8,
}

impl Extension {
    pub fn of(path: &[u8]) -> Self {
        let mut extension = Self::default();
        let text = path.get(without_extension(path).len() + 1..).unwrap_or_default();
        if let Some(bytes) = extension.bytes.get_mut(..text.len()) {
            bytes.copy_from_slice(text);
            bytes.make_ascii_lowercase();
            extension.length = text.len() as u8;
        }
        extension
    }

    pub fn as_str(&self) -> &str {
        self.bytes[..self.length.into()].to_str().unwrap_or_default()
    }
}
