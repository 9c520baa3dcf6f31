//! The config's keys. Their comments become the descriptions in the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::Levels;

/// The assetgate config. Every key is optional.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "assetgate config")]
pub struct Settings {
    /// The JSON Schema that an editor checks this file against.
    #[serde(rename = "$schema", skip_serializing)]
    schema: Option<String>,
    // The manifest reader takes the next three from the file itself, with their lines.
    /// Ids or globs of the assets that the game starts from, added to the engine's own.
    #[serde(skip_serializing)]
    roots: Vec<String>,
    /// Assets declared here instead of in a manifest.
    #[serde(skip_serializing)]
    #[schemars(with = "Vec<Asset>")]
    assets: Vec<IgnoredAny>,
    /// Run-time loads that no reader can see.
    #[serde(skip_serializing)]
    links: Vec<Link>,
    /// Globs of the JSON files that declare assets.
    pub manifests: Vec<String>,
    /// Where a manifest keeps its assets, ids and references.
    pub fields: Fields,
    /// Globs of targets that live outside this repository.
    pub external: Vec<String>,
    /// Globs of paths whose references and faults are not read.
    pub exclude: Vec<String>,
    /// Guesses, mentions and names found by cleanup's search that are no use of an asset.
    pub dismiss: Vec<DismissEntry>,
    /// A level for any rule.
    pub rules: Levels,
    /// Where `update` and `accept` write.
    pub out: Out,
}

/// Keys are dotted paths, in which `*` stands for every item or member.
#[derive(Clone, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fields {
    /// The list of assets in a manifest.
    pub assets: String,
    /// An asset's id.
    pub id: String,
    /// The fields that refer to other assets, each with its kind of edge.
    pub references: BTreeMap<String, EdgeKind>,
}

impl Default for Fields {
    fn default() -> Self {
        let references = [
            ("refs".into(), EdgeKind::Explicit),
            ("variantOf".into(), EdgeKind::Variant),
        ];
        Self {
            assets: "assets".into(),
            id: "id".into(),
            references: references.into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EdgeKind {
    /// The asset needs the target to load.
    Explicit,
    /// The asset is a variant of the target.
    Variant,
    /// The asset loads the target at run time, so the two may form a loop.
    Soft,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Out {
    /// The report of cycles and dangling references.
    pub cycle: String,
    /// The report of reachable assets.
    pub reach: String,
    /// The accepted findings.
    pub accepted: String,
    /// The ids that packages outside the repository define.
    pub packages: String,
}

impl Default for Out {
    fn default() -> Self {
        let [cycle, reach, accepted, packages] =
            ["cycle", "reach", "accepted", "packages"].map(|name| format!("out/{name}.json"));
        Self {
            cycle,
            reach,
            accepted,
            packages,
        }
    }
}

impl Out {
    pub(super) fn paths_mut(&mut self) -> [&mut String; 4] {
        [&mut self.cycle, &mut self.reach, &mut self.accepted, &mut self.packages]
    }

    pub fn contains(&self, path: &[u8]) -> bool {
        [&self.cycle, &self.reach, &self.accepted, &self.packages]
            .iter()
            .any(|own| own.as_bytes() == path)
    }
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Link {
    /// The id, path or glob of what loads.
    from: String,
    /// The id or glob of what is loaded.
    to: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DismissEntry {
    /// The files or assets in which the guesses stand.
    pub from: OneOrMany,
    /// The assets that they do not use.
    pub to: OneOrMany,
}

/// An id, a folder or a glob, or a list of them. In a list, `!` starts an exception.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected an id, a glob or a list of them")]
pub enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many(items) => items,
        }
    }
}

impl From<Vec<String>> for OneOrMany {
    fn from(items: Vec<String>) -> Self {
        match <[String; 1]>::try_from(items) {
            Ok([item]) => Self::One(item),
            Err(items) => Self::Many(items),
        }
    }
}

/// As it is written in the config.
impl std::fmt::Display for OneOrMany {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let quote = |item: &String| serde_json::Value::from(item.as_str()).to_string();
        match self {
            Self::One(item) => formatter.write_str(&quote(item)),
            Self::Many(items) => write!(
                formatter,
                "[{}]",
                items.iter().map(quote).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

impl std::fmt::Display for DismissEntry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, r#"{{"from": {}, "to": {}}}"#, self.from, self.to)
    }
}

/// An asset. Other fields are your own.
#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
#[expect(dead_code, reason = "it only describes assets to the schema")]
struct Asset {
    id: String,
    r#type: Option<String>,
    /// Ids of the assets that it needs.
    refs: Option<Vec<String>>,
    /// The id of its base.
    variant_of: Option<String>,
    /// The paths that it owns, relative to its manifest.
    files: Option<Vec<String>>,
}
