//! The arguments that commands share.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::config::{Level, Levels};
use crate::gate::{Subject, Target};
use crate::load::Loader;
use crate::output::escape;
use crate::rules::Rule;
use crate::snapshot::Repo;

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
    #[arg(
        long,
        value_name = "RULE",
        value_delimiter = ',',
        global = true,
        hide_possible_values = true
    )]
    warn: Vec<Rule>,
    /// Switch a rule off
    #[arg(
        long,
        value_name = "RULE",
        value_delimiter = ',',
        global = true,
        hide_possible_values = true
    )]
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
        flags
            .into_iter()
            .flat_map(|(flag, rules, level)| rules.iter().map(move |rule| (flag, *rule, level)))
    }

    pub fn levels(&self) -> Levels {
        Levels(self.flags().map(|(_, rule, level)| (rule.to_string(), level)).collect())
    }

    /// These arguments again, for a command that we tell the user to run.
    pub fn repeated(&self) -> String {
        let config = self
            .config
            .iter()
            .map(|path| format!(" --config {}", escape::shell(path.as_os_str().as_encoded_bytes())));
        config
            .chain(self.flags().map(|(flag, rule, _)| format!(" {flag} {rule}")))
            .collect()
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
