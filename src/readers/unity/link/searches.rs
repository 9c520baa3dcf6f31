//! What code finds by a name or a type.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::paths::locate;
use super::{CLASS, Follower, SCENE, SHADER, kinds};
use crate::graph::{AssetId, Kind, Origin, Space, Table};
use crate::linker::{WILDCARD, fits};
use crate::paths;
use crate::readers::unity::facts::{Fact, Field, PathField, SearchBy};
use crate::readers::unity::file_kinds::Flags;
use crate::store::Name;
use crate::text::last_word;

impl Follower<'_, '_> {
    pub fn search(&mut self, origin: Origin, by: SearchBy, text: Name) {
        let (table, projects) = (self.resolver.table(), self.projects);
        match by {
            SearchBy::Path => self.path_literal(origin, text),
            SearchBy::LooseName => self.loose_name(origin, text),
            SearchBy::SceneName => self.load_scene(origin, text),
            SearchBy::ShaderName => self.resolver.refer_to_all(origin, SHADER.of(text), &kinds::SHADER_NAME),
            SearchBy::LikelyShaderName => self.likely_shader(origin, text),
            SearchBy::Class => {
                let by_class = projects
                    .by_class
                    .get_or_init(|| self.index_by(|candidate| classes_of(table, candidate)));
                self.keep_found(origin, by_class.get(&text), &kinds::TYPE_SEARCH, text);
            }
            SearchBy::Stem => {
                let by_stem = projects
                    .by_stem
                    .get_or_init(|| self.index_by(|candidate| vec![paths::stem(table.id(candidate.asset)).to_vec()]));
                self.keep_found(origin, by_stem.get(&**table.text(text)), &kinds::NAME_SEARCH, text);
            }
        }
    }

    /// The assets that could be deleted, under each of their keys.
    fn index_by<Key: Hash + Eq>(&self, keys: impl Fn(Origin) -> Vec<Key>) -> HashMap<Key, Vec<AssetId>> {
        let (table, mut index) = (self.resolver.table(), HashMap::<Key, Vec<AssetId>>::default());
        let files = self
            .projects
            .files
            .iter()
            .filter(|file| !Flags::of(table, **file).intersects(Flags::META | Flags::ROOT | Flags::KEPT));
        for candidate in files.filter_map(|file| table.origin(*file)) {
            keys(candidate)
                .into_iter()
                .for_each(|key| index.entry(key).or_default().push(candidate.asset));
        }
        index
    }

    fn keep_found(&mut self, origin: Origin, found: Option<&Vec<AssetId>>, kind: &'static Kind, clue: Name) {
        let table = self.resolver.table();
        let in_sight = self.resolver.group(
            ("Unity search", kind.name, clue, table.asset(origin.asset).project),
            || {
                found
                    .into_iter()
                    .flatten()
                    .copied()
                    .filter(|asset| table.is_in_sight(*asset, origin))
                    .collect()
            },
        );
        self.resolver.refer_to_group(origin, &in_sight, kind, clue);
    }

    fn likely_shader(&mut self, origin: Origin, written: Name) {
        let table = self.resolver.table();
        let (template, owners) = (table.text(written), |name: Name| {
            table.owners_in_sight(SHADER.of(name), origin)
        });

        let shaders = if template.contains(&WILDCARD) && template.iter().any(|byte| *byte != WILDCARD) {
            self.resolver
                .group(("Unity shaders", written, table.asset(origin.asset).project), || {
                    let names = self
                        .projects
                        .shader_names
                        .iter()
                        .filter(|name| fits(template, table.text(**name)));
                    names.flat_map(|name| owners(*name)).collect()
                })
        } else {
            owners(written).into()
        };
        self.resolver
            .refer_to_group(origin, &shaders, &kinds::NAME_SEARCH, written);
    }

    /// `LoadScene` finds a scene among those that go into a build.
    fn load_scene(&mut self, origin: Origin, name: Name) {
        let namesakes = self.resolver.owners_in_sight(SCENE.of(name), origin);
        if namesakes.is_empty() {
            return self.resolver.miss(origin.wanting(&kinds::SCENE_NAME, SCENE.of(name)));
        }

        let all_shipped = self.projects.shipped_scenes.get_or_init(|| self.shipped_scenes());
        let shipped: Vec<AssetId> = namesakes
            .iter()
            .copied()
            .filter(|scene| all_shipped.contains(scene))
            .collect();
        // A build script may ship a scene that no list has.
        let (scenes, kind) = if shipped.is_empty() {
            (namesakes, &kinds::SCENE_SEARCH)
        } else {
            (shipped, &kinds::SCENE_NAME)
        };
        scenes
            .into_iter()
            .for_each(|scene| self.resolver.guess(origin, scene, kind, name));
    }

    fn shipped_scenes(&self) -> HashSet<AssetId> {
        let (table, mut scenes) = (self.resolver.table(), HashSet::default());
        let lists = self
            .projects
            .files
            .iter()
            .filter(|file| !Flags::of(table, **file).intersects(Flags::PREFAB | Flags::SCENE));

        for origin in lists.filter_map(|file| table.origin(*file)) {
            let shipped = table.facts(origin.site.file).filter_map(|fact| match fact {
                Fact::InBundle {} => Some(origin.asset),
                Fact::Reference {
                    field: Field::AddressableEntry,
                    guid,
                    ..
                } => table.target(Space::IDENTITY.of(guid), origin),
                Fact::Located {
                    field: field @ (PathField::BuildScene | PathField::DisabledBuildScene),
                    path,
                    guid,
                } => locate(table, origin, field, path, guid).1,
                _ => None,
            });
            for contents in shipped.map(|asset| self.with_contents(asset)) {
                scenes.extend(contents.iter().filter(|asset| table.id(**asset).ends_with(b".unity")));
            }
        }
        scenes
    }
}

/// The classes of the scripts that a data asset's objects have, and their bases.
fn classes_of(table: &Table, asset: Origin) -> Vec<Name> {
    let facts = table
        .facts(asset.site.file)
        .filter(|_| Flags::of(table, asset.site.file).contains(Flags::DATA));
    let scripts = facts.filter_map(|fact| match fact {
        Fact::Reference {
            field: Field::Script,
            guid,
            ..
        } => table.target(Space::IDENTITY.of(guid), asset),
        _ => None,
    });
    let mut classes: Vec<Name> = scripts
        .map(|script| table.find(paths::stem(table.id(script))))
        .collect();
    classes.sort_unstable_by_key(|class| class.0);
    classes.dedup();

    let mut next = 0;
    while let Some(&class) = classes.get(next) {
        next += 1;
        for fact in table
            .owners_in_sight(CLASS.of(class), asset)
            .into_iter()
            .flat_map(|script| table.facts_of(script))
        {
            if let Fact::Class { name, base } = fact
                && name == class
            {
                let base = table.find(last_word(table.text(base)));
                classes.extend(Some(base).filter(|base| !classes.contains(base)));
            }
        }
    }
    classes
}
