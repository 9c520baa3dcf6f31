//! Files that name a project's resources although the engine never loads them: the source of a native extension,
//! which usually lies beside the project, and the build scripts and documents around it.
//!
//! They are no assets, so each `project.godot` takes their references as its own.

use bstr::ByteSlice;
use foldhash::HashMap;

use super::{Follower, kinds};
use crate::graph::{AssetId, Origin, Site, Table};
use crate::linker::WILDCARD;
use crate::paths::{self, Extension};
use crate::readers::code::with_wildcards;
use crate::readers::godot::facts::{Fact, Use};
use crate::readers::godot::file_kinds::Flags;
use crate::readers::godot::names::{RES, UID};
use crate::store::{FileId, Name};

/// With more games, trying every path in each would take the square of their number.
const FEW_GAMES: usize = 8;

pub struct Outside {
    /// Each `project.godot`, in path order.
    games: Vec<AssetId>,
    /// With many games, the first file that has each path. Saying it again adds no reference.
    first_with: HashMap<(Name, bool), FileId>,
}

impl Outside {
    pub fn new(table: &Table, mut games: Vec<AssetId>, files: &[FileId]) -> Self {
        games.sort_unstable();
        let mut first_with = HashMap::default();

        let is_dismissed = |file: &FileId| {
            !table
                .inventory
                .config
                .dismissals_from([&**table.path(*file); 2])
                .is_empty()
        };
        let shared = files
            .iter()
            .filter(|file| games.len() > FEW_GAMES && Flags::of(table, **file).contains(Flags::OUTSIDE));
        for &file in shared.filter(|file| !is_dismissed(file) && !table.is_excluded(**file)) {
            for fact in table.facts(file) {
                if let Fact::Path { how, path, .. } = fact {
                    first_with.entry((path, how == Use::LooseName)).or_insert(file);
                }
            }
        }
        Self { games, first_with }
    }

    /// The game that shares more folders with `path` than any other does.
    fn nearest(&self, table: &Table, path: &[u8]) -> Option<AssetId> {
        let inside = |folder: &[u8]| {
            let rest = &self.games[self.games.partition_point(|game| **table.id(*game) < *folder)..];
            &rest[..rest.partition_point(|game| table.id(*game).starts_with(folder))]
        };
        let nearest = paths::folders_above(path)
            .rev()
            .map(inside)
            .find(|games| !games.is_empty())?;
        nearest.first().copied().filter(|_| nearest.len() == 1)
    }
}

impl Follower<'_, '_> {
    pub fn follow_outside(&mut self, file: FileId) {
        let (table, outside) = (self.resolver.table(), &self.projects.outside);
        let own = self.projects.profiles[table.file(file).project as usize].settings;

        // Any game may be meant, but only one can have a deletion blocked for it.
        let is_native = Flags::of(table, file).contains(Flags::NATIVE);
        let sure = own.or_else(|| outside.nearest(table, table.path(file)).filter(|_| is_native));

        for (position, fact) in table.located(file) {
            let Fact::Path { how, path, .. } = fact else { continue };
            let is_said_before = outside
                .first_with
                .get(&(path, how == Use::LooseName))
                .is_some_and(|first| *first < file);
            let mut games = if own.is_some() || is_said_before {
                Vec::new()
            } else {
                self.games_that_may_have(path)
            };
            games.extend(sure.filter(|sure| !games.contains(sure)));

            for game in games {
                let origin = Origin::new(game, Site::file(file)).at(position);
                match how {
                    Use::Literal if sure == Some(game) => self.literal(origin, path, &kinds::LITERAL),
                    Use::Literal | Use::Listed => self.literal(origin, path, &kinds::LISTED),
                    Use::LooseName => self.loose_name(origin, path),
                    _ => {}
                }
            }
        }
    }

    fn games_that_may_have(&self, path: Name) -> Vec<AssetId> {
        let (table, games) = (self.resolver.table(), &self.projects.outside.games);
        if games.len() <= FEW_GAMES {
            return games.clone();
        }

        // The last segment may be only the start of a name.
        let text = with_wildcards(table.text(path));
        let is_whole_name = !Extension::of(&text).as_str().is_empty() || text.starts_with(UID);
        let whole = if is_whole_name { &text } else { paths::folder(&text) };
        let segments = whole.strip_prefix(RES).unwrap_or(whole).split_str("/");
        let segments = segments
            .filter(|segment| !segment.is_empty() && !segment.starts_with(b".") && !segment.contains(&WILDCARD));
        let Some(holders) = segments
            .map(|segment| self.resolver.index.with_segment(segment))
            .min_by_key(|assets| assets.len())
        else {
            return games.clone();
        };

        let assets = holders.iter().copied().chain(table.definitions.all(path));
        let mut games: Vec<AssetId> = assets
            .filter_map(|asset| self.projects.profiles[table.asset(asset).project as usize].settings)
            .collect();
        games.sort_unstable();
        games.dedup();
        games
    }
}
