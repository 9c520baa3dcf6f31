//! What the commands that ask about one snapshot's graph share.

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};
use clap::ValueEnum;

use super::shared::{Shared, Source};
use crate::assemble;
use crate::cleanup::{BlindSpot, Options, Proof};
use crate::config::{Level, Levels};
use crate::gate::Subject;
use crate::graph::{AssetId, Fault, Graph, Reach, Traits};
use crate::load::Loader;
use crate::output::clues::blind_spot_text;
use crate::readers::ENGINES;
use crate::rules::Rule;
use crate::snapshot::Repo;
use crate::store::FileId;
use crate::text::count;
use crate::{paths, text};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

#[derive(Clone, Copy)]
pub struct Reading<'r> {
    pub loader: &'r Loader<'r>,
    pub subject: &'r Subject,
    pub graph: &'r Graph<'r>,
}

pub fn read<T>(repo: &Repo, shared: &Shared, source: &Source, then: impl FnOnce(&Reading) -> Result<T>) -> Result<T> {
    let (loader, subject) = shared.load(repo, source.target())?;
    let store = &loader.store;
    let (graph, ()) = rayon::join(|| assemble::link(store, &subject.inventory), loader.cache_write());
    subject.require_judgeable(&graph, repo)?;
    then(&Reading {
        loader: &loader,
        subject: &subject,
        graph: &graph,
    })
}

/// The names that `typed` may stand for: a path from the current folder, a path from the root, or an engine's own name.
pub fn spellings(repo: &Repo, typed: &std::ffi::OsStr) -> Vec<BString> {
    let text = typed.as_encoded_bytes().trim();
    let from_here = text
        .replace("\\", "/")
        .to_path()
        .ok()
        .and_then(|path| repo.path_from_root(path));
    let mut spellings: Vec<BString> = from_here
        .into_iter()
        .chain([text.into(), paths::typed(b"", text)])
        .collect();
    spellings.extend(ENGINES.iter().filter_map(|reader| reader.spelling(text)));
    spellings
}

impl<'r> Reading<'r> {
    pub fn find(&self, typed: &std::ffi::OsStr) -> Result<Option<AssetId>> {
        let graph = self.graph;
        let owners = |path: &BString| {
            let file = graph.store.position(&graph.inventory.files, path).ok();
            let is_there = |other: FileId| Some(other as usize) == file;
            let owners = graph
                .links
                .owned
                .iter()
                .filter(|(_, owned)| is_there(*owned))
                .map(|(owner, _)| *owner);
            owners
                .chain(
                    graph
                        .asset_ids()
                        .filter(|asset| is_there(graph.asset(*asset).site.file)),
                )
                .collect()
        };
        let spellings = spellings(self.loader.repo, typed);
        let mut found = spellings
            .iter()
            .map(|name| graph.named(name))
            .chain(spellings.iter().map(owners));
        let Some(mut assets) = found.find(|assets| !assets.is_empty()) else {
            return Ok(None);
        };
        let here = paths::as_folder(&self.loader.repo.path_from_root(".".as_ref()).unwrap_or_default());
        let is_around_here =
            |asset: &AssetId| here.starts_with(&graph.inventory.projects[graph.asset(*asset).project as usize].root);
        if assets.iter().any(is_around_here) {
            assets.retain(is_around_here);
        }
        if let [first, second, ..] = assets[..] {
            let (first, second) = (graph.id(first), graph.id(second));
            bail!(
                "{} names {}, such as {first} and {second}.\nGive its path or id, or run this inside its project.",
                typed.display(),
                count(assets.len(), "asset")
            );
        }
        Ok(assets.pop())
    }

    pub fn require(&self, typed: &std::ffi::OsStr) -> Result<AssetId> {
        self.find(typed)?.ok_or_else(|| self.not_found(typed))
    }

    pub fn not_found(&self, typed: &std::ffi::OsStr) -> anyhow::Error {
        let name = paths::file_name(typed.as_encoded_bytes()).to_str_lossy();
        let ids = self
            .graph
            .asset_ids()
            .filter(|asset| self.graph.asset(*asset).is_listed())
            .map(|asset| self.graph.id(asset));
        let names = ids.filter_map(|id| Some((paths::file_name(id).to_str().ok()?, id)));
        let by_stem = || {
            names
                .clone()
                .map(|(name, _)| name)
                .find(|other| paths::without_extension(other.as_bytes()).eq_ignore_ascii_case(name.as_bytes()))
        };
        let nearest = text::nearest(&name, names.clone().map(|(name, _)| name)).or_else(by_stem);
        let near: Vec<String> = names
            .filter(|(name, _)| Some(*name) == nearest)
            .take(3)
            .map(|(_, id)| id.to_string())
            .collect();
        let advice = match near.is_empty() {
            true => "Give a path, an id or the engine's own name for it; add --worktree for a file that is not staged."
                .into(),
            false => format!("Did you mean {}?", near.join(" or ")),
        };
        anyhow::anyhow!(
            "{} names no asset in {}.\n{advice}",
            typed.display(),
            self.subject.name()
        )
    }

    /// Which assets are unused. `is_for_listing` lets the level of `unread` decide whether absent content stops a list.
    pub fn prove(&self, levels: &Levels, is_for_listing: bool) -> Result<Proof<'r>> {
        let levels = self.graph.inventory.config.settings.rules.overridden_by(levels);
        let options = Options {
            blobs: &self.loader.blobs,
            checkout: self.loader.repo.checkout().filter(|_| !self.subject.is_commit),
            overlooks_absent_content: is_for_listing && Rule::Unread.level_in(&levels) != Level::Error,
        };
        Proof::new(self.graph, &options)
    }

    /// With nothing to show for it, what is out of sight is an error.
    pub fn refusal(&self, spot: &BlindSpot) -> anyhow::Error {
        let (problem, advice) = blind_spot_text(self.graph, spot);
        anyhow::anyhow!("what is unused cannot be told: {problem}.\n{advice}")
    }

    /// What is called unreachable can be trusted only if every root is there.
    pub fn require_roots(&self, is_fatal: impl Fn(&Fault) -> bool) -> Result<()> {
        let graph = self.graph;
        if let Some(fault) = graph.links.faults.iter().find(|fault| is_fatal(fault)) {
            bail!("what is unused cannot be told: {}.\n{}", fault.message, fault.advice);
        }
        let mut is_entered = vec![false; graph.inventory.projects.len()];
        for asset in graph
            .asset_ids()
            .filter(|asset| graph.has_traits(*asset, Traits::ROOT) || graph.reach(*asset) == Reach::Sure)
        {
            is_entered[graph.asset(asset).project as usize] = true;
        }
        let is_rootless = |asset: &AssetId| {
            !(0..)
                .zip(&is_entered)
                .any(|(project, is_entered)| *is_entered && graph.sees(project, graph.asset(*asset).project))
        };
        if let Some(asset) = graph.unreachable().find(is_rootless) {
            bail!(
                "what is unused cannot be told: the project of {} has no roots, so all of it would be.\n\
                 List what the game starts from under `roots` in the config.",
                graph.id(asset)
            );
        }
        Ok(())
    }
}
