//! Pairs assets and folders with their metas.

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::graph::{AssetId, Fault, FaultKind, NONE, Origin, Site, Space, Table, Traits};
use crate::linker::Declarations;
use crate::paths::{self, Extension};
use crate::readers::unity::conventions::{is_ignored, is_one_asset};
use crate::readers::unity::facts::Fact;
use crate::readers::unity::file_kinds::Flags;
use crate::store::{FileId, Name, ProjectId};

const ADVICE: &str = "Stage each asset together with its .meta file, and delete them together. \
                      Unity writes a missing one when it opens the project.";

/// The paths of files that are gone, by the GUIDs that their metas still hold.
pub type Orphans = HashMap<(ProjectId, Name), Name>;

pub fn add_assets(declarations: &mut Declarations, files: &[FileId]) -> Orphans {
    let first = declarations.asset_ids().end;
    for &file in files {
        let flags = Flags::of(declarations, file);
        if !flags.intersects(Flags::META | Flags::IGNORED) {
            let mut traits = Traits::empty();
            traits.set(Traits::ROOT, flags.contains(Flags::ROOT));
            traits.set(Traits::KEPT, flags.contains(Flags::KEPT));
            traits.set(Traits::LACKS_SIDECAR, !flags.contains(Flags::UNPAIRED));
            declarations.add_file(file, traits);
        }
    }

    let mut lone_metas = Vec::new();
    for &file in files {
        if Flags::of(declarations, file).contains(Flags::META) {
            match declarations.definitions.with_id(declarations.file(file).alias) {
                Some(asset) => attach(declarations, asset, file),
                None if is_of_folder(declarations, file) => add_folder(declarations, file),
                None => lone_metas.push(file),
            }
        }
    }

    report_bare_assets(declarations, first, &lone_metas);
    let orphans = report_lone_metas(declarations, &lone_metas);
    report_bare_folders(declarations, files);
    orphans
}

fn attach(declarations: &mut Declarations, asset: AssetId, meta: FileId) {
    declarations.add_sidecar(asset, meta);
    define_guid(declarations, asset, meta);
}

fn define_guid(declarations: &mut Declarations, asset: AssetId, meta: FileId) {
    if let Some((position, Fact::Guid { guid })) = declarations.located(meta).next() {
        declarations.define_unique(
            Space::IDENTITY.of(guid),
            Origin::new(asset, Site::file(meta)).at(position),
            "GUID",
        );
    }
}

/// Git stores no empty folder, and older editors do not mark a folder's meta.
fn is_of_folder(table: &Table, meta: FileId) -> bool {
    let path = table.text(table.file(meta).alias);
    table.facts(meta).any(|fact| matches!(fact, Fact::Folder {}))
        || Extension::of(path).as_str().is_empty()
        || !table.files_starting_with(&paths::as_folder(path)).is_empty()
}

fn add_folder(declarations: &mut Declarations, meta: FileId) {
    let path = declarations.file(meta).alias;
    let asset = declarations.add_named(meta, path, Traits::FOLDER | Traits::KEPT | Traits::INCIDENTAL);
    define_guid(declarations, asset, meta);
}

fn lacking(table: &Table, asset: AssetId, file: FileId, wanted: &[u8], message: String) -> Fault {
    Fault {
        wanted: table.name(wanted),
        ..Fault::new(FaultKind::Unpaired, asset, Site::file(file), message, ADVICE)
    }
}

fn report_bare_assets(declarations: &mut Declarations, first: AssetId, lone_metas: &[FileId]) {
    let by_lower_path = lone_metas
        .iter()
        .map(|meta| (declarations.text(declarations.file(*meta).alias).to_lowercase(), *meta));
    let by_lower_path: HashMap<Vec<u8>, FileId> = by_lower_path.collect();

    for asset in first..declarations.asset_ids().end {
        if !declarations.has_traits(asset, Traits::LACKS_SIDECAR) {
            continue;
        }
        let (path, site) = (declarations.id(asset), declarations.asset(asset).site);
        let fault = if let Some(&meta) = by_lower_path.get(&path.to_lowercase()) {
            attach(declarations, asset, meta);
            let message = format!(
                "{path} and {} differ in letter case, so they are no pair on Linux",
                declarations.path(meta)
            );
            Fault::new(
                FaultKind::Unpaired,
                asset,
                site,
                message,
                "Rename one of each pair with `git mv`, so that they match.",
            )
        } else {
            let message = format!("{path} is committed without its .meta file, so each checkout gives it another GUID");
            lacking(declarations, asset, site.file, &[path, &b".meta"[..]].concat(), message)
        };
        declarations.fault(fault);
    }
}

fn report_lone_metas(declarations: &mut Declarations, lone_metas: &[FileId]) -> Orphans {
    let mut orphans = Orphans::default();
    for &meta in lone_metas {
        if declarations.origin(meta).is_some() || Flags::of(declarations, meta).contains(Flags::UNPAIRED) {
            continue;
        }
        let state = declarations.file(meta);
        let message = format!(
            "{} is committed without its asset, so each checkout deletes it",
            declarations.path(meta)
        );
        let fault = lacking(declarations, NONE, meta, declarations.text(state.alias), message);
        declarations.fault(fault);

        if let Some(Fact::Guid { guid }) = declarations.facts(meta).next() {
            orphans.insert((state.project, guid), state.alias);
        }
    }
    orphans
}

fn report_bare_folders(declarations: &mut Declarations, files: &[FileId]) {
    let mut previous: &[u8] = b"";
    for &file in files {
        let folder = paths::folder(declarations.path(file));
        let earlier = std::mem::replace(&mut previous, folder);
        let project = declarations.project(declarations.file(file).project);
        if folder == earlier || !project.is_package && !folder[project.root.len()..].starts_with(b"Assets/") {
            continue;
        }

        let top = project.root.len() + if project.is_package { 0 } else { "Assets/".len() };
        for above in paths::folders_above(folder).filter(|above| above.len() > top) {
            let path = &above[..above.len() - 1];
            if is_ignored(paths::file_name(path)) {
                break;
            }
            if !earlier.starts_with(above) && declarations.with_id(path).is_none() {
                let message = format!(
                    "{} is a folder committed without its .meta file, so each checkout gives it another GUID",
                    path.as_bstr()
                );
                let fault = Fault {
                    subject: declarations.name(path),
                    ..lacking(declarations, NONE, file, &[path, b".meta"].concat(), message)
                };
                declarations.fault(fault);
            }
            if is_one_asset(path) {
                break;
            }
        }
    }
}
