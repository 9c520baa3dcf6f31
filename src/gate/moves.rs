//! Follows assets that moved, so that their old faults do not become new.

use std::cell::{Cell, OnceCell, RefCell};

use foldhash::HashMap;

use super::renamed_ids::renamed_ids;
use crate::graph::Space;
use crate::paths::{self, Extension};
use crate::rules::{Finding, Snapshots};
use crate::snapshot::{Blobs, Content, FILE_LIMIT, LfsPolicy, ObjectId};
use crate::store::{FileId, Name, hash_of};

/// Like git's rename limit: past it, only unchanged content and unchanged names are followed.
const MOST_COMPARISONS: usize = 200_000;

/// The bytes that a file spends on each distinct line.
type Lines = HashMap<u64, usize>;

pub struct Moves<'m> {
    snapshots: Snapshots<'m>,
    blobs: &'m Blobs<'m>,
    findings: &'m [Finding<'m>],
    arrivals: OnceCell<Arrivals<'m>>,
    renamed_ids: OnceCell<HashMap<Name, Name>>,
    known: RefCell<HashMap<String, Option<FileId>>>,
    comparisons: Cell<usize>,
}

/// The files with findings that some earlier snapshot lacks. Only they can matter.
#[derive(Default)]
struct Arrivals<'m> {
    files: Vec<(FileId, OnceCell<Lines>)>,
    by_content: HashMap<ObjectId, Vec<usize>>,
    by_name: HashMap<&'m [u8], Vec<usize>>,
}

impl<'m> Moves<'m> {
    pub fn new(snapshots: Snapshots<'m>, blobs: &'m Blobs<'m>, findings: &'m [Finding<'m>]) -> Self {
        Self {
            snapshots,
            blobs,
            findings,
            arrivals: OnceCell::new(),
            renamed_ids: OnceCell::new(),
            known: RefCell::default(),
            comparisons: Cell::new(0),
        }
    }

    /// `None` if the asset stayed, or is gone.
    pub fn new_id(&self, id: &str, identity: &str) -> Option<String> {
        let graph = self.snapshots.graph;
        let in_place = graph.with_id(id.as_bytes());
        if in_place.is_some_and(|asset| identity.is_empty() || graph.text(graph.asset(asset).identity) == identity) {
            return None;
        }
        if let Some(owner) = self.owner_of(identity, id) {
            return Some(graph.id(owner).to_string());
        }
        if in_place.is_some() || graph.file_at(id.as_bytes()).is_some() {
            return None;
        }
        let renamed_ids = self
            .renamed_ids
            .get_or_init(|| renamed_ids(self.snapshots, self.findings));
        if let Some(new) = renamed_ids.get(&graph.store.names.find(id.as_bytes())) {
            return Some(graph.text(*new).to_string());
        }
        let renamed = *self
            .known
            .borrow_mut()
            .entry(id.into())
            .or_insert_with(|| self.renamed(id.as_bytes()));
        renamed.map(|file| graph.path(file).to_string())
    }

    /// Sibling projects repeat identities, so the old path says which project is meant.
    fn owner_of(&self, identity: &str, old_path: &str) -> Option<u32> {
        let graph = self.snapshots.graph;
        let symbol = Space::IDENTITY.of(graph.store.names.find(identity.as_bytes()));
        let projects = (0..).zip(graph.inventory.projects.iter()).skip(1);
        let around = projects.filter(|(_, project)| old_path.as_bytes().starts_with(&project.root));
        match around.max_by_key(|(_, project)| project.root.len()) {
            Some((project, _)) => graph.resolve(symbol, project),
            None => graph.definitions.owners(symbol).last(),
        }
    }

    fn renamed(&self, old_path: &[u8]) -> Option<FileId> {
        let graph = self.snapshots.graph;
        let old = self
            .snapshots
            .pasts
            .iter()
            .find_map(|past| past.graph.file_at(old_path))?;
        let old = graph.store.entry(old).id;
        let arrivals = self.arrivals.get_or_init(|| self.arrivals());
        let namesakes = arrivals
            .by_name
            .get(paths::file_name(old_path))
            .map_or(&[][..], Vec::as_slice);
        if let Some(copies) = arrivals.by_content.get(&old) {
            let is_namesake = |copy: &&usize| namesakes.binary_search(copy).is_ok();
            return copies
                .iter()
                .find(is_namesake)
                .or(copies.first())
                .map(|copy| arrivals.files[*copy].0);
        }
        let old_lines = self.lines(old);
        let best = |candidates: &mut dyn Iterator<Item = &(FileId, OnceCell<Lines>)>| {
            let scored = candidates.map(|(file, lines)| {
                self.comparisons.set(self.comparisons.get() + 1);
                (
                    similarity(
                        &old_lines,
                        lines.get_or_init(|| self.lines(graph.store.entry(graph.file(*file)).id)),
                    ),
                    *file,
                )
            });
            scored.filter(|(percent, _)| *percent >= 50).max().map(|(_, file)| file)
        };
        best(&mut namesakes.iter().map(|namesake| &arrivals.files[*namesake])).or_else(|| {
            let affordable = arrivals
                .files
                .iter()
                .take(MOST_COMPARISONS.saturating_sub(self.comparisons.get()));
            best(&mut affordable.filter(|(file, _)| Extension::of(graph.path(*file)) == Extension::of(old_path)))
        })
    }

    fn arrivals(&self) -> Arrivals<'m> {
        let graph = self.snapshots.graph;
        let other_ends = self.findings.iter().filter_map(|finding| graph.with_id(finding.to.id));
        let assets = self
            .findings
            .iter()
            .filter_map(|finding| graph.with_id(finding.from.id))
            .chain(other_ends);
        let mut files: Vec<FileId> = assets.map(|asset| graph.asset(asset).site.file).collect();
        files.extend(self.findings.iter().map(|finding| finding.site.file));
        files.sort_unstable();
        files.dedup();
        files.retain(|file| {
            self.snapshots
                .pasts
                .iter()
                .any(|past| past.graph.file_at(graph.path(*file)).is_none())
        });
        let mut arrivals = Arrivals::default();
        for (position, file) in files.into_iter().enumerate() {
            arrivals.files.push((file, OnceCell::new()));
            arrivals
                .by_content
                .entry(graph.store.entry(graph.file(file)).id)
                .or_default()
                .push(position);
            arrivals
                .by_name
                .entry(paths::file_name(graph.path(file)))
                .or_default()
                .push(position);
        }
        arrivals
    }

    fn lines(&self, id: ObjectId) -> Lines {
        let mut lines = Lines::default();
        if let Ok(Content::Plain(bytes) | Content::FromLfs(bytes)) =
            self.blobs.read(id, Some(FILE_LIMIT), LfsPolicy::Optional)
        {
            // Cutting at zeros too keeps a binary file's pieces the same when a longer name shifts them.
            for piece in bytes
                .split(|byte| b"\r\n\0".contains(byte))
                .flat_map(|line| line.chunks(64))
            {
                *lines.entry(hash_of(piece)).or_default() += piece.len();
            }
        }
        lines
    }
}

/// The share of the larger file that both hold, in percent.
fn similarity(old: &Lines, new: &Lines) -> usize {
    let shared: usize = old
        .iter()
        .filter_map(|(line, bytes)| Some(*bytes.min(new.get(line)?)))
        .sum();
    let larger = old.values().sum::<usize>().max(new.values().sum());
    (shared * 100).checked_div(larger).unwrap_or(0)
}
