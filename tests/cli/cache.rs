//! The cache costs time at worst, and never changes an answer.

use fastrand::Rng;
use serde_json::json;

use crate::godot::{PROJECT, game, scene};
use crate::support::{BINARY, Repo};
use crate::unity::{meta, uses};

const CACHE: &str = ".git/assetgate/store";

fn edit(repo: &Repo, rng: &mut Rng) {
    let [a, b, c] = [(); 3].map(|()| rng.usize(..5));
    match rng.usize(..17) {
        0 | 1 => repo.write(&format!("g/s{a}.tscn"), scene(&[&format!("s{b}.tscn"), &format!("c{c}.gd")])),
        2 => repo.write(&format!("g/c{a}.gd"), format!("class_name C{b}\nvar x = C{c}.new()\nvar y = \"res://s{c}.tscn\"")),
        3 => repo.write(&format!("u/Assets/p{a}.prefab"), uses(&[&format!("p{b}")])).write(&format!("u/Assets/p{a}.prefab.meta"), meta(&format!("p{c}"))),
        4 => repo.write(&format!("m/{a}.json"), json!({"id": format!("m{a}"), "key": format!("m{c}"), "refs": [format!("m{b}")]}).to_string()),
        5 => {
            let id = ["id", "key"][c % 2];
            repo.config(&json!({"manifests": ["m/*"], "roots": [format!("m{a}*")], "exclude": [format!("g/s{b}*")], "fields": {"id": id}}))
        }
        6 => repo.write("g/project.godot", PROJECT.replace("main", &format!("s{a}"))).write("u/ProjectSettings/ProjectVersion.txt", ""),
        7 => repo.commit(),
        11 | 12 => {
            // An existing branch, or else a new one.
            repo.commit().try_git(&format!("switch -q b{}", a % 3));
            repo.try_git(&format!("switch -qc b{}", a % 3));
            repo
        }
        13 => repo.write(".gitignore", format!("Library/\ng/s{a}.tscn\nu/Assets/p{b}.*\nu/Assets/Store*\n")),
        14 => repo.write(&format!("u/Assets/Store/t{}.png", a % 2), "").write(&format!("u/Assets/Store/t{}.png.meta", a % 2), meta(&format!("p{b}"))),
        15 => repo.write(&format!("u/Library/PackageCache/com.x@{a}/s.cs.meta"), meta(&format!("p{b}"))).write("u/Packages/packages-lock.json", json!({"dependencies": {"com.x": {"version": a.to_string(), "source": "registry"}}}).to_string()),
        16 => {
            repo.git("clean -qfdX");
            repo
        }
        choice => {
            let files = repo.git("ls-files");
            let file = rng.choice(files.lines().collect::<Vec<_>>()).unwrap();
            repo.try_git(&if choice == 8 { format!("mv {file} {}", file.replace(char::is_numeric, &a.to_string())) } else { format!("rm -qf {file}") });
            repo
        }
    }
    .write("keep", "")
    .stage();
}

#[test]
fn random_histories_give_the_same_output_with_and_without_the_cache() {
    for seed in 0..4 {
        let (repo, mut rng) = (Repo::new(), Rng::with_seed(seed));
        repo.write("g/project.godot", PROJECT)
            .write("u/ProjectSettings/ProjectVersion.txt", "")
            .write("m/x.json", r#"{"id": "x", "key": "x"}"#);
        repo.write(".gitignore", "Library/\nu/Assets/Store*\n").stage().commit();
        let mut blocked = 0;
        for step in 0..60 {
            edit(&repo, &mut rng);
            if step % 7 == 0 {
                // So that the cache is written at many different trees.
                let _ = std::fs::remove_file(repo.root.join(CACHE));
            }
            let command = [
                "check --baseline HEAD --all",
                "check --format json",
                "graph --format json",
                "check --rev HEAD --baseline HEAD^",
                "check --worktree --all",
            ][step % 5];
            let cached = repo.run(command);
            assert_eq!(
                cached,
                repo.run(&format!("{command} --no-cache")),
                "seed {seed}, step {step}"
            );
            blocked += usize::from(cached.code == 1);
        }
        assert!(blocked > 5);
    }
}

#[test]
fn a_damaged_or_unwritable_cache_changes_no_answer() {
    let repo = game();
    let expected = repo.remove("main.tscn").run("check --no-cache").exits(1);
    assert!(!repo.has(CACHE));
    assert_eq!(repo.run("check"), expected);
    let whole = std::fs::read(repo.root.join(CACHE)).unwrap();
    for at in (0..whole.len()).step_by(whole.len() / 20) {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x55;
        assert_eq!(repo.write(CACHE, flipped).run("check"), expected);
        assert_eq!(repo.write(CACHE, &whole[..at]).run("check"), expected);
    }
    std::fs::remove_dir_all(repo.root.join(".git/assetgate")).unwrap();
    assert_eq!(repo.write(".git/assetgate", "in the way").run("check"), expected);
}

#[test]
fn concurrent_runs_agree() {
    let repo = game();
    repo.remove("main.tscn");
    let runs: Vec<_> = (0..6)
        .map(|_| {
            repo.command(BINARY)
                .arg("check")
                .stdout(std::process::Stdio::piped())
                .spawn()
                .unwrap()
        })
        .collect();
    let expected = repo.run("check --no-cache").text;
    for run in runs {
        assert_eq!(
            String::from_utf8(run.wait_with_output().unwrap().stdout).unwrap(),
            expected
        );
    }
}

#[test]
fn history_lists_the_commits_that_would_have_been_blocked() {
    let repo = Repo::new();
    repo.put("notes", "")
        .commit()
        .graph("*a>b b")
        .commit()
        .graph("*a>b")
        .commit();
    let broken = repo.git("rev-parse HEAD");
    repo.graph("*a>b c")
        .commit()
        .run("history")
        .exits(0)
        .says("b is deleted")
        .says("blocked 1 of 4 commits")
        .says("could not judge 1");
    assert_eq!(repo.run("history --format json").json()["blocked"][0]["commit"], broken);
    repo.run("history HEAD^..").says("blocked 0 of 1 commit");
}
