//! Everything that can keep an asset: references, sightings of its names, its kind, and links.

use std::cell::RefCell;

use bstr::{BString, ByteSlice};
use foldhash::{HashMap, HashSet};

use super::Usage;
use super::search::Sighting;
use super::territory::Territory;
use crate::graph::{Adjacency, AssetId, Graph, Group, NONE, Reference, Strength, Traits};
use crate::paths;

/// Why a hold keeps its targets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Ground {
    /// What they are.
    Kind(&'static str),
    /// A reference that is not in doubt.
    Reference,
    /// A reader's word for a folder, a template or a token, and that text.
    Guess { kind: &'static str, text: BString },
    /// One of their names, as it was found.
    Name(BString),
    /// A symbolic link leads to them.
    Link,
    /// A position among the blind spots.
    OutOfSight(usize),
}

impl Ground {
    pub fn can_be_dismissed(&self) -> bool {
        matches!(self, Self::Guess { .. } | Self::Name(_))
    }
}

/// One reason to keep some assets, as long as `from` stays.
pub struct Hold {
    /// `NONE` where it holds whatever else goes.
    pub from: AssetId,
    /// The file in which it stands, which need not be tracked. Empty if it stands in none.
    pub path: BString,
    /// 0 in a binary file.
    pub line: u32,
    pub ground: Ground,
    pub targets: Group,
}

#[derive(Default)]
pub struct Holds(pub Vec<Hold>);

impl Holds {
    pub(super) fn gather(
        territory: &Territory,
        usage: &[Usage],
        sightings: Vec<Sighting>,
        links: &[(BString, BString)],
    ) -> Self {
        let graph = territory.graph;
        let is_open = |asset: &AssetId| usage[*asset as usize] != Usage::Settled;
        let open: Vec<AssetId> = graph.asset_ids().filter(is_open).collect();

        let mut holds = Self::default();
        holds.add_kinds(territory, &open);
        holds.add_unconditional(
            Ground::Kind("one of two paths that differ only in letter case, and are one file on Windows and macOS"),
            &case_twins(graph, &open),
        );
        holds.add_references(graph, is_open);
        holds.add_sightings(graph, sightings);

        for (link, target) in links {
            let files = graph
                .store
                .starting_with(&graph.inventory.files, target)
                .map(|file| graph.path(file));
            let behind = files.filter(|path| matches!(path.get(target.len()), None | Some(b'/')));
            let targets = behind.filter_map(|path| graph.with_id(path)).filter(is_open).collect();
            holds.0.push(Hold {
                from: NONE,
                path: link.clone(),
                line: 0,
                ground: Ground::Link,
                targets,
            });
        }
        holds
    }

    pub(super) fn add_unconditional(&mut self, ground: Ground, targets: &[AssetId]) {
        self.0.push(Hold {
            from: NONE,
            path: BString::default(),
            line: 0,
            ground,
            targets: targets.into(),
        });
    }

    fn add_kinds(&mut self, territory: &Territory, open: &[AssetId]) {
        let graph = territory.graph;
        let mut by_kind: std::collections::BTreeMap<&str, Vec<AssetId>> = Default::default();
        for &asset in open {
            // A studio that declares an asset says that it is used by reference.
            let conventions = territory.conventions(graph.asset(asset).project);
            if let Some(why) = conventions.and_then(|conventions| (conventions.why_kept)(graph, asset)) {
                by_kind.entry(why).or_default().push(asset);
            }
        }
        for (why, assets) in by_kind {
            self.add_unconditional(Ground::Kind(why), &assets);
        }
    }

    fn add_references(&mut self, graph: &Graph, is_open: impl Fn(&AssetId) -> bool) {
        let clue = |reference: &Reference| {
            let Reference {
                from, site, clue, kind, ..
            } = *reference;
            (from, site.file, site.line, clue, kind.name, kind.strength)
        };
        for run in graph.links.references.chunk_by(|one, other| clue(one) == clue(other)) {
            let targets: Vec<AssetId> = run.iter().map(|reference| reference.to).filter(&is_open).collect();
            if !targets.is_empty() {
                self.add_reference(graph, &run[0], is_open(&run[0].from), targets.into());
            }
        }

        let mut open_members: HashMap<usize, Group> = HashMap::default();
        for reference in &graph.links.group_references {
            let find = || reference.group.iter().copied().filter(&is_open).collect();
            let targets = open_members.entry(reference.group_key()).or_insert_with(find);
            if let Some(&to) = targets.first() {
                self.add_reference(
                    graph,
                    &Reference { to, ..reference.each },
                    is_open(&reference.each.from),
                    targets.clone(),
                );
            }
        }
    }

    fn add_reference(&mut self, graph: &Graph, first: &Reference, is_from_open: bool, targets: Group) {
        let ground = match first.kind.strength {
            Strength::Guess if first.kind.can_be_dismissed() => Ground::Guess {
                kind: first.kind.name,
                text: graph.text(first.clue).replace("\0", "*").into(),
            },
            // Where nothing is known to load a file, what it mentions is no more than a guess.
            Strength::Mention if !is_from_open => Ground::Name(
                if first.clue.is_some() {
                    graph.text(first.clue)
                } else {
                    graph.id(first.to)
                }
                .into(),
            ),
            _ => Ground::Reference,
        };
        let path = graph.path(first.site.file).into();
        self.0.push(Hold {
            from: first.from,
            path,
            line: first.site.line,
            ground,
            targets,
        });
    }

    fn add_sightings(&mut self, graph: &Graph, sightings: Vec<Sighting>) {
        for Sighting {
            path,
            owner,
            line,
            text,
            is_prefix,
            mut targets,
        } in sightings
        {
            let id = if owner == NONE { path.as_bstr() } else { graph.id(owner) };
            let dismissals = graph.inventory.config.dismissals_from([&path, id]);
            if !dismissals.is_empty() {
                let stays = |target: &AssetId| !dismissals.iter().any(|entry| entry.to.matches(graph.id(*target)));
                targets = targets.iter().copied().filter(stays).collect();
            }

            let ground = if is_prefix {
                Ground::Guess { kind: "path", text }
            } else {
                Ground::Name(text)
            };
            self.0.push(Hold {
                from: owner,
                path,
                line,
                ground,
                targets,
            });
        }
    }

    /// The assets that stay, and all that they hold.
    pub fn closure(&self, graph: &Graph, stays: impl Fn(AssetId) -> bool) -> Vec<AssetId> {
        let (unconditional, conditional): (Vec<_>, Vec<_>) =
            (0..).zip(&self.0).partition(|(_, hold)| hold.from == NONE);
        let by_holder = conditional.iter().map(|(position, hold)| (hold.from, *position));
        let by_holder = Adjacency::from_pairs(graph.assets.len(), by_holder);

        let held_anyway = unconditional.iter().flat_map(|(_, hold)| hold.targets.iter().copied());
        let seen = RefCell::new(HashSet::default());
        let is_new = |targets: &&Group| seen.borrow_mut().insert(targets.as_ptr());
        graph.closure(
            graph.asset_ids().filter(|asset| stays(*asset)).chain(held_anyway),
            |asset| {
                let groups = by_holder.of(asset).iter().map(|hold| &self.0[*hold as usize].targets);
                groups.filter(is_new).flat_map(|targets| targets.iter().copied())
            },
        )
    }
}

/// The assets with a file that another tracked path differs from only in letter case.
fn case_twins(graph: &Graph, open: &[AssetId]) -> Vec<AssetId> {
    let files_of = |asset: AssetId| {
        let manifest = graph
            .asset(asset)
            .traits
            .contains(Traits::DECLARED)
            .then(|| graph.asset(asset).site.file);
        graph.files_of(asset).chain(manifest)
    };
    let key = |path: &[u8]| crate::store::hash_of(paths::folded(path));

    let mut counts: HashMap<u64, u32> = open
        .iter()
        .flat_map(|asset| files_of(*asset))
        .map(|file| (key(graph.path(file)), 0))
        .collect();
    for file in graph.inventory.files.iter().filter(|_| !open.is_empty()) {
        counts.entry(key(graph.text(file.path))).and_modify(|count| *count += 1);
    }
    open.iter()
        .copied()
        .filter(|asset| files_of(*asset).any(|file| counts[&key(graph.path(file))] > 1))
        .collect()
}
