//! `check`: the gate.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Exit;
use super::shared::{Shared, Source};
use crate::gate::Comparison;
use crate::load::Loader;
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
    let (format, path) = text
        .split_once('=')
        .ok_or("write it as FORMAT=FILE, as in sarif=gate.sarif")?;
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
    let (loader, comparison) = load(repo, shared, arguments)?;
    // Hooks are shared by all branches. Anywhere else, finding nothing to check is an error.
    if repo.is_committing()
        && arguments.baseline.is_some()
        && matches!(arguments.format, Format::Human)
        && comparison.is_unrelated()
    {
        writeln!(out, "assetgate: nothing to check, since this branch has no project.")?;
        return Ok(Exit::Passed);
    }
    view((loader, comparison), shared, arguments, |_, view| {
        for (format, path) in &arguments.output {
            let mut plain = anstream::StripStream::new(Vec::new());
            format.write(&mut plain, view)?;
            replace_file(path, &plain.into_inner())?;
        }
        arguments.format.write(out, view)?;
        Ok(if view.passes() { Exit::Passed } else { Exit::Blocked })
    })
}

pub fn load<'r>(repo: &'r Repo, shared: &Shared, arguments: &Arguments) -> Result<(Loader<'r>, Comparison)> {
    let (mut loader, subject) = shared.load(repo, arguments.source.target())?;
    let comparison = Comparison::load(&mut loader, subject, arguments.baseline.as_deref())?;
    Ok((loader, comparison))
}

pub fn view<T>(
    (mut loader, mut comparison): (Loader, Comparison),
    shared: &Shared,
    arguments: &Arguments,
    then: impl FnOnce(&Loader, &View) -> Result<T>,
) -> Result<T> {
    let (repo, is_checked_out) = (loader.repo, !comparison.subject.is_commit);
    let baseline = arguments
        .baseline
        .iter()
        .map(|revision| format!(" --baseline {}", escape::shell(revision.as_bytes())));
    // `accept` reads what is staged, and a refused `git commit -a` or `git commit PATH` stages nothing.
    let (staging, accept_remark) = match () {
        () if arguments.source.worktree => ("git add -A && ", ""),
        () if repo.has_partial_index() => (
            "",
            "Stage these files first, and commit the file that it writes with them.",
        ),
        () if repo.has_temporary_index() => ("git add -u && ", ""),
        () => ("", ""),
    };
    let accept_command = format!(
        "{staging}assetgate accept{}{}",
        baseline.collect::<String>(),
        shared.repeated()
    );
    comparison.judge(&mut loader, &shared.levels(), |loader, outcome| {
        let explainer = Explainer::new(outcome.snapshots.graph, repo, &loader.blobs, is_checked_out);
        then(
            loader,
            &View {
                outcome,
                explainer,
                is_locked: arguments.locked,
                accept_command,
                accept_remark,
                shows_all: arguments.all,
            },
        )
    })
}
