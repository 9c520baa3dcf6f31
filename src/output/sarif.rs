//! SARIF 2.1.0, within the limits of GitHub's code scanning.

use std::io::Write;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::json;

use super::{View, json};
use crate::gate::fingerprint;
use crate::rules::Rule;

/// GitHub shows no more, and this keeps the file far below its limit of 10 MB.
const MOST_RESULTS: usize = 5000;
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Brackets would make a link of an asset's name, and braces a placeholder.
fn plain(text: &str) -> String {
    super::escape::terminal(text)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

pub fn write(out: &mut dyn Write, view: &View) -> Result<()> {
    let rules = Rule::ALL.iter().map(|rule| {
        let help = format!("{}. `assetgate check` says how to mend it, and `assetgate accept` lets it through.", rule.definition().summary);
        json!({"id": rule, "shortDescription": {"text": rule.definition().summary}, "fullDescription": {"text": rule.definition().summary}, "help": {"text": help}})
    });
    let results = view.new_findings().take(MOST_RESULTS).map(|finding| {
        let uri = percent_encode(view.explainer.path(finding), NOT_IN_A_PATH).to_string();
        json!({
            "ruleId": finding.rule,
            "level": finding.level,
            "message": {"text": plain(&view.explainer.message(finding))},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.site.line.max(1)}}}],
            "partialFingerprints": {"primaryLocationLineHash": fingerprint(finding)},
        })
    });
    let run = json!({
        "tool": {"driver": {"name": "assetgate", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()}},
        "results": results.collect::<Vec<_>>(),
        "properties": {"compared": view.compared(), "resultsLeftOut": view.new_findings().count().saturating_sub(MOST_RESULTS)},
    });
    json::write_value(
        out,
        &json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}),
    )
}
