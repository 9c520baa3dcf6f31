//! The packages that the editor downloads. Their GUIDs are not in git.

use bstr::{BStr, ByteSlice};
use sha2::{Digest, Sha256};

use super::conventions::is_ignored;
use super::facts::Fact;
use super::projects::{LOCK_FILE, MANIFEST_FILE};
use super::{sources, yaml};
use crate::config::Fields;
use crate::graph::Absence;
use crate::readers::json::Value;
use crate::readers::{Extraction, Packages, Wanted};
use crate::store::{Facts, Inventory, Project, Role, Store, StoredFact};

pub const MAY_BE_IN_A_PACKAGE: Absence = Absence::Unknown(
    "A package may define them. To make this check exact, open the project in Unity, run `assetgate update`, \
     and commit the record of packages that it writes.",
);

pub static PACKAGES: Packages = Packages {
    doubt: MAY_BE_IN_A_PACKAGE,
    wanted,
    list_file: MANIFEST_FILE,
    unpacked_folder: "Library/PackageCache",
    assets_folder: "Assets",
    description_file: "package.json",
    identify,
    is_skipped: is_ignored,
    defining_extensions: &["meta", "asmdef"],
    name_defined_by,
};

/// By the project's lock file or, before Unity 2019.4, its manifest.
fn wanted<'s>(store: &'s Store, inventory: &Inventory, game: &Project) -> Wanted<'s> {
    let in_game = |path: &str| [game.root.as_slice(), path.as_bytes()].concat();
    let file = |path| store.file_at(&inventory.files, &in_game(path));
    let source = file(LOCK_FILE).or(file(MANIFEST_FILE));

    let local = game
        .sees
        .iter()
        .filter_map(|root| store.file_at(&inventory.files, &[root.as_slice(), b"package.json"].concat()));
    let local: Vec<Fact> = local.flat_map(|file| store.facts(file.marker_record)).collect();
    // The engine's modules and feature sets hold no assets.
    let holds_assets =
        |name: &BStr| !name.starts_with(b"com.unity.modules.") && !name.starts_with(b"com.unity.feature.");
    let downloaded = |fact| match fact {
        Fact::Dependency { name, version } if !local.contains(&Fact::Package { name }) => {
            Some((store.names.text(name), store.names.text(version)))
        }
        _ => None,
    };
    let listed = source
        .iter()
        .flat_map(|file| store.facts(file.marker_record))
        .filter_map(downloaded);
    let mut packages: Vec<_> = listed.filter(|(name, _)| holds_assets(name)).collect();
    packages.sort();

    let hides_guids = |folder| {
        let mut files = store
            .starting_with(&inventory.files, &in_game(folder))
            .map(|file| &inventory.files[file as usize]);
        files.any(|file| {
            let is_broken_meta = store.damage(file).is_some() && store.names.text(file.path).ends_with(b".meta");
            file.role.intersects(Role::OPAQUE)
                || is_broken_meta && !matches!(store.facts(file.record).next(), Some(Fact::Guid { .. }))
        })
    };
    let can_be_exact =
        source.is_some_and(|file| store.damage(file).is_none()) && !hides_guids("Assets/") && !hides_guids("Packages/");

    let listing = bstr::join("\n", packages.iter().map(|(name, version)| format!("{name}@{version}")));
    Wanted {
        packages,
        has_lock: file(LOCK_FILE).is_some(),
        fingerprint: hex::encode(&Sha256::digest(listing)[..8]),
        can_be_exact,
    }
}

/// A folder ends in the version or, from Unity 6 and for git packages, in a hash.
fn identify(folder: &str, description: &[u8], wanted: &Wanted) -> (String, bool) {
    let (name, suffix) = folder.split_once('@').unwrap_or((folder, ""));
    let declared = || Value::parse(description).ok()?.get("version")?.as_str();

    let is_that_version = |version: &str| {
        let is_number = version.starts_with(|first: char| first.is_ascii_digit()) && version.contains('.');
        !is_number
            || suffix == version
            || !suffix.contains('.') && declared().is_none_or(|declared| declared == version)
    };
    let version = wanted.packages.iter().find(|(other, _)| *other == name);
    (
        name.into(),
        version.is_some_and(|(_, version)| is_that_version(&version.to_str_lossy())),
    )
}

/// The GUID of a meta, or the name of an assembly.
fn name_defined_by(extension: &str, content: &[u8]) -> Option<Vec<u8>> {
    let mut out = Extraction {
        facts: Facts::default(),
        fields: &Fields::default(),
    };
    // A damaged file may still have given its name.
    let _ = if extension == "meta" {
        &yaml::META
    } else {
        &sources::ASSEMBLY
    }
    .read(content, &mut out);

    let mut rows = out.facts.iter();
    let (_, [name, _]) =
        rows.find(|(row, _)| matches!(Fact::from_row(row), Some(Fact::Guid { .. } | Fact::Assembly { .. })))?;
    Some(name.into())
}
