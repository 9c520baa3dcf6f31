//! `config/graph.json`: its shape, its defaults and its errors.

mod dismissal;
mod levels;
mod patterns;
mod shape;

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};

pub use dismissal::Dismissal;
pub use levels::{Level, Levels};
pub use patterns::{Patterns, is_glob};
pub use shape::{DismissEntry, EdgeKind, Fields, OneOrMany, Out, Settings};

use crate::{paths, text};

pub const DEFAULT_PATH: &str = "config/graph.json";
/// On Windows and macOS, `config/` and an engine's `Config/` are one folder.
pub const CAPITALISED_PATH: &str = "Config/graph.json";

/// Settings with their globs compiled.
#[derive(Default)]
pub struct Config {
    pub settings: Settings,
    pub manifests: Patterns,
    pub external: Patterns,
    pub exclude: Patterns,
    pub dismissals: Vec<Dismissal>,
}

impl Config {
    pub fn new(settings: Settings) -> Result<Self> {
        Ok(Self {
            manifests: Patterns::new(&settings.manifests).context("in `manifests`")?,
            external: Patterns::with_contents(&settings.external).context("in `external`")?,
            exclude: Patterns::with_contents(&settings.exclude).context("in `exclude`")?,
            dismissals: settings
                .dismiss
                .iter()
                .map(Dismissal::new)
                .collect::<Result<_>>()
                .context("in `dismiss`")?,
            settings,
        })
    }

    /// The entries of `dismiss` that speak of a referrer. It may go by its file's path and by an id.
    pub fn dismissals_from(&self, names: [&[u8]; 2]) -> Vec<&Dismissal> {
        self.dismissals
            .iter()
            .filter(|entry| names.iter().any(|name| entry.from.matches(name)))
            .collect()
    }
}

impl Settings {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let json = text::utf8(bytes).map_err(|error| anyhow!("{}", error.message))?;
        ensure!(
            json.trim_start().starts_with('{'),
            "it must be one JSON object, such as {{\"roots\": []}}."
        );
        let mut settings: Self = serde_json::from_str(json).map_err(|error| explain(json, &error))?;
        let mut taken = Vec::new();
        for path in settings.out.paths_mut() {
            let tidy = paths::typed(b"", path.as_bytes()).to_string();
            let is_absolute = path.starts_with(['/', '\\']) || path.contains(':');
            ensure!(
                !is_absolute && !tidy.is_empty() && !paths::leaves_root(tidy.as_bytes()),
                "in `out`: `{path}` lies outside the repository. Name a path from its root, such as `out/cycle.json`."
            );
            ensure!(
                !taken.contains(&tidy),
                "in `out`: `{path}` is named twice. Give each file its own path."
            );
            path.clone_from(&tidy);
            taken.push(tidy);
        }
        Ok(settings)
    }
}

/// Adds the key's path to serde's message, and the nearest of the names that it lists.
fn explain(json: &str, error: &serde_json::Error) -> anyhow::Error {
    if !error.is_data() {
        return anyhow!("{}", text::json_error(json, error).message);
    }
    let located = serde_path_to_error::deserialize::<_, Settings>(&mut serde_json::Deserializer::from_str(json));
    let place = located
        .err()
        .map(|error| error.path().to_string().replace(".?", ""))
        .unwrap_or_default();
    let message = error
        .to_string()
        .replace("unknown field", "unknown key")
        .replace("unknown variant", "unknown name");
    let mut quoted = message.split('`').skip(1).step_by(2);
    let suggestion = quoted
        .next()
        .filter(|_| message.starts_with("unknown"))
        .and_then(|typed| text::nearest(typed, quoted));
    match suggestion {
        Some(name) => anyhow!("in `{place}`: {message}.\nDid you mean `{name}`?"),
        None => anyhow!("in `{place}`: {message}.\nCorrect it, and stage the file."),
    }
}

pub fn schema(rule_ids: impl Iterator<Item = &'static str>) -> Result<String> {
    let mut schema = schemars::schema_for!(Settings);

    let rules = schema
        .pointer_mut("/properties/rules")
        .context("the schema has no rules")?;
    let level = std::mem::replace(&mut rules["additionalProperties"], false.into());
    let levels: BTreeMap<&str, _> = rule_ids.map(|id| (id, &level)).collect();
    rules["properties"] = serde_json::to_value(levels)?;

    Ok(serde_json::to_string_pretty(&schema)? + "\n")
}
