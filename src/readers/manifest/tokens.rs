//! Strings in a manifest that are no declared reference, and may still name an asset.

use crate::graph::{AssetId, Table};
use crate::paths;
use crate::readers::ENGINES;
use crate::store::{FileId, Name};

/// A token may be an id, an engine's own name, or a path from the manifest or from the root.
///
/// `owner_of` gives the entry that lists a file.
pub fn targets(
    table: &Table,
    manifest: FileId,
    token: Name,
    owner_of: impl Fn(FileId) -> Option<AssetId>,
) -> Vec<AssetId> {
    let mut targets: Vec<AssetId> = table
        .definitions
        .with_id(token)
        .into_iter()
        .chain(table.definitions.all(token))
        .collect();
    let text = table.text(token);
    if !targets.is_empty() || !text.iter().any(|byte| b"./".contains(byte)) {
        return targets;
    }

    targets.extend(
        ENGINES
            .iter()
            .filter_map(|reader| reader.spelling(text))
            .flat_map(|name| table.named(&name)),
    );
    for folder in [paths::folder(table.path(manifest)), b""] {
        let path = paths::typed(folder, text);
        let owner = || {
            let file = table.store.position(&table.inventory.files, &path).ok()? as FileId;
            table.origin(file).map(|origin| origin.asset).or_else(|| owner_of(file))
        };
        targets.extend(table.with_id(&path).or_else(owner));
    }
    targets
}
