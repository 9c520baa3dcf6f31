//! GUIDs that may belong to a package.

use serde_json::json;

use crate::support::Repo;
use crate::unity::{game, guid, meta, uses};

fn lock(repo: &Repo, version: &str) {
    let dependencies = json!({"com.x.ui": {"version": version, "source": "registry"}, "com.unity.modules.ai": {"version": "1.0.0", "source": "builtin"}});
    repo.put(
        "Packages/packages-lock.json",
        json!({"dependencies": dependencies}).to_string(),
    );
}

pub fn with_installed_package() -> Repo {
    let repo = game();
    lock(&repo, "1.0.0");
    repo.put(".gitignore", "Library/\n")
        .write("Library/PackageCache/com.x.ui@1.0.0/Button.cs.meta", meta("Button.cs"))
        .commit();
    repo
}

#[test]
fn without_evidence_an_unresolved_guid_warns_once() {
    let repo = game();
    repo.asset("Main.unity", uses(&["Button.cs"]))
        .stage()
        .gate()
        .exits(0)
        .says("warning[unknown-target]")
        .says("assetgate update");
    repo.commit().asset("a.prefab", uses(&["Button.cs"])).stage();
    assert_eq!(repo.gate().exits(0).text.lines().count(), 1);
}

#[test]
fn a_meta_that_lies_unstaged_is_evidence() {
    let repo = game();
    repo.asset("Main.unity", uses(&["a.png"]))
        .stage()
        .asset("a.png", "")
        .gate()
        .exits(1)
        .says("git add -- Assets/a.png Assets/a.png.meta");
}

#[test]
fn known_packages_make_the_check_exact_here_and_in_ci() {
    let repo = with_installed_package();
    let dangling = format!("dangling Assets/Main.unity>{}", guid("nobody"));
    repo.asset("Main.unity", uses(&["Button.cs", "nobody"]))
        .stage()
        .finds(&[&dangling]);
    repo.commit().run("update").exits(0).says("out/packages.json");
    let ci = repo.commit().cloned(&[]);
    assert_eq!(
        ci.findings("--baseline HEAD^"),
        [dangling.replace("dangling", "dangling inherited")]
    );
    ci.run("check --baseline HEAD --locked").exits(0);
    lock(&ci, "2.0.0");
    assert_eq!(
        ci.commit().findings(""),
        [dangling.replace("dangling", "unknown-target new")]
    );
}

#[test]
fn a_guid_that_moved_into_a_package_is_no_deletion() {
    let repo = with_installed_package();
    repo.asset("Button.cs", "")
        .asset("Main.unity", uses(&["Button.cs"]))
        .stage()
        .commit()
        .remove("Assets/Button*")
        .finds(&[]);
}

#[test]
fn local_packages_share_the_projects_guids() {
    let repo = game();
    for (folder, name) in [("Packages/com.x.ui", "com.x.ui"), ("libs/far", "com.x.far")] {
        repo.write(&format!("{folder}/package.json"), json!({"name": name}).to_string())
            .write(&format!("{folder}/package.json.meta"), meta(folder));
        repo.write(&format!("{folder}/a.png"), "")
            .write(&format!("{folder}/a.png.meta"), meta(name));
    }
    repo.write(
        "Packages/manifest.json",
        r#"{"dependencies": {"com.x.far": "file:../libs/far"}}"#,
    )
    .asset("Main.unity", uses(&["com.x.ui", "com.x.far"]));
    repo.stage()
        .finds(&[])
        .commit()
        .remove("libs/far/a.png* Packages/com.x.ui");
    lock(&repo, "1.0.0");
    repo.finds(&["unstable-cleanup Assets/Main.unity>libs/far/a.png"]);
}

#[test]
fn a_folder_that_gives_way_to_its_namesake_package_only_warns() {
    let repo = game();
    repo.asset("Camera Rig/a.cs", "")
        .asset("Other/b.cs", "")
        .asset("Main.unity", uses(&["Camera Rig/a.cs", "Other/b.cs"]));
    repo.stage().commit().remove("Assets/Camera* Assets/Other*").put(
        "Packages/manifest.json",
        r#"{"dependencies": {"com.x.camerarig": "1.0.0"}}"#,
    );
    let unknown = format!("unknown-target Assets/Main.unity>{}", guid("Camera Rig/a.cs"));
    repo.finds(&[&unknown, "unstable-cleanup Assets/Main.unity>Assets/Other/b.cs"]);
}
