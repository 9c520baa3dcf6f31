//! The config's `dismiss`: guesses that a team has looked at and found to be no use of an asset.

use anyhow::Result;

use super::Patterns;
use super::shape::{DismissEntry, OneOrMany};

pub struct Dismissal {
    pub from: Selection,
    pub to: Selection,
}

impl Dismissal {
    pub fn new(entry: &DismissEntry) -> Result<Self> {
        Ok(Self {
            from: Selection::new(&entry.from)?,
            to: Selection::new(&entry.to)?,
        })
    }
}

/// Ids, folders and globs. One that starts with `!` is an exception to the others.
pub struct Selection {
    included: Patterns,
    excepted: Patterns,
}

impl Selection {
    fn new(written: &OneOrMany) -> Result<Self> {
        let (mut included, mut excepted) = (Vec::new(), Vec::new());
        for item in written.as_slice() {
            let (list, pattern) = match item.strip_prefix('!') {
                Some(pattern) => (&mut excepted, pattern),
                None => (&mut included, item.as_str()),
            };
            list.push(pattern.to_owned());

            // Brackets are more often part of a name than a glob.
            if pattern.contains(['[', '{']) {
                list.push(globset::escape(pattern));
            }
        }
        Ok(Self {
            included: Patterns::with_contents(&included)?,
            excepted: Patterns::with_contents(&excepted)?,
        })
    }

    pub fn matches(&self, id: &[u8]) -> bool {
        self.included.matches(id) && !self.excepted.matches(id)
    }
}
