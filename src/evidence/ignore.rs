//! The snapshot's own `.gitignore` files, so that every machine gives the same verdict.

use bstr::{BString, ByteSlice};
use foldhash::HashMap;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

use crate::graph::Table;
use crate::paths;
use crate::readers::Format;
use crate::store::facts;

facts! {
    /// A whole `.gitignore`.
    Rules { text },
}

pub static IGNORE_RULES: Format = Format::new("gitignore", |bytes, out| {
    out.facts.push(0, Found::Rules { text: bytes });
    Ok(())
})
.tiny();

#[derive(Default)]
pub struct Ignores {
    rules_by_folder: HashMap<BString, Vec<Pattern>>,
    ignored_folders: HashMap<BString, bool>,
}

impl Ignores {
    pub fn covers(&mut self, table: &Table, path: &[u8]) -> bool {
        // Nothing can be brought back from under an ignored folder.
        for folder in paths::folders_above(path).skip(1) {
            let known = self.ignored_folders.get(folder.as_bstr()).copied();
            let is_ignored = known.unwrap_or_else(|| self.last_rule_ignores(table, &folder[..folder.len() - 1], true));
            if known.is_none() {
                self.ignored_folders.insert(folder.into(), is_ignored);
            }
            if is_ignored {
                return true;
            }
        }
        self.last_rule_ignores(table, path, false)
    }

    fn last_rule_ignores(&mut self, table: &Table, path: &[u8], is_folder: bool) -> bool {
        let verdict = paths::folders_above(path).rev().find_map(|folder| {
            let rules = self
                .rules_by_folder
                .entry(folder.into())
                .or_insert_with(|| rules_in(table, folder));
            let relative = path[folder.len()..].as_bstr();
            let name_start = relative.rfind_byte(b'/').map(|slash| slash + 1);
            let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            let matches = |rule: &&Pattern| {
                rule.matches_repo_relative_path(relative, name_start, Some(is_folder), Case::Sensitive, mode)
            };
            rules.iter().rev().find(matches).map(|rule| !rule.is_negative())
        });
        verdict.unwrap_or(false)
    }
}

fn rules_in(table: &Table, folder: &[u8]) -> Vec<Pattern> {
    let file = table.file_at(&[folder, b".gitignore"].concat());
    let texts = file
        .into_iter()
        .flat_map(|file| table.store.facts(file.record))
        .map(|Fact::Rules { text }| table.text(text));
    texts
        .flat_map(|text| gix_ignore::parse(text, false))
        .map(|(rule, ..)| rule)
        .collect()
}
