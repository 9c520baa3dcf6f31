//! Content in Git LFS, with the real git-lfs where it is installed.

use crate::godot::{binary_body, game, scene};
use crate::support::{Repo, is_installed, may_do_without};

/// Stores a file as git-lfs would, so that the tests also pass on a machine without it.
pub fn put_in_lfs(repo: &Repo, path: &str, content: &[u8]) {
    use sha2::Digest;
    if is_installed("git-lfs") {
        repo.git("lfs install --local --skip-repo");
        repo.git(&format!("lfs track {path}"));
        repo.put(path, content).git("add .gitattributes");
    } else {
        may_do_without("git-lfs");
        let hash = hex::encode(sha2::Sha256::digest(content));
        repo.write(
            &format!(".git/lfs/objects/{}/{}/{hash}", &hash[..2], &hash[2..4]),
            content,
        );
        repo.put(
            path,
            format!(
                "version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize {}\n",
                content.len()
            ),
        );
    }
}

pub fn game_in_lfs() -> Repo {
    let repo = game();
    put_in_lfs(&repo, "a.res", &[b"RSRC".to_vec(), binary_body("res://x.png")].concat());
    put_in_lfs(&repo, "x.png", b"pixels");
    put_in_lfs(&repo, "big.png", &[7; 5000]);
    repo.put("main.tscn", scene(&["a.res"])).commit();
    repo
}

#[test]
fn a_pointer_is_read_from_the_store_and_sized_by_its_content() {
    let repo = game_in_lfs();
    assert_eq!(repo.run("unused --format json").json()["unreachable"][0]["bytes"], 5000);
    repo.remove("x.png").finds(&["unstable-cleanup a.res>x.png"]);
}

#[test]
fn absent_content_blocks_only_when_the_verdict_depends_on_it() {
    let source = game_in_lfs();
    let repo = source.cloned(&[]);
    repo.run("check")
        .exits(1)
        .says("error[unread]")
        .says("git lfs fetch --include='*.res'")
        .omits("x.png");
    repo.run("accept").exits(1).says("cannot be accepted");
    repo.run("update").exits(2).says("git lfs fetch");
    repo.run("unused").exits(2).says("git lfs fetch");
    repo.put("new.gd", "")
        .gate()
        .exits(0)
        .says("warning[unread]")
        .says("not comparable");
    repo.remove("big.png").gate().exits(1).says("error[unread]");
    // The content arrives after the cache has noted its absence.
    repo.shell(&format!(
        "mkdir -p .git/lfs && cp -r '{}/.git/lfs/objects' .git/lfs/",
        source.root.display()
    ))
    .exits(0);
    repo.gate().exits(0).omits("unread");
}
