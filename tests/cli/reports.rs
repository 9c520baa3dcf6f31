//! The files in `out/`.

use serde_json::{Value, json};

use crate::support::{CONFIG, PROJECT, Repo};

fn example() -> Repo {
    let repo = Repo::new();
    repo.put(CONFIG, std::fs::read(format!("{PROJECT}/{CONFIG}")).unwrap())
        .run("update")
        .exits(0);
    repo
}

fn report(repo: &Repo, name: &str) -> Value {
    serde_json::from_str(&repo.read(&format!("out/{name}.json"))).unwrap()
}

fn cycle_report(words: &str) -> Value {
    let repo = Repo::new();
    repo.graph(words).run("update").exits(0);
    report(&repo, "cycle")
}

#[test]
fn the_example_gives_the_known_cycle_report() {
    let expected = r#"{
  "nodeCount": 17,
  "edgeCount": 18,
  "cycles": [
    "CYCLE:furn_lamp_01->furn_lamp_01_v2"
  ],
  "cycleCount": 1,
  "dangling": [
    "DANGLING:mat_counter_wood->tex_missing_wood"
  ],
  "danglingCount": 1,
  "findings": [
    "CYCLE:furn_lamp_01->furn_lamp_01_v2",
    "DANGLING:mat_counter_wood->tex_missing_wood"
  ],
  "digest": "8987fc63064670ba"
}
"#;
    assert_eq!(example().read("out/cycle.json"), expected);
}

#[test]
fn the_example_gives_the_committed_reach_report_and_schema() {
    let repo = example();
    let reach = report(&repo, "reach");
    assert_eq!((&reach["rootCount"], &reach["reachableCount"]), (&json!(2), &json!(15)));
    assert_eq!(reach["unreachable"], json!(["prefab_ghost_chair", "tex_unused_moss"]));
    let committed = |path| std::fs::read_to_string(format!("{PROJECT}/{path}")).unwrap();
    assert_eq!(repo.read("out/reach.json"), committed("out/reach.json"));
    assert_eq!(repo.run("schema").text, committed("config/graph.schema.json"));
}

#[test]
fn removing_the_unreachable_keeps_the_reachable_set() {
    let repo = example();
    let before = report(repo.commit(), "reach");
    assert_eq!(before["reachableStableAfterCleanup"], true);
    let without = |id: &'static str| move |line: &&str| !line.contains(id);
    let config = repo.read(CONFIG);
    let lines: Vec<&str> = config
        .lines()
        .filter(without("prefab_ghost_chair"))
        .filter(without("tex_unused_moss"))
        .collect();
    repo.put(CONFIG, lines.join("\n")).finds(&[]).run("update").exits(0);
    assert_eq!(report(&repo, "reach")["reachable"], before["reachable"]);
}

#[test]
fn a_root_is_never_unreachable() {
    let repo = Repo::with_graph("*a *b>a c>b");
    assert_eq!(repo.unreachable(), ["c"]);
}

#[test]
fn a_made_loop_is_found_and_a_clean_graph_has_none() {
    assert_eq!(cycle_report("a>b b>a c>a")["cycles"], json!(["CYCLE:a->b"]));
    assert_eq!(cycle_report("a>b b")["cycles"], json!([]));
}

#[test]
fn loops_of_one_and_of_three_have_one_spelling() {
    assert_eq!(cycle_report("solo>solo")["cycles"], json!(["CYCLE:solo"]));
    assert_eq!(cycle_report("a>z z>x y>z x>y")["cycles"], json!(["CYCLE:x->y->z"]));
}

#[test]
fn only_absent_targets_dangle() {
    assert_eq!(
        cycle_report("a>b,ghost,ghost b")["dangling"],
        json!(["DANGLING:a->ghost"])
    );
}

#[test]
fn a_mixed_loop_shows_only_with_its_variant_edge() {
    let repo = example();
    repo.put(CONFIG, repo.read(CONFIG).replace("variantOf", "basedOn"))
        .run("update")
        .exits(0);
    assert_eq!(report(&repo, "cycle")["cycles"], json!([]));
}

#[test]
fn a_huge_list_of_cycles_is_cut_to_one_loop_a_component() {
    let words: Vec<String> = (0..1500)
        .map(|n| format!("asset_{n:04}>asset_0000,asset_{:04}", (n + 1) % 1500))
        .collect();
    let report = cycle_report(&words.join(" "));
    assert_eq!((&report["truncated"], &report["cycleCount"]), (&json!(true), &json!(1)));
}

#[test]
fn drift_blocks_only_when_locked() {
    let repo = Repo::with_graph("*a");
    repo.run("check --locked").exits(1);
    repo.run("update").exits(0);
    repo.run("check --locked").exits(0).says("as committed");
    repo.graph("*a>b b").run("check").exits(0).says("drifted");
    repo.run("check --locked").exits(1).says("assetgate update");
}

#[test]
fn update_accepts_nothing_and_accept_touches_no_report() {
    let repo = Repo::with_graph("*a>ghost");
    repo.run("update").exits(0);
    repo.commit().graph("*a>ghost,other").run("check").exits(1);
    repo.run("accept --baseline HEAD --reason later").exits(0);
    assert_eq!(repo.git("diff --cached --name-only -- out"), "out/accepted.json");
    assert_eq!(repo.findings(""), ["dangling accepted a>other", "dangling new a>ghost"]);
    repo.run("update").exits(0);
    assert!(
        repo.read("out/accepted.json")
            .contains(r#"{"rule":"dangling","from":"a","to":"other","reason":"later"}"#)
    );
}

#[test]
fn a_cycle_report_stands_in_for_an_absent_ledger() {
    let repo = Repo::with_graph("*a>b,ghost b>c c>a");
    repo.run("update").exits(0);
    repo.remove("out/accepted.json")
        .commit()
        .run("check")
        .exits(0)
        .says("4 accepted");
    // This loop leaves the report's strings, and so its digest, as they were.
    repo.graph("*a>b,c,ghost b>c c>a").finds(&["cycle a>c"]);
    repo.graph("*a>b,ghost,new b>c c>a").run("update").exits(0);
    repo.run("check").exits(1).says("4 accepted").says("new does not exist");
    repo.remove("out/accepted.json")
        .put("out/cycle.json", repo.read("out/cycle.json").replace("ghost", "edited"));
    repo.run("check").exits(1).omits("accepted;");
}

#[test]
fn update_resolves_conflicts_confined_to_out() {
    let repo = Repo::new();
    repo.config(&json!({"roots": ["*"], "manifests": ["m/*"]}))
        .put("m/a", r#"{"id": "a"}"#)
        .run("init --no-hooks")
        .exits(0);
    repo.commit().git("branch other");
    for (branch, id) in [("other", "b"), ("main", "c")] {
        repo.git(&format!("checkout -q {branch}"));
        repo.put(&format!("m/{id}"), json!({"id": id, "refs": ["ghost"]}).to_string())
            .run("init --no-hooks")
            .exits(0);
        repo.commit();
    }
    repo.try_git("merge other").exits(1);
    repo.run("check").exits(2).says("assetgate update");
    repo.run("update").exits(0);
    repo.run("check --locked").exits(0).says("2 accepted");
}

#[test]
fn unstaged_edits_to_the_ledger_are_not_overwritten() {
    let repo = Repo::with_graph("*a>ghost");
    repo.run("accept").exits(0);
    let edited = repo
        .read("out/accepted.json")
        .replace("\"ghost\"", "\"ghost\",\"reason\":\"mine\"");
    repo.write("out/accepted.json", &edited)
        .run("update")
        .exits(2)
        .says("unstaged edits");
    assert_eq!(repo.read("out/accepted.json"), edited);
}
