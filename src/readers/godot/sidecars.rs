//! `.import` and `.uid` files: what they say, and when lacking one is a fault.

use bstr::ByteSlice;
use foldhash::HashSet;

use super::classify::Flags;
use super::resolve::Resolver;
use super::settings::{Setting, each_setting};
use super::syntax::{Part, parts, unescape, unquoted};
use super::{Tag, names};
use crate::config::Rule;
use crate::graph::{AssetId, Fault, Traits};
use crate::paths::Extension;
use crate::readers::Format;
use crate::store::{Facts, FileId};
use crate::text::conflict_markers;

pub static UID: Format = Format::new("godot-uid", |bytes, out| {
    // The engine gives a file a new UID if it cannot read this one, so only a conflict is an error.
    if let Some(uid) = bytes.lines().find_map(|line| names::uid(line.trim_ascii())) {
        out.facts.add(Tag::Uid, 1, &uid, b"");
    }
    conflict_markers(bytes)
})
.tiny();

pub static IMPORT: Format = Format::new("godot-import", |bytes, out| {
    let (mut extracts, mut folder) = (false, b"./".to_vec());
    let facts = &mut out.facts;
    let result = each_setting(bytes, |setting| match (setting.section, setting.key) {
        (b"remap", b"uid") => names::add(facts, Tag::Uid, setting.line, unquoted(setting.value)),
        (b"deps", b"dest_files" | b"files") => {
            for (line, path) in setting.texts().filter(|(_, path)| !path.starts_with(b"res://.")) {
                names::add(facts, Tag::Generated, line, &path);
            }
        }
        (b"params", b"materials/extract" | b"materials/storage" | b"meshes/storage" | b"animation/storage") => {
            extracts |= !matches!(setting.value, b"0" | b"false");
        }
        (b"params", b"materials/extract_path") if setting.value != b"\"\"" => {
            folder = unescape(unquoted(setting.value)).into()
        }
        (b"params", _) => add_parameter(facts, setting),
        _ => {}
    });
    if extracts {
        names::add(facts, Tag::ExtractsTo, 0, &folder);
    }
    result
})
.tiny();

fn add_parameter(facts: &mut Facts, setting: &Setting) {
    if !setting.value.contains(&b'/') {
        return;
    }
    let mut lines = crate::text::Lines::new(setting.value);
    // In a dictionary, a key is the string before a colon. Keys come in alphabetical order.
    let (mut key, mut is_enabled, mut fallback) = (setting.key, true, Vec::new());
    for part in parts(setting.value) {
        let Part::Text { raw, before } = part else { continue };
        if key.ends_with(b"/enabled") {
            (is_enabled, fallback) = (before.contains_str("true"), Vec::new());
        }
        let (line, text) = (setting.line + lines.of(raw) - 1, unescape(raw));
        match key {
            _ if !text.starts_with(names::RES) && !text.starts_with(names::UID) => key = raw,
            b"use_external/fallback_path" => fallback = text.into(),
            b"use_external/path" if is_enabled && text.starts_with(names::UID) => {
                names::add_pair(facts, Tag::ImportInput, line, &fallback, &text)
            }
            b"use_external/path" if is_enabled => names::add(facts, Tag::ImportInput, line, &text),
            _ if key == b"import_script/path" || before.ends_with(b"Resource(") => {
                names::add(facts, Tag::ImportInput, line, &text)
            }
            _ if key.starts_with(b"save_to_file/") && is_enabled => names::add(facts, Tag::Generated, line, &text),
            _ => names::add(facts, Tag::Listed, line, &text),
        }
    }
}

fn suffix(flags: Flags) -> &'static str {
    if flags.contains(Flags::IMPORTED) { ".import" } else { ".uid" }
}

impl Resolver<'_, '_> {
    /// Reports that `asset` lacks its sidecar, unless the team keeps that out of git on purpose.
    pub fn lacks_sidecar(&mut self, asset: AssetId, is_by_convention: bool) {
        let site = self.linker.graph.asset(asset).site;
        let (path, suffix) = (self.linker.graph.path(site.file), suffix(self.flags(site.file)));
        let sidecar = [path, suffix.as_bytes()].concat();
        if self.linker.is_ignored(&sidecar) {
            return;
        }
        let loss = if is_by_convention {
            "each checkout writes one of its own"
        } else {
            "the UID by which other files find it is lost"
        };
        let message = format!("{path} is committed without its {suffix} file, so {loss}");
        let advice = "Open the project in Godot, which writes the .import and .uid files, then stage them.";
        let wanted = self.linker.graph.name(&sidecar);
        self.linker.fault(Fault {
            wanted,
            is_by_convention,
            ..Fault::new(Rule::BrokenSidecar, asset, site, message, advice)
        });
    }

    /// Where a project commits a kind of sidecar, every file of that kind needs its own.
    pub fn check_sidecar_habits(&mut self, files: &[FileId]) {
        let graph = &self.linker.graph;
        // An add-on comes with the habits of its makers.
        let habit = |file: FileId| {
            let addon = self.linker.text(graph.file(file).alias).strip_prefix(b"res://addons/");
            // Godot 3 imports fewer kinds of file, and which ones depends on the release.
            let is_unsure = self.flags(file).contains(Flags::OPTIONAL_IMPORT)
                || self.profiles[graph.file(file).project as usize].is_3;
            let own_kind = is_unsure.then(|| Extension::of(graph.path(file)));
            (
                graph.file(file).project,
                addon.and_then(|rest| rest.split_str("/").next()),
                suffix(self.flags(file)),
                own_kind,
            )
        };
        let paired = files.iter().filter(|file| self.flags(**file).intersects(Flags::IMPORTED | Flags::HAS_UID_FILE));
        let assets = paired
            .filter(|file| !self.flags(**file).contains(Flags::UNSCANNED))
            .filter_map(|file| self.linker.origin(*file));
        let (lacking, whole): (Vec<_>, Vec<_>) =
            assets.partition(|origin| graph.asset(origin.asset).traits.contains(Traits::LACKS_SIDECAR));
        let habits: HashSet<_> =
            whole.iter().filter(|_| !lacking.is_empty()).map(|origin| habit(origin.site.file)).collect();
        let breaks_habit = |file: FileId| {
            let is_written = self.flags(file).contains(Flags::IMPORTED)
                || self.profiles[graph.file(file).project as usize].writes_uid_files;
            is_written && habits.contains(&habit(file))
        };
        let faulty: Vec<AssetId> =
            lacking.iter().filter(|origin| breaks_habit(origin.site.file)).map(|origin| origin.asset).collect();
        for asset in faulty {
            self.lacks_sidecar(asset, true);
        }
    }
}
