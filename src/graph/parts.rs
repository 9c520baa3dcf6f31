//! What a graph is made of.

use serde::Serialize;
use strum::Display;

use super::AssetId;
use super::definitions::Symbol;
use crate::store::{FileId, NO_ROW, Name, Position, ProjectId, Remark, RowId};

/// A place in a file. Binary files have line 0.
#[derive(Clone, Copy)]
pub struct Site {
    pub file: FileId,
    pub line: u32,
}

impl Site {
    pub fn file(file: FileId) -> Self {
        Self { file, line: 0 }
    }
}

/// The referrer's end of a reference.
#[derive(Clone, Copy)]
pub struct Origin {
    pub asset: AssetId,
    pub site: Site,
    pub row: RowId,
}

impl Origin {
    pub fn new(asset: AssetId, site: Site) -> Self {
        Self {
            asset,
            site,
            row: NO_ROW,
        }
    }

    /// The same referrer, at one of its file's facts.
    pub fn at(self, Position { line, row }: Position) -> Self {
        Self {
            site: Site { line, ..self.site },
            row,
            ..self
        }
    }

    pub fn leading_to(self, to: AssetId, kind: &'static Kind, clue: Name) -> Reference {
        Reference {
            from: self.asset,
            to,
            site: self.site,
            row: self.row,
            kind,
            clue,
        }
    }

    pub fn wanting(self, kind: &'static Kind, symbol: Symbol) -> Missing {
        Missing {
            from: self.asset,
            site: self.site,
            row: self.row,
            kind,
            written: symbol.name,
            identity: Name::NONE,
            wants: [symbol, Symbol::default()],
            path: Name::NONE,
            absence: Absence::Unexplained,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Asset {
    pub id: Name,
    /// The name that stays with it when it moves, such as a GUID.
    pub identity: Name,
    pub site: Site,
    pub project: ProjectId,
    pub traits: Traits,
}

impl Asset {
    pub fn is_listed(&self) -> bool {
        !self.traits.intersects(Traits::INCIDENTAL | Traits::EXCLUDED)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq)]
    pub struct Traits: u16 {
        const ROOT = 1;
        /// Never offered for deletion, so whatever it names is kept too.
        const KEPT = 1 << 1;
        /// A file that counts as an asset only once something refers to it.
        const INCIDENTAL = 1 << 2;
        const EXCLUDED = 1 << 3;
        /// The engine passes it over, so its faults count only if something loads it.
        const DORMANT = 1 << 4;
        /// An entry in a manifest, with no file of its own.
        const DECLARED = 1 << 5;
        /// Of a kind that has a sidecar, and without one.
        const LACKS_SIDECAR = 1 << 6;
        /// A stub that only forwards to an asset that moved.
        const FORWARDER = 1 << 7;
        /// A folder that only its sidecar stands for.
        const FOLDER = 1 << 8;
        /// It is, or it says, what its game starts from.
        const START = 1 << 9;
        /// It lists assets that are packed and loaded together.
        const BUNDLE = 1 << 10;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Strength {
    /// Needed to load the referrer.
    Hard,
    /// Loaded by name at run time.
    Soft,
    /// A literal that names exactly this asset.
    Mention,
    /// A folder, a path template or a loose token.
    Guess,
}

/// What a reference means for a loop that it lies on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Looping {
    /// It breaks the loop.
    Never,
    /// Harmless itself, but it can close a loop through a risky reference.
    Carries,
    Risky,
    /// A loop of such references alone cannot be loaded.
    Fatal,
}

pub struct Kind {
    /// The reader's word for it.
    pub name: &'static str,
    pub strength: Strength,
    pub looping: Looping,
    /// Whether the reports and their digests count it.
    pub is_reported: bool,
    /// A guess that stands for a real reference, which `dismiss` must not drop.
    pub is_firm: bool,
    /// It names the scene without which the game cannot start.
    pub is_start: bool,
    /// The referrer is a bundle, and the target is packed into it.
    pub is_bundling: bool,
    /// Only an asset that goes into the game answers to it, so no other is missed when it is deleted.
    pub finds_only_shipped: bool,
    /// The guess that it is instead, unless something refers to the file in which it stands.
    pub if_unlisted: Option<&'static Kind>,
}

impl Kind {
    pub const fn new(name: &'static str, strength: Strength) -> Self {
        Self {
            name,
            strength,
            looping: Looping::Never,
            is_reported: true,
            is_firm: false,
            is_start: false,
            is_bundling: false,
            finds_only_shipped: false,
            if_unlisted: None,
        }
    }

    pub const fn hard(name: &'static str, looping: Looping) -> Self {
        Self {
            looping,
            ..Self::new(name, Strength::Hard)
        }
    }

    pub const fn unreported(self) -> Self {
        Self {
            is_reported: false,
            ..self
        }
    }

    pub const fn firm(self) -> Self {
        Self { is_firm: true, ..self }
    }

    pub fn is_sure(&self) -> bool {
        self.strength != Strength::Guess
    }

    pub fn can_be_dismissed(&self) -> bool {
        self.strength >= Strength::Mention && !self.is_firm
    }
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub from: AssetId,
    pub to: AssetId,
    pub site: Site,
    /// The fact behind it, which has its span, its place in the editor's words and the part that it names.
    pub row: RowId,
    pub kind: &'static Kind,
    /// For a guess, the folder, template or token behind it.
    pub clue: Name,
}

/// The assets that a folder, a template or a glob matches. All who name it share the one list.
pub type Group = std::sync::Arc<[AssetId]>;

#[derive(Clone)]
pub struct GroupReference {
    /// The reference to each member, without its target.
    pub each: Reference,
    pub group: Group,
}

impl GroupReference {
    pub fn spelt_out(&self) -> impl Iterator<Item = Reference> + Clone {
        self.group
            .iter()
            .filter(|member| **member != self.each.from)
            .map(|member| Reference {
                to: *member,
                ..self.each
            })
    }

    /// Equal for the references that share a group.
    pub fn group_key(&self) -> usize {
        self.group.as_ptr().addr()
    }
}

/// A reference without a target.
#[derive(Clone, Copy)]
pub struct Missing {
    pub from: AssetId,
    pub site: Site,
    pub row: RowId,
    pub kind: &'static Kind,
    pub written: Name,
    /// The lasting name that it gives beside `written`, such as a UID.
    pub identity: Name,
    /// Any of these would resolve it.
    pub wants: [Symbol; 2],
    /// Where the target would lie, from the repository's root, if that can be told.
    pub path: Name,
    pub absence: Absence,
}

/// What is known of why a target is not there.
#[derive(Clone, Copy, PartialEq)]
pub enum Absence {
    /// Nothing speaks against its being a fault.
    Unexplained,
    /// The same, once the record of packages has shown that none has it.
    NotInPackages,
    /// The name may never have meant an asset, so only a deletion makes it a fault.
    Unproven,
    /// It may live outside the repository; the text says where, and how to be sure.
    Unknown(&'static str),
    /// It is wrong but harmless; the text says why.
    Stale(&'static str),
    /// The config's `external` covers it.
    External,
    /// A package defines it, as the snapshot records.
    Recorded,
    /// A package on this machine defines it.
    Installed,
}

/// A file whose facts are incomplete.
pub struct Damage {
    pub file: FileId,
    /// `NONE` for a file that is no asset.
    pub asset: AssetId,
    pub remark: Remark,
}

/// Two assets that claim one name.
pub struct Clash {
    pub name: Name,
    /// What the name is, such as "GUID".
    pub noun: &'static str,
    pub first: AssetId,
    pub second: AssetId,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FaultKind {
    /// The target is there, and the engine cannot load it.
    Unloadable,
    /// An asset and its sidecar are not committed together.
    Unpaired,
    /// A root names no asset.
    NoSuchRoot,
    /// Wrong, and harmless.
    Stale,
}

/// A fault that only a reader can see.
pub struct Fault {
    pub kind: FaultKind,
    /// `NONE` for a file that is no asset.
    pub asset: AssetId,
    pub site: Site,
    /// What it is about, where that is neither the asset nor the file.
    pub subject: Name,
    pub to: Name,
    pub message: String,
    pub advice: String,
    /// A file whose staging mends it. If git ignores that file, the team has its own way to get it, and this is no fault.
    pub wanted: Name,
    /// It breaks only a habit that the project may have taken up in this very change.
    pub is_by_convention: bool,
    /// While it lasts, assets in use may look unreachable.
    pub blurs_reach: bool,
}

impl Fault {
    pub fn new(kind: FaultKind, asset: AssetId, site: Site, message: String, advice: impl Into<String>) -> Self {
        let [subject, to, wanted] = [Name::NONE; 3];
        Self {
            kind,
            asset,
            site,
            subject,
            to,
            message,
            advice: advice.into(),
            wanted,
            is_by_convention: false,
            blurs_reach: false,
        }
    }
}
