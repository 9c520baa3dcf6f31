//! `github-baseline`: picks the baseline for the event that started a workflow, and fetches history back to it.

use std::io::Write;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::snapshot::{Commit, Repo};

const REMOTE: &str = "origin";

/// Prints nothing where the whole commit is to be audited.
pub fn run(repo: &Repo, named: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let head = repo.resolve("HEAD")?;
    let candidates = match named.filter(|name| !name.is_empty()) {
        Some(name) => vec![name.to_owned()],
        None => candidates(repo, head)?,
    };
    let mut failures = Vec::new();
    for candidate in &candidates {
        match merge_base(repo, head, candidate) {
            Ok(base) => return Ok(writeln!(out, "{base}")?),
            Err(error) => failures.push(format!("{candidate}: {error:#}")),
        }
    }
    if failures.is_empty() {
        return Ok(());
    }
    bail!(
        "the baseline cannot be had.\n{}\nCheck out with `fetch-depth: 0` or with credentials that persist, or set the `baseline` input.",
        failures.join("\n")
    )
}

/// Best first.
fn candidates(repo: &Repo, head: Commit) -> Result<Vec<String>> {
    let variable =
        |name| std::env::var(name).with_context(|| format!("{name} is not set. Run this in a GitHub Actions workflow"));
    let path = variable("GITHUB_EVENT_PATH")?;
    let event: Value =
        serde_json::from_slice(&std::fs::read(&path).with_context(|| format!("{path} cannot be read"))?)?;
    let field = |pointer| {
        event
            .pointer(pointer)
            .and_then(Value::as_str)
            .filter(|text| text.contains(|digit| digit != '0'))
            .map(str::to_owned)
    };
    let found = match variable("GITHUB_EVENT_NAME")?.as_str() {
        "pull_request" | "pull_request_target" => {
            let (parents, tip) = (repo.parent_ids(head), field("/pull_request/head/sha"));
            let is_test_merge = variable("GITHUB_REF").is_ok_and(|name| name.ends_with("/merge"))
                && variable("GITHUB_SHA").is_ok_and(|id| id == head.to_string());
            if parents.len() == 2 && (is_test_merge || parents.last() == tip.as_ref()) {
                // The event's own base can be older, which would blame the request for other people's work.
                [parents.into_iter().next(), None]
            } else if tip == Some(head.to_string()) {
                [
                    field("/pull_request/base/ref").map(|branch| format!("refs/heads/{branch}")),
                    field("/pull_request/base/sha"),
                ]
            } else {
                bail!(
                    "the checkout is neither the pull request nor its merge, so the request would go unjudged.\nCheck one of them out, or set the `baseline` input."
                );
            }
        }
        // The group's base is the entry before it in the queue, which need not have passed.
        "merge_group" => [field("/merge_group/base_ref"), field("/merge_group/base_sha")],
        "push" => {
            let default = field("/repository/default_branch")
                .map(|branch| format!("refs/heads/{branch}"))
                .filter(|branch| Some(branch) != field("/ref").as_ref());
            // After a rebase, the old tip's merge base lies before the default branch's own commits.
            if event["forced"] == true {
                [default, field("/before")]
            } else {
                [field("/before"), default]
            }
        }
        _ => [None, None],
    };
    Ok(found.into_iter().flatten().collect())
}

fn merge_base(repo: &Repo, head: Commit, name: &str) -> Result<Commit> {
    let is_at_hand = !name.starts_with("refs/heads/") && repo.resolve(name).is_ok();
    let is_parent = repo.parent_ids(head).iter().any(|parent| parent == name);
    let other = match () {
        () if is_at_hand => repo.resolve(name)?.to_string(),
        () if is_parent && repo.is_shallow() => {
            repo.fetch_commits(REMOTE, &[&head.to_string()], Some("--depth=2"))
                .or_else(|_| repo.fetch_commits(REMOTE, &[name], Some("--depth=1")))?;
            name.to_owned()
        }
        () => repo.fetch_commits(
            REMOTE,
            &[name.strip_prefix("origin/").unwrap_or(name)],
            repo.is_shallow().then_some("--depth=1"),
        )?,
    };
    let mut deepenings = ["--deepen=20", "--deepen=200", "--deepen=2000", "--unshallow"].into_iter();
    loop {
        // Shallow boundaries are read when a repository is opened.
        let repo = Repo::open()?;
        match (repo.merge_base(&other, &[head]), deepenings.next()) {
            (Err(_), Some(deeper)) if repo.is_shallow() => {
                drop(repo.fetch_commits(REMOTE, &[&other, &head.to_string()], Some(deeper))?)
            }
            (result, _) => return result,
        }
    }
}
