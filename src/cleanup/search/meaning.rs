//! Searches one file, and decides which assets each match may mean.

use bstr::{BString, ByteSlice};
use foldhash::HashSet;

use super::boundaries::{Match, Medium};
use super::dictionary::{Form, Term, TermId};
use super::{Found, Search, Sighting, Source, skipped, views};
use crate::graph::{AssetId, Graph, NONE};
use crate::paths::{self, Extension};
use crate::readers::ENGINES;
use crate::store::ProjectId;
use crate::text::Lines;

pub struct Scan<'s> {
    search: &'s Search<'s>,
    graph: &'s Graph<'s>,
    source: Source<'s>,
    home: ProjectId,
    /// Whether code could complete a stem or a folder that stands here.
    may_hold_parts: bool,
    pub found: Found,
    /// The assets that the file is known to name, and the terms that can tell no more.
    named: HashSet<AssetId>,
    spent: HashSet<TermId>,
    prefixes: HashSet<BString>,
}

impl<'s> Scan<'s> {
    pub fn new(search: &'s Search<'s>, source: Source<'s>) -> Self {
        let (graph, home) = (search.territory.graph, search.territory.home(source.path));
        let (named, spent, prefixes) = Default::default();
        let may_hold_parts = !skipped::holds_whole_names_only(source.path);
        Self {
            search,
            graph,
            source,
            home,
            may_hold_parts,
            found: Found::default(),
            named,
            spent,
            prefixes,
        }
    }

    /// Searches a part of the file that has an owner of its own.
    pub fn part(&mut self, owner: AssetId, bytes: &[u8], first_line: u32) {
        self.source.owner = owner;
        self.named.clear();
        self.spent.clear();
        self.prefixes.clear();
        self.bytes(bytes, first_line);
    }

    /// `first_line` is 0 where lines mean nothing.
    pub fn bytes(&mut self, bytes: &[u8], first_line: u32) {
        let decoded = crate::text::by_its_mark(bytes);
        let medium = Medium::of_text(Extension::of(self.source.path).as_str());
        let (is_text, is_utf16) = (
            !views::is_binary(&decoded),
            matches!(decoded, std::borrow::Cow::Owned(_)),
        );
        if is_text {
            self.text(&decoded, medium, first_line);
        }

        // Binary data can start with the two bytes of a mark by chance.
        if !is_text || is_utf16 && bytes.iter().filter(|byte| **byte == 0).count() < bytes.len() / 8 {
            self.text(bytes, Medium::Binary, 0);
            views::each_utf16_run(bytes, self.search.dictionary.alphabet, |text| {
                self.text(text, Medium::Binary, 0)
            });
        }
    }

    fn text(&mut self, text: &[u8], medium: Medium, first_line: u32) {
        let line_after = |lines: u32| {
            if first_line == 0 {
                0
            } else {
                first_line.saturating_add(lines)
            }
        };
        self.view(text, medium, line_after);

        let alphabet = self.search.dictionary.alphabet;
        views::each_folded_line(text, medium == Medium::Binary, alphabet, |line, number| {
            self.view(line, medium, |_| line_after(number));
        });
    }

    fn view(&mut self, text: &[u8], medium: Medium, line_after: impl Fn(u32) -> u32) {
        let mut lines = Lines::new(text);
        self.search.dictionary.find(text, |term, start| {
            let end = start + self.term(term).text.len();
            self.consider(
                term,
                Match {
                    text,
                    start,
                    end,
                    medium,
                },
                || line_after(lines.at(start) - 1),
            );
        });
    }

    fn term(&self, term: TermId) -> &'s Term {
        &self.search.dictionary.terms[term as usize]
    }

    fn consider(&mut self, id: TermId, found: Match, line: impl FnOnce() -> u32) {
        let term = self.term(id);
        let stands_alone = match term.form {
            Form::Id => true,
            Form::BinaryId => found.medium == Medium::Binary,
            Form::Word => found.is_word(),
            Form::FileName => found.ends_a_file_name(),
            Form::Stem | Form::StemBefore(_) => self.may_hold_parts && found.is_whole_field() && !self.is_label(found),
            Form::Extension => found.is_appended_extension(),
            Form::Folder => found.ends_a_literal(),
            // A reader has followed the folders in the text that it read.
            Form::Mount => self.may_hold_parts && (!self.source.is_read || found.medium == Medium::Binary),
        };
        if !stands_alone || self.spent.contains(&id) {
            return;
        }

        let mut targets = match term.form {
            Form::Extension => {
                self.spent.insert(id);
                return self.found.extensions.push((self.home, id));
            }
            Form::Mount => return self.consider_prefix(found, line),
            Form::FileName => self.meant_by_file_name(id, found),
            Form::Stem | Form::StemBefore(_) => self.meant_by_stem(id, found),
            Form::Word if self.is_part_of_another_id(found) => return,
            _ => self.all_in_reach(id),
        };

        // A stem may come to nothing, so it must not hide a surer name that follows.
        let is_tentative = matches!(term.form, Form::StemBefore(_));
        targets.retain(|target| *target != self.source.owner && !self.named.contains(target));
        if targets.is_empty() {
            return;
        }
        self.named.extend(targets.iter().filter(|_| !is_tentative));

        let text = if term.form == Form::BinaryId {
            self.graph.text(self.graph.asset(targets[0]).identity)
        } else {
            found.name().as_bstr()
        };
        let sighting = self.sighting(text, targets, line());
        match term.form {
            Form::StemBefore(extension) => self.found.stems.push((sighting, extension)),
            _ => self.found.sightings.push(sighting),
        }
    }

    fn sighting(&self, text: &[u8], targets: Vec<AssetId>, line: u32) -> Sighting {
        let Source { path, owner, .. } = self.source;
        Sighting {
            path: path.into(),
            owner,
            line,
            text: text.into(),
            is_prefix: false,
            targets: self.search.group(targets),
        }
    }

    /// A folder, or the start of a path that code completes.
    fn consider_prefix(&mut self, mount: Match, line: impl FnOnce() -> u32) {
        let path = mount.path_from_here();
        // A whole mount would keep everything.
        if path.len() == mount.name().len() || self.prefixes.contains(path.as_bstr()) {
            return;
        }
        self.prefixes.insert(path.into());

        let is_wanted = |asset: &AssetId| self.is_in_reach(*asset) && *asset != self.source.owner;
        let targets: Vec<AssetId> = self.search.dictionary.starting_with(path).filter(is_wanted).collect();
        if !targets.is_empty() && self.by_engine_path(path).is_empty() && !self.is_numbered(path) {
            self.found.sightings.push(Sighting {
                is_prefix: true,
                ..self.sighting(path, targets, line())
            });
        }
    }

    /// Unreal stores `Wall_2` as `Wall` and a number, which its reader has put together.
    fn is_numbered(&self, path: &[u8]) -> bool {
        let owner = Some(self.source.owner).filter(|owner| *owner != NONE);
        self.resolved_by_a_reader().chain(owner).any(|asset| {
            let number = paths::stem(self.graph.id(asset)).strip_prefix(paths::file_name(path));
            matches!(number, Some([b'_', digits @ ..]) if digits.iter().all(u8::is_ascii_digit))
                && !path.ends_with(b"/")
        })
    }

    fn is_in_reach(&self, asset: AssetId) -> bool {
        self.search
            .territory
            .can_name(self.home, self.graph.asset(asset).project)
    }

    fn all_in_reach(&mut self, term: TermId) -> Vec<AssetId> {
        self.spent.insert(term);
        self.term(term)
            .assets
            .iter()
            .copied()
            .filter(|asset| self.is_in_reach(*asset))
            .collect()
    }

    fn is_label(&self, found: Match) -> bool {
        let labels = self
            .search
            .territory
            .conventions(self.home)
            .map_or(&[][..], |conventions| conventions.labels);
        let before = found.line_before().trim_ascii_start();
        let ends_with = |label: &str| before.strip_suffix(b"\"").unwrap_or(before).ends_with_str(label);
        labels
            .iter()
            .any(|label| before.starts_with_str(label) || ends_with(label))
    }

    /// `sword` is not named by `iron sword`, where that is an asset too.
    fn is_part_of_another_id(&self, found: Match) -> bool {
        found
            .tokens()
            .iter()
            .any(|token| token.len() > found.name().len() && self.graph.with_id(token).is_some())
    }

    fn meant_by_file_name(&mut self, term: TermId, found: Match) -> Vec<AssetId> {
        // A sidecar speaks of the file that it lies beside.
        let own_name = skipped::asset_of_sidecar(self.source.path).map(paths::file_name);
        let is_own = own_name.is_some_and(|name| name == found.name());
        if is_own
            || found
                .longer_names()
                .any(|name| self.search.dictionary.is_name_of_a_file(self.graph, name))
        {
            return Vec::new();
        }

        let namesakes = &self.term(term).assets;
        for path in found.paths() {
            let exact = self.by_engine_path(path);
            if !exact.is_empty() {
                return exact
                    .into_iter()
                    .filter(|asset| namesakes.binary_search(asset).is_ok())
                    .collect();
            }
            if let Some(meant) = self.by_relative_path(path, namesakes) {
                return meant;
            }
        }
        self.all_in_reach(term)
    }

    fn meant_by_stem(&mut self, term: TermId, found: Match) -> Vec<AssetId> {
        let namesakes = &self.term(term).assets;
        let exact = found
            .paths()
            .map(|path| self.by_engine_path(path))
            .find(|assets| !assets.is_empty());
        if let Some(exact) = exact {
            return exact
                .into_iter()
                .filter(|asset| namesakes.binary_search(asset).is_ok())
                .collect();
        }

        // A binary asset holds its own name, and that of each object that it imports.
        let is_namesake = |asset: AssetId| paths::stem(self.graph.id(asset)).eq_ignore_ascii_case(found.name());
        let owner = Some(self.source.owner).filter(|owner| *owner != NONE && found.medium == Medium::Binary);
        if owner.is_some_and(|owner| is_namesake(owner) || self.resolved_by_a_reader().any(is_namesake)) {
            self.spent.insert(term);
            return Vec::new();
        }
        self.all_in_reach(term)
    }

    fn resolved_by_a_reader(&self) -> impl Iterator<Item = AssetId> {
        let owner = Some(self.source.owner).filter(|owner| *owner != NONE);
        let references = owner.into_iter().flat_map(|owner| self.graph.references_from(owner));
        references
            .filter(|reference| reference.kind.is_sure())
            .map(|reference| reference.to)
    }

    /// The assets that a path names in full, from an engine's own root. It cannot mean any other.
    fn by_engine_path(&self, written: &[u8]) -> Vec<AssetId> {
        if !written.contains(&b'/') {
            return Vec::new();
        }
        let territory = self.search.territory;
        let in_home = territory.conventions(self.home).and_then(|conventions| {
            let project = territory.graph.project(self.home);
            let (mount, folder) = (conventions.mount)(project);
            self.graph
                .with_id(&[&project.root, folder.as_bytes(), written.strip_prefix(mount)?].concat())
        });

        let is_absolute = written.starts_with(b"/") || written.contains_str("://");
        let by_name = || {
            let names = ENGINES
                .iter()
                .filter(|_| is_absolute)
                .filter_map(|reader| reader.spelling(written));
            names
                .flat_map(|name| self.graph.named(&name))
                .filter(|asset| self.is_in_reach(*asset))
                .collect()
        };
        in_home.map_or_else(by_name, |asset| vec![asset])
    }

    /// Where a relative path leads to a file, it means that one, or one with the same path under another base.
    fn by_relative_path(&self, written: &[u8], namesakes: &[AssetId]) -> Option<Vec<AssetId>> {
        let bases = [
            paths::folder(self.source.path),
            &self.graph.project(self.home).root,
            b"",
        ];
        let path = bases
            .iter()
            .map(|base| paths::typed(base, written))
            .find(|path| self.graph.file_at(path).is_some())?;
        let file = self.graph.store.position(&self.graph.inventory.files, &path).ok()?;
        let exact = self.search.owners[file];
        if exact == NONE
            && namesakes
                .iter()
                .any(|asset| self.graph.files_of(*asset).any(|own| own as usize == file))
        {
            return None;
        }

        let is_followed = self.source.is_read && self.source.owner != NONE && {
            let mut references = self.graph.references_from(self.source.owner);
            references.any(|reference| reference.to == exact)
        };
        let tail = [
            b"/",
            &paths::folded(paths::typed(b"", written).trim_start_with(|start| start == '.' || start == '/'))[..],
        ]
        .concat();
        let fits = |asset: AssetId| {
            let mut files = self
                .graph
                .files_of(asset)
                .map(|file| paths::folded(&[b"/", &**self.graph.path(file)].concat()));
            !is_followed && self.is_in_reach(asset) && files.any(|path| path.ends_with(&tail))
        };
        Some(
            namesakes
                .iter()
                .copied()
                .filter(|asset| *asset == exact || fits(*asset))
                .collect(),
        )
    }
}
