//! A limit on file size stops a run in the middle of a write: by a kill, or with an error as on a full disk.

use serde_json::json;

use crate::support::{CONFIG, Repo};

const KILLED: &str = "";
const DISK_FULL: &str = "trap '' XFSZ;";

/// Many assets, so that each file that is written passes some of the limits.
fn game() -> Repo {
    let ids = |start: &'static str| (0..150).map(move |number| format!("{start}_{number}"));
    let mut assets = vec![json!({"id": "root", "refs": ids("used").chain(ids("gone")).collect::<Vec<_>>()})];
    assets.extend(ids("used").chain(ids("spare")).map(|id| json!({"id": id})));
    let repo = Repo::new();
    repo.config(&json!({"roots": ["root"], "assets": assets})).commit();
    repo
}

/// Every file is as it was or as it should be, and running again ends as if nothing had happened.
fn survives(command: &str, files: &[&str]) {
    let state = |repo: &Repo| -> Vec<_> {
        files
            .iter()
            .map(|path| repo.has(path).then(|| repo.read(path)))
            .collect()
    };
    let calm = game();
    let before = state(&calm);
    calm.run(command).exits(0);
    let (after, tree) = (state(&calm), calm.git("write-tree"));
    assert_ne!(before, after);
    for how in [KILLED, DISK_FULL] {
        for kibibytes in [0, 1, 4] {
            let repo = game();
            let run = repo.shell(&format!("{how} ulimit -c 0 -f {kibibytes}; exec assetgate {command}"));
            if how == KILLED {
                run.exits(-1)
            } else {
                run.exits(2).says("free space")
            };
            for (position, content) in state(&repo).iter().enumerate() {
                assert!(
                    [&before[position], &after[position]].contains(&content),
                    "{} is torn",
                    files[position]
                );
            }
            repo.run(command).exits(0);
            assert_eq!((state(&repo), repo.git("write-tree")), (after.clone(), tree.clone()));
            assert_eq!(
                repo.run("check --format json"),
                repo.run("check --format json --no-cache")
            );
        }
    }
}

#[test]
fn update_survives() {
    survives("update", &["out/cycle.json", "out/reach.json", "out/accepted.json"]);
}

#[test]
fn accept_survives() {
    survives("accept", &["out/accepted.json"]);
}

#[test]
fn clean_survives() {
    survives("clean --apply", &[CONFIG]);
}
