//! What a cleanup removes, and the proof that it is safe.

use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use bstr::BString;
use foldhash::{HashMap, HashSet};

use crate::assemble;
use crate::cleanup::Proof;
use crate::config::Levels;
use crate::gate::reports::Reports;
use crate::gate::{Subject, Verdict};
use crate::graph::{AssetId, FaultKind, Graph, NONE, Reach, Traits};
use crate::load::Loader;
use crate::output::Explainer;
use crate::readers::manifest;
use crate::rules::{Detail, Finding, Past, Rule, Snapshots, Status};
use crate::snapshot::Change;
use crate::store::{FileId, Inventory, Role};

/// The snapshots, beside the one that is cleaned, that can save an asset.
pub struct Others<'o> {
    pub head: &'o Inventory,
    pub worktree: &'o Inventory,
    /// Files whose changes `git status` would not show.
    pub unwatched: HashSet<BString>,
}

pub struct Plan {
    pub removed: Vec<BString>,
    /// Manifests, with their new content.
    pub rewritten: Vec<(BString, Vec<u8>)>,
    pub total: String,
}

/// Candidates that stay, each with the reason.
type Spared = Vec<(AssetId, &'static str)>;

impl Plan {
    /// Also gives, for each asset, whether it goes.
    pub fn new(
        loader: &Loader,
        proof: &Proof,
        on_disk: Option<&Graph>,
        others: &Others,
        is_wanted: impl Fn(AssetId) -> bool,
    ) -> Result<(Self, Vec<bool>, Spared)> {
        let graph = proof.graph;
        let mut goes = vec![false; graph.assets.len()];
        let mut spared = Spared::new();
        let mut obstacles = HashMap::default();
        let mut obstacle = |file| {
            *obstacles
                .entry(file)
                .or_insert_with(|| others.obstacle(loader, graph, file))
        };
        for asset in proof.unused().into_iter().filter(|asset| is_wanted(*asset)) {
            let is_used_on_disk = on_disk.is_some_and(|disk| {
                disk.with_id(graph.id(asset))
                    .is_some_and(|own| disk.reach(own) != Reach::Unreachable)
            });
            let mut files = graph.files_of(asset).chain([graph.asset(asset).site.file]);
            match is_used_on_disk
                .then_some("a file that is not staged uses it")
                .or_else(|| files.find_map(&mut obstacle))
            {
                Some(why) => spared.push((asset, why)),
                None => goes[asset as usize] = true,
            }
        }
        // What stays must keep all that it refers to, in the index and on disk.
        let mut newly_spared = 1;
        while newly_spared > 0 {
            let before = spared.len();
            let mut needed = proof.holds.closure(graph, |asset| !goes[asset as usize]);
            if let Some(view) = on_disk {
                let own = |asset| {
                    graph
                        .definitions
                        .with_id(view.asset(asset).id)
                        .filter(|own| goes[*own as usize])
                };
                let staying = view.asset_ids().filter(|asset| own(*asset).is_none());
                let on_disk = view.all_needed_by(staying);
                needed.extend(on_disk.into_iter().filter_map(own));
            }

            needed.retain(|asset| std::mem::take(&mut goes[*asset as usize]));
            spared.extend(
                needed
                    .into_iter()
                    .map(|asset| (asset, "an asset that stays refers to it")),
            );
            newly_spared = if on_disk.is_some() { spared.len() - before } else { 0 };
        }
        Ok((Self::of(loader, graph, on_disk, others, &goes)?, goes, spared))
    }

    fn of(loader: &Loader, graph: &Graph, on_disk: Option<&Graph>, others: &Others, goes: &[bool]) -> Result<Self> {
        let going = || graph.asset_ids().filter(|asset| goes[*asset as usize]);
        let ids: HashSet<&[u8]> = going().map(|asset| &**graph.id(asset)).collect();
        // Two manifest entries can own one file.
        let shared = [graph].into_iter().chain(on_disk).flat_map(|view| {
            view.links
                .owned
                .iter()
                .filter(|(owner, _)| !ids.contains(&**view.id(*owner)))
                .map(|(_, file)| view.file(*file).path)
        });
        let shared: HashSet<_> = shared.collect();
        let is_free = |file: &FileId| {
            let state = graph.file(*file);
            !shared.contains(&state.path)
                && !state
                    .role
                    .intersects(Role::CONFIG | Role::MANIFEST | Role::MARKER | Role::EXCLUDED)
        };
        let mut files: Vec<FileId> = going()
            .flat_map(|asset| graph.files_of(asset))
            .filter(is_free)
            .collect();
        let mut manifests: Vec<FileId> = going()
            .filter(|asset| graph.has_traits(*asset, Traits::DECLARED))
            .map(|asset| graph.asset(asset).site.file)
            .collect();
        manifests.dedup();
        let mut rewritten = Vec::new();
        for file in manifests {
            let (path, state) = (graph.path(file), graph.file(file));
            let bytes = loader.blobs.require(graph.store.entry(state).id, path)?;
            let fields = &graph.inventory.config.settings.fields;
            let edited = manifest::without_assets(&bytes, state.role.contains(Role::CONFIG), fields, |id| {
                ids.contains(id.as_bytes())
            });
            match edited.map_err(|error| anyhow!("{path} cannot be edited: {}", error.message))? {
                Some(content) => rewritten.push((path.into(), content)),
                None => files.push(file),
            }
        }
        files.sort_unstable();
        files.dedup();
        add_emptied_folders(graph, on_disk, &mut files, |meta| {
            others.obstacle(loader, graph, meta).is_none()
        });
        Ok(Self {
            removed: files.into_iter().map(|file| graph.path(file).into()).collect(),
            rewritten,
            total: String::new(),
        })
    }

    /// Links `before` again without the assets, and requires the same reachable digest and no new finding.
    pub fn prove(&self, loader: &mut Loader, subject: &Subject, before: &Arc<Inventory>) -> Result<()> {
        let mut changes: Vec<Change> = self
            .removed
            .iter()
            .map(|path| Change {
                path: path.clone(),
                entry: None,
            })
            .collect();
        for (path, content) in &self.rewritten {
            changes.push(Change {
                path: path.clone(),
                entry: Some(loader.repo.hold(content)?),
            });
        }
        changes.sort_by(|left, right| left.path.cmp(&right.path));
        let after = loader.patch(before, changes)?;
        let store = &loader.store;
        let (before, after) = rayon::join(|| assemble::link(store, before), || assemble::link(store, &after));
        subject
            .require_judgeable(&after, loader.repo)
            .map_err(|error| anyhow!("nothing was removed, because afterwards {error}"))?;
        let (pasts, levels) = (
            [Past {
                graph: &before,
                commit: None,
                is_baseline: true,
            }],
            Levels::default(),
        );
        let verdict = Verdict::against_baselines(
            Snapshots {
                graph: &after,
                pasts: &pasts,
                unstaged: None,
                levels: &levels,
            },
            &loader.blobs,
        );
        // Unread content that matters has stopped the cleanup already.
        let mut new = verdict.findings.iter().filter(|finding| {
            finding.status == Status::New && finding.rule != Rule::Unread && !is_spent_config(finding)
        });
        if let Some(finding) = new.next() {
            let message = Explainer::new(&after, loader.repo, &loader.blobs, false).message(finding);
            bail!(
                "nothing was removed, because afterwards {message}.\nName paths that leave that asset alone, or list it under `roots` in the config."
            );
        }
        ensure!(
            Reports::new(&before).reach_digest() == Reports::new(&after).reach_digest(),
            "nothing was removed, because the reachable assets would change.\nName a smaller part to clean, as in `assetgate clean FOLDER`."
        );
        Ok(())
    }
}

/// An entry of `dismiss` is left with nothing to match once it has done its work.
fn is_spent_config(finding: &Finding) -> bool {
    matches!(finding.detail, Detail::Fault(fault) if fault.kind == FaultKind::Stale && fault.asset == NONE && !fault.blurs_reach)
}

impl Others<'_> {
    /// Why a file may not be touched.
    fn obstacle(&self, loader: &Loader, graph: &Graph, file: FileId) -> Option<&'static str> {
        let (state, path) = (graph.file(file), graph.path(file));
        let entry = graph.store.entry(state);
        let is_same_in = |inventory: &Inventory| {
            graph
                .store
                .file_at(&inventory.files, path)
                .map(|other| graph.store.entry(other))
                == Some(entry)
        };
        match () {
            () if state.role.intersects(Role::OPAQUE)
                || loader.repo.root().is_some() && loader.repo.writable(path).is_err() =>
            {
                Some("it is a link or a submodule, or lies behind a link")
            }
            () if !is_same_in(self.head) || !is_same_in(self.worktree) => {
                Some("it has uncommitted changes, which HEAD could not restore")
            }
            () if self.unwatched.contains(path) => Some("git is told not to look for changes in it"),
            () if !loader.blobs.can_restore(entry.id) => {
                Some("its content is not in this clone, so HEAD could not restore it")
            }
            () => None,
        }
    }
}

/// The sidecar of a folder that is left empty would make the editor create the folder again.
fn add_emptied_folders(
    graph: &Graph,
    on_disk: Option<&Graph>,
    files: &mut Vec<FileId>,
    is_restorable: impl Fn(FileId) -> bool,
) {
    let mut gone: HashSet<_> = files.iter().map(|file| graph.file(*file).path).collect();
    let mut folders: Vec<AssetId> = graph
        .asset_ids()
        .filter(|asset| graph.has_traits(*asset, Traits::FOLDER | Traits::INCIDENTAL))
        .collect();
    folders.retain(|folder| graph.reach(*folder) == Reach::Kept && !graph.has_traits(*folder, Traits::EXCLUDED));
    // Innermost first.
    folders.sort_by_key(|folder| std::cmp::Reverse(graph.id(*folder).len()));
    for folder in folders {
        let (prefix, meta) = (crate::paths::as_folder(graph.id(folder)), graph.asset(folder).site.file);
        let is_emptied = |view: &Graph| {
            let mut inside = view.store.starting_with(&view.inventory.files, &prefix);
            !inside.is_empty() && inside.all(|file| gone.contains(&view.file(file).path))
        };
        if is_emptied(graph) && on_disk.is_none_or(is_emptied) && is_restorable(meta) {
            gone.insert(graph.file(meta).path);
            files.push(meta);
        }
    }
}
