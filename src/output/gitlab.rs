//! GitLab's Code Quality report.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use super::{View, escape, json};
use crate::gate::fingerprint;

/// Keeps the file far below GitLab's limits for an artifact.
const MOST_FINDINGS: usize = 5000;

pub fn write(out: &mut dyn Write, view: &View) -> Result<()> {
    let rows = view.new_findings().take(MOST_FINDINGS).map(|finding| {
        json!({
            "description": escape::terminal(&view.explainer.message(finding)),
            "check_name": finding.rule,
            "fingerprint": fingerprint(finding),
            "severity": if finding.blocks() { "blocker" } else { "minor" },
            "location": {"path": view.explainer.path(finding).to_string(), "lines": {"begin": finding.site.line.max(1)}},
        })
    });
    json::write_value(out, &rows.collect::<Vec<_>>())
}
