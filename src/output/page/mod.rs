//! One offline HTML page: the findings, a search, one asset in focus, and a map of sizes.

use std::io::Write;

use anyhow::Result;
use base64::Engine;
use bstr::ByteSlice;
use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::clues::reason;
use super::graph::Drawing;
use super::{View, size_of};
use crate::cleanup::{Clues, Proof, Usage};
use crate::graph::{NONE, Reach, Traits};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
const MOST_BLOCKS: usize = 200;
const MOST_PLACES: usize = 20;

pub fn write(out: &mut dyn Write, view: &View, proof: &Proof) -> Result<()> {
    let (graph, explainer) = (view.outcome.snapshots.graph, &view.explainer);
    let drawing = Drawing::new(graph, graph.listed());
    let position = |asset| {
        (asset != NONE)
            .then(|| drawing.position(asset))
            .filter(|position| *position != NONE)
    };
    let mut groups = explainer.groups(view.outcome.verdict.findings.iter());
    groups.sort_by_key(|group| group[0].status as u8);
    let blocks = groups.iter().take(MOST_BLOCKS).map(|group| {
        let block = explainer.block(group, MOST_PLACES);
        let notes: Vec<String> = block.notes.iter().map(ToString::to_string).collect();
        json!({
            "rule": block.rule, "level": block.level, "status": block.status, "title": block.title,
            "places": block.places, "more": block.places_left_out, "notes": notes, "asset": position(group[0].asset),
        })
    });
    let mut kinds: Vec<(&str, crate::graph::Strength)> = Vec::new();
    let mut edges: Vec<u32> = Vec::with_capacity(drawing.references.len() * 3);
    for edge in &drawing.references {
        let kind = (edge.kind.name, edge.kind.strength);
        let number = kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        });
        edges.extend([drawing.position(edge.from), drawing.position(edge.to), number as u32]);
    }
    // The letters are explained in page.js.
    let state = |asset: &u32| match graph.reach(*asset) {
        _ if graph.has_traits(*asset, Traits::ROOT) => 'R',
        Reach::Sure => 'r',
        _ if proof.usage(*asset) == Usage::Unused => 'u',
        _ => 'p',
    };

    // Many assets share a reason, which the page holds once.
    let clues = Clues::new(proof);
    let (mut reasons, mut numbers) = (Vec::new(), HashMap::default());
    let kept_by = |asset: &u32| {
        let (hold, through) = clues.reason(*asset)?;
        let key = (std::ptr::from_ref(hold), (through != *asset).then_some(through));
        Some(*numbers.entry(key).or_insert_with(|| {
            reasons.push(reason(proof, &clues, *asset));
            reasons.len() - 1
        }))
    };
    let kept_by: Vec<Option<usize>> = drawing.assets.iter().map(kept_by).collect();
    let is_listed_blindly = proof.blind_spots.iter().any(|spot| !proof.is_held_by(spot));

    let blobs = explainer.blobs;
    let assets = &drawing.assets;
    let data = json!({
        "verdict": view.verdict_word(),
        "summary": view.summary(),
        "isReachSure": !is_listed_blindly,
        "reasons": reasons,
        "keptBy": kept_by,
        "blocks": blocks.collect::<Vec<_>>(),
        "blocksLeftOut": groups.len().saturating_sub(MOST_BLOCKS),
        "ids": assets.iter().map(|asset| graph.id(*asset).to_str_lossy()).collect::<Vec<_>>(),
        "bytes": assets.par_iter().map(|asset| size_of(graph, blobs, *asset)).collect::<Vec<_>>(),
        "states": assets.iter().map(state).collect::<String>(),
        "reachedFrom": assets.iter().map(|asset| graph.steps_back(*asset).next().and_then(|step| position(step.from))).collect::<Vec<_>>(),
        "kinds": kinds,
        "edges": edges,
    });
    // The page's policy lets this script run and no other, whatever the names hold.
    let script = SCRIPT.replace('\r', "");
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&script));
    let page = PAGE
        .replace("{{hash}}", &hash)
        .replace("{{style}}", STYLE)
        .replace("{{script}}", &script);
    Ok(out.write_all(
        page.replacen("{{data}}", &data.to_string().replace('<', "\\u003c"), 1)
            .as_bytes(),
    )?)
}
