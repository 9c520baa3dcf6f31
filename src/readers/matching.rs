//! Finds assets by what is only part of their path: a folder, a template, a file name or another letter case.

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::linker::{Linker, Origin};
use crate::graph::{AssetId, Kind, Missing, Strength, Traits};
use crate::paths;
use crate::store::FileId;

/// Stands for any text in a path template.
pub const WILDCARD: u8 = 0;

pub fn fits(template: &[u8], text: &[u8]) -> bool {
    let mut parts = template.split(|byte| *byte == WILDCARD);
    let Some(rest) = text.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(suffix) = parts.next_back() else { return rest.is_empty() };
    rest.strip_suffix(suffix)
        .and_then(|middle| parts.try_fold(middle, |rest, part| Some(&rest[rest.find(part)? + part.len()..])))
        .is_some()
}

impl Linker<'_> {
    /// The assets whose paths fit a template.
    pub fn matching(&self, template: &[u8]) -> Vec<AssetId> {
        let prefix = template.split(|byte| *byte == WILDCARD).next().unwrap_or_default();
        let files = self.graph.store.starting_with(&self.graph.inventory.files, prefix);
        let files = files.filter(|file| fits(&template[prefix.len()..], &self.graph.path(*file)[prefix.len()..]));
        files.filter_map(|file| self.graph.definitions.with_id(self.file(file).path)).collect()
    }

    pub fn beneath(&self, folder: &[u8]) -> Vec<AssetId> {
        self.matching(&[&paths::as_folder(folder), &[WILDCARD][..]].concat())
    }

    /// The assets in a folder itself. Its subfolders are stepped over, however much they hold.
    pub fn directly_in(&self, folder: &[u8]) -> Vec<AssetId> {
        let (store, files, folder) = (self.graph.store, &self.graph.inventory.files, paths::as_folder(folder));
        let (mut range, mut assets) = (store.starting_with(files, &folder), Vec::new());
        while let Some(file) = range.next() {
            let path = self.graph.path(file);
            match path[folder.len()..].find_byte(b'/') {
                Some(slash) => range.start = store.starting_with(files, &path[..=folder.len() + slash]).end,
                None => assets.extend(self.graph.definitions.with_id(self.file(file).path)),
            }
        }
        assets
    }

    /// The assets in sight of `origin` whose paths end with the whole segments of `tail`.
    pub fn ending_with(&mut self, tail: &[u8], origin: Origin) -> Vec<AssetId> {
        let graph = &self.graph;
        let index = self.files_by_name.get_or_insert_with(|| {
            let mut index: HashMap<&[u8], Vec<FileId>> = HashMap::default();
            for asset in graph.assets.iter().filter(|asset| !asset.traits.intersects(Traits::KEPT | Traits::ROOT)) {
                index.entry(paths::file_name(graph.path(asset.site.file))).or_default().push(asset.site.file);
            }
            index
        });
        let project = graph.asset(origin.asset).project;
        let fits = |file: &&FileId| {
            let head = graph.path(**file).strip_suffix(tail);
            head.is_some_and(|head| head.is_empty() || head.ends_with(b"/"))
                && graph.sees(project, graph.file(**file).project)
        };
        index
            .get(paths::file_name(tail))
            .into_iter()
            .flatten()
            .filter(fits)
            .filter_map(|file| graph.definitions.with_id(graph.file(*file).path))
            .collect()
    }

    /// Windows and macOS load a file whose path is written in the wrong letter case, so it must not look unused.
    pub(super) fn keep_other_case(&mut self) {
        static OTHER_CASE: Kind = Kind::new("other-case", Strength::Guess).unreported();
        static NEEDED_IN_OTHER_CASE: Kind = Kind::new("other-case", Strength::Guess).unreported().firm();
        let graph = &self.graph;
        let mut wanted: HashMap<Vec<u8>, Vec<Missing>> = HashMap::default();
        for missing in graph.missing.iter().filter(|missing| missing.path.is_some()) {
            wanted.entry(graph.text(missing.path).to_ascii_lowercase()).or_default().push(*missing);
        }
        if wanted.is_empty() {
            return;
        }
        let outline = |path: &[u8]| (path.len(), paths::without_extension(path).last().map(u8::to_ascii_lowercase));
        let outlines: HashSet<_> = wanted.keys().map(|path| outline(path)).collect();
        for asset in graph.asset_ids() {
            let id = self.graph.id(asset);
            for missing in outlines
                .contains(&outline(id))
                .then(|| wanted.get(&id.to_ascii_lowercase()))
                .into_iter()
                .flatten()
                .flatten()
            {
                let kind = if missing.kind.can_be_dismissed() { &OTHER_CASE } else { &NEEDED_IN_OTHER_CASE };
                self.guess(Origin { asset: missing.from, site: missing.site }, asset, kind, missing.written);
            }
        }
    }
}
