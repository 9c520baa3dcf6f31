//! What each of a file's facts refers to.

use super::{ASSEMBLY, Follower, kinds, proofs, resources};
use crate::graph::{Absence, AssetId, Group, Kind, Missing, Origin, Space, Traits};
use crate::readers::unity::facts::{Fact, Field};
use crate::readers::unity::file_kinds::Flags;
use crate::readers::unity::guids;
use crate::readers::unity::packages::MAY_BE_IN_A_PACKAGE;
use crate::store::Name;

impl Follower<'_, '_> {
    #[inline]
    pub fn follow(&mut self, origin: Origin, fact: Fact) {
        match fact {
            Fact::Reference { field, guid, detail } => self.reference(origin, field, guid, detail),
            Fact::Located { field, path, guid } => self.located(origin, field, path, guid),
            Fact::Search { by, text } => self.search(origin, by, text),
            Fact::Include { when, path } => self.include(origin, when, path),
            Fact::SearchesByName { parts } => self.model_parts(origin, parts),
            Fact::Resource { path, class } => {
                let space = resources::space_of_type(self.resolver.text(class));
                self.resolver
                    .refer_to_all(origin, space.of(path), &kinds::RESOURCE_LOAD);
            }
            Fact::AssemblyReference { assembly } => {
                let space = if guids::whole(self.resolver.text(assembly)).is_some() {
                    Space::IDENTITY
                } else {
                    ASSEMBLY
                };
                // The editor passes over an absent assembly, and optional packages rely on that.
                self.resolver.refer_to(
                    origin,
                    space.of(assembly),
                    &kinds::ASSEMBLY_REFERENCE,
                    Absence::Unproven,
                );
            }
            Fact::FoundByEditor {} => self.resolver.gain(origin.asset, Traits::ROOT),
            Fact::InBundle {} => self
                .with_contents(origin.asset)
                .iter()
                .for_each(|asset| self.resolver.gain(*asset, Traits::ROOT)),
            _ => {}
        }
    }

    #[inline]
    fn reference(&mut self, origin: Origin, field: Field, guid: Name, detail: Name) {
        let table = self.resolver.table();
        let from = Flags::of(table, origin.site.file);
        let kind = match field {
            Field::Object if from.contains(Flags::META) => &kinds::IMPORTER,
            Field::Object => &kinds::OBJECT,
            Field::Script => &kinds::SCRIPT,
            Field::NestedPrefab => &kinds::NESTED_PREFAB,
            Field::MaterialParent => &kinds::MATERIAL_PARENT,
            Field::Shader => &kinds::MATERIAL_SHADER,
            Field::Texture => &kinds::TEXTURE,
            Field::SubGraph => &kinds::SUB_GRAPH,
            Field::Packable => &kinds::PACKED,
            Field::AssetReference => &kinds::ASSET_REFERENCE,
            Field::Token => &kinds::TOKEN,
            Field::AddressableEntry => {
                self.resolver.gain(origin.asset, Traits::ROOT | Traits::BUNDLE);
                &kinds::ENTRY
            }
        };

        let Some(target) = table.target(Space::IDENTITY.of(guid), origin) else {
            return self.miss(origin, field, guid, detail, kind);
        };
        match field {
            Field::Object => self.object(origin, from, target, kind),
            Field::AddressableEntry | Field::Packable => self.collect(origin, field, target, kind),
            _ => self.resolver.guess(origin, target, kind, guid),
        }
    }

    fn miss(&mut self, origin: Origin, field: Field, guid: Name, detail: Name, kind: &'static Kind) {
        let proof = match field {
            Field::Token => return,
            Field::Object => proofs::field_is_gone(self.resolver, origin, detail),
            Field::Texture => proofs::slot_is_gone(self.resolver, origin, detail),
            _ => None,
        };

        let missing = origin.wanting(kind, Space::IDENTITY.of(guid));
        let missing = match self
            .projects
            .orphans
            .get(&(self.resolver.file(origin.site.file).project, guid))
        {
            Some(path) => Missing { path: *path, ..missing },
            None => Missing {
                absence: MAY_BE_IN_A_PACKAGE,
                ..missing
            },
        };
        self.resolver.miss(Missing {
            absence: proof.unwrap_or(missing.absence),
            ..missing
        });
    }

    #[inline]
    fn object(&mut self, origin: Origin, from: Flags, target: AssetId, kind: &'static Kind) {
        let table = self.resolver.table();
        let joins_prefabs = from.contains(Flags::PREFAB) && Flags::of_asset(table, target).contains(Flags::PREFAB);
        self.resolver
            .refer(origin, target, if joins_prefabs { &kinds::PREFAB_FIELD } else { kind });

        if table.has_traits(target, Traits::FOLDER) {
            let contents = self.with_contents(target);
            self.resolver
                .refer_to_group(origin, &contents, &kinds::FOLDER, table.asset(target).id);
        }
    }

    /// An asset, or what a folder holds.
    pub fn with_contents(&self, asset: AssetId) -> Group {
        match self.resolver.has_traits(asset, Traits::FOLDER) {
            true => self.resolver.group(("Unity folder", asset), || {
                self.resolver.index.beneath(self.resolver.id(asset))
            }),
            false => [asset].into(),
        }
    }

    /// An Addressables entry or an atlas's packable, either of which may be a folder.
    fn collect(&mut self, origin: Origin, field: Field, target: AssetId, kind: &'static Kind) {
        let table = self.resolver.table();
        self.resolver.refer(origin, target, kind);

        let mut members = self.with_contents(target);
        if field == Field::Packable {
            members = members
                .iter()
                .copied()
                .filter(|asset| Flags::of_asset(table, *asset).contains(Flags::IMAGE))
                .collect();
            // Nothing points at an atlas, yet its sprites are drawn from it.
            members.iter().for_each(|sprite| {
                self.resolver.refer(
                    Origin {
                        asset: *sprite,
                        ..origin
                    },
                    origin.asset,
                    &kinds::ATLAS,
                )
            });
        }
        if table.has_traits(target, Traits::FOLDER) {
            self.resolver.refer_to_group(origin, &members, kind, Name::NONE);
        }
    }
}
