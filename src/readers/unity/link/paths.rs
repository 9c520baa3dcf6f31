//! References by path.

use bstr::{BString, ByteSlice};

use super::{Follower, kinds};
use crate::graph::{Absence, AssetId, Missing, Origin, Space, Symbol, Table, Traits};
use crate::linker::WILDCARD;
use crate::paths;
use crate::readers::unity::conventions::MODEL_PART_FOLDERS;
use crate::readers::unity::facts::{Included, ModelParts, PathField};
use crate::readers::unity::file_kinds::Flags;
use crate::readers::unity::packages::MAY_BE_IN_A_PACKAGE;
use crate::store::Name;

/// A path that starts at the project, as a path in the repository. `None` inside a package that is not there.
fn from_project(table: &Table, origin: Origin, path: &[u8]) -> Option<BString> {
    let mut seen = table
        .projects_in_sight(table.asset(origin.asset).project)
        .map(|project| table.project(project));
    match path
        .strip_prefix(b"Packages/")
        .and_then(|rest| rest.split_once_str("/"))
    {
        Some((name, rest)) => seen
            .find(|project| project.is_package && project.notes[0] == name)
            .map(|package| paths::join(&package.root, rest)),
        None => seen
            .find(|project| !project.is_package)
            .map(|game| paths::join(&game.root, path)),
    }
}

fn beside(table: &Table, origin: Origin, path: &[u8]) -> BString {
    paths::join(paths::folder(table.path(origin.site.file)), path)
}

/// The path in the repository that a field gives, and the asset that its GUID, or else that path, names.
pub fn locate(table: &Table, origin: Origin, field: PathField, written: Name, guid: Name) -> (Name, Option<AssetId>) {
    let text = table.text(written);
    let is_from_project =
        text.starts_with(b"/") || matches!(field, PathField::BuildScene | PathField::DisabledBuildScene);
    let path = match is_from_project {
        true => from_project(table, origin, text.trim_start_with(|start| start == '/')),
        false => Some(beside(table, origin, text)),
    };

    let path = path
        .filter(|_| written.is_some())
        .map_or(Name::NONE, |path| table.name(&path));
    (
        path,
        table
            .target(Space::IDENTITY.of(guid), origin)
            .or(table.definitions.with_id(path)),
    )
}

impl Follower<'_, '_> {
    pub fn located(&mut self, origin: Origin, field: PathField, written: Name, guid: Name) {
        let kind = match field {
            PathField::BuildScene | PathField::DisabledBuildScene => &kinds::BUILD_SCENE,
            PathField::Template => &kinds::TEMPLATE,
            PathField::Url => &kinds::URL,
        };
        let (path, target) = locate(self.resolver, origin, field, written, guid);
        if let Some(target) = target {
            if field == PathField::BuildScene {
                self.resolver.gain(origin.asset, Traits::START);
            }
            return self.resolver.refer(origin, target, kind);
        }

        let absence = match field {
            PathField::DisabledBuildScene => Absence::Stale("the scene is disabled in the build list"),
            _ if path.is_some() => Absence::Unexplained,
            _ if guid.is_some() => MAY_BE_IN_A_PACKAGE,
            _ => Absence::Unproven,
        };
        let (wants, written) = (
            [Space::IDENTITY.of(guid), Space::ID.of(path)],
            if written.is_some() { written } else { guid },
        );
        self.resolver.miss(Missing {
            written,
            identity: guid,
            wants,
            path,
            absence,
            ..origin.wanting(kind, Symbol::default())
        });
    }

    pub fn include(&mut self, origin: Origin, when: Included, written: Name) {
        let table = self.resolver.table();
        let text = table.text(written);
        let is_from_project = text.starts_with(b"Assets/") || text.starts_with(b"Packages/");
        let path = if is_from_project {
            from_project(table, origin, text)
        } else {
            Some(beside(table, origin, text))
        };
        let Some(path) = path.map(|path| table.name(&path)) else {
            return;
        };
        if let Some(target) = table.definitions.with_id(path) {
            return self.resolver.refer(origin, target, &kinds::INCLUDE);
        }

        // A bare name may be one of the editor's own files.
        let is_ours = (is_from_project || text.starts_with(b".")) && when == Included::Always;
        let absence = if is_ours {
            Absence::Unexplained
        } else {
            Absence::Unproven
        };
        self.resolver.miss(Missing {
            written,
            path,
            absence,
            ..origin.wanting(&kinds::INCLUDE, Space::ID.of(path))
        });
    }

    pub fn path_literal(&mut self, origin: Origin, written: Name) {
        let (table, index) = (self.resolver.table(), self.resolver.index);
        let text = table.text(written);
        let Some(rest) = text.strip_prefix(b"Assets/") else {
            return self.guess_by_tail(origin, text, written);
        };

        // The whole of `Assets` would keep everything.
        if rest.first().is_some_and(|first| *first != WILDCARD)
            && let Some(path) = from_project(table, origin, text)
        {
            let matches = self.resolver.group(("Unity path", &path), || {
                [index.matching(&path), index.beneath(&path)].concat()
            });
            self.resolver.refer_to_group(origin, &matches, &kinds::PATH, written);
        }
    }

    pub fn loose_name(&mut self, origin: Origin, written: Name) {
        let text = self.resolver.text(written);
        match self.resolver.with_id(&beside(self.resolver, origin, text)) {
            Some(target) => self.resolver.guess(origin, target, &kinds::PATH, written),
            None => self.guess_by_tail(
                origin,
                text.trim_start_with(|start| start == '.' || start == '/'),
                written,
            ),
        }
    }

    fn guess_by_tail(&mut self, origin: Origin, tail: &[u8], written: Name) {
        let project = self.resolver.asset(origin.asset).project;
        let matches = self.resolver.group(("Unity tail", project, tail), || {
            self.resolver.index.ending_with(tail, project)
        });
        self.resolver.refer_to_group(origin, &matches, &kinds::PATH, written);
    }

    /// The importer finds a model's textures, and in its older mode its materials, by names that only the model holds.
    pub fn model_parts(&mut self, origin: Origin, parts: ModelParts) {
        let (table, index) = (self.resolver.table(), self.resolver.index);
        let (model, with_materials) = (table.id(origin.asset), parts == ModelParts::TexturesAndMaterials);
        let is_part = |asset: &AssetId| {
            Flags::of_asset(table, *asset).contains(Flags::IMAGE)
                || with_materials && table.id(*asset).ends_with(b".mat")
        };

        let folder = paths::folder(model);
        let nearby = self.resolver.group(("Unity model parts", folder, with_materials), || {
            let folders = MODEL_PART_FOLDERS
                .iter()
                .map(|name| paths::join(folder, name.as_bytes()));
            folders
                .flat_map(|folder| index.directly_in(&folder))
                .filter(is_part)
                .collect()
        });
        let embedded = index
            .beneath(&[paths::without_extension(model), b".fbm"].concat())
            .into_iter()
            .filter(is_part)
            .collect();

        for group in [nearby, embedded] {
            self.resolver
                .refer_to_group(origin, &group, &kinds::MODEL_PART, Name::NONE);
        }
    }
}
