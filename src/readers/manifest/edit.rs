//! Removes assets from a manifest and leaves every other byte as it was.

use std::ops::Range;

use bstr::ByteSlice;

use super::document::Document;
use crate::config::Fields;
use crate::readers::json::Value;
use crate::text::{Malformed, by_its_mark, plain_json};

/// One asset's declaration.
pub struct Entry {
    pub id: Option<String>,
    /// With its key, where assets are kept in an object.
    pub span: Range<usize>,
    /// Where the next entry starts, after the comma.
    next_start: usize,
}

/// Where a list of assets starts, and its entries. A file that is one asset has no such start.
type List = (Option<usize>, Vec<Entry>);

fn lists(bytes: &[u8], is_config: bool, fields: &Fields) -> Result<Vec<List>, Malformed> {
    let top = Value::parse(bytes)?;
    let document = if is_config {
        Document::of_config(top)
    } else {
        Document::of_manifest(top, fields)?
    };
    let standard = Fields::default();
    let fields = &[fields, &standard][..if is_config { 2 } else { 1 }];
    let offset = |value: Value| value.0.as_ptr().addr() - bytes.as_ptr().addr();

    let lists = document.groups.iter().map(|(holder, assets)| {
        // Each entry starts just after the bracket or comma before it, so a member's key goes with it.
        let list_start = holder.map(|holder| offset(holder) + 1);
        let mut start = list_start.unwrap_or(0);
        let entries = assets.iter().map(|asset| {
            let end = offset(asset.value) + asset.value.0.len();
            let next_start = end + bytes[end..].find_byteset(",]}").unwrap_or(0) + 1;
            let id = asset.id(&asset.value.members(), fields).map(|(id, _)| id.into_owned());
            Entry {
                id,
                span: std::mem::replace(&mut start, next_start)..end,
                next_start,
            }
        });
        (list_start, entries.collect())
    });
    Ok(lists.collect())
}

/// A manifest's entries, in their order. `text` is UTF-8 without a byte-order mark.
pub fn entries(text: &[u8], is_config: bool, fields: &Fields) -> Result<Vec<Entry>, Malformed> {
    let mut entries: Vec<Entry> = lists(&plain_json(text), is_config, fields)?
        .into_iter()
        .flat_map(|(_, entries)| entries)
        .collect();
    entries.sort_by_key(|entry| entry.span.start);
    Ok(entries)
}

/// `None` if the file is one asset, and that one goes.
pub fn without_assets(
    bytes: &[u8],
    is_config: bool,
    fields: &Fields,
    goes: impl Fn(&str) -> bool,
) -> Result<Option<Vec<u8>>, Malformed> {
    let (text, json) = (by_its_mark(bytes), plain_json(bytes));
    let is_going = |entry: &Entry| entry.id.as_deref().is_some_and(&goes);

    let mut cuts: Vec<Range<usize>> = Vec::new();
    for (list_start, entries) in lists(&json, is_config, fields)? {
        let Some(mut previous_end) = list_start else {
            return Ok((!entries.iter().any(is_going)).then(|| bytes.to_vec()));
        };

        let mut follows_survivor = false;
        for (position, entry) in entries.iter().enumerate() {
            let Range { start, end } = entry.span;
            let cut = match (is_going(entry), follows_survivor) {
                (false, _) => end..end,
                (true, true) => previous_end..end,
                // With the last entry goes a comma that trails it.
                (true, false) if position + 1 == entries.len() => {
                    start..trailing_comma(&text, &json, end).map_or(end, |comma| comma + 1)
                }
                (true, false) => start..entry.next_start,
            };
            cuts.extend(sparing_comments(&text, &json, cut, entry));
            follows_survivor |= !is_going(entry);
            previous_end = end;
        }
    }

    cuts.sort_by_key(|cut| cut.start);
    let (mut kept, mut from) = (Vec::with_capacity(text.len()), 0);
    for cut in cuts {
        kept.extend_from_slice(&text[from..cut.start]);
        from = cut.end;
    }
    kept.extend_from_slice(&text[from..]);
    Ok(Some(saved_like(bytes, &kept)))
}

/// A trailing comma is blanked out of `json` just as a comment is.
fn trailing_comma(text: &[u8], json: &[u8], after: usize) -> Option<usize> {
    (after..text.len())
        .find(|at| !text[*at].is_ascii_whitespace())
        .filter(|at| text[*at] == b',' && json[*at] == b' ')
}

/// The whole cut or, where a comment stands beside the entry, only the entry itself and its comma.
fn sparing_comments(text: &[u8], json: &[u8], cut: Range<usize>, entry: &Entry) -> Vec<Range<usize>> {
    let own = entry.span.end - json[entry.span.clone()].trim_ascii_start().len()..entry.span.end;
    let around = cut.clone().filter(|at| !own.contains(at));
    if cut.is_empty() || around.clone().all(|at| text[at] == json[at] || text[at] == b',') {
        return vec![cut];
    }

    let is_comma = |at: &usize| json[*at] == b',' || *at + 1 == cut.end && text[*at] == b',';
    around
        .filter(is_comma)
        .map(|comma| comma..comma + 1)
        .chain([own.clone()])
        .collect()
}

/// UTF-8 text in the encoding, and with the byte-order mark, that `original` has.
fn saved_like(original: &[u8], text: &[u8]) -> Vec<u8> {
    let (encoding, mark_length) = encoding_rs::Encoding::for_bom(original).unwrap_or((encoding_rs::UTF_8, 0));
    let mut saved = original[..mark_length].to_vec();
    if encoding == encoding_rs::UTF_8 {
        saved.extend_from_slice(text);
    } else {
        let to_bytes = if encoding == encoding_rs::UTF_16LE {
            u16::to_le_bytes
        } else {
            u16::to_be_bytes
        };
        saved.extend(text.to_str_lossy().encode_utf16().flat_map(to_bytes));
    }
    saved
}
