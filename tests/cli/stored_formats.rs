//! What an earlier release wrote still opens, whole. `tests/version-1` holds the files of the first one.

use crate::support::{PROJECT, Repo};

#[test]
fn version_1_keeps_its_accepted_findings_its_packages_and_its_digests() {
    let repo = Repo::new();
    repo.shell(&format!("cp -R '{PROJECT}/tests/version-1/.' .")).exits(0);
    // Among the files, it would make this repository a Unity project.
    repo.write("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.0f1\n")
        .stage()
        .commit();

    let accepted = ["cycle accepted a>b", "cycle accepted b>a", "dangling accepted a>gone"];
    assert_eq!(repo.findings(""), accepted);
    repo.run("check --locked").exits(0);

    repo.run("update").exits(0);
    assert_eq!(repo.git("status --porcelain"), "");
}
