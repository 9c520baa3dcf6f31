//! `check`: the gate.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Exit;
use super::arguments::{Shared, Source};
use crate::gate::Comparison;
use crate::output::{Explainer, View, escape, github, gitlab, human, json, markdown, sarif};
use crate::snapshot::{Repo, replace_file};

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
    /// Also write a format to a file, as in sarif=gate.sarif; give it once for each
    #[arg(long, value_name = "FORMAT=FILE", value_parser = parse_output)]
    pub output: Vec<(Format, PathBuf)>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Github,
    Markdown,
    Sarif,
    Gitlab,
}

fn parse_output(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, path) = text.split_once('=').ok_or("write it as FORMAT=FILE, as in sarif=gate.sarif")?;
    Ok((
        Format::from_str(format, true).map_err(|_| format!("`{format}` is no format; `--help` lists them"))?,
        path.into(),
    ))
}

impl Format {
    fn write(self, out: &mut dyn Write, view: &View) -> Result<()> {
        match self {
            Self::Human => Ok(human::write(out, view)?),
            Self::Json => json::write(out, view),
            Self::Github => Ok(github::write(out, view)?),
            Self::Markdown => Ok(markdown::write(out, view)?),
            Self::Sarif => sarif::write(out, view),
            Self::Gitlab => gitlab::write(out, view),
        }
    }
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<Exit> {
    view(repo, shared, arguments, |view| {
        for (format, path) in &arguments.output {
            let mut plain = anstream::StripStream::new(Vec::new());
            format.write(&mut plain, view)?;
            replace_file(path, &plain.into_inner())?;
        }
        arguments.format.write(out, view)?;
        Ok(if view.passes() { Exit::Passed } else { Exit::Blocked })
    })
}

pub fn view<T>(
    repo: &Repo,
    shared: &Shared,
    arguments: &Arguments,
    then: impl FnOnce(&View) -> Result<T>,
) -> Result<T> {
    let (mut loader, subject) = shared.load(repo, arguments.source.target())?;
    let is_checked_out = !subject.is_commit;
    let mut comparison = Comparison::load(&mut loader, subject, arguments.baseline.as_deref())?;
    let baseline =
        arguments.baseline.iter().map(|revision| format!(" --baseline {}", escape::shell(revision.as_bytes())));
    // What such a commit would hold is not staged once it has been refused.
    let staging = if repo.has_temporary_index() { "git add -u && " } else { "" };
    let accept_command = format!("{staging}assetgate accept{}{}", baseline.collect::<String>(), shared.repeated());
    comparison.judge(&mut loader, &shared.levels(), |loader, outcome| {
        let explainer = Explainer::new(outcome.case.graph, repo, &loader.blobs, is_checked_out);
        then(&View { outcome, explainer, is_locked: arguments.locked, accept_command, shows_all: arguments.all })
    })
}
