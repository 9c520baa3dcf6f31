//! When lacking an `.import` or a `.uid` file is a fault.

use bstr::ByteSlice;
use foldhash::HashSet;

use super::Profile;
use crate::graph::{AssetId, Fault, FaultKind, Table, Traits};
use crate::linker::Declarations;
use crate::paths::Extension;
use crate::readers::godot::file_kinds::Flags;
use crate::store::FileId;

fn suffix(flags: Flags) -> &'static str {
    if flags.contains(Flags::IMPORTED) {
        ".import"
    } else {
        ".uid"
    }
}

pub fn lacks_sidecar(table: &Table, asset: AssetId, is_by_convention: bool) -> Fault {
    let site = table.asset(asset).site;
    let (path, suffix) = (table.path(site.file), suffix(Flags::of(table, site.file)));

    let loss = match is_by_convention {
        true => "each checkout writes one of its own",
        false => "the UID by which other files find it is lost",
    };
    let message = format!("{path} is committed without its {suffix} file, so {loss}");
    let advice = "Open the project in Godot, which writes the .import and .uid files, then stage them.";

    let wanted = table.name(&[path, suffix.as_bytes()].concat());
    Fault {
        wanted,
        is_by_convention,
        ..Fault::new(FaultKind::Unpaired, asset, site, message, advice)
    }
}

/// Where a project commits a kind of sidecar, every file of that kind needs its own.
pub fn check_habits(declarations: &mut Declarations, profiles: &[Profile], files: &[FileId]) {
    let table: &Table = declarations;
    let profile = |file: FileId| profiles[table.file(file).project as usize];

    let habit = |file: FileId| {
        // An add-on comes with the habits of its makers.
        let addon = table
            .text(table.file(file).alias)
            .strip_prefix(b"res://addons/")
            .and_then(|rest| rest.split_str("/").next());
        // Godot 3 imports fewer kinds of file, and which ones depends on the release.
        let is_unsure = Flags::of(table, file).contains(Flags::OPTIONAL_IMPORT) || profile(file).is_3;
        let own_kind = is_unsure.then(|| Extension::of(table.path(file)));
        (
            table.file(file).project,
            addon,
            suffix(Flags::of(table, file)),
            own_kind,
        )
    };

    let is_paired = |file: &FileId| {
        let flags = Flags::of(table, *file);
        flags.intersects(Flags::IMPORTED | Flags::HAS_UID_FILE) && !flags.contains(Flags::UNSCANNED)
    };
    let lacks_it = |file: &FileId| table.has_traits(table.asset_of[*file as usize], Traits::LACKS_SIDECAR);
    let (lacking, whole): (Vec<FileId>, Vec<FileId>) = files.iter().copied().filter(is_paired).partition(lacks_it);
    let habits: HashSet<_> = whole.into_iter().filter(|_| !lacking.is_empty()).map(habit).collect();

    let breaks_habit = |file: &FileId| {
        let is_written = Flags::of(table, *file).contains(Flags::IMPORTED) || !profile(*file).predates_uid_files;
        is_written && habits.contains(&habit(*file))
    };
    let faults: Vec<Fault> = lacking
        .into_iter()
        .filter(breaks_habit)
        .map(|file| lacks_sidecar(table, table.asset_of[file as usize], true))
        .collect();
    faults.into_iter().for_each(|fault| declarations.fault(fault));
}
