//! The gate inside a real `git commit`.

use crate::support::{CONFIG, Repo, Run, graph};

fn gated() -> Repo {
    let repo = Repo::with_graph("*a>b b spare");
    repo.run("init")
        .exits(0)
        .says("Installed the pre-commit and pre-merge-commit hooks");
    repo.git("commit -m adopt");
    repo
}

#[test]
fn a_commit_that_breaks_the_graph_is_refused() {
    let repo = gated();
    for (words, rule) in [
        ("*a>b b>a spare", "[cycle]"),
        ("*a>b b>ghost spare", "[dangling]"),
        ("*a>b spare", "[unstable-cleanup]"),
    ] {
        repo.graph(words).try_git("commit -m break").exits(1).says(rule);
    }
    repo.graph("*a>b b").try_git("commit -m tidy").exits(0);
}

#[test]
fn what_is_staged_is_judged_and_not_the_working_tree() {
    let repo = gated();
    repo.graph("*a>b")
        .write(CONFIG, graph("*a>b b").to_string())
        .try_git("commit -m break")
        .exits(1);
    repo.stage()
        .write(CONFIG, "{broken")
        .try_git("commit -m sound")
        .exits(0);
}

#[test]
fn the_temporary_index_of_commit_all_and_commit_path_is_judged() {
    let repo = gated();
    repo.write(CONFIG, graph("*a>b").to_string());
    repo.try_git("commit -am break").exits(1).says("unstable-cleanup");
    repo.try_git("-C config commit -m break graph.json")
        .exits(1)
        .says("unstable-cleanup");
    repo.stage()
        .put("other.txt", "")
        .try_git("commit -m sound other.txt")
        .exits(0);
}

#[test]
fn a_linked_worktree_is_gated_too() {
    let repo = gated();
    repo.git("worktree add -q ../second");
    repo.write(&format!("../second/{CONFIG}"), graph("*a>b").to_string());
    repo.try_git("-C ../second commit -am break")
        .exits(1)
        .says("unstable-cleanup");
    repo.gate().exits(0);
}

#[cfg(unix)]
#[test]
fn an_existing_hook_is_kept_runs_and_comes_back() {
    let repo = Repo::with_graph("*a");
    let own = "#!/bin/sh\necho \"mine ran as $(basename \"$0\")\"\ntest ! -e refuse\n";
    repo.write(".git/hooks/pre-commit", own)
        .shell("chmod +x .git/hooks/pre-commit")
        .exits(0);
    repo.run("hook install").exits(0).says("Kept your hook");
    repo.run("hook install").exits(0);
    repo.graph("*a b")
        .try_git("commit -m one")
        .exits(0)
        .says("mine ran as pre-commit\n")
        .says("passed");
    repo.put("refuse", "").try_git("commit -m two").exits(1);
    repo.run("hook uninstall").exits(0);
    assert_eq!(repo.read(".git/hooks/pre-commit"), own);
    assert!(!repo.has(".git/hooks/pre-merge-commit"));
}

#[cfg(unix)]
#[test]
fn the_hook_needs_no_path() {
    let repo = gated();
    let git = repo.graph("*a>b").shell("command -v git").text;
    Run::of(repo.command(git.trim()).args(["commit", "-m", "break"]).env("PATH", ""))
        .exits(1)
        .says("unstable-cleanup");
}

#[test]
fn a_repositorys_hooks_path_is_used_and_a_global_one_refused() {
    let repo = Repo::with_graph("*a");
    repo.git("config --global core.hooksPath ../everywhere");
    repo.run("hook install").exits(2).says("core.hooksPath");
    repo.git("config core.hooksPath tools/hooks");
    repo.run("-C config hook install").exits(0);
    repo.graph("*a>ghost").try_git("commit -m break").exits(1);
}

#[test]
fn under_a_hook_manager_the_gate_goes_into_its_files() {
    let repo = Repo::with_graph("*a");
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\ncall_lefthook run pre-commit\n");
    repo.run("hook install").exits(2).says("run: assetgate hook run");
    repo.write(".husky/_/h", "")
        .write(".husky/pre-commit", "npm test")
        .git("config core.hooksPath .husky/_");
    repo.run("hook install").exits(0);
    assert_eq!(repo.read(".husky/pre-commit"), "npm test\nassetgate hook run\n");
    repo.run("hook uninstall").exits(0);
    assert_eq!(repo.read(".husky/pre-commit"), "npm test\n");
}

#[test]
fn hook_run_judges_the_range_that_pre_commit_names() {
    let repo = Repo::with_graph("*a>b b");
    repo.graph("*a>b")
        .commit()
        .run("hook run")
        .exits(0)
        .says("which is the same");
    repo.shell("PRE_COMMIT_FROM_REF=HEAD^ PRE_COMMIT_TO_REF=HEAD assetgate hook run")
        .exits(1);
}

#[test]
fn the_way_out_works_after_commit_all() {
    let repo = gated();
    let refusal = repo
        .write(CONFIG, graph("*a>b").to_string())
        .try_git("commit -am break")
        .exits(1);
    repo.shell(refusal.text.split("as it is: ").nth(1).unwrap().lines().next().unwrap())
        .exits(0);
    repo.try_git("commit -am break").exits(0);
}

#[test]
fn a_branch_without_a_project_can_commit() {
    let repo = gated();
    repo.remove(".").try_git("commit -m wipe").exits(1);
    repo.git("checkout -q --orphan pages");
    repo.put("index.html", "")
        .try_git("commit -m site")
        .exits(0)
        .says("nothing to check");
    repo.gate().exits(2);
}

#[test]
fn the_advice_to_accept_works_for_a_partial_commit_and_the_working_tree() {
    let repo = gated();
    repo.write(CONFIG, graph("*a>b spare").to_string());
    repo.try_git("commit -m break config")
        .exits(1)
        .says("Stage these files first")
        .omits("git add -u");
    let text = repo.run("check --worktree --baseline HEAD").exits(1).text;
    repo.shell(text.split_once("as it is: ").unwrap().1.lines().next().unwrap())
        .exits(0);
    repo.git("commit -m break config out");
}

#[test]
fn edits_to_the_installed_hook_are_kept() {
    for command in ["hook install", "hook uninstall"] {
        let repo = gated();
        repo.run("hook install").exits(0).omits("edited");
        repo.write(
            ".git/hooks/pre-commit",
            repo.read(".git/hooks/pre-commit").replace("exec ", "./lint\nexec "),
        );
        repo.run(command).exits(0).says("had been edited");
        repo.shell("grep -x ./lint .git/hooks/pre-commit.edited-*").exits(0);
    }
}

#[test]
fn a_hook_that_needs_its_own_name_is_left_in_place() {
    let repo = Repo::with_graph("*a");
    let own = "#!/usr/bin/env python3\nrun(os.path.basename(sys.argv[0]))\n";
    repo.write(".git/hooks/pre-commit", own)
        .run("hook install")
        .exits(2)
        .says("assetgate hook run");
    assert_eq!(repo.read(".git/hooks/pre-commit"), own);
    repo.write(".git/hooks/pre-commit", own.replace("basename", "dirname"))
        .run("hook install")
        .exits(0);
}
