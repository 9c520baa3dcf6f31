//! Assets that code searches for by their type or their name, so that no file holds their GUID or their path.

use bstr::ByteSlice;
use foldhash::HashMap;

use super::classify::Flags;
use super::metas::flags;
use super::{Tag, proofs};
use crate::graph::{AssetId, Kind, Space, Strength};
use crate::paths;
use crate::readers::code::{LONGEST_NAME, Literal, with_wildcards};
use crate::readers::linker::{Linker, Origin};
use crate::readers::matching::{WILDCARD, fits};
use crate::store::{Fact, Facts, Name};
use crate::text::{Lines, last_word};

pub const SHADER: Space = Space(7);
pub const FIND_SHADER: &str = "Shader.Find";
const FIND_ASSETS: &str = "FindAssets";

static BY_TYPE: Kind = Kind::new("type-search", Strength::Guess);
static BY_NAME: Kind = Kind::new("name-search", Strength::Guess);

/// What a literal searches for, or may once it has been passed on.
pub fn add_literal(literal: &Literal, facts: &mut Facts) {
    let (text, callee) = (literal.text, literal.callee());
    let is_for_shader = callee.ends_with_str(FIND_SHADER);
    if is_for_shader && literal.is_whole_argument() {
        facts.add(Tag::ShaderByName, literal.line, text, b"");
    } else if is_for_shader || looks_like_shader_name(text) {
        facts.add(Tag::ShaderSearch, literal.line, &with_wildcards(text), b"");
    }
    let is_filter = literal.is_whole_argument() && callee.ends_with_str(FIND_ASSETS);
    for term in text.split_str(" ") {
        match term.strip_prefix(b"t:") {
            Some(class) => add_type(facts, literal.line, last_word(class)),
            None if is_filter && !term.is_empty() && !term.contains(&b':') => {
                facts.add(Tag::NameSearch, literal.line, term, b"")
            }
            None => {}
        }
    }
}

fn looks_like_shader_name(text: &[u8]) -> bool {
    text.contains(&b'/') && text[0].is_ascii_alphabetic() && text.find_byteset([b':', b'{', WILDCARD]).is_none()
}

/// The types in `$"t:{nameof(Item)}"` and in calls like `LoadAllAssets<Item>()`, which is how people wrap a search.
pub fn add_types(source: &[u8], facts: &mut Facts) {
    let mut lines = Lines::new(source);
    for filter in source.find_iter("t:").filter(|at| matches!(source[..*at].last(), Some(b'"' | b' '))) {
        let rest = &source[filter..source.len().min(filter + LONGEST_NAME)];
        let statement = &rest[..rest.find_byte(b';').unwrap_or(rest.len())];
        if let Some((_, name)) = ["typeof(", "nameof("].iter().find_map(|start| statement.split_once_str(start)) {
            add_type(facts, lines.at(filter), last_word(name.split_str(")").next().unwrap_or_default()));
        }
    }
    let mut lines = Lines::new(source);
    for close in source.find_iter(">(") {
        let class = last_word(&source[..close]);
        let method = source[..close - class.len()].strip_suffix(b"<").map(last_word).unwrap_or_default();
        if ["Asset", "Instances", "Scriptable"].iter().any(|word| method.contains_str(word)) {
            add_type(facts, lines.at(close), class);
        }
    }
}

fn add_type(facts: &mut Facts, line: u32, class: &[u8]) {
    // A tool that lists every object needs none of them.
    if !matches!(class, b"" | b"ScriptableObject" | b"MonoBehaviour" | b"Object") {
        facts.add(Tag::TypeSearch, line, class, b"");
    }
}

#[derive(Default)]
pub struct Searches<'a> {
    by_type: HashMap<Name, Vec<Origin>>,
    by_name: HashMap<&'a [u8], Vec<(Origin, Name)>>,
    for_shaders: Vec<(Origin, Name)>,
    shaders: Vec<Name>,
}

impl<'a> Searches<'a> {
    pub fn define_shader(&mut self, linker: &mut Linker, origin: Origin, name: Name) {
        linker.define(SHADER.of(name), origin.asset);
        self.shaders.push(name);
    }

    pub fn add(&mut self, linker: &Linker<'a>, origin: Origin, fact: &Fact, tag: Tag) {
        match tag {
            Tag::TypeSearch => self.by_type.entry(fact.name).or_default().push(origin),
            Tag::NameSearch => self.by_name.entry(linker.text(fact.name)).or_default().push((origin, fact.name)),
            _ => self.for_shaders.push((origin, fact.name)),
        }
    }

    /// Keeps whichever of `candidates` a search would find.
    pub fn link(self, linker: &mut Linker, candidates: &[Origin]) {
        for &(origin, written) in &self.for_shaders {
            let template = linker.text(written);
            let mut names = vec![written];
            if template.contains(&WILDCARD) && template.iter().any(|byte| *byte != WILDCARD) {
                names.extend(self.shaders.iter().filter(|name| fits(template, linker.graph.text(**name))));
            }
            for name in names {
                linker.guess_all(origin, linker.owners_in_sight(SHADER.of(name), origin), &BY_NAME, written);
            }
        }
        if self.by_type.is_empty() && self.by_name.is_empty() {
            return;
        }
        for &candidate in candidates {
            let flags = flags(linker, candidate.site.file);
            if flags.intersects(Flags::META | Flags::ROOT | Flags::KEPT) {
                continue;
            }
            if !self.by_name.is_empty() {
                let stem = paths::stem(linker.graph.id(candidate.asset));
                for &(origin, name) in self.by_name.get(stem).into_iter().flatten() {
                    keep(linker, origin, candidate.asset, &BY_NAME, name);
                }
            }
            if flags.contains(Flags::DATA) {
                for class in proofs::classes_of(linker, candidate) {
                    for &origin in self.by_type.get(&class).into_iter().flatten() {
                        keep(linker, origin, candidate.asset, &BY_TYPE, class);
                    }
                }
            }
        }
    }
}

fn keep(linker: &mut Linker, origin: Origin, found: AssetId, kind: &'static Kind, clue: Name) {
    if linker.is_in_sight(found, origin) {
        linker.guess(origin, found, kind, clue);
    }
}
