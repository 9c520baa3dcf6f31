//! Pairs assets and folders with their metas.

use bstr::ByteSlice;
use foldhash::HashMap;

use super::Tag;
use super::classify::{Flags, is_ignored, is_one_asset};
use crate::config::Rule;
use crate::graph::{AssetId, Fault, NONE, Site, Space, Traits};
use crate::paths::{self, Extension};
use crate::readers::linker::{Linker, Origin};
use crate::store::{FileId, Name, ProjectId};

const ADVICE: &str = "Stage each asset together with its .meta file, and delete them together. Unity writes a missing one when it opens the project.";

/// The paths of files that are gone, by the GUIDs that their metas still hold.
pub type Orphans = HashMap<(ProjectId, Name), Name>;

pub fn flags(linker: &Linker, file: FileId) -> Flags {
    Flags::from_bits_retain(linker.file(file).flags)
}

pub fn add_assets(linker: &mut Linker, files: &[FileId]) -> Orphans {
    for &file in files {
        let flags = flags(linker, file);
        if !flags.intersects(Flags::META | Flags::IGNORED) {
            let mut traits = Traits::empty();
            traits.set(Traits::ROOT, flags.contains(Flags::ROOT));
            traits.set(Traits::KEPT, flags.contains(Flags::KEPT));
            traits.set(Traits::LACKS_SIDECAR, !flags.contains(Flags::UNPAIRED));
            linker.add_file(file, traits);
        }
    }
    let mut strays = Vec::new();
    for &file in files {
        if flags(linker, file).contains(Flags::META) {
            match linker.graph.definitions.with_id(linker.file(file).alias) {
                Some(asset) => attach(linker, asset, file),
                None if is_of_folder(linker, file) => add_folder(linker, file),
                None => strays.push(file),
            }
        }
    }
    let orphans = report_files(linker, files, strays);
    report_folders(linker, files);
    orphans
}

fn attach(linker: &mut Linker, asset: AssetId, meta: FileId) {
    linker.add_sidecar(asset, meta);
    linker.traits(asset).remove(Traits::LACKS_SIDECAR);
    claim_guid(linker, asset, meta);
}

fn claim_guid(linker: &mut Linker, asset: AssetId, meta: FileId) {
    if let Some(fact) = linker.facts(meta).first().filter(|fact| fact.is(Tag::Guid)) {
        linker.claim(Space::IDENTITY.of(fact.name), Origin { asset, site: Site::file(meta) }.at(fact), "GUID");
    }
}

/// Git stores no empty folder, and older editors do not mark a folder's meta.
fn is_of_folder(linker: &Linker, meta: FileId) -> bool {
    let path = linker.text(linker.file(meta).alias);
    linker.facts(meta).iter().any(|fact| fact.is(Tag::Folder))
        || Extension::of(path).as_str().is_empty()
        || !linker.graph.store.starting_with(&linker.graph.inventory.files, &paths::as_folder(path)).is_empty()
}

fn add_folder(linker: &mut Linker, meta: FileId) {
    let asset = linker.add_named(meta, linker.file(meta).alias, Traits::FOLDER | Traits::KEPT | Traits::INCIDENTAL);
    claim_guid(linker, asset, meta);
}

fn fault(linker: &mut Linker, asset: AssetId, file: FileId, wanted: &[u8], message: String) -> Option<Fault> {
    // A team that keeps the other half out of git has its own way to get it.
    let wanted = (!linker.is_ignored(wanted)).then(|| linker.graph.name(wanted))?;
    Some(Fault { wanted, ..Fault::new(Rule::BrokenSidecar, asset, Site::file(file), message, ADVICE) })
}

fn report_files(linker: &mut Linker, files: &[FileId], strays: Vec<FileId>) -> Orphans {
    let by_lower_path = strays.iter().map(|meta| (linker.text(linker.file(*meta).alias).to_lowercase(), *meta));
    let by_lower_path: HashMap<Vec<u8>, FileId> = by_lower_path.collect();
    let lacks_meta = |origin: &Origin| linker.graph.asset(origin.asset).traits.contains(Traits::LACKS_SIDECAR);
    let bare: Vec<Origin> = files.iter().filter_map(|file| linker.origin(*file)).filter(lacks_meta).collect();
    for Origin { asset, site } in bare {
        let path = linker.graph.id(asset);
        if let Some(&meta) = by_lower_path.get(&path.to_lowercase()) {
            attach(linker, asset, meta);
            let message =
                format!("{path} and {} differ in letter case, so they are no pair on Linux", linker.graph.path(meta));
            linker.fault(Fault::new(
                Rule::BrokenSidecar,
                asset,
                site,
                message,
                "Rename one of each pair with `git mv`, so that they match.",
            ));
        } else {
            let message = format!("{path} is committed without its .meta file, so each checkout gives it another GUID");
            fault(linker, asset, site.file, &[path, &b".meta"[..]].concat(), message)
                .into_iter()
                .for_each(|fault| linker.fault(fault));
        }
    }
    let mut orphans = Orphans::default();
    for meta in strays {
        let state = linker.file(meta);
        let message =
            format!("{} is committed without its asset, so each checkout deletes it", linker.graph.path(meta));
        if linker.origin(meta).is_none()
            && !flags(linker, meta).contains(Flags::UNPAIRED)
            && let Some(fault) = fault(linker, NONE, meta, linker.text(state.alias), message)
        {
            linker.fault(fault);
            orphans.extend(linker.facts(meta).first().map(|guid| ((state.project, guid.name), state.alias)));
        }
    }
    orphans
}

fn report_folders(linker: &mut Linker, files: &[FileId]) {
    let mut previous: &[u8] = b"";
    for &file in files {
        let folder = paths::folder(linker.graph.path(file));
        let earlier = std::mem::replace(&mut previous, folder);
        let project = linker.project(linker.file(file).project);
        if folder == earlier || !project.is_package && !folder[project.root.len()..].starts_with(b"Assets/") {
            continue;
        }
        let top = project.root.len() + if project.is_package { 0 } else { "Assets/".len() };
        for above in paths::folders_above(folder).filter(|above| above.len() > top) {
            let path = &above[..above.len() - 1];
            if is_ignored(paths::file_name(path)) {
                break;
            }
            if !earlier.starts_with(above) && linker.graph.with_id(path).is_none() {
                let message = format!(
                    "{} is a folder committed without its .meta file, so each checkout gives it another GUID",
                    path.as_bstr()
                );
                let subject = linker.graph.name(path);
                fault(linker, NONE, file, &[path, b".meta"].concat(), message)
                    .into_iter()
                    .for_each(|fault| linker.fault(Fault { subject, ..fault }));
            }
            if is_one_asset(path) {
                break;
            }
        }
    }
}
