//! `project.godot`, plug-ins, export presets and native extensions.

use bstr::ByteSlice;

use super::facts::{Found, Use};
use super::names::{self, RES, UID};
use super::syntax::{Item, Scanner, strings, unescape, unquoted};
use super::texts;
use crate::linker::WILDCARD;
use crate::readers::Format;
use crate::store::Facts;
use crate::text::{At, Malformed};

pub struct Setting<'a> {
    pub section: &'a [u8],
    pub key: &'a [u8],
    pub value: &'a [u8],
    pub line: u32,
}

impl Setting<'_> {
    /// Each string in the value, with its line.
    pub fn texts(&self) -> impl Iterator<Item = (u32, std::borrow::Cow<'_, [u8]>)> {
        let mut lines = crate::text::Lines::new(self.value);
        strings(self.value).map(move |raw| (self.line + lines.of(raw) - 1, unescape(raw)))
    }
}

pub fn each_setting(bytes: &[u8], mut visit: impl FnMut(&Setting)) -> Result<(), Malformed> {
    let mut scanner = Scanner::new(bytes);
    let mut section: &[u8] = b"";
    while let Some(item) = scanner.next()? {
        match item {
            Item::Heading(heading) => section = heading,
            Item::Property { key, value } => visit(&Setting {
                section,
                key: unquoted(key),
                value,
                line: scanner.lines.of(key),
            }),
        }
    }
    crate::text::utf8(bytes).map(drop)
}

pub static PROJECT: Format = Format::new("godot-project", |bytes, out| {
    let mut is_version_3 = false;
    each_setting(bytes, |setting| {
        let facts = &mut out.facts;
        // A key may end in a feature, as in `run/main_scene.mobile`.
        match (setting.section, setting.key.split_str(".").next().unwrap_or_default()) {
            (b"", b"config_version") if matches!(setting.value, b"3" | b"4") => {
                is_version_3 = true;
                facts.add(0, Found::Version3 {});
            }
            (b"application", b"config/features") => {
                if setting
                    .texts()
                    .any(|(_, feature)| matches!(*feature, [b'4', b'.', b'0'..=b'3']))
                {
                    facts.add(0, Found::BeforeUidFiles {});
                }
            }
            // Tables of names and the editor's own state prove no use.
            (b"" | b"file_customization" | b"importer_defaults", _) | (_, b"locale/translations_pot_files") => {}
            (b"autoload", name) => {
                let target = unescape(unquoted(setting.value));
                let (path, name) = target
                    .strip_prefix(b"*")
                    .map_or((&*target, &b""[..]), |path| (path, name));
                facts.add(
                    At::new(setting.line, path),
                    Found::Autoload {
                        path: &names::canonical(path).unwrap_or_default(),
                        name,
                    },
                );
            }
            (b"editor_plugins", b"enabled") => {
                for (line, plugin) in setting.texts() {
                    let in_addons = [RES, b"addons/", &plugin, b"/plugin.cfg"].concat();
                    names::add(
                        facts,
                        Use::Setting,
                        line,
                        if plugin.contains_str("://") {
                            &plugin
                        } else {
                            &in_addons
                        },
                    );
                }
            }
            (section, key) => add_paths(facts, setting, use_of(section, key, is_version_3)),
        }
    })
});

/// The engine loads its own settings. An add-on's, or one left from an older version, may name anything.
fn use_of(section: &[u8], key: &[u8], is_version_3: bool) -> Use {
    match (section, key) {
        (b"application", b"run/main_scene") => Use::MainScene,
        (b"application", b"config/icon" | b"boot_splash/image")
        | (b"gui", b"theme/custom" | b"theme/custom_font")
        | (b"display", b"mouse_cursor/custom_image")
        | (b"internationalization", b"locale/translations" | b"locale/translation_remaps")
        | (b"rendering", b"environment/defaults/default_environment") => Use::Setting,
        (b"locale", b"translations" | b"translation_remaps") | (b"rendering", b"environment/default_environment") => {
            if is_version_3 {
                Use::Setting
            } else {
                Use::Listed
            }
        }
        _ => Use::Literal,
    }
}

fn add_paths(facts: &mut Facts, setting: &Setting, how: Use) {
    for (line, text) in setting.texts() {
        if text.starts_with(RES) || text.starts_with(UID) {
            // A remapped translation ends in `:locale`.
            let end = text[RES.len()..]
                .rfind_byte(b':')
                .filter(|_| setting.key.ends_with(b"remaps"));
            names::add(facts, how, line, &text[..end.map_or(text.len(), |end| RES.len() + end)]);
        } else {
            texts::add_text(facts, Use::Listed, line, &text);
        }
    }
}

pub static PLUGIN: Format = Format::new("godot-plugin", |bytes, out| {
    let mut is_plugin = false;
    let result = each_setting(bytes, |setting| {
        if (setting.section, setting.key) == (b"plugin", b"script") {
            is_plugin = true;
            out.facts.add(0, Found::Plugin {});
            names::add(
                &mut out.facts,
                Use::PluginScript,
                setting.line,
                &unescape(unquoted(setting.value)),
            );
        }
    });
    // Other programs use this file name too.
    if is_plugin || bytes.contains_str("[plugin]") {
        result
    } else {
        Ok(())
    }
});

pub static EXPORTS: Format = Format::new("godot-exports", |bytes, out| {
    let mut lists_omissions = false;
    each_setting(bytes, |setting| match setting.key {
        b"export_filter" => lists_omissions = unquoted(setting.value) == b"exclude",
        b"export_files" if !lists_omissions => add_paths(&mut out.facts, setting, Use::Listed),
        b"export_files" | b"exclude_filter" | b"customized_files" | b"export_path" => {}
        b"include_filter" => {
            for filter in unquoted(setting.value)
                .split_str(",")
                .map(<[u8]>::trim_ascii)
                .filter(|filter| !filter.is_empty())
            {
                let template = filter
                    .strip_prefix(RES)
                    .unwrap_or(filter)
                    .replace("*", [WILDCARD])
                    .replace("?", [WILDCARD]);
                // A filter that matches every file says nothing of any.
                if !template.iter().all(|byte| [WILDCARD, b'.', b'/'].contains(byte)) {
                    names::add_as_it_is(
                        &mut out.facts,
                        Use::ExportFilter,
                        At::new(setting.line, filter),
                        &template,
                    );
                }
            }
        }
        _ => add_paths(&mut out.facts, setting, Use::Literal),
    })
});

/// Libraries are build outputs, and rarely committed.
pub static EXTENSION: Format = Format::new("godot-extension", |bytes, out| {
    each_setting(bytes, |setting| {
        for (line, text) in setting.texts().filter(|_| setting.section != b"configuration") {
            names::add(
                &mut out.facts,
                if setting.section == b"icons" {
                    Use::Literal
                } else {
                    Use::Listed
                },
                line,
                &text,
            );
        }
    })
});
