//! Chooses and loads the snapshots that a verdict needs, then links and judges them.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use super::committed_digest::committed_digest;
use super::reports::Reports;
use super::{Digest, Ledger, Outcome, Subject, Verdict};
use crate::config::{self, Levels};
use crate::graph::{Absence, Graph, Looping, Missing, Strength};
use crate::load::Loader;
use crate::rules::{Past, Snapshots};
use crate::snapshot::Commit;
use crate::store::{Inventory, Note};
use crate::{assemble, evidence};

struct Earlier {
    commit: Option<Commit>,
    inventory: Arc<Inventory>,
    is_baseline: bool,
}

pub struct Comparison {
    pub subject: Subject,
    /// The baseline as the user named it.
    pub baseline: Option<String>,
    /// Without a baseline, the commit against which deletions are found.
    pub report_commit: Option<Commit>,
    pub ledger: Ledger,
    earlier: Vec<Earlier>,
    earlier_ledgers: Vec<Option<Ledger>>,
    /// The judged files under the baseline's config, where that differs.
    strict: Option<Arc<Inventory>>,
    unstaged: Option<Arc<Inventory>>,
    committed_digests: [Option<String>; 2],
}

impl Comparison {
    pub fn load(loader: &mut Loader, subject: Subject, baseline: Option<&str>) -> Result<Self> {
        let repo = loader.repo;
        let merge_heads = if subject.is_commit {
            Vec::new()
        } else {
            repo.merge_heads()
        };
        let parents: Vec<Commit> = subject
            .tip
            .iter()
            .filter(|_| !subject.is_commit)
            .chain(&merge_heads)
            .copied()
            .collect();
        let mut commits: Vec<(Option<Commit>, bool)> = Vec::new();
        let mut report_commit = None;
        if let Some(revision) = baseline {
            let base = match subject.tip {
                Some(tip) => Some(repo.merge_base(revision, &[&[tip], merge_heads.as_slice()].concat())?),
                None if revision == "HEAD" => None,
                None => Some(repo.resolve(revision)?),
            };
            commits.push((base, true));
            commits.extend(parents.iter().map(|parent| (Some(*parent), !merge_heads.is_empty())));
            // A merge commit's other parent holds the very faults being judged, so it shows deletions and excuses nothing.
            let tip_parents = subject
                .tip
                .filter(|tip| Some(*tip) != base)
                .map(|tip| repo.parents(tip));
            commits.extend(tip_parents.into_iter().flatten().map(|parent| (Some(parent), false)));
            // After a rebase, only an older commit knows what the baseline deleted and the branch uses.
            let older = base
                .filter(|_| subject.tip != base)
                .and_then(|base| repo.last_writer(base, &subject.inventory.config.settings.out.reach));
            commits.extend(older.map(|commit| (Some(commit), false)));
        } else {
            report_commit = subject
                .tip
                .and_then(|tip| repo.last_writer(tip, &subject.inventory.config.settings.out.reach));
            commits.extend(
                parents
                    .iter()
                    .copied()
                    .chain(report_commit)
                    .map(|commit| (Some(commit), false)),
            );
        }
        let mut comparison = Self::between(loader, subject, &commits)?;
        (comparison.baseline, comparison.report_commit) = (baseline.map(str::to_owned), report_commit);
        comparison.read_digests(loader)?;
        comparison.find_loosening(loader)?;
        Ok(comparison)
    }

    /// Compares with exactly these commits, each marked as a baseline or not.
    pub fn between(loader: &mut Loader, subject: Subject, commits: &[(Option<Commit>, bool)]) -> Result<Self> {
        let mut earlier: Vec<Earlier> = Vec::new();
        for &(commit, is_baseline) in commits {
            if earlier.iter().all(|known| known.commit != commit) {
                let mut inventory = loader.commit(commit)?;
                if inventory.config_error.is_some() {
                    inventory = loader.reconfigured(&inventory, &subject.inventory.config)?;
                }
                earlier.push(Earlier {
                    commit,
                    inventory,
                    is_baseline,
                });
            }
        }
        let read = |inventory: &Inventory| Ledger::read(&loader.store, &loader.blobs, inventory);
        let ledger = if subject.conflicts.is_empty() {
            read(&subject.inventory)?
        } else {
            read(&subject.inventory).unwrap_or_default()
        };
        let baselines = earlier.iter().filter(|earlier| earlier.is_baseline);
        let differs = |baseline: &Earlier| Ledger::source(&loader.store, &baseline.inventory) != ledger.source;
        let earlier_ledgers = baselines
            .map(|baseline| differs(baseline).then(|| read(&baseline.inventory).unwrap_or_default()))
            .collect();
        let [strict, unstaged] = [None, None];
        Ok(Self {
            subject,
            baseline: None,
            report_commit: None,
            ledger,
            earlier,
            earlier_ledgers,
            strict,
            unstaged,
            committed_digests: [None, None],
        })
    }

    fn read_digests(&mut self, loader: &mut Loader) -> Result<()> {
        let Inventory { files, config, .. } = &*self.subject.inventory;
        for (digest, path) in self
            .committed_digests
            .iter_mut()
            .zip([&config.settings.out.cycle, &config.settings.out.reach])
        {
            if let Some(file) = loader.store.file_at(files, path.as_bytes()) {
                *digest = committed_digest(loader, *file)?;
            }
        }
        Ok(())
    }

    fn find_loosening(&mut self, loader: &mut Loader) -> Result<()> {
        let judged = &self.subject.inventory;
        let strictness = |inventory: &Inventory| {
            let mut settings = inventory.config.settings.clone();
            settings.out = judged.config.settings.out.clone();
            settings
        };
        let mut baselines = self
            .earlier
            .iter()
            .filter(|earlier| earlier.is_baseline && earlier.commit.is_some());
        if baselines
            .clone()
            .all(|baseline| strictness(&baseline.inventory) != judged.config.settings)
            && let Some(baseline) = baselines.next()
        {
            let mut settings = strictness(&baseline.inventory);
            // Manifests that moved are still read.
            settings
                .manifests
                .extend(judged.config.settings.manifests.iter().cloned());
            let config = Arc::new(config::Config::new(settings)?);
            self.strict = Some(loader.reconfigured(judged, &config)?);
        }
        Ok(())
    }

    /// Whether neither the subject nor anything before it has a project or a config, as on a branch for a website.
    pub fn is_unrelated(&self) -> bool {
        let mut inventories = self
            .earlier
            .iter()
            .map(|earlier| &earlier.inventory)
            .chain([&self.subject.inventory]);
        inventories.all(|inventory| inventory.projects.len() <= 1 && inventory.config_file().is_none())
    }

    /// Judges the subject and hands the outcome to `then`. `levels` are those of the command line.
    pub fn judge<T>(
        &mut self,
        loader: &mut Loader,
        levels: &Levels,
        then: impl FnOnce(&Loader, &Outcome) -> Result<T>,
    ) -> Result<T> {
        let changes = {
            let graphs = self.link(loader);
            self.subject.require_judgeable(&graphs[0], loader.repo)?;
            let changes =
                if self.may_lie_unstaged(&graphs) && (self.baseline.is_some() || loader.repo.has_untracked_files()) {
                    loader.repo.worktree_changes().unwrap_or_default()
                } else {
                    Vec::new()
                };
            if changes.is_empty() {
                return self.conclude(loader, &graphs, levels, then);
            }
            changes
        };
        self.unstaged = loader.patch(&self.subject.inventory, changes).ok();
        self.conclude(loader, &self.link(loader), levels, then)
    }

    fn link<'g>(&'g self, loader: &'g Loader) -> Vec<Graph<'g>> {
        Self::link_all(loader, [self].into_iter())
    }

    /// One graph for each distinct snapshot, the first subject's first.
    pub fn link_all<'g>(loader: &'g Loader, comparisons: impl Iterator<Item = &'g Self>) -> Vec<Graph<'g>> {
        let mut distinct: Vec<&Inventory> = Vec::new();
        for Self {
            subject,
            earlier,
            strict,
            unstaged,
            ..
        } in comparisons
        {
            for inventory in [&subject.inventory]
                .into_iter()
                .chain(earlier.iter().map(|earlier| &earlier.inventory))
                .chain(strict)
                .chain(unstaged)
            {
                if !distinct.iter().any(|known| std::ptr::eq(*known, &**inventory)) {
                    distinct.push(inventory);
                }
            }
        }

        // Later, the rules and the digest would wait for each other to find these.
        let find_loops = |graph: &Graph| _ = graph.components(Looping::Fatal);
        let mut graphs: Vec<Graph> = assemble::link_each(&loader.store, &distinct)
            .inspect(find_loops)
            .collect();
        evidence::weigh_surroundings(loader.repo, &mut graphs, loader.cache_folder());
        graphs
    }

    /// Looking at the working tree costs a `git status`, so it waits for a name that nothing else explains.
    fn may_lie_unstaged(&self, graphs: &[Graph]) -> bool {
        if self.subject.is_commit || self.subject.is_worktree {
            return false;
        }
        let graph = &graphs[0];
        let pasts = self.pasts(graphs);
        let baselines = pasts
            .iter()
            .filter(|past| past.is_baseline || self.report_commit.is_some() && past.commit == self.report_commit);
        let wanted_before: HashSet<_> = baselines
            .flat_map(|past| &past.graph.links.missing)
            .map(|missing| missing.wants[0])
            .collect();
        let is_open = |missing: &&Missing| match missing.absence {
            Absence::Unexplained | Absence::NotInPackages | Absence::Unknown(_) => true,
            Absence::Unproven => self.baseline.is_some(),
            _ => false,
        };
        graph.links.missing.iter().filter(is_open).any(|missing| {
            missing.kind.strength <= Strength::Soft
                && !missing.path.is_some()
                && !wanted_before.contains(&missing.wants[0])
                && pasts
                    .iter()
                    .all(|past| past.graph.would_resolve(graph, missing).is_none())
        })
    }

    fn pasts<'g>(&self, graphs: &'g [Graph<'g>]) -> Vec<Past<'g>> {
        let past = |earlier: &Earlier| {
            Some(Past {
                graph: graph_of(graphs, &earlier.inventory)?,
                commit: earlier.commit,
                is_baseline: earlier.is_baseline,
            })
        };
        self.earlier.iter().filter_map(past).collect()
    }

    /// The verdict alone, on graphs that are already linked.
    pub fn verdict_on<T>(
        &self,
        loader: &Loader,
        graphs: &[Graph],
        levels: &Levels,
        then: impl FnOnce(Snapshots, &Verdict) -> T,
    ) -> T {
        let (pasts, levels) = (
            self.pasts(graphs),
            self.subject.inventory.config.settings.rules.overridden_by(levels),
        );
        let graph = graph_of(graphs, &self.subject.inventory).unwrap_or(&graphs[0]);
        let snapshots = Snapshots {
            graph,
            pasts: &pasts,
            unstaged: None,
            levels: &levels,
        };
        then(
            snapshots,
            &Verdict::new(snapshots, &self.ledger, &self.earlier_ledgers, &loader.blobs),
        )
    }

    fn conclude<T>(
        &self,
        loader: &Loader,
        graphs: &[Graph],
        levels: &Levels,
        then: impl FnOnce(&Loader, &Outcome) -> Result<T>,
    ) -> Result<T> {
        let graph = &graphs[0];
        let find =
            |inventory: &Option<Arc<Inventory>>| inventory.as_ref().and_then(|inventory| graph_of(graphs, inventory));
        let levels_of = |graph: &Graph| graph.inventory.config.settings.rules.overridden_by(levels);
        let (pasts, own_levels, strict) = (
            self.pasts(graphs),
            levels_of(graph),
            find(&self.strict).map(|graph| (graph, levels_of(graph))),
        );
        let snapshots = Snapshots {
            graph,
            pasts: &pasts,
            unstaged: find(&self.unstaged),
            levels: &own_levels,
        };
        let blobs = &loader.blobs;
        let verdict_of = |snapshots| Verdict::new(snapshots, &self.ledger, &self.earlier_ledgers, blobs);
        let write_cache = loader.cache_write();
        let digests = || {
            let is_whole = graph
                .links
                .damaged
                .iter()
                .all(|damage| damage.remark.note == Note::Malformed || !graph.is_judged(damage.asset));
            let reports = is_whole.then(|| Reports::new(graph));
            reports
                .map(|reports| rayon::join(|| reports.cycle_digest(), || reports.reach_digest()))
                .unzip()
        };
        let (verdict, ((cycle, reach), ())) =
            rayon::join(|| verdict_of(snapshots), || rayon::join(digests, write_cache));
        let hidden = strict.iter().flat_map(|(graph, levels)| {
            let snapshots = Snapshots {
                graph,
                levels,
                ..snapshots
            };
            verdict
                .hides(&verdict_of(snapshots))
                .into_iter()
                .map(move |finding| (snapshots, finding))
        });
        let [committed_cycle, committed_reach] = self.committed_digests.clone();
        let outcome = Outcome {
            snapshots,
            comparison: self,
            hidden_by_config: hidden.collect(),
            verdict,
            cycle_digest: Digest {
                current: cycle,
                committed: committed_cycle,
            },
            reach_digest: Digest {
                current: reach,
                committed: committed_reach,
            },
        };
        then(loader, &outcome)
    }
}

fn graph_of<'g>(graphs: &'g [Graph<'g>], inventory: &Inventory) -> Option<&'g Graph<'g>> {
    graphs.iter().find(|graph| std::ptr::eq(graph.inventory, inventory))
}
