//! The arguments that commands share.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use super::{accept, check, clean, graph, history, hook, init, lfs_fetch, report, unused, uses, why};
use crate::config::{Level, Levels, Rule};
use crate::gate::{Subject, Target};
use crate::load::Loader;
use crate::output::escape;
use crate::snapshot::Repo;

/// Blocks a commit that breaks a game's asset graph. It reads git alone, with no editor.
#[derive(Parser)]
#[command(name = "assetgate", version, after_help = "Exit status: 0 passed, 1 blocked, 2 could not run.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Subcommand)]
pub enum Command {
    /// Judge what is staged, or a commit
    Check(check::Arguments),
    /// Set up a repository: write the config and out/, accept today's faults, and install the hooks
    Init(init::Arguments),
    /// Write and stage the reports in out/
    Update,
    /// Accept the findings that now block
    Accept(accept::Arguments),
    /// Install or remove the git hooks
    #[command(subcommand)]
    Hook(hook::Action),
    /// List the assets that no root reaches
    Unused(unused::Arguments),
    /// Plan the removal of unreachable assets, or carry it out with --apply
    Clean(clean::Arguments),
    /// Show the chain from a root to an asset, or why there is none
    Why(why::Arguments),
    /// List what an asset needs
    Uses(uses::Arguments),
    /// List what needs an asset
    UsedBy(uses::Arguments),
    /// Print the graph as DOT, Mermaid or JSON
    Graph(graph::Arguments),
    /// Replay the gate over past commits, and list those that it would have blocked
    History(history::Arguments),
    /// Write one offline HTML page with the findings, a search, and a map of sizes
    Report(report::Arguments),
    /// Download the Git LFS content that a check needs, and no other
    LfsFetch(lfs_fetch::Arguments),
    /// In a GitHub workflow, print the baseline for its event, and fetch history back to it
    GithubBaseline {
        /// A branch or commit to use in place of the event's
        named: Option<String>,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the man page, or write one for each command into FOLDER
    Man { folder: Option<PathBuf> },
    /// Print the config's JSON Schema
    Schema,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Shared {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub directory: Option<PathBuf>,
    /// The config file [default: config/graph.json]
    #[arg(long, value_name = "PATH", global = true)]
    pub config: Option<PathBuf>,
    /// Make a rule an error
    #[arg(long, value_name = "RULE", value_delimiter = ',', global = true)]
    deny: Vec<Rule>,
    /// Make a rule a warning
    #[arg(long, value_name = "RULE", value_delimiter = ',', global = true, hide_possible_values = true)]
    warn: Vec<Rule>,
    /// Switch a rule off
    #[arg(long, value_name = "RULE", value_delimiter = ',', global = true, hide_possible_values = true)]
    allow: Vec<Rule>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    no_cache: bool,
}

impl Shared {
    /// Where flags disagree about a rule, the strictest wins.
    fn flags(&self) -> impl Iterator<Item = (&'static str, Rule, Level)> {
        let flags = [
            ("--allow", &self.allow, Level::Off),
            ("--warn", &self.warn, Level::Warning),
            ("--deny", &self.deny, Level::Error),
        ];
        flags.into_iter().flat_map(|(flag, rules, level)| rules.iter().map(move |rule| (flag, *rule, level)))
    }

    pub fn levels(&self) -> Levels {
        Levels(self.flags().map(|(_, rule, level)| (rule, level)).collect())
    }

    /// These arguments again, for a command that we tell the user to run.
    pub fn repeated(&self) -> String {
        let config =
            self.config.iter().map(|path| format!(" --config {}", escape::shell(path.as_os_str().as_encoded_bytes())));
        config.chain(self.flags().map(|(flag, rule, _)| format!(" {flag} {rule}"))).collect()
    }

    pub fn loader<'r>(&self, repo: &'r Repo) -> Result<Loader<'r>> {
        Loader::new(repo, self.config.as_deref(), !self.no_cache)
    }

    pub fn load<'r>(&self, repo: &'r Repo, target: Target) -> Result<(Loader<'r>, Subject)> {
        let mut loader = self.loader(repo)?;
        let subject = Subject::load(&mut loader, target, self.config.as_deref())?;
        Ok((loader, subject))
    }
}

/// Which snapshot a command reads.
#[derive(Args, Default)]
pub struct Source {
    /// Read this commit instead of the index; it needs no checkout
    #[arg(long, value_name = "REV")]
    pub rev: Option<String>,
    /// Read the working tree instead of the index, with the untracked files that git does not ignore
    #[arg(long, conflicts_with = "rev")]
    pub worktree: bool,
}

impl Source {
    pub fn target(&self) -> Target<'_> {
        match &self.rev {
            Some(revision) => Target::Revision(revision),
            None if self.worktree => Target::Worktree,
            None => Target::Index,
        }
    }
}
