//! Every state that git can be in gives the right verdict or exit 2, and never a silent pass.

use crate::godot::{PROJECT, game, scene};
use crate::support::{BINARY, Repo, Run};

const DELETED: [&str; 1] = ["unstable-cleanup main.tscn>art/x.png"];

fn filled(repo: Repo) -> Repo {
    repo.write("project.godot", PROJECT)
        .write("main.tscn", scene(&["art/x.png", "far/Y.png"]))
        .write("art/x.png", "x")
        .write("far/Y.png", "y");
    repo.stage().commit();
    repo
}

#[test]
fn every_kind_of_index_gives_the_same_verdict() {
    let states = [
        "update-index --index-version 4",
        "update-index --split-index",
        "update-index --untracked-cache",
        "config feature.manyFiles true",
        "config core.ignorecase true",
        "sparse-checkout set art",
        "sparse-checkout set --sparse-index art",
        "repack -adq --write-midx",
    ];
    for state in states {
        let repo = filled(Repo::new());
        repo.git(state);
        repo.write("new.tscn", "not a scene").git("add -N new.tscn");
        repo.finds(&[]).remove("art/x.png").finds(&DELETED);
    }
}

#[test]
fn git_and_git2_read_an_index_alike() {
    let repo = filled(Repo::new());
    repo.remove("art")
        .put("art", "now a file")
        .put("a/b.gd", "extends \"c.gd\"")
        .put("a.gd", "")
        .put("main.tscn", scene(&["art/x.png", "new.png"]));
    repo.write("intended.tscn", "").git("add -N intended.tscn");
    let outputs = || ["check --baseline HEAD --format json", "graph --format json"].map(|command| repo.run(command));
    let with_git2 = outputs();
    repo.git("update-index --split-index");
    assert_eq!(outputs(), with_git2);
}

#[test]
fn sha256_and_reftable_repositories_work() {
    for option in ["--object-format=sha256", "--ref-format=reftable"] {
        // Older versions of git have no reftable.
        if Repo::new().try_git(&format!("init -q {option} probe")).code == 0 {
            filled(Repo::made_by(&["init", "-q", option]))
                .remove("art")
                .finds(&DELETED);
        }
    }
}

#[test]
fn an_unborn_head_is_an_empty_baseline() {
    Repo::new().graph("*a>ghost").gate().exits(1).says("no commit yet");
}

#[test]
fn a_bare_repository_is_read_by_revision() {
    let source = filled(Repo::new());
    let bare = source.remove("art").commit().cloned(&["--bare"]);
    bare.run("check").exits(2).says("--rev HEAD");
    bare.run("check --rev HEAD --baseline HEAD^")
        .exits(1)
        .says("art/x.png is deleted");
}

#[test]
fn a_partial_clone_fetches_what_it_lacks() {
    let source = filled(Repo::new());
    source.remove("art").commit();
    let arguments = ["check", "--rev", "HEAD", "--baseline", "HEAD^"];
    let repo = source.cloned(&["--filter=blob:none", "--no-checkout"]);
    Run::of(repo.command(BINARY).args(arguments).env("GIT_NO_LAZY_FETCH", "1"))
        .exits(1)
        .says("error[unread]");
    Run::of(repo.command(BINARY).args(arguments))
        .exits(1)
        .says("art/x.png is deleted")
        .omits("unread");
    Run::of(source.cloned(&["--filter=tree:0"]).command(BINARY).args(arguments))
        .exits(2)
        .says("--filter=tree:0");
}

#[test]
fn a_blob_that_was_lost_is_read_once_it_is_back() {
    let repo = filled(Repo::new());
    let object = ".git/objects/$(git rev-parse :project.godot | sed 's,..,&/,')";
    repo.shell(&format!("mv {object} .git/aside && assetgate check"))
        .exits(1)
        .says("error[unread]");
    repo.shell(&format!("mv .git/aside {object} && assetgate check"))
        .exits(0)
        .omits("unread");
}

#[test]
fn a_shallow_clone_without_the_baseline_says_how_to_deepen() {
    let source = filled(Repo::new());
    source.git("branch old");
    source
        .commit()
        .commit()
        .cloned(&["--depth=1", "--no-single-branch"])
        .run("check --baseline origin/old")
        .exits(2)
        .says("git fetch --deepen");
}

#[test]
fn a_missing_index_file_is_refused_and_a_relative_one_found() {
    let repo = filled(Repo::new());
    repo.remove("art/x.png")
        .shell("GIT_INDEX_FILE=nowhere assetgate check")
        .exits(2)
        .says("does not exist");
    repo.shell("cd far && GIT_INDEX_FILE=.git/index assetgate check --baseline HEAD")
        .exits(1)
        .says("art/x.png is deleted");
}

#[test]
fn what_lies_in_a_submodule_is_unknown_and_not_missing() {
    let repo = game();
    repo.git(&format!(
        "update-index --add --cacheinfo 160000,{},lib",
        repo.git("rev-parse HEAD")
    ));
    repo.put("main.tscn", scene(&["lib/x.png"]))
        .finds(&["unknown-target main.tscn>res://lib/x.png"]);
}

#[cfg(target_os = "linux")]
#[test]
fn links_are_not_parsed_and_paths_need_not_be_utf8() {
    let repo = game();
    repo.write("a.tscn", scene(&["gone.png"]))
        .shell("ln -s main.tscn link.tscn && mkdir $'caf\\xe9' && mv a.tscn $'caf\\xe9'")
        .exits(0);
    repo.stage()
        .finds(&["dangling caf\u{fffd}/a.tscn>res://gone.png"])
        .run("accept")
        .exits(0);
    repo.commit().run("check --rev HEAD").exits(0);
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_verdict() {
    let words: String = (0..3000).map(|number| format!("a{number}>ghost{number} ")).collect();
    let run = Repo::with_graph(&words).shell("set -o pipefail; assetgate check --all | head -c 9");
    assert_eq!((run.code, run.text.as_str()), (1, "assetgate"));
}
