//! Removes assets from a manifest and leaves every other byte as it was.

use std::ops::Range;

use bstr::ByteSlice;

use super::extract::Document;
use crate::config::Fields;
use crate::readers::json::Value;
use crate::text::Malformed;

/// `None` if the file is one asset, and that one goes.
pub fn without_assets(
    bytes: &[u8],
    is_config: bool,
    fields: &Fields,
    goes: impl Fn(&str) -> bool,
) -> Result<Option<Vec<u8>>, Malformed> {
    let top = Value::parse(bytes)?;
    let document = if is_config { Document::of_config(top) } else { Document::of_manifest(top, fields)? };
    let standard = Fields::default();
    let fields = &[fields, &standard][..if is_config { 2 } else { 1 }];
    let span = |value: Value| {
        let start = value.0.as_ptr().addr() - bytes.as_ptr().addr();
        start..start + value.0.len()
    };
    let mut cuts: Vec<Range<usize>> = Vec::new();
    for (holder, assets) in &document.groups {
        let going: Vec<bool> = assets
            .iter()
            .map(|asset| asset.id(&asset.value.members(), fields).is_some_and(|(id, _)| goes(&id)))
            .collect();
        let Some(holder) = holder else {
            return Ok((!going.contains(&true)).then(|| bytes.to_vec()));
        };
        // Each entry starts just after the bracket or comma before it, so a member's key goes with it.
        let mut start = span(*holder).start + 1;
        let mut previous_end = start;
        let mut follows_survivor = false;
        for (position, asset) in assets.iter().enumerate() {
            let end = span(asset.value).end;
            let next_start = end + bytes[end..].find_byteset(",]}").unwrap_or(0) + 1;
            match (going[position], follows_survivor) {
                (false, _) => follows_survivor = true,
                (true, true) => cuts.push(previous_end..end),
                (true, false) => cuts.push(start..if position + 1 == assets.len() { end } else { next_start }),
            }
            (start, previous_end) = (next_start, end);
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
