//! Text for a terminal, and for a git client's dialog.

use std::io::{Result, Write};

use owo_colors::OwoColorize;

use super::escape::{terminal, terminal_line};
use super::{Block, Note, View};
use crate::config::Level;
use crate::gate::can_accept;
use crate::rules::Status;
use crate::text::count;

const MOST_BLOCKS: usize = 15;
const MOST_PLACES: usize = 8;

pub fn write(out: &mut dyn Write, view: &View) -> Result<()> {
    let (outcome, explainer) = (view.outcome, &view.explainer);
    let most = |usual| if view.shows_all { usize::MAX } else { usual };
    let groups = explainer.groups(
        outcome
            .verdict
            .findings
            .iter()
            .filter(|finding| view.shows_all || finding.status == Status::New),
    );
    let problems = groups.iter().filter(|group| group[0].blocks()).count();
    if problems > 0 {
        // A dialog may show the first lines only.
        writeln!(
            out,
            "{} by {}.\n",
            "assetgate: blocked".red().bold(),
            count(problems, "problem")
        )?;
    }
    for group in groups.iter().take(most(MOST_BLOCKS)) {
        write_block(out, &explainer.block(group, most(MOST_PLACES)))?;
    }
    if let Some(rest) = groups.get(most(MOST_BLOCKS)..).filter(|rest| !rest.is_empty()) {
        writeln!(
            out,
            "... and {}. Add --all to see everything.\n",
            count(rest.iter().map(Vec::len).sum(), "more finding")
        )?;
    }
    let accepted = outcome
        .verdict
        .newly_accepted
        .iter()
        .map(|finding| format!("[{}] {}", finding.rule, explainer.message(finding)));
    write_list(out, "This change accepts", accepted, most(MOST_PLACES))?;
    let hidden = outcome.hidden_by_config.iter();
    let hidden = hidden.map(|(snapshots, finding)| {
        format!(
            "[{}] {}",
            finding.rule,
            explainer.about(snapshots.graph).message(finding)
        )
    });
    write_list(
        out,
        "This change loosens the config, which hides",
        hidden,
        most(MOST_PLACES),
    )?;
    if outcome.blocking().any(can_accept) {
        writeln!(
            out,
            "Mend the above and stage the result. Or, to let it through as it is: {}",
            terminal(&view.accept_command).bold()
        )?;
        if !view.accept_remark.is_empty() {
            writeln!(out, "{}", view.accept_remark)?;
        }
    }
    if view.is_locked && outcome.has_drifted() {
        writeln!(
            out,
            "{}: --locked needs reports that match. Run `assetgate update`, and commit them.",
            "error".red().bold()
        )?;
    }
    let summary = view.summary();
    match view.passes() {
        true => writeln!(out, "{}. {}", "assetgate: passed".green().bold(), terminal(&summary)),
        false if problems == 0 => writeln!(out, "{}. {}", "assetgate: blocked".red().bold(), terminal(&summary)),
        false => writeln!(out, "{}", terminal(&summary)),
    }
}

pub fn write_block(out: &mut dyn Write, block: &Block) -> Result<()> {
    let label = match block.status {
        Status::New => format!("{}[{}]", block.level, block.rule),
        Status::Inherited => format!("inherited[{}]", block.rule),
        Status::Accepted => format!("accepted[{}]", block.rule),
    };
    let is_grave = block.level == Level::Error && block.status == Status::New;
    let colour = if is_grave {
        owo_colors::AnsiColors::Red
    } else {
        owo_colors::AnsiColors::Yellow
    };
    writeln!(out, "{}: {}", label.color(colour).bold(), terminal(&block.title).bold())?;
    for (place, words) in &block.places {
        let gap = if words.is_empty() { "" } else { "  " };
        writeln!(out, "    {}{gap}{}", terminal_line(place).cyan(), terminal(words))?;
    }
    if block.places_left_out > 0 {
        writeln!(out, "    ... and {} more", block.places_left_out)?;
    }
    for note in &block.notes {
        match note {
            Note::Text(text) => writeln!(out, "  {}", terminal_line(text))?,
            Note::Command(purpose, command) => writeln!(out, "  {purpose}:\n    {}", terminal(command).bold())?,
        }
    }
    writeln!(out)
}

pub fn write_list(
    out: &mut dyn Write,
    lead: &str,
    lines: impl ExactSizeIterator<Item = String>,
    most: usize,
) -> Result<()> {
    let total = lines.len();
    if total == 0 {
        return Ok(());
    }
    writeln!(out, "{lead} {}:", count(total, "finding"))?;
    for line in lines.take(most) {
        writeln!(out, "    {}", terminal_line(&line))?;
    }
    if total > most {
        writeln!(out, "    ... and {} more", total - most)?;
    }
    writeln!(out)
}
