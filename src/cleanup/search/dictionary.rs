//! Every name of every asset in question, and the automata that find them.

use std::sync::OnceLock;

use anyhow::Result;
use bstr::{BString, ByteSlice};
use foldhash::{HashMap, HashSet};

use super::matcher::Matcher;
use super::views::{Alphabet, fold_beyond_ascii};
use crate::cleanup::territory::Territory;
use crate::graph::{AssetId, Graph, Traits};
use crate::paths::{self, Extension};
use crate::readers::IdSpelling;
use crate::store::{FileId, hash_of};

pub type TermId = u32;

/// How a term must stand in a text to count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    /// Anywhere.
    Id,
    /// Anywhere in a binary file.
    BinaryId,
    /// As no part of a longer word.
    Word,
    FileName,
    /// A file's name without its extension, as a whole literal or path segment.
    Stem,
    /// The same, for a kind that is named so only where code appends this term, its extension.
    StemBefore(TermId),
    /// An extension that stands alone, or after a placeholder.
    Extension,
    /// A folder of a manifest's files, at the end of a literal.
    Folder,
    /// The start of an engine's paths, such as `res://`.
    Mount,
}

pub struct Term {
    /// Folded.
    pub text: BString,
    pub form: Form,
    pub assets: Vec<AssetId>,
}

/// Ids are random, so this much tells them apart and keeps the automaton small.
const ID_KEY_LENGTH: usize = 8;

struct Index {
    matcher: Matcher,
    /// For each key, the terms that it leads to, and where in it they start.
    terms: Vec<Vec<(TermId, usize)>>,
}

pub struct Dictionary {
    pub terms: Vec<Term>,
    index: Index,
    /// Each asset's path as its engine writes it, folded and sorted.
    engine_paths: Vec<(BString, AssetId)>,
    pub alphabet: Alphabet,
    /// Hashes of the folded names of all tracked files.
    file_names: OnceLock<HashSet<u64>>,
}

#[derive(Default)]
struct Terms {
    list: Vec<Term>,
    positions: HashMap<(BString, Form), TermId>,
}

fn fold(text: &[u8]) -> BString {
    fold_beyond_ascii(text).to_ascii_lowercase().into()
}

impl Terms {
    fn term(&mut self, form: Form, text: &[u8]) -> TermId {
        let text = if form == Form::BinaryId {
            text.into()
        } else {
            fold(text)
        };
        *self.positions.entry((text.clone(), form)).or_insert_with(|| {
            self.list.push(Term {
                text,
                form,
                assets: Vec::new(),
            });
            self.list.len() as TermId - 1
        })
    }

    fn add(&mut self, form: Form, text: &[u8], asset: AssetId) {
        if !text.is_empty() {
            let term = self.term(form, text);
            let assets = &mut self.list[term as usize].assets;
            assets.extend(Some(asset).filter(|asset| assets.last() != Some(asset)));
        }
    }

    fn add_file(&mut self, path: &[u8], asset: AssetId, is_loaded_by_stem: bool) {
        self.add(Form::FileName, paths::file_name(path), asset);

        let extension = &path[paths::without_extension(path).len()..];
        if is_loaded_by_stem {
            self.add(Form::Stem, paths::stem(path), asset);
        } else if !extension.is_empty() {
            let extension = self.term(Form::Extension, extension);
            self.add(Form::StemBefore(extension), paths::stem(path), asset);
        }
    }

    /// `staying` are the files that another asset owns too, and keeps whatever becomes of this one.
    fn add_declared(&mut self, graph: &Graph, asset: AssetId, staying: &HashSet<FileId>) {
        self.add(Form::Word, graph.id(asset), asset);

        let manifest = graph.path(graph.asset(asset).site.file);
        for path in graph
            .files_of(asset)
            .filter(|file| !staying.contains(file))
            .map(|file| graph.path(file))
        {
            self.add_file(path, asset, false);
            for folder in paths::folders_above(path).filter(|folder| !manifest.starts_with(folder)) {
                self.add(Form::Folder, paths::file_name(&folder[..folder.len() - 1]), asset);
            }
        }
    }
}

impl Dictionary {
    pub fn new(territory: &Territory, open: &[AssetId]) -> Result<Self> {
        let graph = territory.graph;
        let (mut terms, mut engine_paths) = (Terms::default(), Vec::new());

        let is_declared = |asset: AssetId| graph.has_traits(asset, Traits::DECLARED);
        let staying = graph
            .links
            .owned
            .iter()
            .filter(|(owner, _)| is_declared(*owner) && open.binary_search(owner).is_err());
        let staying: HashSet<FileId> = staying.map(|(_, file)| *file).collect();

        for &asset in open {
            let (state, path) = (graph.asset(asset), graph.id(asset));
            let conventions = territory.conventions(state.project);
            let Some(conventions) = conventions.filter(|_| !is_declared(asset)) else {
                terms.add_declared(graph, asset, &staying);
                continue;
            };

            terms.add_file(
                path,
                asset,
                conventions.loaded_by_stem.contains(&Extension::of(path).as_str()),
            );
            for spelling in (conventions.id_spellings)(graph.text(state.identity)) {
                match spelling {
                    IdSpelling::Text(text) => terms.add(Form::Id, &text, asset),
                    IdSpelling::Word(word) => terms.add(Form::Word, &word, asset),
                    IdSpelling::Bytes(bytes) => terms.add(Form::BinaryId, &bytes, asset),
                }
            }
            let (mount, _) = (conventions.mount)(territory.graph.project(state.project));
            if !mount.is_empty() {
                terms.term(Form::Mount, mount);
            }
            engine_paths.extend(territory.engine_path(asset).map(|path| (fold(&path), asset)));
        }
        engine_paths.sort();

        let terms = terms.list;
        Ok(Self {
            index: Index::new(&terms)?,
            alphabet: terms
                .iter()
                .filter(|term| term.form != Form::BinaryId)
                .map(|term| Alphabet::of(&term.text))
                .max()
                .unwrap_or_default(),
            terms,
            engine_paths,
            file_names: OnceLock::new(),
        })
    }

    /// Visits each term in `text`, with its offset.
    pub fn find(&self, text: &[u8], visit: impl FnMut(TermId, usize)) {
        self.index.find(&self.terms, text, visit);
    }

    /// The assets whose engine paths start with `prefix`.
    pub fn starting_with(&self, prefix: &[u8]) -> impl Iterator<Item = AssetId> {
        let prefix = fold(prefix);
        let rest = &self.engine_paths[self.engine_paths.partition_point(|(path, _)| *path < prefix)..];
        rest.iter()
            .take_while(move |(path, _)| path.starts_with(&prefix))
            .map(|(_, asset)| *asset)
    }

    pub fn is_name_of_a_file(&self, graph: &Graph, name: &[u8]) -> bool {
        let all = || {
            graph
                .inventory
                .files
                .iter()
                .map(|file| hash_of(fold(paths::file_name(graph.text(file.path)))))
                .collect()
        };
        self.file_names.get_or_init(all).contains(&hash_of(fold(name)))
    }
}

impl Index {
    fn new(terms: &[Term]) -> Result<Self> {
        let mut by_key: HashMap<Vec<u8>, Vec<(TermId, usize)>> = HashMap::default();
        for (id, term) in (0..).zip(terms) {
            let mut add = |key: Vec<u8>, offset| by_key.entry(key).or_default().push((id, offset));
            match term.form {
                Form::Id => add(term.text[..term.text.len().min(ID_KEY_LENGTH)].into(), 0),
                Form::BinaryId => add(term.text[..ID_KEY_LENGTH / 2].into(), 0),
                // Every table is full of cells like `1` and `x`, so such a stem must be quoted.
                Form::Stem | Form::StemBefore(_) if term.text.len() < 3 => {
                    for [open, close] in [b"\"\"", b"''", b"/\"", b"/'"] {
                        add([&[*open], term.text.as_bytes(), &[*close]].concat(), 1);
                    }
                }
                _ => add(term.text.to_vec(), 0),
            }
        }

        let (keys, terms) = by_key
            .iter()
            .map(|(key, terms)| (key.as_slice(), terms.clone()))
            .unzip::<_, _, Vec<_>, _>();
        Ok(Self {
            matcher: Matcher::new(&keys)?,
            terms,
        })
    }

    fn find(&self, terms: &[Term], text: &[u8], mut visit: impl FnMut(TermId, usize)) {
        self.matcher.find(text, |key, start| {
            for (term, start) in self.terms[key].iter().map(|(term, offset)| (*term, start + offset)) {
                let whole = terms[term as usize].text.as_bytes();
                if text[start..]
                    .get(..whole.len())
                    .is_some_and(|found| found.eq_ignore_ascii_case(whole))
                {
                    visit(term, start);
                }
            }
        });
    }
}
