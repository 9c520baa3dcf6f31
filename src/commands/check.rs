//! `check`: the gate.

use std::io::Write;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Exit;
use super::arguments::{Shared, Source};
use crate::gate::Comparison;
use crate::output::{Explainer, View, escape, human, json};
use crate::snapshot::Repo;

#[derive(Args, Default)]
pub struct Arguments {
    #[command(flatten)]
    pub source: Source,
    /// Let through the faults that are already at the merge base with REV
    #[arg(long, value_name = "REV")]
    pub baseline: Option<String>,
    /// Also block when the committed reports are out of date
    #[arg(long)]
    pub locked: bool,
    /// Show every finding, the inherited and accepted ones too
    #[arg(long)]
    pub all: bool,
    /// The format of standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

impl Format {
    fn write(self, out: &mut dyn Write, view: &View) -> Result<()> {
        match self {
            Self::Human => Ok(human::write(out, view)?),
            Self::Json => json::write(out, view),
        }
    }
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<Exit> {
    let (mut loader, subject) = shared.load(repo, arguments.source.target())?;
    let is_checked_out = !subject.is_commit;
    let mut comparison = Comparison::load(&mut loader, subject, arguments.baseline.as_deref())?;
    let baseline =
        arguments.baseline.iter().map(|revision| format!(" --baseline {}", escape::shell(revision.as_bytes())));
    let accept_command = format!("assetgate accept{}{}", baseline.collect::<String>(), shared.repeated());
    comparison.judge(&mut loader, &shared.levels(), |loader, outcome| {
        let explainer = Explainer::new(outcome.case.graph, repo, &loader.blobs, is_checked_out);
        let view = View { outcome, explainer, is_locked: arguments.locked, accept_command, shows_all: arguments.all };
        arguments.format.write(out, &view)?;
        Ok(if view.passes() { Exit::Passed } else { Exit::Blocked })
    })
}
