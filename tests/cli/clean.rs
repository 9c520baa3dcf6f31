//! Cleanup, and everything that stops it.

use fastrand::Rng;
use serde_json::json;

use crate::godot::{game, scene};
use crate::support::{CONFIG, Repo};
use crate::unity;

fn with_spare() -> Repo {
    let repo = game();
    repo.write("old/spare.png", "x")
        .write("old/spare.png.import", "")
        .write("old/dead.tscn", scene(&["old/spare.png"]))
        .stage()
        .commit();
    repo
}

#[track_caller]
fn removes_nothing(repo: &Repo, code: i32, words: &str) {
    let before = repo.git("status --porcelain");
    repo.run("clean --apply").exits(code).says(words);
    assert_eq!(repo.git("status --porcelain"), before);
}

#[test]
fn it_plans_then_removes_and_the_printed_command_undoes_it() {
    let repo = with_spare();
    repo.run("clean").exits(0).says("3 files to delete");
    assert!(repo.has("old/spare.png"));
    let run = repo.run("clean --apply").exits(0);
    assert!(!repo.has("old"));
    repo.gate().exits(0);
    repo.run("clean").says("Nothing to remove");
    repo.shell(run.command("git restore")).exits(0);
    assert_eq!(
        (repo.git("status --porcelain"), repo.read("old/spare.png")),
        (String::new(), "x".into())
    );
}

#[test]
fn a_large_cleanup_is_undone_from_a_list() {
    let repo = unity::game();
    for number in 0..100 {
        repo.asset(&format!("Old art/texture {number}.png"), "");
    }
    let run = repo.stage().commit().run("clean --apply").exits(0).says("201 files");
    repo.shell(run.command("git restore")).exits(0);
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn the_rest_of_a_manifest_stays_byte_for_byte() {
    let repo = Repo::new();
    let manifest = |entries: &[&str]| {
        format!(
            "\u{feff}{{ \"note\":1.50,\r\n \"assets\": [\r\n\t{}\r\n] }}",
            entries.join(",\r\n\t")
        )
    };
    let (a, b) = (r#"{"id":"a", "files":["shared.png"]}"#, r#"{ "id" : "\u0062" }"#);
    repo.write(
        "m.json",
        manifest(&[
            r#"{"id":"x","files":["x.png","shared.png"]}"#,
            a,
            r#"{"id":"y"}"#,
            b,
            r#"{"id":"z"}"#,
        ]),
    );
    repo.write("one.json", r#"{"id": "alone"}"#)
        .write("x.png", "")
        .write("shared.png", "")
        .config(&json!({"roots": ["a", "b"], "manifests": ["*.json"]}));
    repo.stage().commit().run("clean --apply").exits(0);
    assert_eq!(repo.read("m.json"), manifest(&[a, b]));
    assert_eq!(repo.git("status --porcelain"), "M  m.json\nD  one.json\nD  x.png");
}

#[test]
fn an_unstaged_use_saves_an_asset() {
    removes_nothing(
        with_spare().write("main.tscn", scene(&["old/dead.tscn"])),
        0,
        "Held back by a name in main.tscn:2",
    );
    removes_nothing(
        with_spare().write("draft.tscn", scene(&["old/dead.tscn"])),
        0,
        "Held back by a name in draft.tscn:2",
    );
}

#[test]
fn only_what_head_can_restore_goes() {
    removes_nothing(game().put("new.png", ""), 0, "HEAD could not restore");
    let repo = with_spare();
    repo.write("old/dead.tscn", scene(&["old/spare.png"]) + "; edited");
    removes_nothing(&repo, 0, "HEAD could not restore");
    repo.git("update-index --assume-unchanged old/dead.tscn");
    removes_nothing(&repo, 0, "told not to look");
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5\n",
        "a".repeat(64)
    );
    removes_nothing(game().put("absent.png", &pointer).commit(), 0, "not in this clone");
    removes_nothing(with_spare().put("main.tscn", &pointer).commit(), 2, "git lfs fetch");
}

#[test]
fn it_refuses_when_reach_is_unknown() {
    removes_nothing(&Repo::with_graph("a b"), 2, "has no roots");
    removes_nothing(
        with_spare().config(&json!({"roots": ["gone.tscn"]})).commit(),
        2,
        "names no asset",
    );
    removes_nothing(with_spare().put("main.tscn", "cut").commit(), 2, "cannot be read");
    let repo = Repo::new();
    repo.config(&json!({"roots": ["a"], "assets": [{"id": "a"}], "manifests": ["*.json"]}))
        .put("b.json", r#"{"id": "b"}"#);
    removes_nothing(repo.commit(), 2, "matches no file");
}

#[cfg(unix)]
#[test]
fn it_never_follows_a_link_or_leaves_the_repository() {
    let repo = with_spare();
    repo.shell("mv old ../outside && ln -s ../outside old").exits(0);
    removes_nothing(&repo, 0, "behind a link");
    let repo = Repo::new();
    repo.config(&json!({"roots": ["a"], "assets": [{"id": "a"}, {"id": "b", "files": ["../../secret"]}]}))
        .write("../secret", "");
    repo.commit().run("clean --apply").exits(0);
    assert!(repo.has("../secret") && !repo.read(CONFIG).contains("secret"));
}

#[test]
fn random_cleanups_keep_the_reachable_digest() {
    let (mut rng, repo, mut cleaned) = (Rng::with_seed(7), Repo::new(), 0);
    for _ in 0..20 {
        let mut word = |node| {
            format!(
                "n{node}>{} ",
                (0..rng.usize(..3))
                    .map(|_| format!("n{}", rng.usize(..10)))
                    .collect::<Vec<_>>()
                    .join(",")
            )
        };
        repo.graph(&format!("*{}", (0..9).map(&mut word).collect::<String>()))
            .commit();
        let digest = || repo.run("check --format json").json()["digests"]["reach"]["current"].clone();
        let before = digest();
        cleaned += usize::from(repo.run("clean --apply").exits(0).text.contains("Done"));
        assert_eq!(digest(), before);
        assert!(repo.finds(&[]).unreachable().is_empty());
    }
    assert!(cleaned > 10);
}

#[test]
fn what_an_excluded_file_uses_stays() {
    let repo = game();
    repo.put("vendor/a.tscn", scene(&["used.png", "gone.png"]))
        .put("used.png", "")
        .put("spare.png", "");
    repo.put("vendor/m.json", r#"{"id": "v", "refs": ["named"]}"#)
        .put("m.json", r#"{"id": "named"}"#);
    repo.config(&json!({"exclude": ["vendor"], "manifests": ["**/m.json"]}))
        .finds(&[])
        .commit();
    assert_eq!(
        (repo.unreachable(), repo.possible()),
        (vec!["spare.png".into()], vec!["named".into(), "used.png".into()])
    );
    repo.remove("used.png").finds(&[]);
    crate::lfs::put_in_lfs(&repo, "vendor/b.tscn", scene(&["spare.png"]).as_bytes());
    std::fs::remove_dir_all(repo.commit().root.join(".git/lfs/objects")).unwrap();
    std::fs::remove_file(repo.root.join("vendor/b.tscn")).unwrap();
    repo.run("check --no-cache").exits(0);
    repo.run("clean --no-cache")
        .exits(2)
        .says("vendor/b.tscn")
        .says("git lfs fetch");
}

#[test]
fn a_root_or_a_link_that_matches_nothing_stops_it() {
    for mut config in [
        json!({"roots": ["a", "levels/*"]}),
        json!({"roots": ["a"], "links": [{"from": "a", "to": "levels/*"}]}),
    ] {
        let repo = Repo::new();
        config["assets"] = json!([{"id": "a"}, {"id": "level/1"}]);
        removes_nothing(repo.config(&config).commit(), 2, "levels/* names no asset");
        repo.run("unused").exits(0).says("level/1").says("Some may be in use");
        repo.run("check").exits(0).omits("harmless");
    }
}
