//! Groups the possible assets by what keeps them, and weighs each clue.

use std::cmp::Reverse;

use bstr::BStr;
use foldhash::{HashMap, HashSet};
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;

use super::holds::{Ground, Hold};
use super::{Proof, Usage, Weight};
use crate::graph::{Adjacency, AssetId, Group, NONE};

/// Holds that keep the same assets, and that one entry of `dismiss` lets go of, if any can.
pub struct Clue<'p> {
    /// For each file, the first of its holds.
    pub holds: Vec<&'p Hold>,
    /// Whether a file names the targets one by one, so that no one hold stands for the clue.
    pub is_list: bool,
    /// Sorted.
    pub targets: Vec<AssetId>,
    /// What would be unused without it.
    pub alone: Weight,
    /// All that it keeps, with what other clues keep too.
    pub total: Weight,
    /// The assets for which it is the nearest clue, biggest first.
    pub assets: Vec<AssetId>,
}

pub struct Clues<'p> {
    /// The costliest first.
    pub ranked: Vec<Clue<'p>>,
    /// For each possible asset, the nearest hold that is part of a clue, and the asset that this hold names.
    reasons: HashMap<AssetId, (&'p Hold, AssetId)>,
}

/// A clue, with the hold behind each of its targets in its first file, and every asset whose staying keeps it alive.
struct Draft<'p> {
    clue: Clue<'p>,
    behind: Vec<&'p Hold>,
    holders: Vec<AssetId>,
}

impl<'p> Clues<'p> {
    pub fn new(proof: &'p Proof<'p>) -> Self {
        let in_force = proof
            .holds
            .0
            .iter()
            .filter(|hold| hold.from == NONE || proof.usage(hold.from) != Usage::Unused);
        let (between_assets, doubtful): (Vec<&Hold>, Vec<&Hold>) =
            in_force.partition(|hold| hold.ground == Ground::Reference && proof.usage(hold.from) == Usage::Possible);

        let needs = between_assets
            .iter()
            .flat_map(|hold| hold.targets.iter().map(|target| (hold.from, *target)));
        let needs = Adjacency::from_pairs(proof.graph.assets.len(), needs);
        let mut drafts = drafts(&doubtful, &between_assets);

        let web = Web::new(proof, &needs, &drafts);
        let weights: Vec<Weight> = (0..drafts.len()).into_par_iter().map(|clue| web.total(clue)).collect();
        for ((draft, total), alone) in drafts.iter_mut().zip(weights).zip(web.alone()) {
            (draft.clue.total, draft.clue.alone) = (total, alone);
        }
        drafts.sort_by_key(|draft| Reverse((draft.clue.alone, draft.clue.total)));

        let reasons = assign(proof, &needs, &mut drafts);
        Self {
            ranked: drafts.into_iter().map(|draft| draft.clue).collect(),
            reasons,
        }
    }

    /// The hold that keeps a possible asset, and the asset through which it does.
    pub fn reason(&self, asset: AssetId) -> Option<(&'p Hold, AssetId)> {
        self.reasons.get(&asset).copied()
    }
}

fn drafts<'p>(doubtful: &[&'p Hold], between_assets: &[&'p Hold]) -> Vec<Draft<'p>> {
    // `dismiss` speaks of a file and an asset, so each such pair belongs to one clue: the narrowest.
    let mut by_file: Vec<&Hold> = doubtful.iter().chain(between_assets).copied().collect();
    by_file.sort_by_key(|hold| (&hold.path, hold.ground.can_be_dismissed(), hold.targets.len()));

    let is_between_assets: HashSet<*const Hold> = between_assets.iter().map(|hold| std::ptr::from_ref(*hold)).collect();
    let is_no_clue = |hold: &Hold| is_between_assets.contains(&std::ptr::from_ref(hold));

    let mut drafts = Drafts::default();
    let mut by_guesses: HashMap<_, Vec<_>> = HashMap::default();
    for holds in by_file.chunk_by(|one, other| one.path == other.path) {
        let guesses = shared_guesses(holds);
        if let Some(earlier) = guesses.as_ref().and_then(|guesses| by_guesses.get(guesses)) {
            drafts.repeat(earlier, holds);
            continue;
        }

        let clues = clues_in_file(holds, is_no_clue).into_iter();
        let added: Vec<_> = clues.map(|(is_list, pairs)| drafts.add(is_list, pairs)).collect();
        by_guesses.extend(guesses.map(|guesses| (guesses, added)));
    }
    drafts.list
}

/// All that decides the clues of a file that only guesses at groups. It is the same for the many files that name one folder.
fn shared_guesses<'p>(holds: &[&'p Hold]) -> Option<Vec<(&'p Ground, *const AssetId)>> {
    let is_shared_guess = |hold: &Hold| {
        matches!(hold.ground, Ground::Guess { .. })
            && hold.from == holds[0].from
            && hold.targets.len() > 1
            && !hold.targets.contains(&hold.from)
    };
    holds
        .iter()
        .map(|hold| is_shared_guess(hold).then(|| (&hold.ground, hold.targets.as_ptr())))
        .collect()
}

#[derive(Default)]
struct Drafts<'p> {
    list: Vec<Draft<'p>>,
    by_targets: HashMap<(&'static str, Vec<AssetId>), usize>,
}

impl<'p> Drafts<'p> {
    /// Gives the clue's position, and its first hold in this file.
    fn add(&mut self, is_list: bool, mut pairs: Pairs<'p>) -> (usize, &'p Hold) {
        let first = pairs
            .iter()
            .map(|(_, hold)| *hold)
            .min_by_key(|hold| hold.line)
            .unwrap_or(pairs[0].1);
        pairs.sort_by_key(|(target, _)| *target);
        let (targets, behind): (Vec<AssetId>, Vec<&Hold>) = pairs.into_iter().unzip();
        let mut holders: Vec<AssetId> = behind.iter().map(|hold| hold.from).collect();
        holders.dedup();

        // The same folder in ten scripts is one clue.
        let key = first
            .ground
            .can_be_dismissed()
            .then(|| (wording(&first.ground, is_list), targets.clone()));
        let next = self.list.len();
        let draft = key.map_or(next, |key| *self.by_targets.entry(key).or_insert(next));
        if draft == next {
            let [alone, total] = [Weight::default(); 2];
            let clue = Clue {
                holds: Vec::new(),
                is_list,
                targets,
                alone,
                total,
                assets: Vec::new(),
            };
            self.list.push(Draft {
                clue,
                behind,
                holders: Vec::new(),
            });
        }

        self.list[draft].clue.holds.push(first);
        self.list[draft].holders.extend(holders);
        (draft, first)
    }

    /// Adds a file to the clues of an earlier one with the same guesses.
    fn repeat(&mut self, earlier: &[(usize, &Hold)], holds: &[&'p Hold]) {
        for (draft, twin) in earlier {
            let is_alike = |hold: &&&Hold| hold.ground == twin.ground && Group::ptr_eq(&hold.targets, &twin.targets);
            self.list[*draft].clue.holds.extend(holds.iter().find(is_alike));
            self.list[*draft].holders.push(holds[0].from);
        }
    }
}

/// Each target, with the hold behind it.
type Pairs<'p> = Vec<(AssetId, &'p Hold)>;

/// Each folder or template is a clue. All the single names make one more, and all the sure references another.
fn clues_in_file<'p>(holds: &[&'p Hold], is_no_clue: impl Fn(&Hold) -> bool) -> Vec<(bool, Pairs<'p>)> {
    let (mut clues, mut names, mut references) = (Vec::new(), Pairs::new(), Pairs::new());
    let mut taken: HashSet<(AssetId, AssetId)> = HashSet::default();

    for &hold in holds {
        // One manifest holds many assets, and a file that is no asset may speak for one.
        let is_new =
            |target: &&AssetId| **target != hold.from && (hold.path.is_empty() || taken.insert((hold.from, **target)));
        let pairs: Pairs = hold
            .targets
            .iter()
            .filter(is_new)
            .map(|target| (*target, hold))
            .collect();
        match &hold.ground {
            _ if pairs.is_empty() || is_no_clue(hold) => {}
            Ground::Reference => references.extend(pairs),
            Ground::Name(_) => names.extend(pairs),
            Ground::Guess { text, .. } if hold.targets.len() == 1 && !is_pattern(text.as_ref()) => names.extend(pairs),
            _ => clues.push((false, pairs)),
        }
    }

    for list in [names, references].into_iter().filter(|list| !list.is_empty()) {
        clues.push((list.iter().any(|(_, hold)| hold.ground != list[0].1.ground), list));
    }
    clues
}

/// Clues are joined only where one sentence is true of all their files.
fn wording(ground: &Ground, is_list: bool) -> &'static str {
    match ground {
        _ if is_list => "names",
        Ground::Guess { kind, .. } => kind,
        _ => "name",
    }
}

fn is_pattern(text: &BStr) -> bool {
    text.contains(&b'*') || text.ends_with(b"/")
}

/// Gives each possible asset to its nearest clue. What can never be dismissed is the better reason.
fn assign<'p>(proof: &Proof, needs: &Adjacency, drafts: &mut [Draft<'p>]) -> HashMap<AssetId, (&'p Hold, AssetId)> {
    let mut reasons = HashMap::default();
    for wants_firm in [true, false] {
        let mut queue: Vec<(AssetId, usize, (&Hold, AssetId))> = Vec::new();
        for (position, draft) in drafts.iter().enumerate() {
            if draft.behind[0].ground.can_be_dismissed() != wants_firm {
                let pairs = draft.clue.targets.iter().zip(&draft.behind);
                queue.extend(pairs.map(|(target, hold)| (*target, position, (*hold, *target))));
            }
        }

        let mut next = 0;
        while let Some(&(asset, clue, reason)) = queue.get(next) {
            next += 1;
            if let std::collections::hash_map::Entry::Vacant(free) = reasons.entry(asset) {
                free.insert(reason);
                drafts[clue].clue.assets.push(asset);
                queue.extend(needs.of(asset).iter().map(|needed| (*needed, clue, reason)));
            }
        }
    }
    drafts
        .iter_mut()
        .for_each(|draft| proof.sort_by_size(&mut draft.clue.assets));
    reasons
}

/// Possible assets and clues as one graph, with one node for all that is settled.
struct Web {
    /// A node's weight is its own.
    graph: DiGraph<Weight, ()>,
    first_clue: usize,
}

impl Web {
    const SETTLED: usize = 0;

    fn new(proof: &Proof, needs: &Adjacency, drafts: &[Draft]) -> Self {
        let mut graph = DiGraph::new();
        let settled = graph.add_node(Weight::default());
        let possible = proof.with_usage(Usage::Possible);
        let nodes: HashMap<AssetId, NodeIndex> = possible
            .map(|asset| (asset, graph.add_node(proof.weigh([asset]))))
            .collect();
        let node = |asset: &AssetId| nodes.get(asset).copied().unwrap_or(settled);

        for (asset, from) in &nodes {
            graph.extend_with_edges(needs.of(*asset).iter().map(|needed| (*from, node(needed))));
        }
        let first_clue = graph.node_count();
        for draft in drafts {
            let clue = graph.add_node(Weight::default());
            graph.extend_with_edges(draft.holders.iter().map(|holder| (node(holder), clue)));
            graph.extend_with_edges(draft.clue.targets.iter().map(|target| (clue, node(target))));
        }
        Self { graph, first_clue }
    }

    fn total(&self, clue: usize) -> Weight {
        let (mut seen, mut pending) = (HashSet::default(), vec![NodeIndex::new(self.first_clue + clue)]);
        let mut total = Weight::default();
        while let Some(node) = pending.pop() {
            total += self.graph[node];
            pending.extend(self.graph.neighbors(node).filter(|next| seen.insert(*next)));
        }
        total
    }

    /// What a clue alone keeps is what it dominates: every way there from the settled assets leads through it.
    fn alone(&self) -> Vec<Weight> {
        let settled = NodeIndex::new(Self::SETTLED);
        let dominators = dominators::simple_fast(&self.graph, settled);
        let mut weights: Vec<Weight> = self.graph.node_weights().copied().collect();

        // A node is finished before the one that dominates it.
        let mut walk = petgraph::visit::DfsPostOrder::new(&self.graph, settled);
        while let Some(node) = walk.next(&self.graph) {
            if let Some(dominator) = dominators.immediate_dominator(node) {
                let own = weights[node.index()];
                weights[dominator.index()] += own;
            }
        }
        weights.split_off(self.first_clue)
    }
}
