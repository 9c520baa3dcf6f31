//! The formats for services.

use serde_json::{Value, json};

use crate::godot::{game, scene};
use crate::support::Repo;

pub const HOSTILE: &str = "50%,a::b\n::error::x `` </script><img src=x> \u{1b}[31m [l](u) @team \"q\"";

#[test]
fn one_run_writes_every_format_and_names_stay_text() {
    let repo = Repo::new();
    repo.config(&json!({"manifests": ["*.json"]}))
        .put("a,b 100%.json", json!({"id": "a", "refs": [HOSTILE]}).to_string());
    let run = repo
        .run("check --format github --output markdown=../s.md --output sarif=../s.sarif --output gitlab=../q.json")
        .exits(1);
    let run = run
        .says("::error file=a%2Cb 100%25.json,line=1,title=assetgate dangling::a refers to 50%25,a::b\\n")
        .omits("\u{1b}");
    assert_eq!(run.text.lines().filter(|line| line.starts_with("::")).count(), 1);
    let markdown = repo.read("../s.md");
    assert!(
        markdown
            .lines()
            .filter(|line| line.contains("<img"))
            .all(|line| line.contains("``` 50%") && line.ends_with(" ```")),
        "{markdown}"
    );
    let sarif: Value = serde_json::from_str(&repo.read("../s.sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2Cb%20100%25.json"
    );
    assert!(result["message"]["text"].as_str().unwrap().contains("\\[l\\](u)"));
    let quality: Value = serde_json::from_str(&repo.read("../q.json")).unwrap();
    assert_eq!(
        (&quality[0]["severity"], &quality[0]["location"]["path"]),
        (&json!("blocker"), &json!("a,b 100%.json"))
    );
}

#[test]
fn many_findings_stay_within_each_services_limits() {
    let repo = Repo::with_graph(
        &(0..6000)
            .map(|number| format!("a{number}>ghost{number} "))
            .collect::<String>(),
    );
    let run = repo
        .run("check --format github --output markdown=../s.md --output sarif=../s.sarif")
        .exits(1)
        .says("5990 more findings");
    assert_eq!(run.text.matches("::error").count(), 10);
    assert!(repo.read("../s.md").len() < 1 << 20);
    assert_eq!(repo.read("../s.sarif").matches("\"ruleId\"").count(), 5000);
}

#[test]
fn the_summary_shows_what_a_change_does_to_the_game() {
    let repo = game();
    repo.put("old.png", [0; 2000])
        .put("main.tscn", scene(&["old.png", "gone.png"]))
        .commit();
    repo.put("new.png", [0; 3000])
        .put("main.tscn", scene(&["new.png", "later.png"]))
        .run("accept --baseline HEAD")
        .exits(0);
    let run = repo
        .run("check --baseline HEAD --format markdown")
        .exits(0)
        .says("Accepted by this change (1)")
        .says("Mended (1)");
    run.says("Now reachable, 3.0 kB (1)")
        .says("Now unreachable, 2.0 kB (1)")
        .says("affect (1)\n\n- ` project.godot `")
        .says("| reach |");
}

#[test]
fn completions_and_the_man_page_need_no_repository() {
    let repo = Repo::new();
    repo.run("-C .. completions bash").exits(0).says("--baseline");
    repo.run("-C .. man").exits(0).says(".TH assetgate");
}
