//! References that need exactly one file.

use bstr::ByteSlice;

use super::{Follower, kinds, sidecars};
use crate::graph::{Absence, AssetId, Fault, FaultKind, Kind, Missing, Origin, Space, Symbol, Traits};
use crate::readers::godot::file_kinds::Flags;
use crate::readers::godot::lookup::{self, PATH};
use crate::readers::godot::names::{RES, UID};
use crate::store::Name;

impl Follower<'_, '_> {
    pub fn need(&mut self, origin: Origin, written: Name, uid: Name, kind: &'static Kind) -> Option<AssetId> {
        self.target(origin, written, uid, kind)
            .inspect(|target| self.resolver.refer(origin, *target, kind))
    }

    /// A known UID wins; failing that the path is used; failing that the reference dangles.
    pub fn target(&mut self, origin: Origin, written: Name, uid: Name, kind: &'static Kind) -> Option<AssetId> {
        let table = self.resolver.table();
        let by_path = lookup::by_name(table, written, origin);
        // Should another file have the UID too, the clash is the fault.
        let agrees = |target: &AssetId| {
            uid.is_some() && table.asset(*target).identity == uid && table.is_in_sight(*target, origin)
        };
        let by_uid = by_path
            .filter(agrees)
            .or_else(|| table.target(Space::IDENTITY.of(uid), origin));

        match (by_uid, by_path) {
            (None, None) => self.miss(origin, written, uid, kind),
            (Some(target), _) if by_path != by_uid => {
                by_path.inspect(|other| self.resolver.guess(origin, *other, &kinds::OLD_PATH, written));
                self.stale(
                    origin,
                    written,
                    format!("by a UID that now belongs to {}", table.id(target)),
                );
            }
            (None, Some(target)) if uid.is_some() => self.found_without_uid(origin, written, target),
            _ => {}
        }

        let target = by_uid.or(by_path)?;
        // A model's importer reads its side files directly.
        let is_loaded = || !Flags::of(table, origin.site.file).intersects(Flags::UNSCANNED | Flags::MODEL);
        if self.resolver.has_traits(target, Traits::DORMANT)
            && is_loaded()
            && Flags::of_asset(table, target).contains(Flags::IMPORTED)
        {
            let message = format!(
                "{} loads {}, which Godot does not import",
                table.id(origin.asset),
                table.id(target)
            );
            let advice = "It lies in a hidden folder or in one with a .gdignore. Move it, or remove the .gdignore.";
            self.resolver.fault(Fault {
                to: written,
                ..Fault::new(FaultKind::Unloadable, origin.asset, origin.site, message, advice)
            });
        }
        Some(target)
    }

    fn found_without_uid(&mut self, origin: Origin, written: Name, target: AssetId) {
        let table = self.resolver.table();
        if table.has_traits(target, Traits::LACKS_SIDECAR) {
            if !Flags::of(table, origin.site.file).contains(Flags::UNSCANNED) {
                self.resolver.fault(sidecars::lacks_sidecar(table, target, false));
            }
        } else if table.asset(target).identity.is_some() || !self.profile(origin).hides_uids {
            self.stale(
                origin,
                written,
                "by an unknown UID, so Godot warns and uses the path".into(),
            );
        }
    }

    fn stale(&mut self, origin: Origin, written: Name, how: String) {
        let message = format!(
            "{} refers to {} {how}",
            self.resolver.id(origin.asset),
            self.resolver.text(written)
        );
        let advice = "Open the file in Godot and save it, which writes its references afresh.";
        self.resolver.fault(Fault {
            to: written,
            ..Fault::new(FaultKind::Stale, origin.asset, origin.site, message, advice)
        });
    }

    pub fn miss(&mut self, origin: Origin, written: Name, uid: Name, kind: &'static Kind) {
        let table = self.resolver.table();
        let (text, profile) = (table.text(written), self.profile(origin));
        let mut missing = Missing {
            identity: uid,
            ..origin.wanting(kind, Space::IDENTITY.of(written))
        };

        let mut is_in_addon = false;
        if !text.starts_with(UID) {
            let (path, own) = (lookup::in_project(table, text, origin), lookup::own_path(table, origin));
            is_in_addon = !text.starts_with(RES) || own.split_str("/").take(2).eq(path.split_str("/").take(2));

            let alias = table.name(&[RES, &path].concat());
            missing.wants = [
                if uid.is_some() {
                    Space::IDENTITY.of(uid)
                } else {
                    Symbol::default()
                },
                PATH.of(alias),
            ];
            missing.path = table.name(&lookup::in_repository(table, text, origin));
        }

        if lookup::project(table, origin).is_package && !is_in_addon {
            missing.absence = Absence::Unknown(
                "This add-on has no project around it, and the game that installs it may have the target.",
            );
        } else if profile.may_be_a_template {
            missing.absence = Absence::Unknown(
                "This project.godot lies alone inside another project, so it may be a template. \
                 If it is, list it under `exclude` in the config.",
            );
        } else if profile.hides_uids && (uid.is_some() || text.starts_with(UID)) && !missing.path.is_some() {
            missing.absence = Absence::Unknown(
                "The UID may belong to a file that is not read here: one in a submodule, or one whose content is absent.",
            );
        }
        self.resolver.miss(missing);
    }
}
