//! Finds assets by what is only part of their path: a folder, a template or a file name.
//!
//! Each answer depends on the frozen table alone. The indexes behind them are built once enough is asked.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bstr::ByteSlice;
use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::template::{WILDCARD, fits, prefix_of};
use crate::graph::{AssetId, Group, Table, Traits};
use crate::paths;
use crate::store::{ProjectId, hash_of};

/// An index costs about as much as this many passes over all assets.
const PASSES_BEFORE_INDEXING: usize = 8;

type GroupKey = (u64, u64);

pub struct Index<'t> {
    pub(super) table: &'t Table<'t>,
    /// Each asset's, side by side. Every reference looks at its target's, and resolving is bound by memory.
    pub(super) traits: Vec<Traits>,
    groups: Mutex<HashMap<GroupKey, Arc<OnceLock<Group>>>>,
    /// How many assets searches have looked at one by one.
    scanned: AtomicUsize,
    by_file_name: OnceLock<HashMap<(u64, ProjectId), Vec<AssetId>>>,
    by_segment: OnceLock<HashMap<u64, Vec<AssetId>>>,
    by_id: OnceLock<Vec<AssetId>>,
    by_reversed_id: OnceLock<Vec<AssetId>>,
}

impl<'t> Index<'t> {
    pub fn new(table: &'t Table<'t>) -> Self {
        let (groups, scanned, by_file_name, by_segment, by_id, by_reversed_id) = Default::default();
        Self {
            table,
            traits: table.assets.iter().map(|asset| asset.traits).collect(),
            groups,
            scanned,
            by_file_name,
            by_segment,
            by_id,
            by_reversed_id,
        }
    }

    pub(super) fn group(&self, key: impl Hash, find: impl FnOnce() -> Vec<AssetId>) -> Group {
        // Two hashes, since equal keys are taken for granted.
        let key = (hash_of(&key), FixedState::with_seed(1).hash_one(&key));
        let slot = self
            .groups
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        slot.get_or_init(|| find().into()).clone()
    }

    /// The files' own assets whose paths fit a template, in path order.
    pub fn matching(&self, template: &[u8]) -> Vec<AssetId> {
        let (table, prefix) = (self.table, prefix_of(template));
        let files = table.files_starting_with(prefix);

        let is_selective = template.len() > prefix.len() + 1;
        if is_selective
            && files.len() > 64
            && self.is_worth_indexing(files.len())
            && let Some(mut assets) = self.fitting(template, Some(files.len()))
        {
            assets.retain(|asset| table.file_at(table.id(*asset)).is_some());
            table.sort_by_id(&mut assets);
            return assets;
        }

        let files = files.filter(|file| fits(&template[prefix.len()..], &table.path(*file)[prefix.len()..]));
        files
            .filter_map(|file| table.definitions.with_id(table.file(file).path))
            .collect()
    }

    /// All assets whose ids fit a template, with or without a file, in their own order.
    pub fn ids_matching(&self, template: &[u8]) -> Vec<AssetId> {
        let table = self.table;
        let indexed = self
            .is_worth_indexing(table.assets.len())
            .then(|| self.fitting(template, None))
            .flatten();
        let mut assets = indexed.unwrap_or_else(|| {
            table
                .asset_ids()
                .filter(|asset| fits(template, table.id(*asset)))
                .collect()
        });
        assets.sort_unstable();
        assets
    }

    fn is_worth_indexing(&self, to_scan: usize) -> bool {
        self.scanned.fetch_add(to_scan, Ordering::Relaxed) > self.table.assets.len() * PASSES_BEFORE_INDEXING
    }

    /// Looks only at the fewest candidates that the template's start, its end or one of its whole segments leaves.
    fn fitting(&self, template: &[u8], to_beat: Option<usize>) -> Option<Vec<AssetId>> {
        let table = self.table;
        let sorted = |order: fn(&[u8], &[u8]) -> std::cmp::Ordering| {
            let mut assets: Vec<AssetId> = table.asset_ids().collect();
            assets.sort_by(|left, right| order(table.id(*left), table.id(*right)));
            assets
        };
        let backwards = |left: &[u8], right: &[u8]| left.iter().rev().cmp(right.iter().rev());

        let mut lists: Vec<&[AssetId]> = Vec::new();
        let (prefix, suffix) = (prefix_of(template), template.rsplit(|byte| *byte == WILDCARD).next()?);
        if to_beat.is_none() {
            let all = self.by_id.get_or_init(|| sorted(Ord::cmp));
            let rest = &all[all.partition_point(|asset| **table.id(*asset) < *prefix)..];
            lists.push(&rest[..rest.partition_point(|asset| table.id(*asset).starts_with(prefix))]);
        }
        if !suffix.is_empty() {
            let all = self.by_reversed_id.get_or_init(|| sorted(backwards));
            let rest = &all[all.partition_point(|asset| backwards(table.id(*asset), suffix).is_lt())..];
            lists.push(&rest[..rest.partition_point(|asset| table.id(*asset).ends_with(suffix))]);
        }
        let segments = template[prefix.len()..]
            .split_str("/")
            .filter(|segment| !segment.is_empty() && !segment.contains(&WILDCARD));
        lists.extend(segments.map(|segment| self.with_segment(segment)));

        let fewest = lists
            .into_iter()
            .min_by_key(|list| list.len())
            .filter(|list| to_beat.is_none_or(|most| list.len() < most))?;
        Some(
            fewest
                .iter()
                .copied()
                .filter(|asset| fits(template, table.id(*asset)))
                .collect(),
        )
    }

    /// The assets with a folder or a file of this name in their ids, in their own order. Rarely, a few more.
    pub fn with_segment(&self, segment: &[u8]) -> &[AssetId] {
        let by_segment = self.by_segment.get_or_init(|| {
            let mut index: HashMap<u64, Vec<AssetId>> = HashMap::default();
            for asset in self.table.asset_ids() {
                for segment in self.table.id(asset).split(|byte| *byte == b'/') {
                    let assets = index.entry(hash_of(segment)).or_default();
                    assets.extend(Some(asset).filter(|asset| assets.last() != Some(asset)));
                }
            }
            index
        });
        by_segment.get(&hash_of(segment)).map_or(&[], Vec::as_slice)
    }

    pub fn beneath(&self, folder: &[u8]) -> Vec<AssetId> {
        self.matching(&[&paths::as_folder(folder), &[WILDCARD][..]].concat())
    }

    /// The assets in a folder itself. Its subfolders are stepped over, however much they hold.
    pub fn directly_in(&self, folder: &[u8]) -> Vec<AssetId> {
        let (table, folder) = (self.table, paths::as_folder(folder));
        let (mut range, mut assets) = (table.files_starting_with(&folder), Vec::new());
        while let Some(file) = range.next() {
            let path = table.path(file);
            match path[folder.len()..].find_byte(b'/') {
                Some(slash) => range.start = table.files_starting_with(&path[..=folder.len() + slash]).end,
                None => assets.extend(table.definitions.with_id(table.file(file).path)),
            }
        }
        assets
    }

    /// The assets in sight of a project that could be deleted, and whose paths end with the whole segments of `tail`.
    pub fn ending_with(&self, tail: &[u8], project: ProjectId) -> Vec<AssetId> {
        let table = self.table;
        let by_file_name = self.by_file_name.get_or_init(|| {
            let mut index: HashMap<(u64, ProjectId), Vec<AssetId>> = HashMap::default();
            for (id, asset) in (0..).zip(&table.assets) {
                if !asset.traits.intersects(Traits::KEPT | Traits::ROOT | Traits::DECLARED) {
                    index
                        .entry((hash_of(paths::file_name(table.id(id))), asset.project))
                        .or_default()
                        .push(id);
                }
            }
            index
        });

        let name = hash_of(paths::file_name(tail));
        let namesakes = table
            .projects_in_sight(project)
            .filter_map(|project| by_file_name.get(&(name, project)));
        let fits = |asset: &AssetId| {
            table
                .id(*asset)
                .strip_suffix(tail)
                .is_some_and(|head| head.is_empty() || head.ends_with(b"/"))
        };
        namesakes.flatten().copied().filter(fits).collect()
    }
}
