//! Files that name a project's resources although the engine never loads them: the source of a native extension,
//! which usually lies beside the project, and the build scripts and documents around it.

use bstr::ByteSlice;
use foldhash::HashSet;

use super::classify::Flags;
use super::data::PROSE;
use super::link::{LISTED, LITERAL};
use super::resolve::{GLOBAL, Resolver};
use super::{Godot, Tag, names};
use crate::graph::{AssetId, Site, Symbol};
use crate::paths;
use crate::readers::linker::Origin;
use crate::readers::matching::WILDCARD;
use crate::readers::{Encoding, Extraction, Format, Reader, code};
use crate::store::{Facts, FileId, ProjectId, REPOSITORY};
use crate::text::{Malformed, first_word};

pub static SOURCE: Format = Format { name: "godot-native", extract: read_source, encoding: Encoding::Unicode, ..PROSE };

fn read_source(bytes: &[u8], out: &mut Extraction) -> Result<(), Malformed> {
    code::literals(bytes, |literal| {
        // Such code also works with the folders of the machine, so a bare one says nothing.
        if literal.text.contains_str("://") || !paths::Extension::of(literal.text).as_str().is_empty() {
            // Kotlin and Swift interpolate with these.
            let hole = [literal.text.find_byte(b'$'), literal.text.find("\\(")].into_iter().flatten().min();
            let text = hole.map_or(literal.text.to_vec(), |hole| [&literal.text[..hole], &[WILDCARD]].concat());
            names::add_text(&mut out.facts, Tag::Literal, literal.line, &text);
        }
    });
    add_classes(bytes, &mut out.facts);
    Ok(())
}

/// As C++, Rust, Swift and Kotlin register them.
fn add_classes(source: &[u8], facts: &mut Facts) {
    for (mark, keyword) in
        [("GDCLASS", "("), ("GodotClass", "struct "), ("@Godot", "class "), ("@RegisterClass", "class ")]
    {
        for at in source.find_iter(mark) {
            let head = &source[at..source.len().min(at + code::LONGEST_NAME)];
            let Some((attributes, rest)) = head.split_once_str(keyword) else { continue };
            let renamed =
                attributes.split_once_str("rename").and_then(|(_, rest)| rest.trim_ascii_start().strip_prefix(b"="));
            facts.add(Tag::NativeClass, 0, first_word(renamed.unwrap_or(rest).trim_ascii_start()), b"");
        }
    }
}

impl Resolver<'_, '_> {
    /// These files are no assets, so each `project.godot` in `games` takes their references as its own.
    pub fn follow_native_and_outside(&mut self, games: &[AssetId]) {
        let mut classes = HashSet::default();
        for (file, state) in (0..).zip(&self.linker.graph.inventory.files) {
            let flags = Flags::from_bits_retain(state.flags);
            if !flags.intersects(Flags::NATIVE | Flags::OUTSIDE) || !self.is_ours(state.project) {
                continue;
            }
            let registered = self.linker.facts(file).iter().filter(|fact| fact.is(Tag::NativeClass));
            classes.extend(registered.map(|fact| fact.name));
            match games.iter().find(|game| self.linker.graph.asset(**game).project == state.project) {
                Some(own) => self.follow_for(*own, file, true),
                None => {
                    // Any game may be meant, but only one can have a deletion blocked for it.
                    let nearest = self.nearest(file, games).filter(|_| flags.contains(Flags::NATIVE));
                    games.iter().for_each(|game| self.follow_for(*game, file, nearest == Some(*game)));
                }
            }
        }
        // A script's class may have been rewritten as a native one.
        if !classes.is_empty() {
            let is_native = |wanted: Symbol| wanted.space == GLOBAL && classes.contains(&wanted.name);
            self.linker.graph.missing.retain(|missing| !is_native(missing.wants[0]));
        }
    }

    /// Other readers give the flags other meanings.
    fn is_ours(&self, project: ProjectId) -> bool {
        project == REPOSITORY || self.linker.project(project).engine == Godot.name()
    }

    /// The game that shares more folders with `file` than any other does.
    fn nearest(&self, file: FileId, games: &[AssetId]) -> Option<AssetId> {
        let graph = &self.linker.graph;
        let shared = |game: &AssetId| {
            paths::folders_above(graph.path(file)).filter(|folder| graph.id(*game).starts_with(folder)).count()
        };
        let most = games.iter().map(shared).max()?;
        let mut nearest = games.iter().filter(|game| shared(game) == most);
        nearest.next().copied().filter(|_| nearest.next().is_none())
    }

    fn follow_for(&mut self, game: AssetId, file: FileId, is_sure: bool) {
        for fact in self.linker.facts(file) {
            let origin = Origin { asset: game, site: Site { file, line: fact.line } };
            match Tag::from_repr(fact.tag) {
                Some(Tag::Literal) if is_sure => self.literal(origin, fact.name, &LITERAL),
                Some(Tag::Literal | Tag::Listed) => self.literal(origin, fact.name, &LISTED),
                Some(Tag::Stray) => self.stray(origin, fact.name),
                _ => {}
            }
        }
    }
}
