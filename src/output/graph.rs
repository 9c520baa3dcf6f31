//! The graph, or a part of it, as JSON, DOT or Mermaid.

use std::io::Write;

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;

use super::{escape, json};
use crate::graph::{AssetId, Graph, NONE, Reach, Reference, Strength, Traits};

/// Some assets, and the distinct references among them.
pub struct Drawing<'g> {
    pub graph: &'g Graph<'g>,
    /// In the order of their ids.
    pub assets: Vec<AssetId>,
    pub references: Vec<Reference>,
    /// Each asset's position in `assets`.
    positions: Vec<u32>,
}

pub fn reach_word(reach: Reach) -> &'static str {
    match reach {
        Reach::Sure => "reachable",
        Reach::Possible | Reach::Kept => "possible",
        Reach::Unreachable => "unreachable",
    }
}

/// One end of a reference, with the reference's kind and place.
pub fn step_text(graph: &Graph, step: &Reference, end: AssetId) -> String {
    escape::terminal(&format!(
        "{}  ({}, {})",
        graph.id(end),
        step.kind.name,
        graph.place(step.site)
    ))
    .into()
}

pub fn step_json(graph: &Graph, step: &Reference) -> serde_json::Value {
    let [from, to, path] =
        [graph.id(step.from), graph.id(step.to), graph.path(step.site.file)].map(|text| text.to_str_lossy());
    let line = Some(step.site.line).filter(|line| *line > 0);
    let span = graph.store.span(step.row).map(|span| [span.start, span.end]);
    let [place, part] = graph
        .store
        .place_and_part(step.row)
        .map(|text| (!text.is_empty()).then(|| text.to_str_lossy()));

    serde_json::json!({
        "from": from, "to": to, "kind": step.kind.name, "strength": step.kind.strength,
        "path": path, "line": line, "span": span, "place": place, "part": part,
    })
}

impl<'g> Drawing<'g> {
    pub fn new(graph: &'g Graph<'g>, mut assets: Vec<AssetId>) -> Self {
        graph.sort_by_id(&mut assets);
        let mut positions = vec![NONE; graph.assets.len()];
        (0..)
            .zip(&assets)
            .for_each(|(position, asset)| positions[*asset as usize] = position);
        let key = |edge: &Reference| {
            (
                positions[edge.from as usize],
                positions[edge.to as usize],
                edge.kind.name,
            )
        };
        let drawn = assets
            .iter()
            .flat_map(|asset| graph.references_from(*asset))
            .filter(|edge| key(edge).1 != NONE);
        let mut references: Vec<Reference> = drawn.collect();
        references.sort_by_key(|edge| (key(edge), edge.site.file, edge.site.line));
        references.dedup_by_key(|edge| key(edge));
        // A guess adds nothing to a reference between the same two assets.
        let pairs = references.chunk_by(|left, right| (left.from, left.to) == (right.from, right.to));
        let is_guess = |edge: &Reference| !edge.kind.is_sure();
        let references = pairs
            .flat_map(|pair| {
                pair.iter()
                    .copied()
                    .filter(move |edge| !is_guess(edge) || pair.iter().all(is_guess))
            })
            .collect();
        Self {
            graph,
            assets,
            references,
            positions,
        }
    }

    pub fn position(&self, asset: AssetId) -> u32 {
        self.positions[asset as usize]
    }

    fn is_root(&self, asset: AssetId) -> bool {
        self.graph.has_traits(asset, Traits::ROOT)
    }

    pub fn write_json(&self, out: &mut dyn Write) -> Result<()> {
        type Text<'t> = std::borrow::Cow<'t, str>;
        #[derive(Serialize)]
        struct AssetRow<'t> {
            id: Text<'t>,
            root: bool,
            reach: &'static str,
            #[serde(skip_serializing_if = "str::is_empty")]
            identity: Text<'t>,
        }
        #[derive(Serialize)]
        struct ReferenceRow<'t> {
            from: Text<'t>,
            to: Text<'t>,
            kind: &'static str,
            strength: Strength,
            line: Option<u32>,
        }
        #[derive(Serialize)]
        struct Document<'t> {
            version: u32,
            assets: Vec<AssetRow<'t>>,
            references: Vec<ReferenceRow<'t>>,
        }
        let graph = self.graph;
        let id = |asset| graph.id(asset).to_str_lossy();
        let identity = |asset| graph.text(graph.asset(asset).identity).to_str_lossy();
        let asset = |&asset: &AssetId| AssetRow {
            id: id(asset),
            root: self.is_root(asset),
            reach: reach_word(graph.reach(asset)),
            identity: identity(asset),
        };
        let reference = |edge: &Reference| {
            let line = Some(edge.site.line).filter(|line| *line > 0);
            ReferenceRow {
                from: id(edge.from),
                to: id(edge.to),
                kind: edge.kind.name,
                strength: edge.kind.strength,
                line,
            }
        };
        let (assets, references) = (
            self.assets.iter().map(asset).collect(),
            self.references.iter().map(reference).collect(),
        );
        json::write_value(
            out,
            &Document {
                version: json::VERSION,
                assets,
                references,
            },
        )
    }

    pub fn write_dot(&self, out: &mut dyn Write) -> Result<()> {
        writeln!(out, "digraph assets {{\n  rankdir=LR;\n  node [shape=box];")?;
        for (position, asset) in self.assets.iter().enumerate() {
            let label = escape::terminal(&self.graph.id(*asset).to_str_lossy())
                .replace('\\', "\\\\")
                .replace('"', "\\\"")
                .replace('&', "&amp;");
            let look = match self.graph.reach(*asset) {
                _ if self.is_root(*asset) => ", penwidth=2",
                Reach::Unreachable => ", color=gray, fontcolor=gray",
                _ => "",
            };
            writeln!(out, "  n{position} [label=\"{label}\"{look}];")?;
        }
        for edge in &self.references {
            let style = ["solid", "dashed", "dashed", "dotted"][edge.kind.strength as usize];
            writeln!(
                out,
                "  n{} -> n{} [label=\"{}\", style={style}];",
                self.position(edge.from),
                self.position(edge.to),
                edge.kind.name
            )?;
        }
        Ok(writeln!(out, "}}")?)
    }

    pub fn write_mermaid(&self, out: &mut dyn Write) -> Result<()> {
        let spell = |character: char| match character.is_alphanumeric() || " ./_-".contains(character) {
            true => character.to_string(),
            false => format!("#{};", u32::from(character)),
        };
        writeln!(out, "flowchart LR")?;
        for (position, asset) in self.assets.iter().enumerate() {
            let label: String = escape::terminal(&self.graph.id(*asset).to_str_lossy())
                .chars()
                .map(spell)
                .collect();
            let (open, close) = if self.is_root(*asset) { ("([", "])") } else { ("[", "]") };
            writeln!(out, "  n{position}{open}\"{label}\"{close}")?;
        }
        for edge in &self.references {
            let arrow = if edge.kind.strength == Strength::Hard {
                "-->"
            } else {
                "-.->"
            };
            writeln!(
                out,
                "  n{} {arrow}|{}| n{}",
                self.position(edge.from),
                edge.kind.name,
                self.position(edge.to)
            )?;
        }
        Ok(())
    }
}
