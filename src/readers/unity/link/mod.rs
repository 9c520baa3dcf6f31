//! Turns a Unity project's facts into assets and references.

mod declare;
mod follow;
mod kinds;
mod metas;
mod paths;
mod proofs;
mod resources;
mod searches;

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

pub use declare::declare;

use crate::graph::{AssetId, Space};
use crate::linker::{Resolve, Resolver};
use crate::store::{FileId, Name};

const ASSEMBLY: Space = Space::named("Unity assembly");
const SHADER: Space = Space::named("Unity shader");
/// Scenes by what `LoadScene` calls them.
const SCENE: Space = Space::named("Unity scene");
/// Scripts by the classes that they declare.
const CLASS: Space = Space::named("Unity class");

#[derive(Default)]
pub struct Projects {
    files: Vec<FileId>,
    orphans: metas::Orphans,
    shader_names: Vec<Name>,
    // Few projects need these three, so the first file that does works each out from the table.
    shipped_scenes: OnceLock<HashSet<AssetId>>,
    by_class: OnceLock<HashMap<Name, Vec<AssetId>>>,
    by_stem: OnceLock<HashMap<Vec<u8>, Vec<AssetId>>>,
}

/// Resolves one file.
struct Follower<'f, 't> {
    resolver: &'f mut Resolver<'t>,
    projects: &'f Projects,
}

impl Resolve for Projects {
    fn files(&self) -> &[FileId] {
        &self.files
    }

    fn resolve(&self, file: FileId, resolver: &mut Resolver) {
        let Some(origin) = resolver.origin(file) else { return };
        let mut follower = Follower {
            resolver,
            projects: self,
        };
        for (position, fact) in follower.resolver.located(file) {
            follower.follow(origin.at(position), fact);
        }
    }
}
