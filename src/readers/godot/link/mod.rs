//! Turns a Godot project's facts into assets and references.

mod declare;
mod follow;
mod guesses;
mod kinds;
mod outside;
mod sidecars;
mod targets;

use foldhash::HashSet;

pub use declare::declare;

use super::file_kinds::Flags;
use crate::graph::{AssetId, Origin};
use crate::linker::{Resolve, Resolver};
use crate::store::{FileId, Name};

/// What holds for a whole project.
#[derive(Clone, Copy, Default)]
struct Profile {
    is_3: bool,
    predates_uid_files: bool,
    /// Some files that may hold a UID cannot be read.
    hides_uids: bool,
    /// It holds a resource besides its settings.
    has_content: bool,
    /// Add-ons keep settings that their CI copies to the top of the repository.
    may_be_a_template: bool,
    /// Its `project.godot`.
    settings: Option<AssetId>,
}

pub struct Projects {
    files: Vec<FileId>,
    profiles: Vec<Profile>,
    /// The scripts that test whether something exists, and may do without it.
    cautious_scripts: HashSet<FileId>,
    native_classes: HashSet<Name>,
    outside: outside::Outside,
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
        let (flags, origin) = (Flags::of(resolver, file), resolver.origin(file));
        let mut follower = Follower {
            resolver,
            projects: self,
        };
        if flags.intersects(Flags::NATIVE | Flags::OUTSIDE) {
            follower.follow_outside(file);
        } else if let Some(origin) = origin {
            follower.follow_file(origin, flags);
        }
    }
}

impl Follower<'_, '_> {
    fn profile(&self, origin: Origin) -> &Profile {
        &self.projects.profiles[self.resolver.asset(origin.asset).project as usize]
    }
}
