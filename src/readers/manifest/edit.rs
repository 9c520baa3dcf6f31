//! Removes assets from a manifest and leaves every other byte as it was.

use std::ops::Range;

use bstr::ByteSlice;

use super::extract::Document;
use crate::config::Fields;
use crate::readers::json::Value;
use crate::text::Malformed;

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
    let document = if is_config { Document::of_config(top) } else { Document::of_manifest(top, fields)? };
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
            Entry { id, span: std::mem::replace(&mut start, next_start)..end, next_start }
        });
        (list_start, entries.collect())
    });
    Ok(lists.collect())
}

/// A manifest's entries, in their order in the file.
pub fn entries(bytes: &[u8], is_config: bool, fields: &Fields) -> Result<Vec<Entry>, Malformed> {
    let mut entries: Vec<Entry> =
        lists(bytes, is_config, fields)?.into_iter().flat_map(|(_, entries)| entries).collect();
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
    let is_going = |entry: &Entry| entry.id.as_deref().is_some_and(&goes);
    let mut cuts: Vec<Range<usize>> = Vec::new();
    for (list_start, entries) in lists(bytes, is_config, fields)? {
        let Some(mut previous_end) = list_start else {
            return Ok((!entries.iter().any(is_going)).then(|| bytes.to_vec()));
        };

        let mut follows_survivor = false;
        for (position, entry) in entries.iter().enumerate() {
            let Range { start, end } = entry.span;
            match (is_going(entry), follows_survivor) {
                (false, _) => follows_survivor = true,
                (true, true) => cuts.push(previous_end..end),
                (true, false) => cuts.push(start..if position + 1 == entries.len() { end } else { entry.next_start }),
            }
            previous_end = end;
        }
    }

    cuts.sort_by_key(|cut| cut.start);
    let mut kept = Vec::with_capacity(bytes.len());
    let mut from = 0;
    for cut in cuts {
        kept.extend_from_slice(&bytes[from..cut.start]);
        from = cut.end;
    }
    kept.extend_from_slice(&bytes[from..]);
    Ok(Some(kept))
}
