//! One folder for each engine. A reader is pure: it is handed bytes and a table, and sees no disk, no git and no graph.

mod binary;
mod code;
mod conventions;
mod file_names;
mod format;
mod godot;
mod json;
pub mod manifest;
mod media;
mod packages;
mod unity;
mod unreal;

use bstr::{BStr, BString};

pub use conventions::{Conventions, IdSpelling};
use format::{Encoding, PRESENCE};
pub use format::{Extraction, Format};
pub use packages::{Game, Packages, Wanted};

use crate::linker::{Declarations, Resolve};
use crate::store::{FileId, Inventory, Name, Project, Store, StoredFact};

/// A new engine is a folder and a line here.
pub static ENGINES: &[&dyn Reader] = &[&godot::Godot, &unity::Unity, &unreal::Unreal];

pub trait Reader: Sync {
    fn name(&self) -> &'static str;

    /// What a user should have committed for a project to be found.
    fn project_file(&self) -> &'static str;

    /// Every format that it parses, for the fuzzer and the tests.
    fn formats(&self) -> Vec<&'static Format>;

    /// The format of `path`, if it is a marker.
    fn marker(&self, path: &[u8]) -> Option<&'static Format>;

    fn discover(&self, markers: &[Marker]) -> Vec<Project>;

    /// `path` starts at the project's root. `None` leaves the file to an enclosing project.
    fn classify(&self, project: &Project, path: &[u8]) -> Option<Class>;

    /// How to read a file that no project has, if it can name what lies in this reader's projects.
    fn classify_outside(&self, _path: &[u8]) -> Option<Class> {
        None
    }

    /// Declares the assets among `files`, which are those of all this reader's projects, and gives what resolves them.
    fn declare(&self, declarations: &mut Declarations, files: Vec<FileId>) -> Box<dyn Resolve>;

    /// The stored form of a name that a person typed, if it looks like one of this engine's.
    fn spelling(&self, _typed: &[u8]) -> Option<BString> {
        None
    }

    /// What cleanup must know of the engine. Without it, none of its assets is ever removed.
    fn conventions(&self) -> &'static Conventions {
        &conventions::KEEP_EVERYTHING
    }

    /// For an engine that downloads packages.
    fn packages(&self) -> Option<&'static Packages> {
        None
    }
}

/// What a reader concludes from a path alone.
#[derive(Default)]
pub struct Class {
    pub format: Option<&'static Format>,
    pub flags: u16,
    pub alias: BString,
}

/// A file that tells where a project lies.
pub struct Marker<'a> {
    pub path: &'a [u8],
    pub store: &'a Store,
    pub record: u32,
}

impl<'a> Marker<'a> {
    pub fn facts<F: StoredFact>(&self) -> impl Iterator<Item = F> + use<'a, F> {
        self.store.facts(self.record)
    }

    pub fn text(&self, name: Name) -> &'a BStr {
        self.store.names.text(name)
    }
}

/// `None` for the repository itself.
pub fn reader_of(project: &Project) -> Option<&'static dyn Reader> {
    ENGINES.iter().copied().find(|reader| reader.name() == project.engine)
}

pub fn games_with_packages(inventory: &Inventory) -> impl Iterator<Item = Game<'_>> {
    let games = (0..)
        .zip(inventory.projects.iter())
        .filter(|(_, project)| !project.is_package);
    games.filter_map(|(id, project)| {
        Some(Game {
            id,
            project,
            packages: reader_of(project)?.packages()?,
        })
    })
}
