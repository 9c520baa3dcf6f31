//! `out/accepted.json`: the findings that a team has decided to live with.

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::finding_key::FindingKey;
use super::reports::CycleReport;
use crate::rules::Rule;
use crate::snapshot::{Blobs, ObjectId};
use crate::store::{Inventory, Store};
use crate::text;

const VERSION: u32 = 1;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Entry {
    pub rule: Rule,
    pub from: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub to: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub kind: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub from_id: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub to_id: String,
    /// How often a mended fault came back and was accepted anew. It makes that decision a visible change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub again: Option<u32>,
    /// The team's own words.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

impl Entry {
    pub(super) fn new(key: FindingKey) -> Self {
        // Where the target's name is its identity, once is enough.
        let to_id = if key.to_identity == key.to {
            String::new()
        } else {
            key.to_identity.into()
        };
        Self {
            rule: key.family,
            from: key.from.into(),
            to: key.to.into(),
            kind: key.kind.into(),
            from_id: key.from_identity.into(),
            to_id,
            again: None,
            reason: String::new(),
        }
    }

    pub(super) fn key(&self) -> FindingKey<'_> {
        FindingKey {
            family: self.rule.family(),
            from: self.from.as_str().into(),
            from_identity: self.from_id.as_str().into(),
            to: self.to.as_str().into(),
            to_identity: self.to_id.as_str().into(),
            kind: self.kind.as_str().into(),
        }
    }

    fn between(rule: Rule, from: &str, to: &str) -> Self {
        let [from_identity, to_identity, kind] = Default::default();
        Self::new(FindingKey {
            family: rule,
            from: from.into(),
            to: to.into(),
            from_identity,
            to_identity,
            kind,
        })
    }
}

#[derive(Default)]
pub struct Ledger {
    pub entries: Vec<Entry>,
    /// The blob that it was read from.
    pub source: Option<ObjectId>,
    /// Set when the cycle report stands in for an absent ledger: that report's digest.
    pub stand_in: Option<String>,
}

#[derive(Deserialize)]
struct Version {
    version: u32,
}

#[derive(Deserialize)]
struct Document {
    findings: Vec<Entry>,
}

impl Ledger {
    /// The blob that a snapshot's ledger would be read from.
    pub fn source(store: &Store, inventory: &Inventory) -> Option<ObjectId> {
        let out = &inventory.config.settings.out;
        let file = [&out.accepted, &out.cycle]
            .iter()
            .find_map(|path| store.file_at(&inventory.files, path.as_bytes()));
        file.map(|file| store.entry(file).id)
    }

    pub fn read(store: &Store, blobs: &Blobs, inventory: &Inventory) -> Result<Self> {
        let path = &inventory.config.settings.out.accepted;
        let source = Self::source(store, inventory);
        let Some(id) = source else { return Ok(Self::default()) };
        if store.file_at(&inventory.files, path.as_bytes()).is_some() {
            let entries =
                Self::parse(&blobs.require(id, path.as_bytes())?).with_context(|| format!("{path} is invalid"))?;
            return Ok(Self {
                entries,
                source,
                stand_in: None,
            });
        }
        let report = blobs
            .require(id, b"")
            .ok()
            .and_then(|bytes| CycleReport::parse_consistent(&bytes));
        Ok(report
            .map(|report| Self {
                entries: listed_in(&report),
                source,
                stand_in: Some(report.digest),
            })
            .unwrap_or_default())
    }

    pub fn parse(bytes: &[u8]) -> Result<Vec<Entry>> {
        let json = text::utf8(bytes).map_err(|error| anyhow!(error.message))?;
        let explain = |error: serde_json::Error| match error.is_data() {
            true => anyhow!("{error}. Correct that line, or bring the file back with `git restore`."),
            false => anyhow!(text::json_error(json, &error).message),
        };
        let Version { version } = serde_json::from_str(json).map_err(explain)?;
        ensure!(
            version == VERSION,
            "it has format version {version}, and this assetgate reads {VERSION}. Install a newer assetgate."
        );
        Ok(serde_json::from_str::<Document>(json).map_err(explain)?.findings)
    }

    /// One finding a line, sorted, with no totals, so that branches merge.
    pub fn render(mut entries: Vec<Entry>) -> Result<String> {
        entries.sort();
        entries.dedup();
        let lines: Result<Vec<String>> = entries
            .iter()
            .map(|entry| Ok(format!("\n    {}", serde_json::to_string(entry)?)))
            .collect();
        Ok(format!(
            "{{\n  \"version\": {VERSION},\n  \"findings\": [{}\n  ]\n}}\n",
            lines?.join(",")
        ))
    }
}

fn listed_in(report: &CycleReport) -> Vec<Entry> {
    let dangling = report
        .dangling
        .iter()
        .filter_map(|line| line.strip_prefix("DANGLING:")?.split_once("->"));
    let mut entries: Vec<Entry> = dangling
        .map(|(from, to)| Entry::between(Rule::Dangling, from, to))
        .collect();
    for cycle in report.cycles.iter().filter_map(|line| line.strip_prefix("CYCLE:")) {
        let steps = cycle.split("->").zip(cycle.split("->").cycle().skip(1));
        entries.extend(steps.map(|(from, to)| Entry::between(Rule::Cycle, from, to)));
    }
    entries
}
