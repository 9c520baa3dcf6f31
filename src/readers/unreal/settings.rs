//! Package names in ini files, C++, scripts and data.

use bstr::ByteSlice;

use super::conventions;
use super::facts::{Found, Matching, Use, add, package_name};
use crate::linker::WILDCARD;
use crate::paths;
use crate::readers::{Encoding, Format, code};
use crate::snapshot::LfsPolicy;
use crate::store::Facts;
use crate::text::{conflict_markers, last_word};

/// The editor saves an ini file as UTF-16 once it holds a character beyond ASCII.
pub static INI: Format = Format::new("unreal-ini", |bytes, out| {
    for (line, number) in bytes.lines().zip(1..) {
        // A leading `-` or `!` removes entries.
        let Some((key, value)) = line
            .trim_ascii()
            .split_once_str("=")
            .filter(|(key, _)| !matches!(key.first(), Some(b';' | b'#' | b'-' | b'!')))
        else {
            continue;
        };
        let key = last_word(key.trim_ascii_end());
        if key == b"GameDefaultMap" && !matches!(value.trim_ascii(), b"" | b"None") {
            out.facts.add(number, Found::DefaultMap {});
        }
        match key {
            b"PrimaryAssetTypesToScan" if let Some(class) = scanned_class(value) => {
                for (field, path) in paths_in(value) {
                    match package_name(path).filter(|_| field == b"Path") {
                        Some((folder, _)) => out.facts.add(number, Found::ClassScan { folder: &folder, class }),
                        None => add(&mut out.facts, Use::Literal, number, path),
                    }
                }
            }
            b"PackageRedirects" => add_redirect(&mut out.facts, value),
            key if key.ends_with(b"Redirects") || key == b"DirectoriesToNeverCook" => {}
            b"DirectoriesToAlwaysCook" if !only_value(value).starts_with(b"/") => {
                // Older editors write the folder from `Content/`.
                add(
                    &mut out.facts,
                    Use::Folder,
                    number,
                    &[b"/Game/", only_value(value)].concat(),
                )
            }
            b"GameDefaultMap" | b"ServerDefaultMap" | b"TransitionMap" | b"MapsToCook"
                if !only_value(value).starts_with(b"/") =>
            {
                add_map(&mut out.facts, number, only_value(value))
            }
            key => paths_in(value).for_each(|(field, path)| add(&mut out.facts, use_of(key, field), number, path)),
        }
    }
    conflict_markers(bytes)
})
.saved_as(Encoding::Unicode);

/// The class that a scan looks for, if it is one whose members can be told from a package's header.
fn scanned_class(value: &[u8]) -> Option<&[u8]> {
    let (_, base) = paths_in(value).find(|(field, _)| *field == b"AssetBaseClass")?;
    Some(conventions::short_class(base)).filter(|class| conventions::is_scanned_exactly(class))
}

/// A plain value, or that of a struct with one field, as in `(Path="UI")`.
fn only_value(value: &[u8]) -> &[u8] {
    let value = value.trim_ascii();
    let field = value.strip_prefix(b"(").and_then(|fields| fields.split_once_str("="));
    field
        .map_or(value, |(_, value)| value)
        .trim_with(|edge| "\") ".contains(edge))
}

/// The engine finds a map by its bare name, and options can follow that.
fn add_map(facts: &mut Facts, line: u32, written: &[u8]) {
    let path = written.split_str("?").next().unwrap_or_default();
    facts.add(
        line,
        Found::Map {
            name: &paths::stem(path).to_lowercase(),
        },
    );
}

fn use_of(key: &[u8], field: &[u8]) -> Use {
    if (key, field) == (b"PrimaryAssetTypesToScan", b"Path") {
        return Use::Folder;
    }
    let setting = conventions::LOADED_SETTINGS
        .iter()
        .find(|(name, _)| name.as_bytes() == key);
    setting.map_or(Use::Literal, |(_, how)| *how)
}

/// Each mounted path in a value, quoted or not, with the name of the field that it is assigned to.
fn paths_in(value: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let starts = memchr::memchr_iter(b'/', value).filter(|at| *at == 0 || b"=\"'(, ".contains(&value[at - 1]));
    starts.map(|start| {
        let rest = &value[start..value.len().min(start + code::LONGEST_NAME)];
        (
            last_word(value[..start].trim_end_with(|end| "=\"(".contains(end))),
            rest[..rest.find_byteset("\"'(),;?").unwrap_or(rest.len())].trim_ascii_end(),
        )
    })
}

fn add_redirect(facts: &mut Facts, value: &[u8]) {
    let field = |name: &str| {
        Some(
            value
                .split_once_str(name)?
                .1
                .split(|byte| b",)".contains(byte))
                .next()?
                .trim_with(|edge| "=\" ".contains(edge))
                .to_lowercase(),
        )
    };
    if let (Some(old), Some(new)) = (field("OldName"), field("NewName")) {
        let is_partial = ["MatchSubstring", "MatchWildcard"]
            .iter()
            .any(|flag| field(flag).is_some_and(|value| value == b"true"));
        let matching = if is_partial {
            Matching::AnyPart
        } else {
            Matching::WholeName
        };
        facts.add(
            0,
            Found::Redirect {
                matching,
                old: &old.replace("...", ""),
                new: &new.replace("...", ""),
            },
        );
    }
}

pub static CODE: Format = Format::new("unreal-code", |bytes, out| {
    code::literals(bytes, |literal| {
        // A copied reference is `Class'/Game/A.A'`.
        let path = code::with_wildcards(literal.text.split_str("'").nth(1).unwrap_or(literal.text));
        let loaders = [
            "FObjectFinder<",
            "FClassFinder<",
            "StaticLoadObject(",
            "StaticLoadClass(",
            "LoadObject<",
            "LoadClass<",
        ];
        let is_load = || {
            literal.is_whole_argument()
                && !path.contains(&WILDCARD)
                && loaders.iter().any(|loader| literal.statement().contains_str(loader))
        };
        if path.starts_with(b"/") {
            add(
                &mut out.facts,
                if is_load() { Use::Load } else { Use::Literal },
                literal.at(),
                &path,
            );
        } else if ["OpenLevel(", "ServerTravel(", "ClientTravel(", "LoadStreamLevel("]
            .iter()
            .any(|call| literal.statement().contains_str(call))
        {
            add_map(&mut out.facts, literal.line, &path);
        }
    });
    conflict_markers(bytes)
})
.saved_as(Encoding::Unicode);

/// Scripts of plug-in languages, and data that code reads.
pub static DATA: Format = Format {
    lfs: LfsPolicy::Optional,
    limit: Some(16 << 20),
    encoding: Encoding::Unicode,
    ..Format::new("unreal-data", |bytes, out| {
        for (line, number) in bytes.lines().zip(1..) {
            paths_in(line).for_each(|(_, path)| add(&mut out.facts, Use::Listed, number, &code::with_wildcards(path)));
        }
        Ok(())
    })
};
