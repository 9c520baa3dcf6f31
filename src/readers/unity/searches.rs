//! What C# asks for by a name or a type, so that no file holds its GUID or its path.

use bstr::ByteSlice;

use super::facts::{Found, SearchBy};
use crate::linker::WILDCARD;
use crate::paths;
use crate::readers::code::{LONGEST_NAME, Literal, with_wildcards};
use crate::store::Facts;
use crate::text::{At, Lines, last_word};

pub const LOAD_RESOURCE: &str = "Resources.Load";
pub const LOAD_SCENE: &str = "LoadScene";
pub const FIND_SHADER: &str = "Shader.Find";
const FIND_ASSETS: &str = "FindAssets";

pub fn add(facts: &mut Facts, by: SearchBy, at: impl Into<At>, text: &[u8]) {
    facts.add(at, Found::Search { by, text });
}

/// What `LoadScene` calls the scene at a path.
pub fn scene_name(path: &[u8]) -> Vec<u8> {
    let name = paths::file_name(path);
    name.strip_suffix(b".unity").unwrap_or(name).to_lowercase()
}

/// What a literal searches for, or may once it has been passed on.
pub fn add_literal(literal: &Literal, facts: &mut Facts) {
    let (text, callee) = (literal.text, literal.callee());
    // What Addressables takes is an address.
    if literal.is_loaded_by(LOAD_SCENE) && !callee.contains_str("Addressables") {
        add(facts, SearchBy::SceneName, literal.at(), &scene_name(text));
    }

    let is_for_shader = callee.ends_with_str(FIND_SHADER);
    if is_for_shader && literal.is_whole_argument() {
        add(facts, SearchBy::ShaderName, literal.at(), text);
    } else if is_for_shader || looks_like_shader_name(text) {
        add(facts, SearchBy::LikelyShaderName, literal.at(), &with_wildcards(text));
    }
    let is_filter = literal.is_whole_argument() && callee.ends_with_str(FIND_ASSETS);
    for term in text.split_str(" ") {
        match term.strip_prefix(b"t:") {
            Some(class) => add_type(facts, literal.line, last_word(class)),
            None if is_filter && !term.is_empty() && !term.contains(&b':') => {
                add(facts, SearchBy::Stem, literal.line, term)
            }
            None => {}
        }
    }
}

fn looks_like_shader_name(text: &[u8]) -> bool {
    text.contains(&b'/') && text[0].is_ascii_alphabetic() && text.find_byteset([b':', b'{', WILDCARD]).is_none()
}

/// The types in `$"t:{nameof(Item)}"` and in calls like `LoadAllAssets<Item>()`, which is how people wrap a search.
pub fn add_types(source: &[u8], facts: &mut Facts) {
    let mut lines = Lines::new(source);
    for filter in source
        .find_iter("t:")
        .filter(|at| matches!(source[..*at].last(), Some(b'"' | b' ')))
    {
        let rest = &source[filter..source.len().min(filter + LONGEST_NAME)];
        let statement = &rest[..rest.find_byte(b';').unwrap_or(rest.len())];
        if let Some((_, name)) = ["typeof(", "nameof("]
            .iter()
            .find_map(|start| statement.split_once_str(start))
        {
            add_type(
                facts,
                lines.at(filter),
                last_word(name.split_str(")").next().unwrap_or_default()),
            );
        }
    }
    let mut lines = Lines::new(source);
    for close in source.find_iter(">(") {
        let class = last_word(&source[..close]);
        let method = source[..close - class.len()]
            .strip_suffix(b"<")
            .map(last_word)
            .unwrap_or_default();
        if ["Asset", "Instances", "Scriptable"]
            .iter()
            .any(|word| method.contains_str(word))
        {
            add_type(facts, lines.at(close), class);
        }
    }
}

fn add_type(facts: &mut Facts, line: u32, class: &[u8]) {
    // A tool that lists every object needs none of them.
    if !matches!(class, b"" | b"ScriptableObject" | b"MonoBehaviour" | b"Object") {
        add(facts, SearchBy::Class, line, class);
    }
}
