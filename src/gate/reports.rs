//! `out/cycle.json` and `out/reach.json`. Their bytes are fixed: other tools write and compare them too.

use anyhow::Result;
use bstr::{BStr, ByteSlice};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::graph::{Absence, Adjacency, AssetId, Graph, Looping, Missing, NONE, Reach, Reference, Strength, Traits};
use crate::text;

/// The list of cycles can grow with the square of a tangle's size.
const MOST_CYCLE_BYTES: usize = 8 << 20;

fn digest<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    let mut hash = Sha256::new();
    for (position, line) in lines.into_iter().enumerate() {
        hash.update(&b"\n"[..position.min(1)]);
        hash.update(line.as_ref());
    }
    hex::encode(&hash.finalize()[..8])
}

pub fn render(report: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(report)? + "\n")
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CycleReport {
    node_count: usize,
    edge_count: usize,
    pub cycles: Vec<String>,
    cycle_count: usize,
    pub dangling: Vec<String>,
    dangling_count: usize,
    findings: Vec<String>,
    pub digest: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl CycleReport {
    /// `None` for a report that was edited or merged by hand.
    pub fn parse_consistent(bytes: &[u8]) -> Option<Self> {
        let report: Self = serde_json::from_slice(text::without_bom(bytes)).ok()?;
        let is_consistent = report.findings.iter().eq(report.cycles.iter().chain(&report.dangling))
            && (report.cycle_count, report.dangling_count) == (report.cycles.len(), report.dangling.len())
            && report.digest == digest(&report.findings);
        is_consistent.then_some(report)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReachReport {
    node_count: usize,
    root_count: usize,
    reachable_count: usize,
    reachable: Vec<String>,
    unreachable: Vec<String>,
    unreachable_count: usize,
    reachable_stable_after_cleanup: bool,
    digest: String,
}

pub struct Reports<'g> {
    graph: &'g Graph<'g>,
    /// In the order of their ids.
    pub listed: Vec<AssetId>,
}

/// Whether the cycle report lists this reference as dangling.
pub fn is_listed_dangling(graph: &Graph, missing: &Missing) -> bool {
    missing.kind.is_reported
        && missing.kind.strength <= Strength::Soft
        && !matches!(missing.absence, Absence::Unproven | Absence::Recorded)
        && graph.is_judged(missing.from)
}

impl<'g> Reports<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Self {
        Self {
            graph,
            listed: graph.listed(),
        }
    }

    pub fn cycle_digest(&self) -> String {
        digest(self.cycles().0.iter().chain(&self.dangling()))
    }

    pub fn reach_digest(&self) -> String {
        digest(self.by_reach(true).map(|asset| self.graph.id(asset).to_str_lossy()))
    }

    /// The listed assets that the report calls reachable, or unreachable.
    pub fn by_reach(&self, is_reachable: bool) -> impl Iterator<Item = AssetId> {
        let reach = self.graph.reported_reach();
        self.listed
            .iter()
            .copied()
            .filter(move |asset| (reach[*asset as usize] != Reach::Unreachable) == is_reachable)
    }

    pub fn cycle_report(&self) -> CycleReport {
        let ((cycles, truncated), dangling) = (self.cycles(), self.dangling());
        let is_listed = |asset| self.graph.asset(asset).is_listed();
        let edges = self
            .graph
            .links
            .references_where(|kind| kind.is_reported)
            .filter(|edge| is_listed(edge.from) && is_listed(edge.to));
        let edges: HashSet<_> = edges.map(|edge| (edge.from, edge.to, edge.kind.name)).collect();
        let findings = [cycles.as_slice(), &dangling].concat();
        CycleReport {
            node_count: self.node_count(),
            edge_count: edges.len() + dangling.len(),
            cycle_count: cycles.len(),
            cycles,
            dangling_count: dangling.len(),
            dangling,
            digest: digest(&findings),
            findings,
            truncated,
        }
    }

    /// `cleaned` is the same snapshot, linked again without its unreachable assets.
    pub fn reach_report(&self, cleaned: &Reports) -> ReachReport {
        let [reachable, unreachable]: [Vec<String>; 2] = [true, false].map(|side| {
            self.by_reach(side)
                .map(|asset| self.graph.id(asset).to_string())
                .collect()
        });
        let roots = self
            .listed
            .iter()
            .filter(|asset| self.graph.has_traits(**asset, Traits::ROOT));
        let digest = digest(&reachable);
        ReachReport {
            node_count: self.node_count(),
            root_count: roots.count() + self.graph.links.repeated_roots,
            reachable_count: reachable.len(),
            reachable,
            unreachable_count: unreachable.len(),
            unreachable,
            reachable_stable_after_cleanup: cleaned.reach_digest() == digest,
            digest,
        }
    }

    /// An id that is declared twice counts twice.
    fn node_count(&self) -> usize {
        self.listed.len()
            + self
                .graph
                .links
                .clashes
                .iter()
                .filter(|clash| clash.first == clash.second)
                .count()
    }

    /// One line for each distinct referrer, target and kind.
    fn dangling(&self) -> Vec<String> {
        let graph = self.graph;
        let line = |missing: &Missing| {
            let line = [
                b"DANGLING:",
                &**graph.id(missing.from),
                b"->",
                graph.text(missing.written),
            ]
            .concat();
            (bstr::ByteVec::into_string_lossy(line), missing.kind.name)
        };
        let mut lines: Vec<_> = graph
            .links
            .missing
            .iter()
            .filter(|missing| is_listed_dangling(graph, missing))
            .map(line)
            .collect();
        lines.sort();
        lines.dedup();
        lines.into_iter().map(|(line, _)| line).collect()
    }

    /// The cycles, sorted, and whether the list was cut down to one for each component.
    fn cycles(&self) -> (Vec<String>, bool) {
        let graph = self.graph;
        let fatal = || {
            graph
                .links
                .references
                .iter()
                .filter(|edge| edge.kind.looping == Looping::Fatal && graph.is_judged(edge.from))
        };
        let is_on_loop = |edge: &&Reference| graph.components(Looping::Fatal).is_on_loop(edge);
        if !graph.components(Looping::Fatal).has_loop || !fatal().any(|edge| is_on_loop(&edge)) {
            return (Vec::new(), false);
        }
        let mut ranks = vec![NONE; graph.assets.len()];
        for (rank, asset) in (0..).zip(&self.listed) {
            ranks[*asset as usize] = rank;
        }
        let ends = |edge: &Reference| (ranks[edge.from as usize], ranks[edge.to as usize]);
        let mut edges: Vec<(u32, u32)> = fatal()
            .map(ends)
            .filter(|(from, to)| *from != NONE && *to != NONE)
            .collect();
        edges.sort_unstable();
        edges.dedup();
        let searched = self.three_colour_search(&Adjacency::from_pairs(self.listed.len(), edges.iter().copied()));
        let is_truncated = searched.is_none();
        let mut cycles = searched.unwrap_or_else(|| {
            let components = graph.components(Looping::Fatal);
            let mut firsts: Vec<&Reference> = fatal().filter(is_on_loop).collect();
            firsts.sort_by_key(|edge| (components.of(edge.from), ends(edge)));
            firsts.dedup_by_key(|edge| components.of(edge.from));
            let members = |first| {
                components
                    .shortest_loop(graph, first)
                    .iter()
                    .map(|step| graph.id(step.from))
                    .collect()
            };
            firsts.into_iter().map(|first| spell(members(first))).collect()
        });
        cycles.sort();
        cycles.dedup();
        (cycles, is_truncated)
    }

    /// Each edge back to an asset on the current path gives one cycle. `None` past the size limit.
    fn three_colour_search(&self, targets: &Adjacency) -> Option<Vec<String>> {
        #[derive(Clone, Copy, PartialEq)]
        enum Colour {
            White,
            Grey { depth: usize },
            Black,
        }
        let mut colours = vec![Colour::White; targets.node_count()];
        let (mut cycles, mut bytes) = (Vec::new(), 0);
        let mut path: Vec<(u32, std::slice::Iter<u32>)> = Vec::new();
        let mut starts = 0..targets.node_count() as u32;
        loop {
            let next = match path.last_mut() {
                Some((_, remaining)) => remaining.next().copied(),
                None => starts.next(),
            };
            let Some(node) = next else {
                let Some((finished, _)) = path.pop() else {
                    return Some(cycles);
                };
                colours[finished as usize] = Colour::Black;
                continue;
            };
            match colours[node as usize] {
                Colour::White => {
                    colours[node as usize] = Colour::Grey { depth: path.len() };
                    path.push((node, targets.of(node).iter()));
                }
                Colour::Grey { depth } => {
                    let cycle = spell(
                        path[depth..]
                            .iter()
                            .map(|(rank, _)| self.graph.id(self.listed[*rank as usize]))
                            .collect(),
                    );
                    bytes += cycle.len();
                    cycles.push(cycle);
                    if bytes > MOST_CYCLE_BYTES {
                        return None;
                    }
                }
                Colour::Black => {}
            }
        }
    }
}

/// A cycle is written from its least id, so that it has one spelling.
fn spell(mut members: Vec<&BStr>) -> String {
    let least = (0..members.len())
        .min_by_key(|position| members[*position])
        .unwrap_or(0);
    members.rotate_left(least);
    format!("CYCLE:{}", bstr::join("->", members).as_bstr())
}
