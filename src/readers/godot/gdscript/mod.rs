//! References in GDScript.

mod calls;
mod expressions;

use foldhash::{HashMap, HashSet};

use super::constants::SCRIPT_ALIAS;
use super::tokens::Token::{self, End, Mark, Text, Word};
use super::tokens::{is_keyword, tokens};
use super::{Tag, names};
use crate::readers::Format;
use crate::readers::code::LONGEST_NAME;
use crate::readers::matching::WILDCARD;
use crate::store::Facts;
use crate::text::{Lines, Malformed, conflict_markers, utf8};

pub static SCRIPT: Format = Format::new("godot-script", |bytes, out| {
    read(bytes, 0, false, &mut out.facts);
    if utf8(bytes)?.trim_end().contains('\r') && !bytes.contains(&b'\n') {
        return Err(Malformed::at(
            1,
            "its lines end in a carriage return alone, which Godot rejects. Save it with LF or CRLF.",
        ));
    }
    conflict_markers(bytes)
});

/// The most tokens of one expression that are followed, which keeps nested calls from costing their square.
const LONGEST_EXPRESSION: usize = 200;

struct Script<'a> {
    source: &'a [u8],
    tokens: Vec<(Token<'a>, usize)>,
    /// Tokens that an expression or a declaration has already accounted for.
    is_taken: Vec<bool>,
    lines: Lines<'a>,
    lines_before: u32,
    declared: HashSet<&'a [u8]>,
    /// The indent of the function being read, and the constants that only it sees.
    function_indent: Option<usize>,
    local_constants: HashMap<&'a [u8], Vec<u8>>,
    facts: &'a mut Facts,
}

/// A script inside a scene starts after `lines_before` lines of it, and declares nothing global.
pub fn read(source: &[u8], lines_before: u32, is_embedded: bool, facts: &mut Facts) {
    let tokens = tokens(source);
    let is_taken = vec![false; tokens.len()];
    let mut script = Script {
        source,
        function_indent: None,
        local_constants: HashMap::default(),
        tokens,
        is_taken,
        lines: Lines::new(source),
        lines_before,
        declared: HashSet::default(),
        facts,
    };
    let mut uses = Vec::new();
    for at in 0..script.tokens.len() {
        match (script.token(at.wrapping_sub(1)), script.token(at)) {
            (_, Word(_)) if script.is_taken[at] => {}
            (Mark(b'.'), Word(word)) => script.call(at, word, true),
            (_, Word(word)) if script.statement(at, word, is_embedded) => {}
            (_, Word(word)) if script.token(at + 1) == Mark(b'(') => script.call(at, word, false),
            (_, Word(word)) => uses.extend(script.use_of(at).map(|tag| (tag, at, word))),
            (before, Text { is_triple, .. }) if !script.is_taken[at] => script.literal(at, before, is_triple),
            _ => {}
        }
    }
    for (tag, at, word) in uses {
        if !script.declared.contains(word) {
            let line = script.line(at);
            script.facts.add(tag, line, word, b"");
        }
    }
}

impl<'a> Script<'a> {
    fn token(&self, at: usize) -> Token<'a> {
        self.tokens.get(at).map_or(End, |(token, _)| *token)
    }

    fn line(&mut self, at: usize) -> u32 {
        self.lines_before + self.lines.at(self.tokens[at].1)
    }

    /// Handles a keyword that declares something, and tells whether `word` is a keyword at all.
    fn statement(&mut self, at: usize, word: &[u8], is_embedded: bool) -> bool {
        let name = if let Word(name) = self.token(at + 1) { name } else { b"" };
        match word {
            b"var" | b"for" => {}
            b"func" | b"signal" => {
                if word == b"func" && !name.is_empty() {
                    (self.function_indent, self.local_constants) = (Some(self.indent(at)), HashMap::default());
                }
                let parameters = self.listed(at + 1 + usize::from(!name.is_empty()));
                self.declared.extend(parameters.into_iter().map(|(_, name)| name));
            }
            b"const" if self.function_indent.is_some_and(|indent| self.indent(at) > indent) => {
                let value = self.constant(at + 2);
                self.local_constants.insert(name, value);
            }
            b"const" | b"enum" | b"class" => {
                let value = if word == b"const" { self.constant(at + 2) } else { Vec::new() };
                (self.function_indent, self.local_constants) = Default::default();
                let members =
                    if word == b"enum" { self.listed(at + 1 + usize::from(!name.is_empty())) } else { Vec::new() };
                for (position, member) in members {
                    self.is_taken[position] = true;
                    // A named enum's members are reached through it, and hide nothing.
                    self.declared.extend(name.is_empty().then_some(member));
                }
                self.facts.add(Tag::Member, 0, name, &value);
            }
            // A script inside a scene declares no class.
            b"class_name" if is_embedded => {}
            b"class_name" => {
                let line = self.line(at);
                self.facts.add(Tag::Class, line, name, b"");
            }
            b"extends" => {
                if matches!(self.token(at + 1), Text { .. }) {
                    let (line, path) = (self.line(at), self.text(at + 1));
                    names::add(self.facts, Tag::Extends, line, &path);
                }
                return true;
            }
            _ => return is_keyword(word),
        }
        self.declared.insert(name);
        true
    }

    fn indent(&self, at: usize) -> usize {
        let before = &self.source[..self.tokens[at].1];
        let line = before.iter().rev().take(LONGEST_NAME).take_while(|byte| **byte != b'\n').count();
        before[before.len() - line..].iter().take_while(|byte| byte.is_ascii_whitespace()).count()
    }

    /// The first word of each item between the brackets that open at `open`, with its position.
    fn listed(&self, open: usize) -> Vec<(usize, &'a [u8])> {
        let (mut depth, mut words) = (0, Vec::new());
        for at in open..self.after_brackets(open) {
            match (self.token(at), self.token(at + 1)) {
                (Mark(b')' | b']' | b'}'), _) => depth -= 1,
                (Mark(mark @ (b'(' | b'[' | b'{' | b',')), next) => {
                    depth += i32::from(mark != b',');
                    words.extend(if let (1, Word(name)) = (depth, next) { Some((at + 1, name)) } else { None });
                }
                _ => {}
            }
        }
        words
    }

    fn after_brackets(&self, open: usize) -> usize {
        let mut depth = 0;
        let closes = |at: &usize| {
            depth += match self.token(*at) {
                Mark(b'(' | b'[' | b'{') => 1,
                Mark(b')' | b']' | b'}') => -1,
                _ => 0,
            };
            depth <= 0
        };
        (open..open + LONGEST_EXPRESSION * 5).find(closes).unwrap_or(open) + 1
    }

    fn use_of(&self, at: usize) -> Option<Tag> {
        let before = |distance| self.token(at.wrapping_sub(distance));
        Some(match (before(2), before(1), self.token(at + 1)) {
            // An annotation, or a key as in `{name = 1}`.
            (_, Mark(b'@'), _) => return None,
            (_, Mark(b'{' | b','), Mark(b'=')) if self.token(at + 2) != Mark(b'=') => return None,
            (_, Word(b"extends"), _) => Tag::BaseClass,
            _ => Tag::Identifier,
        })
    }

    /// The text of a constant whose name stands just before `at`; empty unless it is a path or a script.
    fn constant(&mut self, at: usize) -> Vec<u8> {
        let Some(start) = (at..at + 4).find(|at| self.token(*at) == Mark(b'=')).map(|equals| equals + 1) else {
            return Vec::new();
        };
        let is_preload = self.token(start) == Word(b"preload");
        let (value, end) = self.expression(start + 2 * usize::from(is_preload));
        // Its strings are still literals in their own right.
        self.is_taken.iter_mut().take(end).skip(start).for_each(|is_taken| *is_taken = false);
        match is_preload {
            _ if value.contains(&WILDCARD) || value.len() > LONGEST_NAME => Vec::new(),
            true => [&[SCRIPT_ALIAS], value.as_slice()].concat(),
            false if self.token(end) == End => value,
            false => Vec::new(),
        }
    }

    fn literal(&mut self, at: usize, before: Token, is_triple: bool) {
        let is_documentation = is_triple && before == End;
        let is_icon =
            self.token(at.wrapping_sub(2)) == Word(b"icon") || self.token(at.wrapping_sub(3)) == Word(b"class_name");
        let (text, _) = self.expression(at);
        let (line, text) = (self.line(at), super::constants::without_names(&text));
        if is_icon {
            // The editor shows a default in place of a missing icon.
            names::add(self.facts, Tag::Literal, line, &text);
        } else if !(is_documentation || is_triple && text.contains(&b'\n')) {
            names::add_text(self.facts, Tag::Literal, line, &text);
        }
    }
}
