//! Each rule's message, whole. After a change of wording, `SNAPSHOTS=overwrite cargo test` writes the files again.

use snapbox::{Assert, Data};

use crate::godot::{game, scene};
use crate::support::{PROJECT, Repo};
use crate::unity::{self, meta, uses};

#[track_caller]
fn shows(repo: &Repo, arguments: &str, name: &str) {
    let printed = repo.run(&format!("check --baseline HEAD {arguments}")).text;
    let head = repo.git("rev-parse HEAD");
    let is_head = |word: &&str| word.len() >= 7 && head.starts_with(*word);
    let printed = printed
        .split([' ', '=', '(', ')'])
        .find(is_head)
        .map_or(printed.clone(), |id| printed.replace(id, "COMMIT"));

    let expected = Data::read_from(format!("{PROJECT}/tests/messages/{name}.txt").as_ref(), None);
    Assert::new()
        .action_env("SNAPSHOTS")
        .normalize_paths(false)
        .eq(printed, expected.raw());
}

#[test]
fn in_a_manifest() {
    let repo = Repo::with_graph("*lamp>wood_tex wood_tex");
    shows(&repo, "", "pass");
    shows(repo.graph("*lamp>wood_txe wood_tex"), "", "dangling");
    shows(repo.graph("*lamp>lamp_v2 lamp_v2^lamp"), "", "cycle");
    shows(repo.graph("*lamp wood_tex wood_tex"), "", "duplicate-id");
    shows(repo.graph("*lamp wood_tex"), "--deny unreachable", "unreachable");
}

#[test]
fn in_godot() {
    let repo = game();
    repo.put("art/hero.png", "")
        .put("level.tscn", scene(&["art/hero.png"]))
        .put("main.tscn", scene(&["level.tscn"]));
    let afresh = || {
        repo.git("reset -q --hard");
        &repo
    };

    shows(repo.commit().remove("art"), "", "unstable-cleanup");
    shows(
        afresh().put(
            "level.tscn",
            scene(&[]) + "<<<<<<< HEAD\nspeed = 1\n=======\nspeed = 2\n>>>>>>> other\n",
        ),
        "",
        "malformed",
    );
    shows(afresh().put("project.godot", "config_version=5\n"), "", "missing-root");

    afresh()
        .put("level.tscn", scene(&["a.gd"]))
        .put("a.gd", "const LEVEL = preload(\"res://level.tscn\")");
    shows(&repo, "", "risky-cycle");

    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 90\n",
        "a".repeat(64)
    );
    shows(afresh().put("level.tscn", pointer), "", "unread");

    let config = serde_json::json!({"roots": ["menus/*"]});
    shows(afresh().config(&config), "", "stale-reference");
}

#[test]
fn in_unity() {
    let repo = unity::game();
    shows(repo.put("Assets/gone.png.meta", meta("gone.png")), "", "broken-sidecar");
    repo.git("reset -q --hard");
    shows(
        repo.asset("Main.unity", uses(&["Button.cs"])).stage(),
        "",
        "unknown-target",
    );
}

#[test]
fn every_rule_has_one() {
    for rule in assetgate::rules::Rule::ALL {
        let message = std::fs::read_to_string(format!("{PROJECT}/tests/messages/{rule}.txt")).unwrap();
        assert!(message.contains(&format!("[{rule}]")), "{rule}");
    }
}
