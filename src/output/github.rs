//! Workflow commands, which GitHub shows as annotations.

use std::io::{Result, Write};

use super::View;
use super::escape::terminal;
use crate::config::Level;
use crate::text::count;

/// GitHub shows this many of each level for a step.
const MOST_OF_A_LEVEL: usize = 10;

fn data(text: &str) -> String {
    terminal(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    let lines: Vec<String> = text
        .split('\n')
        .map(|line| line.split('\r').map(data).collect::<Vec<_>>().join("%0D"))
        .collect();
    lines.join("%0A").replace(':', "%3A").replace(',', "%2C")
}

pub fn write(out: &mut dyn Write, view: &View) -> Result<()> {
    let mut left_out = 0;
    let is_drift = view.is_locked && view.outcome.has_drifted();
    if is_drift {
        writeln!(
            out,
            "::error title=assetgate::The committed reports are out of date. Run `assetgate update`, and commit them."
        )?;
    }
    for level in [Level::Error, Level::Warning] {
        let groups = view
            .explainer
            .groups(view.new_findings().filter(|finding| finding.level == level));
        // Each cause gets a place before any gets a second one.
        let mut findings: Vec<_> = groups
            .iter()
            .flat_map(|group| {
                group
                    .iter()
                    .enumerate()
                    .map(move |(rank, finding)| (rank, finding, group))
            })
            .collect();
        findings.sort_by_key(|(rank, ..)| *rank);
        let room = MOST_OF_A_LEVEL - usize::from(is_drift && level == Level::Error);
        left_out += findings.len().saturating_sub(room);
        for (_, finding, group) in findings.into_iter().take(room) {
            let notes = view.explainer.block(group, 0).notes;
            let lines: Vec<String> = [view.explainer.message(finding)]
                .into_iter()
                .chain(notes.iter().map(ToString::to_string))
                .map(|line| data(&line))
                .collect();
            let line = if finding.site.line == 0 {
                String::new()
            } else {
                format!(",line={}", finding.site.line)
            };
            let file = property(&view.explainer.path(finding).to_string());
            writeln!(
                out,
                "::{level} file={file}{line},title=assetgate {}::{}",
                finding.rule,
                lines.join("%0A")
            )?;
        }
    }
    if left_out > 0 {
        writeln!(
            out,
            "::notice title=assetgate::{} did not fit into the annotations. See the summary.",
            count(left_out, "more finding")
        )?;
    }
    writeln!(out, "assetgate: {}. {}", view.verdict_word(), terminal(&view.summary()))
}
