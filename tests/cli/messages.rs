//! What an artist reads.

use crate::godot::{game, scene};
use crate::support::{BINARY, Repo, Run};

#[test]
fn a_pass_is_one_line_without_colour() {
    let repo = Repo::with_graph("*a");
    assert_eq!(repo.gate().exits(0).omits("\x1b").text.lines().count(), 1);
    let forced = || {
        let mut command = repo.command(BINARY);
        command.arg("check").env("CLICOLOR_FORCE", "1");
        command
    };
    Run::of(&mut forced()).says("\x1b[");
    Run::of(forced().env("NO_COLOR", "1")).omits("\x1b");
}

#[test]
fn one_deletion_with_forty_referrers_is_one_block_with_a_way_out() {
    let repo = game();
    let names: Vec<String> = (0..40).map(|n| format!("s{n}.tscn")).collect();
    for name in &names {
        repo.write(name, scene(&["art/it's [1].png"]));
    }
    repo.write("art/it's [1].png", "").write(
        "main.tscn",
        scene(&names.iter().map(String::as_str).collect::<Vec<_>>()),
    );
    let run = repo
        .stage()
        .commit()
        .remove("art")
        .gate()
        .exits(1)
        .says("40 assets still use it")
        .says("and 32 more");
    assert_eq!(run.text.matches("error[").count(), 1);
    repo.shell(run.command("git restore")).exits(0);
    repo.gate().exits(0);
}

#[test]
fn a_loop_shows_each_edges_kind_and_a_typo_its_near_match() {
    let repo = Repo::with_graph("*lamp wood_tex");
    repo.graph("*lamp>lamp_v2,wood_txe lamp_v2^lamp wood_tex")
        .gate()
        .says("lamp -> lamp_v2 (explicit)")
        .says("lamp_v2 -> lamp (variant)")
        .says("Did you mean wood_tex?");
}

#[test]
fn names_cannot_steer_a_terminal_or_a_runner() {
    let repo = Repo::new();
    repo.config(&serde_json::json!({"assets": [{"id": "a", "refs": ["x\u{1b}[2J\n::error::y ##[group]"]}]}));
    Run::of(repo.command(BINARY).arg("check").env("CLICOLOR_FORCE", "1"))
        .exits(1)
        .omits("\x1b[2J")
        .omits("\n::error")
        .omits("##[");
}

#[test]
fn the_command_that_stages_an_ignored_file_works() {
    let repo = Repo::new();
    repo.config(&serde_json::json!({"assets": [{"id": "a", "files": ["x.png"]}]}))
        .put("config/x.png", "")
        .commit();
    repo.put(".gitignore", "*.png").git("rm --cached config/x.png");
    repo.shell(repo.gate().exits(1).command("git add")).exits(0);
    repo.gate().exits(0);
}

#[test]
fn an_asset_is_never_offered_as_its_own_target() {
    let repo = crate::godot::game();
    repo.put("m_metal_rust.tres", crate::godot::resource(&["t_metal_rust.tres"]));
    repo.gate()
        .exits(1)
        .says("t_metal_rust.tres does not exist")
        .omits("Did you mean");
}
