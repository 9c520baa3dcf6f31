//! References in GDScript.

mod calls;
mod expressions;

use foldhash::{HashMap, HashSet};

use super::constants::SCRIPT_ALIAS;
use super::facts::{Found, Use};
use super::tokens::Token::{self, End, Mark, Text, Word};
use super::tokens::{is_keyword, tokens};
use super::{names, texts};
use crate::linker::WILDCARD;
use crate::readers::Format;
use crate::readers::code::LONGEST_NAME;
use crate::store::Facts;
use crate::text::{At, Lines, Malformed, conflict_markers, utf8};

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

/// The position of a function's first token, or `None` for the whole file.
type Scope = Option<usize>;

#[derive(Clone, Copy)]
struct Function {
    start: usize,
    indent: usize,
}

struct Script<'a> {
    source: &'a [u8],
    tokens: Vec<(Token<'a>, usize)>,
    /// Tokens that an expression or a declaration has already accounted for.
    is_taken: Vec<bool>,
    lines: Lines<'a>,
    lines_before: u32,
    /// Each name that the script declares, with the scope in which that hides a class.
    declared: HashSet<(Scope, &'a [u8])>,
    /// The function being read, and the constants that only it sees.
    function: Option<Function>,
    local_constants: HashMap<&'a [u8], Vec<u8>>,
    facts: &'a mut Facts,
}

/// A script inside a scene starts after `lines_before` lines of it, and declares nothing global.
pub fn read(source: &[u8], lines_before: u32, is_embedded: bool, facts: &mut Facts) {
    let tokens = tokens(source);
    let is_taken = vec![false; tokens.len()];
    let mut script = Script {
        source,
        function: None,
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
        script.leave_finished_function(at);
        match (script.token(at.wrapping_sub(1)), script.token(at)) {
            (_, Word(_)) if script.is_taken[at] => {}
            (Mark(b'.'), Word(word)) => script.call(at, word, true),
            (_, Word(word)) if script.statement(at, word, is_embedded) => {}
            (_, Word(word)) if script.token(at + 1) == Mark(b'(') => script.call(at, word, false),
            (_, Word(word)) => uses.extend(script.use_of(at, word).map(|fact| (fact, at, script.scope(), word))),
            (before, Text { is_triple, .. }) if !script.is_taken[at] => script.literal(at, before, is_triple),
            _ => {}
        }
    }

    for (fact, at, scope, word) in uses {
        if !script.declared.contains(&(None, word)) && !script.declared.contains(&(scope, word)) {
            let line = script.line(at);
            script.facts.add(At::new(line, word), fact);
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

    /// The line of the token at `at` and, if `tokens` are one plain string, its text.
    fn place(&mut self, at: usize, tokens: std::ops::Range<usize>) -> At {
        match self.token(tokens.start) {
            Text { raw, .. } if tokens.len() == 1 => At::new(self.line(at), raw),
            _ => self.line(at).into(),
        }
    }

    fn scope(&self) -> Scope {
        self.function.map(|function| function.start)
    }

    /// A function ends at the first line that is indented no further than its own.
    fn leave_finished_function(&mut self, at: usize) {
        let starts_line = self.token(at.wrapping_sub(1)) == End && self.token(at) != End;
        if starts_line && self.function.is_some_and(|function| self.indent(at) <= function.indent) {
            self.function = None;
            self.local_constants.clear();
        }
    }

    /// Handles a keyword that declares something, and tells whether `word` is a keyword at all.
    fn statement(&mut self, at: usize, word: &[u8], is_embedded: bool) -> bool {
        let name = if let Word(name) = self.token(at + 1) { name } else { b"" };
        match word {
            b"var" | b"for" => {}
            b"func" | b"signal" => {
                self.declared.insert((self.scope(), name));
                // A lambda shares the scope of the function around it.
                if self.function.is_none() && !name.is_empty() {
                    self.function = Some(Function {
                        start: at,
                        indent: self.indent(at),
                    });
                }
                for (_, parameter) in self.listed(at + 1 + usize::from(!name.is_empty())) {
                    self.declared.insert((self.scope(), parameter));
                }
            }
            b"set"
                if self.token(at + 1) == Mark(b'(')
                    && self.token(at + 3) == Mark(b')')
                    && self.token(at + 4) == Mark(b':') =>
            {
                self.function = self.function.or(Some(Function {
                    start: at,
                    indent: self.indent(at),
                }));
                if let Word(parameter) = self.token(at + 2) {
                    self.declared.insert((self.scope(), parameter));
                }
            }
            b"const" if self.function.is_some() => {
                let value = self.constant(at + 2);
                self.local_constants.insert(name, value);
            }
            b"const" | b"enum" | b"class" => {
                let value = if word == b"const" {
                    self.constant(at + 2)
                } else {
                    Vec::new()
                };
                let members = if word == b"enum" {
                    self.listed(at + 1 + usize::from(!name.is_empty()))
                } else {
                    Vec::new()
                };
                for (position, member) in members {
                    self.is_taken[position] = true;
                    // A named enum's members are reached through it, and hide nothing.
                    self.declared.extend(name.is_empty().then_some((None, member)));
                }
                self.facts.add(0, Found::Member { name, value: &value });
            }
            // A script inside a scene declares no class.
            b"class_name" if is_embedded => {}
            b"class_name" => {
                let line = self.line(at);
                self.facts.add(At::new(line, name), Found::Class { name });
            }
            b"extends" => {
                if matches!(self.token(at + 1), Text { .. }) {
                    let (place, path) = (self.place(at, at + 1..at + 2), self.text(at + 1));
                    names::add(self.facts, Use::Extends, place, &path);
                }
                return true;
            }
            _ => return is_keyword(word),
        }
        self.declared.insert((self.scope(), name));
        true
    }

    fn indent(&self, at: usize) -> usize {
        let before = &self.source[..self.tokens[at].1];
        let line = before
            .iter()
            .rev()
            .take(LONGEST_NAME)
            .take_while(|byte| **byte != b'\n')
            .count();
        before[before.len() - line..]
            .iter()
            .take_while(|byte| byte.is_ascii_whitespace())
            .count()
    }

    /// The first word of each item between the brackets that open at `open`, with its position.
    fn listed(&self, open: usize) -> Vec<(usize, &'a [u8])> {
        let (mut depth, mut words) = (0, Vec::new());
        for at in open..self.after_brackets(open) {
            match (self.token(at), self.token(at + 1)) {
                (Mark(b')' | b']' | b'}'), _) => depth -= 1,
                (Mark(mark @ (b'(' | b'[' | b'{' | b',')), next) => {
                    depth += i32::from(mark != b',');
                    words.extend(if let (1, Word(name)) = (depth, next) {
                        Some((at + 1, name))
                    } else {
                        None
                    });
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

    fn use_of(&self, at: usize, name: &'a [u8]) -> Option<Found<'a>> {
        let before = |distance| self.token(at.wrapping_sub(distance));
        Some(match (before(2), before(1), self.token(at + 1)) {
            // An annotation, or a key as in `{name = 1}`.
            (_, Mark(b'@'), _) => return None,
            (_, Mark(b'{' | b','), Mark(b'=')) if self.token(at + 2) != Mark(b'=') => return None,
            (_, Word(b"extends"), _) => Found::BaseClass { name },
            _ => Found::Identifier { name },
        })
    }

    /// The text of a constant whose name stands just before `at`; empty unless it is a path or a script.
    fn constant(&mut self, at: usize) -> Vec<u8> {
        let Some(start) = (at..at + 4)
            .find(|at| self.token(*at) == Mark(b'='))
            .map(|equals| equals + 1)
        else {
            return Vec::new();
        };
        let is_preload = self.token(start) == Word(b"preload");
        let (value, end) = self.expression(start + 2 * usize::from(is_preload));
        // Its strings are still literals in their own right.
        self.is_taken
            .iter_mut()
            .take(end)
            .skip(start)
            .for_each(|is_taken| *is_taken = false);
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
        let (text, end) = self.expression(at);
        let (place, text) = (self.place(at, at..end), super::constants::without_names(&text));
        if is_icon {
            // The editor shows a default in place of a missing icon.
            names::add(self.facts, Use::Literal, place, &text);
        } else if !(is_documentation || is_triple && text.contains(&b'\n')) {
            texts::add_text(self.facts, Use::Literal, place, &text);
        }
    }
}
