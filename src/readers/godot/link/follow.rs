//! What each of a file's facts refers to.

use bstr::ByteSlice;

use super::{Follower, kinds};
use crate::graph::{Absence, Missing, Origin, Traits};
use crate::linker::WILDCARD;
use crate::paths::Extension;
use crate::readers::godot::constants::NAME_START;
use crate::readers::godot::facts::{Fact, Use};
use crate::readers::godot::file_kinds::Flags;
use crate::readers::godot::lookup::{self, AUTOLOAD, GLOBAL, MEMBER, PRODUCT};
use crate::readers::godot::names::{self, RES, UID};
use crate::readers::godot::texts;
use crate::store::{Facts, Name, Note};

impl Follower<'_, '_> {
    pub fn follow_file(&mut self, file: Origin, flags: Flags) {
        for (position, fact) in self.resolver.located(file.site.file) {
            let origin = file.at(position);
            match fact {
                Fact::Path { how, path, uid } if path.is_some() => self.follow_path(origin, how, path, uid),
                Fact::Autoload { path, .. } if path.is_some() => {
                    self.need(origin, path, Name::NONE, &kinds::SETTING);
                }
                Fact::ImportProduct { product } => {
                    self.resolver
                        .refer_to(origin, PRODUCT.of(product), &kinds::LOAD_PATH, Absence::Unexplained)
                }
                Fact::Identifier { name } => self.identifier(origin, name, false),
                Fact::BaseClass { name } => self.identifier(origin, name, true),
                _ => {}
            }
        }
        if flags.contains(Flags::MODEL) {
            self.model_textures(file);
        }
    }

    fn follow_path(&mut self, origin: Origin, how: Use, path: Name, uid: Name) {
        let kind = match how {
            Use::External => &kinds::EXTERNAL,
            Use::IdleExternal => &kinds::IDLE_EXTERNAL,
            Use::ImportInput => &kinds::IMPORT_INPUT,
            Use::Include => &kinds::INCLUDE,
            Use::Extends => &kinds::EXTENDS,
            Use::Placeholder => &kinds::PLACEHOLDER,
            Use::Setting => &kinds::SETTING,
            Use::MainScene => &kinds::MAIN_SCENE,
            Use::PluginScript => &kinds::PLUGIN_SCRIPT,
            Use::SideFile => return self.side_file(origin, path),
            Use::Preload | Use::Load | Use::Optional => return self.load(origin, path, how),
            Use::Literal => return self.mention(origin, path),
            Use::Listed => return self.literal(origin, path, &kinds::LISTED),
            Use::LooseName => return self.loose_name(origin, path),
            Use::ExportFilter => return self.export_filter(origin, path),
            Use::Generated => return self.generated(origin, path),
            Use::ExtractsTo => return self.extracted_parts(origin, path),
        };
        if self.need(origin, path, uid, kind).is_some() && kind.is_start {
            self.resolver.gain(origin.asset, Traits::START);
        }
    }

    fn mention(&mut self, origin: Origin, path: Name) {
        let (table, file) = (self.resolver.table(), origin.site.file);
        let may_be_talk = Flags::of(table, file).contains(Flags::UNKNOWN) && !table.asset(origin.asset).is_listed();

        // Not every machine reads such a file, and all must give one verdict.
        if !table.has_note(file, Note::Skipped) {
            self.literal(
                origin,
                path,
                if may_be_talk {
                    &kinds::LITERAL_IF_LOADED
                } else {
                    &kinds::LITERAL
                },
            );
        }
    }

    fn generated(&mut self, origin: Origin, path: Name) {
        if let Some(output) = lookup::by_name(self.resolver, path, origin) {
            self.resolver.guess(origin, output, &kinds::GENERATED, path);
            self.resolver.guess(
                Origin {
                    asset: output,
                    ..origin
                },
                origin.asset,
                &kinds::SOURCE,
                path,
            );
        }
    }

    fn side_file(&mut self, origin: Origin, written: Name) {
        let table = self.resolver.table();
        let target = lookup::by_name(table, written, origin);
        if table.has_note(origin.site.file, Note::Skipped) {
            // Counting a buffer as an asset on only some machines would change the digests.
            if target.is_none_or(|target| table.asset(target).is_listed()) {
                self.need(origin, written, Name::NONE, &kinds::SIDE_FILE_IN_LFS);
            }
            return;
        }

        // A model's buffer has no use without it.
        self.need(origin, written, Name::NONE, &kinds::SIDE_FILE);
        if let Some(buffer) = target.filter(|target| !Flags::of_asset(table, *target).contains(Flags::UNSCANNED)) {
            self.resolver.lose(buffer, Traits::KEPT);
        }
    }

    fn load(&mut self, origin: Origin, stated: Name, how: Use) {
        let table = self.resolver.table();
        let Some(written) = self.loaded_path(origin, stated, how) else {
            return;
        };

        let makes_optional = |fact| match fact {
            Fact::Path {
                how: Use::Optional,
                path,
                ..
            } => path == stated,
            Fact::OptionalAddon { folder } => table.text(written).starts_with(table.text(folder)),
            _ => false,
        };
        let is_optional = || {
            self.projects.cautious_scripts.contains(&origin.site.file)
                && table.facts(origin.site.file).any(makes_optional)
        };

        if table.text(written).contains(&WILDCARD) || how != Use::Preload && is_optional() {
            self.literal(origin, written, &kinds::LISTED);
        } else if how != Use::Preload {
            self.need(origin, written, Name::NONE, &kinds::LOAD);
        } else if let Some(target) = self.target(origin, written, Name::NONE, &kinds::PRELOAD_RESOURCE) {
            let kind = match Flags::of_asset(table, target).contains(Flags::SCRIPT) {
                _ if self.profile(origin).is_3 => &kinds::PRELOAD_IN_3,
                true => &kinds::PRELOAD_SCRIPT,
                false => &kinds::PRELOAD_RESOURCE,
            };
            self.resolver.refer(origin, target, kind);
        }
    }

    /// The path or template that a call loads, once its constants are filled in. If only its end is known, that is a guess.
    fn loaded_path(&mut self, origin: Origin, stated: Name, how: Use) -> Option<Name> {
        let (table, is_preload) = (self.resolver.table(), how == Use::Preload);
        let stored = table.text(stated);
        if !stored.contains(&NAME_START) && !stored.contains(&WILDCARD) && (is_preload || stored.contains_str("://")) {
            return Some(stated);
        }

        let mut text = lookup::expand(table, stored, origin);
        if text.starts_with(&[WILDCARD]) {
            let mut tails = Facts::default();
            texts::add_text(&mut tails, Use::Listed, 0, &text);
            tails
                .iter()
                .for_each(|(_, [tail, _])| self.loose_name(origin, table.name(tail)));
            return None;
        }

        // Unlike preload, load starts a relative path at the project. Without an extension it is someone's own function.
        let looks_like_a_path =
            !Extension::of(&text).as_str().is_empty() || text.contains(&b'/') && text.contains(&WILDCARD);
        if !is_preload && looks_like_a_path && !text.contains(&b':') && !text.starts_with(b"/") {
            text = [RES, &text].concat();
        }
        let path =
            names::canonical(&text).filter(|path| is_preload || path.starts_with(RES) || path.starts_with(UID))?;
        Some(table.name(&path))
    }

    fn identifier(&mut self, origin: Origin, name: Name, is_base: bool) {
        let table = self.resolver.table();
        let kind = match (is_base, self.profile(origin).is_3) {
            (true, _) => &kinds::EXTENDS,
            (_, true) => &kinds::CLASS_IN_3,
            (_, false) => &kinds::CLASS,
        };
        if let Some(class) = table.target(GLOBAL.of(name), origin) {
            return self.resolver.refer(origin, class, kind);
        } else if let Some(autoload) = table.target(AUTOLOAD.of(name), origin) {
            return self.resolver.refer(origin, autoload, &kinds::AUTOLOAD_USE);
        }

        // A script's class may have been rewritten as a native one.
        let is_inherited =
            table.target(MEMBER.of(name), origin).is_some() && lookup::member(table, name, origin).is_some();
        if is_inherited || self.projects.native_classes.contains(&name) {
            return;
        }

        // Most such names are the engine's own.
        let is_plain = table
            .text(name)
            .first()
            .is_some_and(|first| first.is_ascii_lowercase() || *first == b'_');
        let (kind, wants) = (
            if is_plain { &kinds::PLAIN_NAME } else { kind },
            [GLOBAL.of(name), AUTOLOAD.of(name)],
        );
        self.resolver.miss(Missing {
            wants,
            absence: Absence::Unproven,
            ..origin.wanting(kind, wants[0])
        });
    }
}
