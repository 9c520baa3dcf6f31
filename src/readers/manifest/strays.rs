//! Strings in a manifest that are no declared reference, and may still name an asset.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::Tag;
use crate::graph::{AssetId, Excuse, Graph, Kind, Site, Space, Strength, Traits};
use crate::paths;
use crate::readers::ENGINES;
use crate::readers::linker::{Linker, Origin};
use crate::store::{FileId, Name, Role};

static TOKEN: Kind = Kind::new("token", Strength::Guess).unreported();
static SALVAGED: Kind = Kind::new("name", Strength::Mention).unreported();

#[derive(Default)]
pub struct Strays {
    /// A token outside every asset has no referrer.
    tokens: Vec<(Option<AssetId>, Site, Name)>,
    owners: OnceCell<HashMap<FileId, AssetId>>,
}

impl Strays {
    pub fn add(&mut self, linker: &mut Linker, referrer: Option<AssetId>, site: Site, token: Name) {
        match referrer.zip(linker.graph.definitions.with_id(token)) {
            Some((asset, target)) => linker.guess(Origin { asset, site }, target, &TOKEN, token),
            None => self.tokens.push((referrer, site, token)),
        }
    }

    /// This comes last, so that every file has its owner, and no root's glob matches a manifest itself.
    pub fn link(self, linker: &mut Linker, files: &[FileId]) {
        for &(referrer, site, token) in &self.tokens {
            let targets = self.targets(&linker.graph, site, token);
            if !targets.is_empty() {
                let asset = referrer.unwrap_or_else(|| manifest_as_asset(linker, site.file));
                linker.guess_all(Origin { asset, site }, targets, &TOKEN, token);
            }
        }
        for &file in files {
            let is_set_aside = linker.is_unsure(file) || linker.file(file).role.contains(Role::EXCLUDED);
            let facts = if is_set_aside { linker.facts(file) } else { &[] };
            for fact in facts.iter().filter(|fact| fact.is(Tag::Salvaged)) {
                let asset = manifest_as_asset(linker, file);
                // Any of the assets that it may declare can be in use.
                linker.traits(asset).insert(Traits::ROOT);
                let origin = Origin { asset, site: Site { file, line: fact.line } };
                linker.refer_to(origin, Space::ID.of(fact.name), &SALVAGED, Excuse::None);
            }
        }
    }

    /// A token may be an id, an engine's own name, or a path from the manifest or from the root.
    fn targets(&self, graph: &Graph, site: Site, token: Name) -> Vec<AssetId> {
        let mut targets: Vec<AssetId> =
            graph.definitions.with_id(token).into_iter().chain(graph.definitions.all(token)).collect();
        let text = graph.text(token);
        if targets.is_empty() && text.iter().any(|byte| b"./".contains(byte)) {
            targets
                .extend(ENGINES.iter().filter_map(|reader| reader.spelling(text)).flat_map(|name| graph.named(&name)));
            for folder in [paths::folder(graph.path(site.file)), b""] {
                let path = paths::typed(folder, text);
                let owner = || {
                    let file = graph.store.position(&graph.inventory.files, &path).ok()? as FileId;
                    let owners = || graph.owned.iter().map(|(owner, file)| (*file, *owner)).collect();
                    self.owners.get_or_init(owners).get(&file).copied()
                };
                targets.extend(graph.with_id(&path).or_else(owner));
            }
        }
        targets
    }
}

fn manifest_as_asset(linker: &mut Linker, file: FileId) -> AssetId {
    let known = linker.origin(file).map(|origin| origin.asset);
    known.unwrap_or_else(|| linker.add_file(file, Traits::KEPT | Traits::INCIDENTAL))
}
