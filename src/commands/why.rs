//! `why`: the chain from a root to an asset, or the reason that there is none.

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use bstr::{BString, ByteSlice};
use clap::Args;
use serde_json::json;

use super::reading::{Format, Reading, read, spellings};
use super::shared::{Shared, Source};
use crate::assemble;
use crate::cleanup::{Clues, Usage};
use crate::graph::{AssetId, Direction, Reach, Strength, Traits};
use crate::load::Loader;
use crate::output::clues::{blind_spot_text, reason};
use crate::output::escape::terminal;
use crate::output::graph::{reach_word, step_json, step_text};
use crate::output::json;
use crate::snapshot::{Commit, Repo};
use crate::store::{Inventory, Store};
use crate::text::count;

const MOST_LINES: usize = 20;
const COMMITS_AT_A_TIME: usize = 16;

#[derive(Args)]
pub struct Arguments {
    /// A path from the current folder, an id, a GUID, a UID or a res:// path
    asset: OsString,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: Source,
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    let unknown = read(repo, shared, &arguments.source, |reading| {
        match reading.find(&arguments.asset)? {
            Some(asset) => explain(reading, shared, asset, arguments.format, out).map(|()| None),
            None => Ok(Some((reading.subject.tip, reading.not_found(&arguments.asset)))),
        }
    })?;
    let Some((tip, not_found)) = unknown else { return Ok(()) };
    let Some((id, remover)) = find_removal(&mut shared.loader(repo)?, tip, &spellings(repo, &arguments.asset))? else {
        return Err(not_found);
    };
    if arguments.format == Format::Json {
        return json::write_value(
            out,
            &json!({"version": json::VERSION, "id": id, "reach": "deleted", "removedBy": remover.map(|commit| commit.to_string())}),
        );
    }
    let when = remover.map_or("The uncommitted changes remove it.".into(), |commit| {
        format!("Commit {} removed it: {}", commit.short(), repo.subject(commit))
    });
    Ok(writeln!(out, "{}", terminal(&format!("It was {id}. {when}")))?)
}

fn explain(reading: &Reading, shared: &Shared, asset: AssetId, format: Format, out: &mut dyn Write) -> Result<()> {
    let graph = reading.graph;
    let (id, chain, mut reach) = (graph.id(asset), graph.chain(asset), graph.reach(asset));

    let is_settled = reach == Reach::Sure || graph.has_traits(asset, Traits::KEPT);
    let proof = (!is_settled)
        .then(|| reading.prove(&shared.levels(), true))
        .transpose()?;
    let held = proof.as_ref().filter(|proof| proof.usage(asset) == Usage::Possible);
    let kept_by = held.map(|proof| reason(proof, &Clues::new(proof), asset));
    if kept_by.is_some() {
        reach = reach.max(Reach::Kept);
    }

    if format == Format::Json {
        let steps: Vec<_> = chain.iter().map(|step| step_json(graph, step)).collect();
        return json::write_value(
            out,
            &json!({"version": json::VERSION, "id": id.to_str_lossy(), "reach": reach_word(reach), "reason": kept_by, "chain": steps}),
        );
    }
    let referrers = if reach == Reach::Unreachable {
        graph.walk(asset, Direction::UsedBy, 1, Strength::Guess)
    } else {
        Vec::new()
    };
    let start = graph.id(chain.first().map_or(asset, |step| step.from));
    let verdict = match reach {
        _ if graph.has_traits(asset, Traits::ROOT) => {
            "is a root: the config names it, or the engine uses it by convention.".into()
        }
        Reach::Sure => format!("is reachable from the root {start}:"),
        Reach::Possible | Reach::Kept => match (kept_by, chain.is_empty()) {
            (None, true) => "is not reached by a root, but files of its kind are never offered for deletion.".into(),
            (None, false) => format!("is never offered for deletion, and is possibly reachable from {start}:"),
            (Some(reason), true) => format!("is possibly in use, kept by {reason}."),
            (Some(reason), false) => format!("is possibly reachable, kept by {reason}. From {start}:"),
        },
        Reach::Unreachable if referrers.is_empty() => "is unreachable: nothing refers to it.".into(),
        Reach::Unreachable => {
            format!(
                "is unreachable: only {} that no root reaches can lead to it:",
                count(referrers.len(), "asset")
            )
        }
    };
    writeln!(
        out,
        "{}",
        crate::output::escape::terminal_line(&format!("{id} {verdict}"))
    )?;
    for step in &chain {
        writeln!(out, "  -> {}", step_text(graph, step, step.to))?;
    }
    for step in referrers.iter().take(MOST_LINES) {
        writeln!(out, "  <- {}", step_text(graph, step, step.from))?;
    }
    for spot in proof
        .iter()
        .flat_map(|proof| &proof.blind_spots)
        .filter(|spot| spot.assets.contains(&asset))
    {
        let (problem, advice) = blind_spot_text(graph, spot);
        if reach == Reach::Unreachable {
            writeln!(out, "That is not certain, because {}.", terminal(&problem))?;
        }
        writeln!(out, "{}", terminal(&advice))?;
    }
    Ok(())
}

/// The id of the asset that last had one of these names, and the commit that removed it, which is `None` if `tip` has it.
fn find_removal(
    loader: &mut Loader,
    tip: Option<Commit>,
    names: &[BString],
) -> Result<Option<(String, Option<Commit>)>> {
    let Some(tip) = tip else { return Ok(None) };
    let commits = loader.repo.first_parents(&tip.to_string(), usize::MAX)?;
    loader.start_at(Some(tip))?;
    let mut later = None;
    for batch in commits.chunks(COMMITS_AT_A_TIME) {
        loader.walk(batch)?;
        for commit in batch {
            let inventory = loader.commit(Some(*commit))?;
            if let Some(id) = owner(&loader.store, &inventory, names) {
                return Ok(Some((id, later)));
            }
            later = Some(*commit);
        }
    }
    Ok(None)
}

fn owner(store: &Store, inventory: &Inventory, names: &[BString]) -> Option<String> {
    // Linking is dear, and a name that no file read so far holds cannot be defined.
    names.iter().find(|name| store.names.find(name).is_some())?;
    let graph = assemble::link(store, inventory);
    names
        .iter()
        .find_map(|name| graph.named(name).first().map(|asset| graph.id(*asset).to_string()))
}
