//! `unused`, `why`, `uses`, `used-by` and `graph`.

use crate::godot::{game, scene};
use crate::support::{Repo, texts};
use crate::unity;

fn level() -> Repo {
    let repo = game();
    repo.write("main.tscn", scene(&["art/room.tscn"]))
        .write("art/room.tscn", scene(&["art/wood.png"]))
        .write("art/wood.png", [0; 5000]);
    repo.write("art/wood.png.import", "[remap]\nuid=\"uid://wood\"")
        .write("art/small.dds", "1")
        .write("old/a.tscn", scene(&["old/big.dds"]));
    repo.write("old/big.dds", [0; 9000]).stage().commit();
    repo
}

#[test]
fn unused_lists_the_biggest_first_and_a_dead_folder_once() {
    let repo = level();
    let run = repo.run("unused").exits(0).says("3 unreachable assets, 9.1 kB");
    assert!(
        run.text
            .lines()
            .next()
            .unwrap()
            .ends_with("old/  (the whole folder: 2 assets)"),
        "{}",
        run.text
    );
    assert_eq!(
        texts(&repo.run("-C art unused . --format json").json()["unreachable"], "id"),
        ["art/small.dds"]
    );
    repo.run("unused nowhere").exits(2).says("matches no asset");
    repo.put("art/room.tscn", scene(&["a.gd"]))
        .put("a.gd", "var d = \"res://old\"")
        .run("unused")
        .says("kept by the folder res://old in a.gd:1");
}

#[test]
fn why_takes_any_name_and_gives_the_chain() {
    let repo = level();
    for name in [
        "why art/wood.png",
        "-C art why wood.png",
        "why res://art/wood.png",
        "why uid://wood",
        r"why 'art\wood.png'",
        "why art/wood.png.import",
    ] {
        repo.run(name)
            .exits(0)
            .says("from the root project.godot")
            .says("-> art/wood.png  (ext_resource, art/room.tscn:2)");
    }
    repo.run("why old/big.dds").says("is unreachable").says("<- old/a.tscn");
    repo.run("why wodo.png").exits(2).says("Did you mean art/wood.png?");
}

#[test]
fn why_finds_a_guid_that_is_gone_in_history() {
    let repo = unity::game();
    repo.asset("a.png", "")
        .stage()
        .commit()
        .remove("Assets/a.png*")
        .commit();
    let remover = repo.git("rev-parse --short=10 HEAD");
    repo.commit()
        .run(&format!("why {}", unity::guid("a.png").to_uppercase()))
        .exits(0)
        .says(&format!("It was Assets/a.png. Commit {remover} removed it"));
}

#[test]
fn uses_and_used_by_are_direct_or_transitive() {
    let repo = level();
    let ids = |line: &str| texts(&repo.run(&format!("{line} --format json")).json()["assets"], "id");
    assert_eq!(ids("uses main.tscn"), ["art/room.tscn"]);
    assert_eq!(
        ids("used-by art/wood.png --transitive"),
        ["art/room.tscn", "main.tscn", "project.godot"]
    );
    repo.run("uses main.tscn").says("It pulls in 5.2 kB");
}

#[test]
fn the_working_tree_counts_with_untracked_files_that_are_not_ignored() {
    let repo = level();
    repo.write("main.tscn", scene(&["new.dds"]))
        .write("new.dds", "")
        .write("skip.tscn", "broken")
        .write(".gitignore", "skip*");
    repo.run("why new.dds").exits(2);
    repo.run("why new.dds --worktree").exits(0).says("is reachable");
    repo.run("check --worktree").exits(0);
    std::fs::remove_file(repo.root.join("old/big.dds")).unwrap();
    assert_eq!(
        repo.findings("--worktree --baseline HEAD"),
        ["dangling new old/a.tscn>old/big.dds"]
    );
}

#[test]
fn graphs_are_drawn_whole_or_around_one_asset_with_names_as_text() {
    level()
        .run("graph art/wood.png --format mermaid")
        .says("n0 -->|ext_resource| n1")
        .omits("main.tscn");
    let repo = Repo::with_graph("*a\"];x>b b");
    repo.run("graph").says(r#"n0 [label="a\"];x", penwidth=2];"#);
    repo.run("graph --format mermaid").says("a#34;#93;#59;x");
}
