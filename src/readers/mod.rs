//! From bytes to a graph. Extraction is a pure function of one blob; linking turns its names into assets.

mod binary;
mod code;
mod conventions;
mod file_names;
mod godot;
mod ignore;
mod json;
mod linker;
pub mod manifest;
mod matching;
mod unity;
mod unreal;

use anyhow::Result;
use bstr::BString;
use foldhash::HashSet;

pub use conventions::{Conventions, IdSpelling};
pub use ignore::IGNORE_RULES;
use linker::Linker;

use crate::config::{Config, Fields};
use crate::graph::Graph;
use crate::paths::Extension;
use crate::snapshot::{FILE_LIMIT, LfsPolicy, Repo};
use crate::store::{Fact, Facts, FileId, Inventory, Name, Names, Project, REPOSITORY, Store};
use crate::text::{Malformed, without_bom};

/// A new engine is a folder and a line here.
pub static ENGINES: &[&dyn Reader] = &[&godot::Godot, &unity::Unity, &unreal::Unreal];

/// `None` for the repository itself.
pub fn reader_of(project: &Project) -> Option<&'static dyn Reader> {
    ENGINES.iter().copied().find(|reader| reader.name() == project.engine)
}

/// A way to read a file.
pub struct Format {
    /// Unique, since it keys the cache.
    pub name: &'static str,
    /// Facts found before a failure are kept.
    pub extract: fn(&[u8], &mut Extraction) -> Result<(), Malformed>,
    pub lfs: LfsPolicy,
    /// The size past which the file is not read; `None` saves the look-up where files are tiny.
    pub limit: Option<u64>,
    pub encoding: Encoding,
}

/// What `extract` is handed.
#[derive(Clone, Copy)]
pub enum Encoding {
    /// The file without a UTF-8 byte-order mark.
    Plain,
    /// UTF-8, whichever mark the file has: compilers and the Unreal editor take UTF-16 too.
    Unicode,
    /// The file as it is, for an engine that rejects the mark.
    Exact,
}

impl Format {
    pub const fn new(name: &'static str, extract: fn(&[u8], &mut Extraction) -> Result<(), Malformed>) -> Self {
        Self { name, extract, lfs: LfsPolicy::Required, limit: Some(FILE_LIMIT), encoding: Encoding::Plain }
    }

    pub const fn saved_as(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    pub fn read(&self, bytes: &[u8], out: &mut Extraction) -> Result<(), Malformed> {
        match self.encoding {
            Encoding::Plain => (self.extract)(without_bom(bytes), out),
            Encoding::Unicode => (self.extract)(&crate::text::by_its_mark(bytes), out),
            Encoding::Exact => (self.extract)(bytes, out),
        }
    }

    pub const fn tiny(self) -> Self {
        Self { limit: None, ..self }
    }
}

/// For a marker whose content says nothing.
static PRESENCE: Format = Format { lfs: LfsPolicy::Skipped, ..Format::new("presence", |_, _| Ok(())).tiny() };

pub struct Extraction<'a> {
    pub facts: Facts,
    /// The only settings that extraction may depend on.
    pub fields: &'a Fields,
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
    pub facts: &'a [Fact],
}

pub trait Reader: Sync {
    fn name(&self) -> &'static str;

    /// What a user should have committed for a project to be found.
    fn project_file(&self) -> &'static str;

    /// Every format that it parses, for the fuzzer and the tests.
    fn formats(&self) -> Vec<&'static Format>;

    /// The format of `path`, if it is a marker.
    fn marker(&self, path: &[u8], config: &Config) -> Option<&'static Format>;

    fn discover(&self, markers: &[Marker], names: &Names) -> Vec<Project>;

    /// `path` starts at the project's root. `None` leaves the file to an enclosing project.
    fn classify(&self, project: &Project, path: &[u8]) -> Option<Class>;

    /// How to read a file that no project claims, if it can name what lies in this reader's projects.
    fn classify_outside(&self, _path: &[u8]) -> Option<Class> {
        None
    }

    /// What cleanup must know of the engine.
    fn conventions(&self) -> &'static Conventions;

    /// `files` are those of all this reader's projects.
    fn link(&self, linker: &mut Linker, files: &[FileId]);

    /// The stored form of a name that a person typed, if it looks like one of this engine's.
    fn spelling(&self, typed: &[u8]) -> Option<BString>;

    /// Weighs missing targets against what lies on this machine. It never changes a digest.
    fn survey(&self, _survey: &mut Survey) {}

    /// What `update` should record about packages outside the repository.
    fn record_packages(&self, _store: &Store, _inventory: &Inventory, _repo: &Repo) -> Option<String> {
        None
    }
}

pub struct Survey<'s, 'a> {
    pub repo: &'s Repo,
    /// The judged graph, then those that it is compared with.
    pub graphs: &'s mut [Graph<'a>],
    pub cache_folder: Option<&'s std::path::Path>,
}

pub fn link<'a>(store: &'a Store, inventory: &'a Inventory) -> Graph<'a> {
    link_without(store, inventory, &HashSet::default())
}

/// Links as if the manifests did not declare the assets in `dropped`.
pub fn link_without<'a>(store: &'a Store, inventory: &'a Inventory, dropped: &HashSet<Name>) -> Graph<'a> {
    let mut linker = Linker::new(store, inventory);
    for reader in ENGINES {
        let is_own: Vec<bool> = inventory.projects.iter().map(|project| project.engine == reader.name()).collect();
        if is_own.contains(&true) {
            let own = (0..).zip(&inventory.files).filter(|(_, file)| is_own[file.project as usize]);
            reader.link(&mut linker, &own.map(|(id, _)| id).collect::<Vec<_>>());
        }
    }
    // Last, because the config's roots and links can name any engine's assets.
    manifest::link(&mut linker, dropped);
    linker.finish()
}

/// Images, sounds, fonts, archives and programs, which are never inflated.
fn holds_no_references(extension: Extension) -> bool {
    matches!(
        extension.as_str(),
        "png"
            | "jpg"
            | "jpeg"
            | "webp"
            | "svg"
            | "bmp"
            | "tga"
            | "exr"
            | "hdr"
            | "gif"
            | "tif"
            | "tiff"
            | "psd"
            | "psb"
            | "dds"
            | "ktx"
            | "ico"
            | "icns"
            | "xcf"
            | "kra"
            | "ase"
            | "aseprite"
            | "ai"
            | "pdf"
            | "cube"
            | "raw"
            | "wav"
            | "ogg"
            | "mp3"
            | "aif"
            | "aiff"
            | "flac"
            | "opus"
            | "mid"
            | "bank"
            | "bnk"
            | "wem"
            | "mp4"
            | "mov"
            | "webm"
            | "ogv"
            | "avi"
            | "mkv"
            | "ttf"
            | "otf"
            | "woff"
            | "woff2"
            | "fbx"
            | "blend"
            | "blend1"
            | "obj"
            | "dae"
            | "glb"
            | "3ds"
            | "max"
            | "ma"
            | "mb"
            | "abc"
            | "spp"
            | "sbsar"
            | "bin"
            | "zip"
            | "7z"
            | "gz"
            | "rar"
            | "tgz"
            | "pck"
            | "unitypackage"
            | "jar"
            | "aar"
            | "apk"
            | "dll"
            | "so"
            | "dylib"
            | "a"
            | "lib"
            | "exe"
            | "pdb"
            | "mdb"
            | "wasm"
    )
}

/// Whether a snapshot holds anything to judge.
pub fn has_project(graph: &Graph) -> bool {
    graph.inventory.projects.len() > REPOSITORY as usize + 1 || !graph.assets.is_empty()
}
