//! The few files that the search passes over.

use bstr::ByteSlice;

use crate::graph::Graph;
use crate::paths::{self, Extension};

/// Pictures, sounds, videos and fonts cannot name a file, and no game loads debug symbols. Models and SVG can, and are read.
const MUTE_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "webp", "bmp", "tga", "exr", "hdr", "gif", "tif", "tiff", "psd", "psb", "dds", "ktx", "ktx2",
    "ico", "icns", "xcf", "kra", "ase", "aseprite", "wav", "ogg", "mp3", "aif", "aiff", "flac", "opus", "wem", "mp4",
    "mov", "webm", "ogv", "avi", "mkv", "ttf", "otf", "ttc", "woff", "woff2", "pdb",
];

/// Git's own files list paths, and load none.
const GIT_FILES: &[&str] = &[".gitattributes", ".gitignore"];

const SIDECAR_SUFFIXES: &[&str] = &[".import", ".uid", ".meta"];

pub fn is_skipped(graph: &Graph, path: &[u8]) -> bool {
    MUTE_EXTENSIONS.contains(&Extension::of(path).as_str())
        || GIT_FILES.iter().any(|name| paths::file_name(path) == name.as_bytes())
        || graph.inventory.config.settings.out.contains(path)
}

/// The path of the asset that a sidecar lies beside.
pub fn asset_of_sidecar(path: &[u8]) -> Option<&[u8]> {
    SIDECAR_SUFFIXES
        .iter()
        .find_map(|suffix| path.strip_suffix(suffix.as_bytes()))
}

/// Documents and sidecars are full of words that are also stems, and no code builds a path from them.
pub fn holds_whole_names_only(path: &[u8]) -> bool {
    asset_of_sidecar(path).is_some() || matches!(Extension::of(path).as_str(), "md" | "rst" | "pdf" | "po" | "pot")
}

/// The report page names every asset.
pub fn is_our_page(bytes: &[u8]) -> bool {
    bytes.starts_with(b"<!doctype html>")
        && bytes[..bytes.len().min(1000)].contains_str("<title>assetgate report</title>")
}

/// People save the list of unused assets to read it, and then clean.
pub fn is_our_output(bytes: &[u8]) -> bool {
    let text = crate::text::by_its_mark(bytes);
    is_our_page(bytes)
        || [
            "`assetgate clean` plans their removal.",
            "`assetgate clean --apply` carries it out.",
            "\"outOfSight\": [",
        ]
        .iter()
        .any(|mark| text.contains_str(mark))
}
