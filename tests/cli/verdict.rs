//! Which faults block: new, inherited and accepted ones, across merges and changes to the config.

use serde_json::json;

use crate::godot::{game, scene};
use crate::support::{CONFIG, Repo, graph};

/// One manifest an asset, so that branches merge cleanly.
fn split_project() -> Repo {
    let repo = Repo::new();
    repo.config(&json!({"roots": ["a"], "manifests": ["m/*.json"]}));
    repo.put("m/a.json", r#"{"id": "a"}"#)
        .put("m/x.json", r#"{"id": "x"}"#)
        .commit();
    repo.run("hook install").exits(0);
    repo
}

#[test]
fn a_teammates_fault_blocks_neither_my_commit_nor_my_merge() {
    let repo = split_project();
    repo.git("checkout -qb theirs");
    repo.put("m/b.json", r#"{"id": "b", "refs": ["ghost"]}"#).commit();
    repo.put("m/c.json", r#"{"id": "c"}"#).git("commit -m unrelated");
    repo.git("checkout -q main");
    repo.put("m/d.json", r#"{"id": "d"}"#).commit();
    repo.try_git("merge --no-edit theirs").exits(0).says("1 inherited");
    repo.git("reset -q --hard HEAD^");
    repo.git("merge --no-commit theirs");
    repo.try_git("commit -m merge").exits(0).says("what is merged in");
}

#[test]
fn in_a_merge_commit_only_the_named_baseline_excuses() {
    let repo = split_project();
    repo.git("checkout -qb request");
    repo.put("m/b.json", r#"{"id": "b", "refs": ["ghost"]}"#).commit();
    repo.git("checkout -q --detach main");
    repo.git("merge --no-ff --no-verify --no-edit request");
    assert_eq!(repo.findings("--baseline main"), ["dangling new b>ghost"]);
    assert_eq!(repo.findings("--rev HEAD --baseline main"), ["dangling new b>ghost"]);
}

#[test]
fn two_sound_branches_can_merge_into_a_break() {
    let repo = split_project();
    repo.git("checkout -qb theirs");
    repo.put("m/a.json", r#"{"id": "a", "refs": ["x"]}"#)
        .git("commit -m use");
    repo.git("checkout -q main");
    repo.remove("m/x.json").git("commit -m delete");
    repo.try_git("merge --no-edit theirs").exits(1).says("unstable-cleanup");
    repo.commit();
    assert_eq!(
        repo.findings("--rev HEAD --baseline HEAD^"),
        ["unstable-cleanup new a>x"]
    );
}

#[test]
fn the_baseline_is_the_merge_base() {
    let repo = Repo::with_graph("*a>ghost");
    repo.git("branch topic");
    repo.graph("*a").commit().git("checkout -q topic");
    repo.graph("*a>ghost b").commit();
    assert_eq!(repo.findings("--baseline main"), ["dangling inherited a>ghost"]);
}

#[test]
fn an_inherited_fault_is_new_once_its_referrer_is_reached() {
    let repo = Repo::with_graph("*a b>ghost");
    repo.graph("*a b>ghost c").finds(&[]);
    repo.graph("*a>b b>ghost").finds(&["dangling b>ghost"]);
}

#[test]
fn an_inherited_fault_is_new_once_its_level_rises() {
    let repo = game();
    repo.put(".gitignore", "bought/\n")
        .put("main.tscn", scene(&["bought/x.png"]))
        .commit();
    assert_eq!(repo.findings(""), ["unknown-target new main.tscn>res://bought/x.png"]);
    repo.remove(".gitignore")
        .finds(&["dangling main.tscn>res://bought/x.png"]);
}

#[test]
fn an_entry_that_outlived_its_fault_does_not_let_it_back() {
    let repo = Repo::with_graph("*a>b");
    repo.run("accept").exits(0);
    repo.commit().graph("*a>b b").commit();
    repo.graph("*a>b").finds(&["unstable-cleanup a>b"]);
    repo.shell(
        repo.gate()
            .text
            .split("as it is: ")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap(),
    )
    .exits(0);
    repo.gate().exits(0).says("This change accepts 1 finding");
}

#[test]
fn an_accepted_deletion_under_a_mention_keeps_its_entry() {
    let repo = game();
    repo.put("main.tscn", scene(&["a.gd"]))
        .put("a.gd", "var x = \"res://x.png\"")
        .put("x.png", "");
    repo.run("init --no-hooks").exits(0);
    repo.commit().remove("x.png").gate().exits(1);
    repo.run("accept --baseline HEAD").exits(0);
    for _ in 0..2 {
        repo.run("update").exits(0);
        assert!(repo.commit().read("out/accepted.json").contains("x.png"));
    }
    repo.put("a.gd", "").run("update").says("Dropped 1");
    assert!(!repo.read("out/accepted.json").contains("x.png"));
}

#[test]
fn without_a_baseline_deletions_are_found_since_the_reach_report() {
    let repo = Repo::with_graph("*a>b b");
    repo.run("update").exits(0);
    repo.commit().graph("*a>b").commit().commit();
    assert_eq!(repo.findings(""), ["unstable-cleanup new a>b"]);
    let shallow = repo.cloned(&["--depth=1"]);
    shallow
        .run("check")
        .exits(1)
        .says("no history of a reach report")
        .says("error[dangling]");
}

#[test]
fn loosening_the_config_passes_and_lists_what_it_hides() {
    for loosening in [
        json!({"rules": {"dangling": "off"}}),
        json!({"external": ["gho*"]}),
        json!({"exclude": ["m/b.json"]}),
        json!({"manifests": ["m/a.json"]}),
    ] {
        let repo = split_project();
        let mut config = json!({"roots": ["a"], "manifests": ["m/*.json"]});
        config
            .as_object_mut()
            .unwrap()
            .extend(loosening.as_object().unwrap().clone());
        repo.put("m/b.json", r#"{"id": "b", "refs": ["ghost"]}"#)
            .config(&config);
        repo.gate()
            .exits(0)
            .says("loosens the config, which hides 1 finding")
            .says("b refers to ghost");
    }
}

#[test]
fn a_change_that_mends_an_invalid_config_is_judged_with_its_own() {
    let repo = split_project();
    repo.put("m/b.json", r#"{"id": "b", "refs": ["ghost"]}"#)
        .put(CONFIG, "{oops")
        .commit();
    repo.config(&json!({"roots": ["a"], "manifests": ["m/*.json"]}));
    assert_eq!(repo.findings("--baseline HEAD"), ["dangling inherited b>ghost"]);
}

#[test]
fn a_whole_feature_may_go_with_its_referrers() {
    let repo = Repo::with_graph("*a>b b>c c d>e e");
    repo.graph("*a d>e e").finds(&[]);
    repo.graph("*a>b b>c c d>e").finds(&["dangling d>e"]);
    repo.graph("*a>b c d>e e")
        .gate()
        .exits(1)
        .says("1 more asset falls out");
}

#[test]
fn levels_come_from_the_config_and_then_the_flags() {
    let repo = Repo::new();
    let mut config = graph("*a>ghost b");
    config["rules"] = json!({"dangling": "warning"});
    repo.config(&config).run("check").exits(0).says("warning[dangling]");
    repo.run("check --deny dangling").exits(1);
    repo.run("check --allow dangling").exits(0).says("1 switched off");
    repo.run("check --deny unreachable").exits(1).says("no root reaches b");
}

#[test]
fn moving_a_file_keeps_its_faults_inherited_and_accepted() {
    let repo = game();
    let padded = scene(&["gone.png"]) + &"; a line that stays\n".repeat(9);
    repo.put("old.tscn", &padded).run("init --no-hooks").exits(0);
    repo.commit()
        .remove("old.tscn")
        .put("new/other.tscn", padded + "; edited\n");
    assert_eq!(
        repo.findings("--baseline HEAD"),
        ["dangling accepted new/other.tscn>res://gone.png"]
    );
    repo.run("update").exits(0);
    assert!(repo.read("out/accepted.json").contains("new/other.tscn"));
    repo.commit().run("check").exits(0);
}

#[test]
fn an_accepted_fault_is_new_once_the_game_reaches_it() {
    let repo = Repo::with_graph("*a dead>ghost");
    repo.run("accept").exits(0);
    repo.commit()
        .graph("*a>dead dead>ghost")
        .finds(&["dangling dead>ghost"]);
    repo.run("accept --baseline HEAD").exits(0);
    repo.finds(&[]).commit().graph("*a>dead dead>ghost b").finds(&[]);
}

#[test]
fn a_new_id_keeps_an_assets_old_faults_old() {
    let repo = Repo::with_graph("*r>a a>b,ghost b>a");
    repo.graph("*r>a2 a2>b,ghost b>a2").finds(&[]);
    repo.graph("*r>a,c a>b,ghost b>a c>b,ghost")
        .finds(&["dangling c>ghost"]);
    repo.graph("*r>a2 a2>ghost b").finds(&["dangling a2>ghost"]);
    repo.graph("*r>a a>b,ghost b>a").run("accept").exits(0);
    repo.commit().graph("*r>a2 a2>b,ghost b>a2").run("update").exits(0);
    repo.commit().run("check").exits(0);
}

#[test]
fn a_teammates_fault_passes_in_a_squash_and_a_cherry_pick() {
    for command in ["merge --squash theirs", "cherry-pick theirs"] {
        let repo = Repo::with_graph("*a");
        repo.git("checkout -qb theirs");
        repo.graph("*a b>ghost")
            .put("notes", "theirs")
            .commit()
            .git("checkout -q main");
        repo.put("notes", "mine").commit().try_git(command).exits(1);
        repo.put("notes", "both")
            .finds(&[])
            .graph("*a>mine b>ghost")
            .finds(&["dangling a>mine"]);
    }
}

#[test]
fn update_keeps_the_entries_that_a_broken_file_hides() {
    let repo = Repo::new();
    repo.config(&serde_json::json!({"manifests": ["a.json"]}))
        .put("a.json", r#"{"id": "a", "refs": ["ghost"]}"#);
    repo.run("accept --reason later").exits(0);
    repo.commit().put("a.json", "{,}").run("update").exits(0);
    assert!(repo.read("out/accepted.json").contains("later"));
}
