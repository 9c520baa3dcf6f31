//! The command line: one file for each command.

mod accept;
mod arguments;
mod check;
mod clean;
mod github_baseline;
mod graph;
mod history;
mod hook;
mod init;
mod lfs_fetch;
mod out_files;
mod reading;
mod report;
mod shared;
mod unused;
mod update;
mod uses;
mod why;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use owo_colors::OwoColorize;

use arguments::{Arguments, Command};
use shared::Shared;

use crate::graph::Direction;
use crate::output::escape;
use crate::snapshot::Repo;

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Passed = 0,
    Blocked = 1,
    CouldNotRun = 2,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

pub fn run() -> Exit {
    let Arguments { shared, command } = Arguments::parse();
    let mut out = BufWriter::with_capacity(1 << 16, Stdout(anstream::stdout().lock()));
    let result = dispatch(&shared, command, &mut out);
    let flushed = out.flush().context("the output cannot be written");
    result.and_then(|exit| flushed.map(|()| exit)).unwrap_or_else(|error| {
        let lines: Vec<String> = format!("{error:#}").lines().map(escape::terminal_line).collect();
        // There is nowhere left to report a failure to write this.
        let _ = writeln!(
            anstream::stderr(),
            "{} {}",
            "assetgate: could not run:".red().bold(),
            lines.join("\n")
        );
        Exit::CouldNotRun
    })
}

fn dispatch(shared: &Shared, command: Command, out: &mut dyn Write) -> Result<Exit> {
    if let Some(folder) = &shared.directory {
        std::env::set_current_dir(folder).with_context(|| {
            format!(
                "the folder {} cannot be entered; check the path after `-C`",
                folder.display()
            )
        })?;
    }
    let done = |result: Result<()>| result.map(|()| Exit::Passed);
    match command {
        Command::Check(arguments) => check::run(&Repo::open()?, shared, &arguments, out),
        Command::Init(arguments) => done(init::run(&Repo::open()?, shared, &arguments, out)),
        Command::Update => done(update::run(&Repo::open()?, shared, out)),
        Command::Accept(arguments) => accept::run(&Repo::open()?, shared, &arguments, out),
        Command::Hook(action) => hook::run(&Repo::open()?, shared, &action, out),
        Command::Unused(arguments) => done(unused::run(&Repo::open()?, shared, &arguments, out)),
        Command::Graph(arguments) => done(graph::run(&Repo::open()?, shared, &arguments, out)),
        Command::History(arguments) => done(history::run(&Repo::open()?, shared, &arguments, out)),
        Command::Clean(arguments) => done(clean::run(&Repo::open()?, shared, &arguments, out)),
        Command::Why(arguments) => done(why::run(&Repo::open()?, shared, &arguments, out)),
        Command::Uses(arguments) => done(uses::run(&Repo::open()?, shared, &arguments, Direction::Uses, out)),
        Command::UsedBy(arguments) => done(uses::run(&Repo::open()?, shared, &arguments, Direction::UsedBy, out)),
        Command::Report(arguments) => done(report::run(&Repo::open()?, shared, arguments, out)),
        Command::LfsFetch(arguments) => done(lfs_fetch::run(&Repo::open()?, shared, &arguments, out)),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "assetgate", out);
            Ok(Exit::Passed)
        }
        Command::Man { folder } => done(write_man_pages(folder.as_deref(), out)),
        Command::GithubBaseline { named } => done(github_baseline::run(&Repo::open()?, named.as_deref(), out)),
        Command::Schema => done(Ok(out.write_all(
            crate::config::schema(crate::rules::Rule::ALL.iter().map(|rule| rule.definition().id))?.as_bytes(),
        )?)),
    }
}

fn write_man_pages(folder: Option<&std::path::Path>, out: &mut dyn Write) -> Result<()> {
    let Some(folder) = folder else {
        return Ok(clap_mangen::Man::new(Arguments::command()).render(out)?);
    };
    let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
    written.with_context(|| format!("{} cannot be written", folder.display()))
}

/// Standard output, on which a closed pipe is no error, so that the exit status still tells the verdict.
struct Stdout<W>(W);

impl<W: Write> Write for Stdout<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush())
    }
}

fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Ok(())
        } else {
            Err(error)
        }
    })
}
