//! A step summary: what a pull request does to the game.

use std::io::{Result, Write};

use bstr::ByteSlice;

use super::escape::terminal;
use super::{Note, View, size_of, size_text};
use crate::gate::{Impact, can_accept};
use crate::graph::{AssetId, Graph};
use crate::text::count;

// With these, a summary stays under GitHub's limit of 1 MiB.
const MOST_BLOCKS: usize = 25;
const MOST_PLACES: usize = 10;
const MOST_ITEMS: usize = 30;
const LONGEST_LINE: usize = 1200;

/// Inside a code span nothing is markup, a link or a mention. Its fence is longer than any run of backticks within.
fn code(text: &str) -> String {
    let text = terminal(text);
    let shown = &text[..text.floor_char_boundary(LONGEST_LINE)];
    let longest = shown
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    format!(
        "{fence} {shown}{} {fence}",
        if shown.len() < text.len() { "..." } else { "" }
    )
}

fn write_list(out: &mut dyn Write, title: &str, items: impl ExactSizeIterator<Item = String>) -> Result<()> {
    let total = items.len();
    if total > 0 {
        writeln!(out, "### {title} ({total})\n")?;
        items.take(MOST_ITEMS).try_for_each(|item| writeln!(out, "- {item}"))?;
        writeln!(
            out,
            "{}",
            if total > MOST_ITEMS {
                format!("- and {} more\n", total - MOST_ITEMS)
            } else {
                String::new()
            }
        )?;
    }
    Ok(())
}

pub fn write(out: &mut dyn Write, view: &View) -> Result<()> {
    let (outcome, explainer) = (view.outcome, &view.explainer);
    writeln!(
        out,
        "## assetgate: {}\n\nChecked {}: {}.\n",
        view.verdict_word(),
        code(&view.compared()),
        view.tally()
    )?;
    let groups = explainer.groups(view.new_findings());
    for block in groups
        .iter()
        .take(MOST_BLOCKS)
        .map(|group| explainer.block(group, MOST_PLACES))
    {
        writeln!(out, "**{} ({})** {}\n", block.level, block.rule, code(&block.title))?;
        block
            .places
            .iter()
            .try_for_each(|(place, words)| writeln!(out, "- {}", code(format!("{place}  {words}").trim_end())))?;
        if block.places_left_out > 0 {
            writeln!(out, "- and {} more", block.places_left_out)?;
        }
        for note in &block.notes {
            match note {
                Note::Text(text) => writeln!(out, "- {}", code(text))?,
                Note::Command(purpose, command) => writeln!(out, "- {purpose}: {}", code(command))?,
            }
        }
        writeln!(out)?;
    }
    if let Some(rest) = groups.get(MOST_BLOCKS..).filter(|rest| !rest.is_empty()) {
        writeln!(
            out,
            "And {}; `assetgate check --all` lists them.\n",
            count(rest.iter().map(Vec::len).sum(), "more finding")
        )?;
    }
    if outcome.blocking().any(can_accept) {
        writeln!(
            out,
            "To let these through as they are, run {} and commit the result.\n",
            code(&view.accept_command)
        )?;
    }
    let elsewhere = |(snapshots, finding): &(crate::rules::Snapshots, crate::rules::Finding)| {
        format!(
            "{}: {}",
            finding.rule,
            code(&explainer.about(snapshots.graph).message(finding))
        )
    };
    write_list(
        out,
        "Accepted by this change",
        outcome
            .verdict
            .newly_accepted
            .iter()
            .map(|finding| elsewhere(&(outcome.snapshots, *finding))),
    )?;
    write_list(
        out,
        "Hidden by this change to the config",
        outcome.hidden_by_config.iter().map(elsewhere),
    )?;
    write_list(out, "Mended", outcome.verdict.mended.iter().map(elsewhere))?;
    if let Some(baseline) = outcome.snapshots.baselines().next() {
        write_impact(out, view, baseline)?;
    }
    writeln!(out, "| digest | now | committed |\n|---|---|---|")?;
    for (name, digest) in [("cycle", &outcome.cycle_digest), ("reach", &outcome.reach_digest)] {
        let committed = digest
            .committed
            .as_deref()
            .map_or("none".into(), |digest| code(&digest.replace('|', "\\|")));
        writeln!(
            out,
            "| {name} | {} | {committed} |",
            digest
                .current
                .as_deref()
                .map_or("not comparable while content is unread".into(), code)
        )?;
    }
    if view.is_locked && outcome.has_drifted() {
        writeln!(
            out,
            "\n**The reports must match.** Run `assetgate update`, and commit them."
        )?;
    }
    Ok(())
}

fn write_impact(out: &mut dyn Write, view: &View, baseline: &Graph) -> Result<()> {
    let graph = view.outcome.snapshots.graph;
    let impact = Impact::between(baseline, graph);
    let name = |graph: &Graph, asset: AssetId| code(&graph.id(asset).to_str_lossy());
    let lists = [
        ("Now reachable", graph, impact.reached),
        ("Now unreachable", graph, impact.stranded),
        ("Deleted from the game", baseline, impact.deleted),
    ];
    for (title, graph, assets) in lists {
        let mut sized: Vec<(u64, AssetId)> = assets
            .into_iter()
            .map(|asset| (size_of(graph, view.explainer.blobs, asset), asset))
            .collect();
        sized.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
        let title = format!("{title}, {}", size_text(sized.iter().map(|(bytes, _)| bytes).sum()));
        write_list(
            out,
            &title,
            sized
                .iter()
                .map(|(bytes, asset)| format!("{} {}", name(graph, *asset), size_text(*bytes))),
        )?;
    }
    write_list(
        out,
        "Roots that the changed assets affect",
        impact.roots.iter().map(|root| name(graph, *root)),
    )
}
