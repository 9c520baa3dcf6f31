//! Paths that a script builds from constants: its own, inherited ones, and those of other scripts.

use bstr::ByteSlice;

use super::Tag;
use super::resolve::{GLOBAL, Resolver};
use crate::readers::code::{LONGEST_NAME, with_wildcards};
use crate::readers::linker::Origin;
use crate::readers::matching::WILDCARD;
use crate::store::Fact;

/// These enclose a dotted name inside a path.
pub const NAME_START: u8 = 1;
pub const NAME_END: u8 = 2;
/// Starts the text of a constant that holds a preloaded script.
pub const SCRIPT_ALIAS: u8 = 3;

/// Bounds both inheritance and constants that are made of constants.
const MOST_STEPS: usize = 32;

fn split_at_name(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (before, rest) = text.split_once_str(&[NAME_START])?;
    let (name, after) = rest.split_once_str(&[NAME_END]).unwrap_or((rest, b""));
    Some((before, name, after))
}

pub fn without_names(mut text: &[u8]) -> Vec<u8> {
    let mut template = Vec::new();
    while let Some((before, _, after)) = split_at_name(text) {
        template.extend_from_slice(before);
        template.push(WILDCARD);
        text = after;
    }
    [&template, text].concat()
}

impl<'a> Resolver<'_, 'a> {
    /// `text` with each constant's value in its place, and `WILDCARD` for any other name.
    pub fn expand(&self, text: &[u8], origin: Origin) -> Vec<u8> {
        let mut expanded = Vec::new();
        let mut pending = vec![(text, origin)];
        let mut steps = 0;
        while let Some((text, script)) = pending.pop() {
            let (before, name, after) = split_at_name(text).unwrap_or((text, b"", b""));
            expanded.extend_from_slice(before);
            if !name.is_empty() {
                steps += 1;
                pending.push((after, script));
                let is_bounded = steps <= MOST_STEPS && expanded.len() <= LONGEST_NAME;
                match is_bounded.then(|| self.constant(name, script)).flatten() {
                    Some((value, home)) if !value.is_empty() && value[0] != SCRIPT_ALIAS => pending.push((value, home)),
                    _ => expanded.push(WILDCARD),
                }
            }
        }
        if expanded.contains(&WILDCARD) { with_wildcards(&expanded) } else { expanded }
    }

    fn constant(&self, dotted: &[u8], mut script: Origin) -> Option<(&'a [u8], Origin)> {
        let mut names = dotted.split(|byte| *byte == b'.').map(|name| self.linker.find(name));
        let last = names.next_back()?;
        for holder in names {
            let target = match self.member(holder, script) {
                Some((fact, home)) => self.lookup(self.linker.text(fact.extra).strip_prefix(&[SCRIPT_ALIAS])?, home)?,
                None => self.global(holder, script)?,
            };
            script = self.linker.origin(self.linker.graph.asset(target).site.file)?;
        }
        self.member(last, script).map(|(fact, home)| (&**self.linker.text(fact.extra), home))
    }

    /// The declaration of `name` in a script or in one of its bases.
    pub fn member(&self, name: crate::store::Name, script: Origin) -> Option<(&'a Fact, Origin)> {
        let base = |script: &Origin| {
            let target = self.linker.facts(script.site.file).iter().find_map(|fact| match Tag::from_repr(fact.tag)? {
                Tag::Extends => self.lookup(self.linker.text(fact.name), *script),
                Tag::BaseClass => self.linker.resolve(GLOBAL.of(fact.name), *script),
                _ => None,
            });
            self.linker.origin(self.linker.graph.asset(target?).site.file)
        };
        std::iter::successors(Some(script), base).take(MOST_STEPS).find_map(|script| {
            let mut facts = self.linker.facts(script.site.file).iter();
            facts.find(|fact| fact.name == name && name.is_some() && fact.is(Tag::Member)).map(|fact| (fact, script))
        })
    }
}
