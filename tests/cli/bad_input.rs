//! Each gets a message with its cause and a next step, exit 2, and no file changed.

use crate::support::{CONFIG, Repo};

#[track_caller]
fn refused(repo: &Repo, words: &str) {
    let before = repo.git("status --porcelain --ignored");
    for command in ["check", "update", "accept", "init"] {
        repo.run(command).exits(2).says(words);
    }
    assert_eq!(repo.git("status --porcelain --ignored"), before);
}

#[test]
fn an_invalid_config_is_refused() {
    let repo = Repo::new();
    let cases = [
        ("{\n\"roots\": [a]}", "line 2"),
        ("", "one JSON object"),
        (r#"{"rots": []}"#, "Did you mean `roots`?"),
        (r#"{"fields": {"idd": "x"}}"#, "Did you mean `id`?"),
        (r#"{"rules": {"cycles": "off"}}"#, "Did you mean `cycle`?"),
        (r#"{"exclude": ["a["]}"#, "`a[` is not a valid glob"),
        (
            r#"{"roots": ["a["], "assets": [{"id": "a"}]}"#,
            "`a[` is not a valid glob",
        ),
        (r#"{"assets": [{"refs": []}]}"#, "has no `id`"),
        (r#"{"manifests": ["none/*.json"]}"#, "matches no file"),
        (r#"{"out": {"cycle": "../cycle.json"}}"#, "outside the repository"),
        ("{}", "no project found"),
    ];
    for (config, words) in cases {
        refused(repo.put(CONFIG, config), words);
    }
    refused(repo.put(CONFIG, b"{\"roots\": [\"\xE9\"]}"), "Save the file as UTF-8");
}

#[test]
fn finding_nothing_is_never_a_pass() {
    let repo = Repo::new();
    refused(&repo, "no project found");
    repo.write(CONFIG, r#"{"assets": [{"id": "a"}]}"#)
        .run("check")
        .exits(2)
        .says("git add config/graph.json");
    repo.run("init").exits(0);
    repo.run("check --locked").exits(0);
}

#[test]
fn an_index_with_conflicts_is_refused() {
    let repo = Repo::with_graph("*a");
    repo.git("checkout -qb other");
    repo.put("notes", "one").commit().git("checkout -q main");
    repo.put("notes", "two").commit().try_git("merge other").exits(1);
    refused(&repo, "unresolved merge conflicts");
}

#[test]
fn an_unknown_revision_and_no_repository_are_named() {
    let repo = Repo::with_graph("*a");
    repo.run("check --baseline nope")
        .exits(2)
        .says("`nope` names no commit");
    repo.run("check --rev nope").exits(2).says("git fetch");
    repo.run("-C .. check").exits(2).says("not in a git repository");
}

#[test]
fn reports_that_git_ignores_are_not_written() {
    let repo = Repo::with_graph("*a");
    repo.put(".gitignore", "out/\n")
        .run("update")
        .exits(2)
        .says(".gitignore:1:out/");
    assert!(!repo.has("out"));
}

#[test]
fn a_newer_ledger_is_refused_and_left_alone() {
    refused(
        Repo::with_graph("*a").put("out/accepted.json", r#"{"version": 2, "other": 1}"#),
        "format version 2",
    );
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let repo = Repo::with_graph("*a");
    repo.shell("mkdir ../elsewhere && ln -s ../elsewhere out").exits(0);
    repo.run("update").exits(2).says("symbolic link");
    assert!(!repo.has("../elsewhere/cycle.json"));
}

#[test]
fn an_untracked_file_with_a_reports_name_is_left_alone() {
    let repo = Repo::with_graph("*a");
    repo.write("out/cycle.json", r#"{"frames": 8}"#)
        .run("init")
        .exits(2)
        .says("is no report");
    assert_eq!(repo.git("status --porcelain -uall"), "?? out/cycle.json");
}
