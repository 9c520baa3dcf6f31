//! The rules' ids and levels, spelt the same in the config, on the command line and in output.

use std::collections::BTreeMap;

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    ValueEnum,
    Display,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    Malformed,
    UnstableCleanup,
    Dangling,
    Cycle,
    MissingRoot,
    DuplicateId,
    BrokenSidecar,
    Unread,
    RiskyCycle,
    UnknownTarget,
    StaleReference,
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Level {
    Off,
    Warning,
    Error,
}

impl Rule {
    pub fn default_level(self) -> Level {
        match self {
            Self::RiskyCycle | Self::UnknownTarget | Self::StaleReference => Level::Warning,
            Self::Unreachable => Level::Off,
            _ => Level::Error,
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::Malformed => "An asset cannot be parsed",
            Self::UnstableCleanup => "The change deletes an asset that the roots still need",
            Self::Dangling => "A reference has no target",
            Self::Cycle => "A reference lies on a loop that the engine cannot load",
            Self::MissingRoot => "A root in the config names no asset",
            Self::DuplicateId => "Two assets of one project claim one id",
            Self::BrokenSidecar => "An asset and its sidecar are not committed together",
            Self::Unread => "A file's content is absent, and the verdict depends on it",
            Self::RiskyCycle => "A loop that loads in some orders only, or at a cost",
            Self::UnknownTarget => "A reference leaves the repository, and nothing proves it broken",
            Self::StaleReference => "A reference is wrong but harmless",
            Self::Unreachable => "No root reaches an asset",
        }
    }

    /// Rules that describe one fault, more or less gravely, share a key.
    pub fn family(self) -> Self {
        match self {
            Self::UnstableCleanup | Self::UnknownTarget => Self::Dangling,
            Self::RiskyCycle => Self::Cycle,
            other => other,
        }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Levels(pub BTreeMap<Rule, Level>);

impl Levels {
    pub fn of(&self, rule: Rule) -> Level {
        self.0.get(&rule).copied().unwrap_or(rule.default_level())
    }

    pub fn overridden_by(&self, other: &Self) -> Self {
        Self(self.0.iter().chain(&other.0).map(|(rule, level)| (*rule, *level)).collect())
    }
}
