//! The Action's own scripts, against a local bare remote, on checkouts of depth 1.

use serde_json::{Value, json};

use crate::godot::{game, scene};
use crate::lfs::game_in_lfs;
use crate::support::{BINARY, PROJECT, Repo, Run, is_installed, may_do_without};

fn script(job: &Repo, name: &str) -> std::process::Command {
    let temp = job.root.parent().unwrap();
    let mut command = job.command("bash");
    command
        .arg(format!("{PROJECT}/.github/action/{name}.sh"))
        .env("GITHUB_ACTION_PATH", PROJECT)
        .env("RUNNER_TEMP", temp);
    command
        .env("RUNNER_OS", "Linux")
        .env("RUNNER_ARCH", "X64")
        .env("GITHUB_STEP_SUMMARY", temp.join("summary"))
        .env("GITHUB_OUTPUT", temp.join("output"));
    command
}

/// Checks out `reference` as actions/checkout does, and runs the gate. The run's text ends with the summary.
fn run_job(source: &Repo, name: &str, reference: &str, event: Value) -> (Run, Repo) {
    let remote = source.cloned(&["--mirror"]);
    remote.shell(&format!(
        "cp -r '{}/.git/lfs' . 2>/dev/null; true",
        source.root.display()
    ));
    let job = Repo::new();
    job.git(&format!("remote add origin 'file://{}'", remote.root.display()));
    job.git(&format!("fetch -q --depth=1 origin {reference}"));
    job.git("checkout -q --detach FETCH_HEAD");
    job.write("../event.json", event.to_string())
        .shell(&format!(
            "mkdir -p ../assetgate/bin && ln -s '{BINARY}' ../assetgate/bin"
        ))
        .exits(0);
    let mut gate = script(&job, "gate");
    gate.env("GITHUB_EVENT_NAME", name)
        .env("GITHUB_EVENT_PATH", "../event.json")
        .env("GITHUB_REF", reference)
        .env("GITHUB_SHA", job.git("rev-parse HEAD"));
    let run = Run::of(&mut gate);
    (
        Run {
            text: run.text + &job.read("../summary"),
            ..run
        },
        job,
    )
}

/// With and without LFS: `main` has an old fault, and `topic`, 25 commits on, deletes a texture that is in use.
fn histories() -> Vec<Repo> {
    let plain = game();
    plain.put("x.png", "").put("main.tscn", scene(&["x.png"]));
    let mut repos = vec![plain];
    if is_installed("git-lfs") {
        repos.push(game_in_lfs())
    } else {
        may_do_without("git-lfs")
    }
    for repo in &repos {
        repo.put("old.tscn", scene(&["old-fault.png"]))
            .commit()
            .git("checkout -qb topic");
        repo.remove("x.png")
            .commit()
            .shell("for n in $(seq 24); do git commit -q --allow-empty -m more; done")
            .exits(0);
    }
    repos
}

#[track_caller]
fn blames_only_the_deletion((run, job): (Run, Repo)) {
    run.exits(1)
        .says("::error file=")
        .says("## assetgate: blocked")
        .says("x.png is deleted")
        .omits("old-fault")
        .omits("unread");
    assert!(
        job.shell("find .git/lfs/objects -type f").text.lines().count() <= 1,
        "textures were fetched"
    );
}

fn push(before: &str, branch: &str, is_forced: bool) -> Value {
    json!({"ref": branch, "before": before, "forced": is_forced, "repository": {"default_branch": "main"}})
}

#[test]
fn a_pull_request_is_judged_against_its_merges_first_parent() {
    for repo in histories() {
        let request = json!({"base": {"ref": "main", "sha": repo.git("rev-parse main^")}, "head": {"sha": repo.git("rev-parse topic")}});
        repo.git("checkout -q --detach main");
        repo.git("merge -q --no-ff --no-edit topic");
        repo.git("update-ref refs/pull/1/merge HEAD");
        for reference in ["refs/pull/1/merge", "refs/heads/topic"] {
            blames_only_the_deletion(run_job(
                &repo,
                "pull_request",
                reference,
                json!({"pull_request": request}),
            ));
        }
        run_job(
            &repo,
            "pull_request_target",
            "refs/heads/main",
            json!({"pull_request": request}),
        )
        .0
        .exits(2)
        .says("would go unjudged");
    }
}

#[test]
fn a_request_that_is_sound_alone_blocks_once_merged() {
    let repo = game();
    repo.put("x.png", "").commit().git("checkout -qb topic");
    repo.put("main.tscn", scene(&["x.png"]))
        .commit()
        .run("check --baseline main")
        .exits(0);
    repo.git("checkout -q main");
    repo.remove("x.png").commit().git("checkout -q --detach");
    repo.git("merge -q --no-edit topic");
    repo.git("update-ref refs/pull/1/merge HEAD");
    blames_only_the_deletion(run_job(
        &repo,
        "pull_request",
        "refs/pull/1/merge",
        json!({"pull_request": {"head": {"sha": repo.git("rev-parse topic")}}}),
    ));
}

#[test]
fn a_merge_group_is_judged_against_its_target_branch() {
    for repo in histories() {
        let group = json!({"merge_group": {"base_ref": "refs/heads/main", "base_sha": repo.git("rev-parse topic^")}});
        blames_only_the_deletion(run_job(&repo, "merge_group", "refs/heads/topic", group));
    }
}

#[test]
fn a_push_is_judged_against_what_was_there_or_the_default_branch() {
    for repo in histories() {
        let topic = "refs/heads/topic";
        for event in [
            push(&repo.git("rev-parse main"), topic, false),
            push(&"0".repeat(40), topic, false),
            push(&"1".repeat(40), topic, true),
        ] {
            blames_only_the_deletion(run_job(&repo, "push", topic, event));
        }
        run_job(&repo, "push", topic, push(&repo.git("rev-parse topic^"), topic, false))
            .0
            .exits(0)
            .says("## assetgate: passed");
    }
}

#[test]
fn a_baseline_that_cannot_be_had_fails_the_job() {
    let (run, _job) = run_job(
        &game(),
        "push",
        "refs/heads/main",
        push(&"1".repeat(40), "refs/heads/main", true),
    );
    run.exits(2)
        .says("::error title=assetgate::")
        .says("## assetgate: could not run")
        .says("the baseline cannot be had");
}

#[cfg(target_os = "linux")]
#[test]
fn a_release_archive_is_used_only_if_its_checksum_matches() {
    let job = game();
    let (folder, archive) = (
        "team/tool/releases/download/v1.0.0",
        "assetgate-x86_64-unknown-linux-musl.tar.gz",
    );
    job.write(&format!("{folder}/assetgate"), "released")
        .shell(&format!(
            "cd {folder} && tar -czf {archive} assetgate && echo wrong > {archive}.sha256"
        ))
        .exits(0);
    let install = || {
        let server = format!("file://{}", job.root.display());
        Run::of(
            script(&job, "install")
                .env("GITHUB_SERVER_URL", server)
                .env("RELEASE_REPOSITORY", "team/tool")
                .env("RELEASE_REF", "v1.0.0"),
        )
    };
    install().exits(2).says("does not match its checksum");
    assert!(!job.has("../assetgate/bin/assetgate"));
    job.shell(&format!("cd {folder} && sha256sum {archive} > {archive}.sha256"))
        .exits(0);
    install().exits(0);
    assert_eq!(job.read("../assetgate/bin/assetgate"), "released");
    Run::of(&mut script(&job, "prepare")).exits(0);
    assert!(job.read("../output").starts_with("key=assetgate-Linux-X64-"));
}
