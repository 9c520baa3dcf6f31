//! The second search. It shares no parser with the readers: it looks for the bytes of each asset's names everywhere.

mod boundaries;
mod dictionary;
mod matcher;
mod meaning;
mod packed;
mod skipped;
mod views;

use std::io::Read;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use bstr::BString;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Options;
use super::sight::{Obstruction, Unseen};
use super::territory::Territory;
use crate::graph::{AssetId, Group, NONE, Traits};
use crate::paths;
use crate::progress::Progress;
use crate::readers::manifest;
use crate::snapshot::{Checkout, Content, LfsPolicy, Listing, Pointer};
use crate::store::{FileId, ProjectId, Role};
use dictionary::Dictionary;
use meaning::Scan;
pub use skipped::is_our_output;

/// A name of some assets, found in a file.
pub struct Sighting {
    pub path: BString,
    /// The asset with which that part of the file would go, or `NONE`.
    pub owner: AssetId,
    /// 0 in a binary file.
    pub line: u32,
    pub text: BString,
    /// The text is only the start of its targets' paths.
    pub is_prefix: bool,
    pub targets: Group,
}

#[derive(Default)]
pub struct Found {
    pub sightings: Vec<Sighting>,
    pub unseen: Vec<Unseen>,
    /// Each link with its target.
    pub links: Vec<(BString, BString)>,
    /// Sightings of stems that count only where code appends the extension beside each.
    stems: Vec<(Sighting, dictionary::TermId)>,
    /// Where a bare extension was found.
    extensions: Vec<(ProjectId, dictionary::TermId)>,
}

impl Found {
    fn join(mut self, other: Self) -> Self {
        self.sightings.extend(other.sightings);
        self.unseen.extend(other.unseen);
        self.links.extend(other.links);
        self.stems.extend(other.stems);
        self.extensions.extend(other.extensions);
        self
    }

    fn unseen(source: &Source, obstruction: Obstruction) -> Self {
        Self {
            unseen: vec![Unseen {
                path: source.path.into(),
                owner: source.owner,
                obstruction,
            }],
            ..Self::default()
        }
    }
}

/// A file that is searched.
#[derive(Clone, Copy)]
struct Source<'s> {
    path: &'s [u8],
    /// `None` if it is not in the snapshot.
    file: Option<FileId>,
    owner: AssetId,
    /// Whether a reader has had these very bytes, and so has followed the folders that they name.
    is_read: bool,
}

struct Search<'s> {
    territory: &'s Territory<'s>,
    options: &'s Options<'s>,
    dictionary: Dictionary,
    /// For each file, the one asset that it goes with, or `NONE`.
    owners: Vec<AssetId>,
    groups: Mutex<HashSet<Group>>,
}

/// Looks for the names of the assets in `open`, which is sorted.
pub fn run(territory: &Territory, open: &[AssetId], options: &Options) -> Result<Found> {
    if open.is_empty() {
        return Ok(Found::default());
    }
    let (graph, is_cache) = (territory.graph, territory.cache_test()?);
    // A package may have a folder of its own that is named like a cache.
    let is_read = |path: &[u8]| graph.file_at(path).is_some_and(|file| file.record != 0);
    let is_skipped = |path: &[u8]| skipped::is_skipped(graph, path) || is_cache(path) && !is_read(path);
    let progress = Progress::new("Searching for names", graph.inventory.files.len());

    let mut found = std::thread::scope(|scope| -> Result<Found> {
        // Listing the disk is mostly waiting, so it runs beside the search of the snapshot.
        let on_disk = options.checkout.as_ref().map(|checkout| {
            scope.spawn(|| {
                let is_tracked = |path: &[u8]| {
                    graph
                        .file_at(path)
                        .is_some_and(|file| !file.role.intersects(Role::OPAQUE))
                };
                let mut listing =
                    checkout.list(|path, is_folder| is_folder && is_cache(path) || !is_folder && is_tracked(path));
                listing.files.extend(checkout.edited()?);
                listing.files.retain(|path| !is_skipped(path));
                anyhow::Ok(listing)
            })
        });

        let search = Search {
            territory,
            options,
            dictionary: Dictionary::new(territory, open)?,
            owners: owners(territory),
            groups: Mutex::default(),
        };
        let tracked = (0..graph.inventory.files.len() as FileId)
            .into_par_iter()
            .with_max_len(32)
            .map(|file| {
                progress.advance(1);
                if is_skipped(graph.path(file)) && !graph.file(file).role.contains(Role::SYMLINK) {
                    Ok(Found::default())
                } else {
                    search.tracked(file)
                }
            });
        let mut found = tracked.try_reduce(Found::default, |one, other| Ok(one.join(other)))?;

        if let Some((checkout, listing)) = options.checkout.as_ref().zip(on_disk) {
            let listing = listing
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            found = found.join(search.checkout(checkout, listing, &progress));
        }
        search.settle_stems(&mut found);
        Ok(found)
    })?;

    found
        .sightings
        .sort_by(|left, right| (&left.path, left.line).cmp(&(&right.path, right.line)));
    found.links.sort();
    found.links.dedup();
    Ok(found)
}

fn owners(territory: &Territory) -> Vec<AssetId> {
    let graph = territory.graph;
    let mut owners = vec![None; graph.inventory.files.len()];
    for asset in graph.asset_ids() {
        for file in graph.files_of(asset) {
            // A file that two assets own is taken to stay.
            let owner = &mut owners[file as usize];
            *owner = Some(if owner.is_some_and(|other| other != asset) {
                NONE
            } else {
                asset
            });
        }
    }
    owners.into_iter().map(|owner| owner.unwrap_or(NONE)).collect()
}

impl Search<'_> {
    /// Many files may name the same many assets, and share one list of them.
    fn group(&self, assets: Vec<AssetId>) -> Group {
        let group = Group::from(assets);
        if group.len() <= 1 {
            return group;
        }
        let mut groups = self.groups.lock().unwrap_or_else(PoisonError::into_inner);
        groups.get(&group).cloned().unwrap_or_else(|| {
            groups.insert(group.clone());
            group
        })
    }

    fn tracked(&self, file: FileId) -> Result<Found> {
        let graph = self.territory.graph;
        let state = graph.file(file);
        let is_read = state.record != 0 && !state.role.contains(Role::NOTED);
        let source = Source {
            path: graph.path(file),
            file: Some(file),
            owner: self.owners[file as usize],
            is_read,
        };
        if state.role.contains(Role::SUBMODULE) {
            return Ok(Found::default());
        }

        let obstruction = match self
            .options
            .blobs
            .read(graph.store.entry(state).id, None, LfsPolicy::Required)
        {
            Ok(Content::Plain(target)) if state.role.contains(Role::SYMLINK) => return Ok(self.link(&source, &target)),
            // A link that is not staged is known from the disk alone.
            _ if state.role.contains(Role::SYMLINK) => return Ok(Found::default()),
            Ok(Content::Plain(bytes) | Content::FromLfs(bytes)) => return Ok(self.content(&source, &bytes)),
            Ok(Content::Pointer(_)) => Obstruction::NotInLfsStore,
            Ok(Content::Absent | Content::TooLarge) => Obstruction::NotInClone,
            Err(error) => return Err(error),
        };

        // The checkout can still have what the clone has pruned.
        let on_disk = self
            .options
            .checkout
            .as_ref()
            .and_then(|checkout| self.on_disk(checkout, &source).ok());
        Ok(on_disk
            .filter(|found| found.unseen.is_empty())
            .unwrap_or_else(|| Found::unseen(&source, obstruction)))
    }

    fn link(&self, link: &Source, written: &[u8]) -> Found {
        let target = paths::join(paths::folder(link.path), written);
        let leaves = written.starts_with(b"/") || paths::leaves_root(&target);
        match &self.options.checkout {
            _ if !leaves && !link.path.starts_with(&paths::as_folder(&target)) => Found {
                links: vec![(link.path.into(), target)],
                ..Found::default()
            },
            None if leaves => Found::unseen(link, Obstruction::NeedsCheckout),
            Some(checkout) if leaves && !checkout.on_disk(link.path).exists() => {
                Found::unseen(link, Obstruction::Unreadable)
            }
            _ => Found::default(),
        }
    }

    fn checkout(&self, checkout: &Checkout, listing: Listing, progress: &Progress) -> Found {
        let graph = self.territory.graph;
        progress.add_files(listing.files.len());

        let search = |path: &BString| {
            progress.advance(1);
            let file = graph
                .store
                .position(&graph.inventory.files, path)
                .ok()
                .map(|file| file as FileId);
            let owner = file.map_or_else(|| self.owner_of_sidecar(path), |file| self.owners[file as usize]);
            let source = Source {
                path,
                file,
                owner,
                is_read: false,
            };
            match self.on_disk(checkout, &source) {
                Ok(found) => found,
                Err(_) if !checkout.on_disk(path).is_file() => Found::default(),
                Err(_) => Found::unseen(&source, Obstruction::Unreadable),
            }
        };
        let mut found = listing
            .files
            .par_iter()
            .with_max_len(8)
            .map(search)
            .reduce(Found::default, Found::join);

        // A stray link that leads nowhere, such as an editor's lock, hides nothing.
        let closed = listing
            .unreadable
            .into_iter()
            .filter(|path| checkout.on_disk(path).exists());
        found.unseen.extend(closed.map(|path| Unseen {
            path,
            owner: NONE,
            obstruction: Obstruction::Unreadable,
        }));
        found.links.extend(listing.links);
        found
    }

    /// A sidecar that git ignores names its own asset, and is of no use without it.
    fn owner_of_sidecar(&self, path: &[u8]) -> AssetId {
        let asset = skipped::asset_of_sidecar(path).and_then(|asset| self.territory.graph.with_id(asset));
        asset.unwrap_or(NONE)
    }

    fn on_disk(&self, checkout: &Checkout, source: &Source) -> std::io::Result<Found> {
        /// A larger file is searched piece by piece.
        const READ_WHOLE: u64 = 64 << 20;

        let mut file = std::fs::File::open(checkout.on_disk(source.path))?;
        if file.metadata()?.len() > READ_WHOLE {
            let mut scan = Scan::new(self, *source);
            views::each_piece(file, |piece, line| scan.bytes(piece, line))?;
            return Ok(scan.found);
        }

        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(match Pointer::parse(&bytes) {
            // The snapshot's own pointer has been followed already.
            Some(_) if source.file.is_some() && !source.is_read && self.is_in_lfs_store(source) => Found::default(),
            Some(_) => Found::unseen(source, Obstruction::PointerOnDisk),
            None if source.file.is_none() && skipped::is_our_output(&bytes) => Found::default(),
            None => self.content(source, &bytes),
        })
    }

    fn is_in_lfs_store(&self, source: &Source) -> bool {
        let graph = self.territory.graph;
        source
            .file
            .is_some_and(|file| self.options.blobs.can_restore(graph.store.entry(graph.file(file)).id))
    }

    fn content(&self, source: &Source, bytes: &[u8]) -> Found {
        let graph = self.territory.graph;
        let role = source.file.map_or(Role::empty(), |file| graph.file(file).role);
        if role.intersects(Role::CONFIG | Role::MANIFEST) && !role.contains(Role::EXCLUDED) {
            return self.manifest(source, bytes, role.contains(Role::CONFIG));
        }

        let mut scan = Scan::new(self, *source);
        if !skipped::is_our_page(bytes) {
            scan.bytes(bytes, 1);
            packed::each_piece(bytes, |piece| scan.bytes(piece, 0));
        }
        scan.found
    }

    /// Each entry goes or stays with its own asset. The rest of the config only talks about assets.
    fn manifest(&self, source: &Source, bytes: &[u8], is_config: bool) -> Found {
        let graph = self.territory.graph;
        let bytes = &*crate::text::by_its_mark(bytes);
        let entries = manifest::entries(bytes, is_config, &graph.inventory.config.settings.fields).unwrap_or_default();
        let declared = |id: &str| {
            graph
                .with_id(id.as_bytes())
                .filter(|asset| graph.has_traits(*asset, Traits::DECLARED))
        };

        let (mut scan, mut lines, mut done) = (Scan::new(self, *source), crate::text::Lines::new(bytes), 0);
        for entry in entries {
            if !is_config {
                scan.part(
                    NONE,
                    &bytes[done.min(entry.span.start)..entry.span.start],
                    lines.at(done),
                );
            }
            let owner = entry.id.as_deref().and_then(declared).unwrap_or(NONE);
            scan.part(owner, &bytes[entry.span.clone()], lines.at(entry.span.start));
            done = entry.span.end;
        }
        if !is_config {
            scan.part(NONE, &bytes[done..], lines.at(done));
        }
        scan.found
    }

    /// Keeps the stems of the kinds to which some file appends an extension.
    fn settle_stems(&self, found: &mut Found) {
        let mut homes: HashMap<_, Vec<ProjectId>> = HashMap::default();
        for (home, extension) in std::mem::take(&mut found.extensions) {
            let homes = homes.entry(extension).or_default();
            homes.extend(Some(home).filter(|home| !homes.contains(home)));
        }

        for (mut sighting, extension) in std::mem::take(&mut found.stems) {
            let is_completed = |target: &AssetId| {
                let project = self.territory.graph.asset(*target).project;
                homes
                    .get(&extension)
                    .into_iter()
                    .flatten()
                    .any(|home| self.territory.can_name(*home, project))
            };
            sighting.targets = self.group(sighting.targets.iter().copied().filter(is_completed).collect());
            found
                .sightings
                .extend(Some(sighting).filter(|sighting| !sighting.targets.is_empty()));
        }
    }
}
