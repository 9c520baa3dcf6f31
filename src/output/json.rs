//! The stable interface for programs. Keys may be added, and none is removed.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;
use serde_json::json;

use super::{Explainer, View};
use crate::config::Level;
use crate::gate::Digest;
use crate::rules::{Finding, Rule, Status};

pub const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct FindingRow<'f> {
    rule: Rule,
    level: Level,
    status: Status,
    from: Cow<'f, str>,
    to: Option<Cow<'f, str>>,
    path: Cow<'f, str>,
    line: Option<u32>,
    message: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    chain: Option<Vec<String>>,
}

impl<'f> FindingRow<'f> {
    pub fn new(explainer: &Explainer<'f>, finding: &Finding<'f>) -> Self {
        Self {
            rule: finding.rule,
            level: finding.level,
            status: finding.status,
            from: finding.from.id.to_str_lossy(),
            to: Some(explainer.target(finding).to_str_lossy())
                .filter(|to| !to.is_empty() || finding.rule == Rule::Dangling),
            path: explainer.path(finding).to_str_lossy(),
            line: Some(finding.site.line).filter(|line| *line > 0),
            message: explainer.message(finding),
            kind: if finding.rule.family() == Rule::Cycle {
                finding.kind
            } else {
                ""
            },
            chain: finding.blocks().then(|| explainer.chain(finding)).flatten(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Check<'c> {
    version: u32,
    passed: bool,
    compared: String,
    digests: serde_json::Value,
    findings: Vec<FindingRow<'c>>,
    newly_accepted: Vec<FindingRow<'c>>,
    hidden_by_config: Vec<FindingRow<'c>>,
    counts: serde_json::Value,
}

pub fn write(out: &mut dyn Write, view: &View) -> Result<()> {
    let (outcome, explainer) = (view.outcome, &view.explainer);
    let verdict = &outcome.verdict;
    let digest = |digest: &Digest| json!({"current": digest.current, "committed": digest.committed});
    let hidden = outcome
        .hidden_by_config
        .iter()
        .map(|(snapshots, finding)| FindingRow::new(&explainer.about(snapshots.graph), finding));
    let check = Check {
        version: VERSION,
        passed: view.passes(),
        compared: view.compared(),
        digests: json!({"cycle": digest(&outcome.cycle_digest), "reach": digest(&outcome.reach_digest)}),
        findings: verdict
            .findings
            .iter()
            .map(|finding| FindingRow::new(explainer, finding))
            .collect(),
        newly_accepted: verdict
            .newly_accepted
            .iter()
            .map(|finding| FindingRow::new(explainer, finding))
            .collect(),
        hidden_by_config: hidden.collect(),
        counts: json!({
            "switchedOff": verdict.switched_off.len(),
            "external": view.external_count(),
            "mended": verdict.mended.len(),
            "acceptedButGone": verdict.idle_entries,
        }),
    };
    write_value(out, &check)
}

pub fn write_value(out: &mut dyn Write, value: &impl Serialize) -> Result<()> {
    serde_json::to_writer_pretty(&mut *out, value).map_err(std::io::Error::from)?;
    Ok(writeln!(out)?)
}
