//! Package names in ini files and in C++.

use bstr::ByteSlice;

use super::{Tag, add};
use crate::readers::matching::WILDCARD;
use crate::readers::{Format, code};
use crate::store::Facts;
use crate::text::{conflict_markers, last_word};

/// The editor saves an ini file as UTF-16 once it holds a character beyond ASCII, and Visual Studio may do so with code.
fn decoded(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub static INI: Format = Format::new("unreal-ini", |bytes, out| {
    let text = decoded(bytes);
    for (line, number) in text.as_bytes().lines().zip(1..) {
        // A leading `-` or `!` removes entries.
        let Some((key, value)) = line
            .trim_ascii()
            .split_once_str("=")
            .filter(|(key, _)| !matches!(key.first(), Some(b';' | b'#' | b'-' | b'!')))
        else {
            continue;
        };
        match last_word(key.trim_ascii_end()) {
            b"PackageRedirects" => add_redirect(&mut out.facts, value),
            key if key.ends_with(b"Redirects") || key == b"DirectoriesToNeverCook" => {}
            key => paths_in(value).for_each(|(field, path)| add(&mut out.facts, tag_of(key, field), number, path)),
        }
    }
    conflict_markers(text.as_bytes())
});

fn tag_of(key: &[u8], field: &[u8]) -> Tag {
    match (key, field) {
        (
            b"GameDefaultMap"
            | b"ServerDefaultMap"
            | b"TransitionMap"
            | b"GlobalDefaultGameMode"
            | b"GlobalDefaultServerGameMode"
            | b"GameInstanceClass"
            | b"MapsToCook",
            _,
        ) => Tag::Load,
        (b"DirectoriesToAlwaysCook" | b"GameplayCueNotifyPaths", _) | (b"PrimaryAssetTypesToScan", b"Path") => {
            Tag::Folder
        }
        _ => Tag::Literal,
    }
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
        let is_partial =
            ["MatchSubstring", "MatchWildcard"].iter().any(|flag| field(flag).is_some_and(|value| value == b"true"));
        facts.add(
            if is_partial { Tag::PartialRedirect } else { Tag::Redirect },
            0,
            &old.replace("...", ""),
            &new.replace("...", ""),
        );
    }
}

pub static CODE: Format = Format::new("unreal-code", |bytes, out| {
    let source = decoded(bytes);
    code::literals(source.as_bytes(), |literal| {
        // A copied reference is `Class'/Game/A.A'`.
        let path = code::with_wildcards(literal.text.split_str("'").nth(1).unwrap_or(literal.text));
        let loaders =
            ["FObjectFinder<", "FClassFinder<", "StaticLoadObject(", "StaticLoadClass(", "LoadObject<", "LoadClass<"];
        let is_load = || {
            literal.is_whole_argument()
                && !path.contains(&WILDCARD)
                && loaders.iter().any(|loader| literal.statement().contains_str(loader))
        };
        if path.starts_with(b"/") {
            add(&mut out.facts, if is_load() { Tag::Load } else { Tag::Literal }, literal.line, &path);
        }
    });
    conflict_markers(source.as_bytes())
});
