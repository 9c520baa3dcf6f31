//! Strings that may name any number of files.

use std::hash::Hash;

use bstr::ByteSlice;

use super::{Follower, kinds};
use crate::graph::{AssetId, Group, Kind, Origin, Traits};
use crate::linker::{WILDCARD, fits};
use crate::paths::{self, Extension};
use crate::readers::code::with_wildcards;
use crate::readers::godot::file_kinds::Flags;
use crate::readers::godot::lookup;
use crate::readers::godot::names::UID;
use crate::store::{Name, Note};

impl Follower<'_, '_> {
    /// Those of `find`'s assets that a guess can keep: the project's own, and no root.
    fn resources(&self, origin: Origin, key: impl Hash, find: impl FnOnce() -> Vec<AssetId>) -> Group {
        let table = self.resolver.table();
        let project = table.asset(origin.asset).project;
        self.resolver.group(("Godot resources", project, key), || {
            let mut assets = find();
            assets.retain(|asset| table.asset(*asset).project == project && !table.has_traits(*asset, Traits::ROOT));
            assets
        })
    }

    /// A string that may name a file, a folder, a template or the start of a path.
    pub fn literal(&mut self, origin: Origin, written: Name, kind: &'static Kind) {
        let (table, index) = (self.resolver.table(), self.resolver.index);
        if let Some(target) = lookup::by_name(table, written, origin) {
            return self.resolver.guess(origin, target, kind, written);
        }
        let text = with_wildcards(table.text(written));
        if text.starts_with(UID) {
            return self.miss(origin, written, Name::NONE, kind);
        }

        // A bare `res://` would keep everything.
        if lookup::in_project(table, &text, origin)
            .iter()
            .all(|byte| [WILDCARD, b'/'].contains(byte))
        {
            return;
        }
        let path = lookup::in_repository(table, &text, origin);
        if path.contains(&WILDCARD) {
            let matches = self.resources(origin, ("template", &path), || index.matching(&path));
            return self
                .resolver
                .refer_to_group(origin, &matches, &kinds::TEMPLATE, written);
        }

        let (folder, is_surely_folder) = (paths::as_folder(&path), text.ends_with(b"/"));
        if table.files_starting_with(&folder).is_empty()
            && !Extension::of(&path).as_str().is_empty()
            && !is_surely_folder
        {
            return self.miss(origin, written, Name::NONE, kind);
        }
        let inside = self.resources(origin, ("folder", &path), || index.beneath(&path));
        self.resolver.refer_to_group(origin, &inside, &kinds::FOLDER, written);

        if !is_surely_folder {
            let beside = self.resources(origin, ("prefix", &path), || {
                let mut assets = index.matching(&[&path, &[WILDCARD][..]].concat());
                assets.retain(|asset| !table.id(*asset).starts_with(&folder));
                assets
            });
            self.resolver.refer_to_group(origin, &beside, &kinds::TEMPLATE, written);
        }
    }

    /// A relative path may start at the referrer, at the project, or at a folder that the code computes.
    pub fn loose_name(&mut self, origin: Origin, written: Name) {
        let (table, index) = (self.resolver.table(), self.resolver.index);
        let (text, project) = (table.text(written), table.asset(origin.asset).project);
        let beside = lookup::in_repository(table, text, origin);

        let mut groups = Vec::new();
        if text.contains(&WILDCARD) {
            let anywhere = [&table.project(project).root, &[WILDCARD][..], text].concat();
            groups.extend(
                [beside.as_bytes(), &anywhere]
                    .map(|path| self.resources(origin, ("template", path), || index.matching(path))),
            );
        } else if let Some(exact) = table.with_id(&beside) {
            let can_be_kept = table.asset(exact).project == project && !table.has_traits(exact, Traits::ROOT);
            if can_be_kept {
                self.resolver.guess(origin, exact, &kinds::FILE_NAME, written);
            }
        } else {
            let tail = paths::join(b"", text);
            let tail = tail.trim_start_with(|start| start == '.' || start == '/');
            groups.push(self.resources(origin, ("tail", tail), || index.ending_with(tail, project)));
        }
        groups
            .iter()
            .for_each(|group| self.resolver.refer_to_group(origin, group, &kinds::FILE_NAME, written));
    }

    pub fn export_filter(&mut self, origin: Origin, written: Name) {
        let (table, index) = (self.resolver.table(), self.resolver.index);
        let (root, filter) = (
            &lookup::project(table, origin).root,
            table.text(written).to_ascii_lowercase(),
        );
        let exported = self.resources(origin, ("export", &filter), || {
            let mut assets = index.beneath(root);
            assets.retain(|asset| fits(&filter, &table.id(*asset)[root.len()..].to_ascii_lowercase()));
            assets
        });
        self.resolver
            .refer_to_group(origin, &exported, &kinds::EXPORTED, written);
    }

    /// Importing writes a model's materials, meshes and animations into a folder, and their paths nowhere.
    pub fn extracted_parts(&mut self, origin: Origin, written: Name) {
        let (table, index) = (self.resolver.table(), self.resolver.index);
        let folder = lookup::in_repository(table, table.text(written), origin);
        let parts = self.resources(origin, ("parts", &folder), || {
            let mut assets = index.directly_in(&folder);
            assets.retain(|asset| {
                matches!(
                    Extension::of(table.id(*asset)).as_str(),
                    "tres" | "res" | "material" | "mesh" | "anim"
                )
            });
            assets
        });
        self.resolver
            .refer_to_group(origin, &parts, &kinds::MODEL_PART, Name::NONE);
    }

    /// Importing puts a model's images beside it as `MODEL_IMAGE`, and writes that path nowhere.
    pub fn model_textures(&mut self, origin: Origin) {
        let (table, index, file) = (self.resolver.table(), self.resolver.index, origin.site.file);
        let is_unseen = table.file(file).record == 0
            || table.has_note(file, Note::Skipped)
            || table.has_note(file, Note::OptionalAbsent);
        let path = table.path(file);
        let prefix = if is_unseen {
            paths::folder(path).to_vec()
        } else {
            [paths::without_extension(path), b"_"].concat()
        };

        let images = self.resources(origin, ("images", &prefix), || {
            let mut assets = index.matching(&[&prefix, &[WILDCARD][..]].concat());
            assets.retain(|asset| Flags::of_asset(table, *asset).contains(Flags::IMAGE));
            assets
        });
        self.resolver
            .refer_to_group(origin, &images, &kinds::MODEL_PART, Name::NONE);
    }
}
