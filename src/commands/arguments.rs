//! The command line: every command, with its line of help.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::shared::Shared;
use super::{accept, check, clean, graph, history, hook, init, lfs_fetch, report, unused, uses, why};

/// Blocks a commit that breaks a game's asset graph. It reads git alone, with no editor.
#[derive(Parser)]
#[command(
    name = "assetgate",
    version,
    after_help = "Exit status: 0 passed, 1 blocked, 2 could not run."
)]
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
