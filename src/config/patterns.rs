//! Globs as people write them in the config.

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use globset::{Candidate, Glob, GlobBuilder, GlobSet};

pub fn is_glob(text: &[u8]) -> bool {
    text.find_byteset("*?[{").is_some()
}

fn compile(pattern: &str) -> Result<Glob> {
    let tidy = pattern.replace('\\', "/");
    GlobBuilder::new(tidy.trim_start_matches("./").trim_start_matches('/'))
        .literal_separator(true)
        .build()
        .map_err(|error| {
            anyhow!(
                "`{pattern}` is not a valid glob: {}. Correct it, or write `[[]` for a plain `[`.",
                error.kind()
            )
        })
}

#[derive(Default)]
pub struct Patterns(GlobSet);

impl Patterns {
    pub fn new<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Result<Self> {
        let globs: Result<Vec<Glob>> = patterns.into_iter().map(|pattern| compile(pattern.as_ref())).collect();
        Ok(Self(GlobSet::new(globs?)?))
    }

    /// A pattern that names a folder also covers what lies in it.
    pub fn with_contents(patterns: &[String]) -> Result<Self> {
        Self::new(patterns.iter().flat_map(|pattern| {
            let pattern = pattern.trim_end_matches(['/', '\\']);
            [
                Some(pattern.to_owned()),
                (!pattern.ends_with("**")).then(|| format!("{pattern}/**")),
            ]
            .into_iter()
            .flatten()
        }))
    }

    pub fn matches(&self, text: &[u8]) -> bool {
        !self.0.is_empty() && self.0.is_match_candidate(&Candidate::from_bytes(text))
    }

    /// The positions of the patterns that match.
    pub fn matching(&self, text: &[u8]) -> Vec<usize> {
        self.0.matches_candidate(&Candidate::from_bytes(text))
    }
}
