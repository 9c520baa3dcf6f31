//! The config and a studio's own manifests.

use serde_json::json;

use crate::godot::game;
use crate::support::{CONFIG, Repo};

#[test]
fn a_manifest_is_one_asset_a_list_or_an_object() {
    let repo = Repo::new();
    repo.config(&json!({"manifests": ["content/**/*.json"]}));
    repo.put("content/one.json", r#"{"id": "a", "refs": ["b"]}"#)
        .put("content/x/list.json", r#"[{"id": "b", "variantOf": "c"}]"#);
    repo.put(
        "content/x/y/set.json",
        "{\"roots\": [\"a\"], \"assets\": [{\"id\": \"d\"},\n{\"id\": \"c\", \"refs\": [\n\"ghost\"]}]}",
    );
    assert_eq!(repo.unreachable(), ["d"]);
    repo.run("check")
        .exits(1)
        .says("content/x/y/set.json:3")
        .says("a -> b -> c -> ghost");
}

#[test]
fn fields_reach_into_nested_data() {
    let repo = Repo::new();
    let fields =
        json!({"assets": "data.items", "id": "meta.key", "references": {"parts.*.mesh": "explicit", "drops": "soft"}});
    repo.config(&json!({"roots": ["1"], "manifests": ["items.json"], "fields": fields}));
    let items = json!([{"meta": {"key": 1}, "parts": [{"mesh": "m"}, {"mesh": "ghost"}]}, {"meta": {"key": "m"}, "drops": [1]}]);
    repo.put("items.json", json!({"data": {"items": items}}).to_string())
        .finds(&["dangling 1>ghost"]);
}

#[test]
fn a_misspelt_key_never_makes_a_live_asset_look_unused() {
    let repo = Repo::new();
    repo.config(&json!({"roots": ["a"], "assets": [{"id": "a", "reffs": ["b"]}, {"id": "b"}, {"id": "c"}]}));
    assert_eq!(
        (repo.unreachable(), repo.possible()),
        (vec!["c".into()], vec!["b".into()])
    );
}

#[test]
fn owned_files_start_at_the_manifest_and_must_exist() {
    let repo = Repo::new();
    repo.config(&json!({"manifests": ["art/*.json"]}))
        .put("art/a.json", r#"{"id": "a", "files": ["tex/a.png"]}"#);
    repo.write("art/tex/a.png", "")
        .gate()
        .exits(1)
        .says("git add -- art/tex/a.png");
    repo.stage()
        .finds(&[])
        .commit()
        .remove("art/tex")
        .finds(&["dangling a>tex/a.png"]);
}

#[test]
fn roots_and_links_take_ids_and_globs() {
    let repo = game();
    repo.put("levels/a.tres", crate::godot::resource(&[]))
        .put("x.png", "")
        .put("y.png", "")
        .put("loader.gd", "");
    repo.config(&json!({"roots": ["load*", "none/*"], "links": [{"from": "loader.gd", "to": "levels/*"}, {"from": "loader.gd", "to": "x.png"}]}));
    assert_eq!(repo.unreachable(), ["y.png"]);
    repo.run("check").exits(0).says("none/* names no asset");
    repo.commit()
        .remove("x.png")
        .finds(&["unstable-cleanup loader.gd>x.png"]);
}

#[test]
fn a_missing_root_and_a_repeated_id_block() {
    let repo = Repo::new();
    repo.config(&json!({"roots": ["scene_shpo"], "assets": [{"id": "scene_shop"}, {"id": "scene_shop"}]}));
    repo.finds(&[
        "duplicate-id scene_shop>scene_shop",
        "missing-root config/graph.json>scene_shpo",
    ])
    .gate()
    .says("Did you mean scene_shop?");
}

#[test]
fn a_broken_manifest_is_one_finding() {
    let repo = Repo::new();
    repo.config(&json!({"roots": ["a", "b"], "assets": [{"id": "a", "refs": ["b"]}], "manifests": ["*.json"]}));
    repo.put("b.json", r#"{"id": "b"}"#)
        .commit()
        .put("b.json", r#"{"id": "b""#)
        .finds(&["malformed b.json>"]);
}

#[test]
fn a_teammates_broken_manifest_still_guards_what_it_names() {
    let repo = Repo::new();
    let config = |assets| json!({"roots": ["a"], "assets": assets, "manifests": ["*.json"]});
    repo.config(&config(json!([{"id": "a"}, {"id": "é"}, {"id": "spare"}])));
    repo.put("b.json", "{\"id\": \"b\",\n\"refs\": [\"\\u00e9\" x]}")
        .commit();
    repo.config(&config(json!([{"id": "a", "refs": ["b"]}, {"id": "é"}])))
        .finds(&["unknown-target a>b"])
        .gate()
        .exits(0);
    repo.config(&config(json!([{"id": "a"}])))
        .finds(&["unstable-cleanup b.json>é"])
        .gate()
        .exits(1)
        .says("b.json:2");
}

#[test]
fn a_bom_crlf_and_other_scripts_change_nothing() {
    let repo = Repo::with_graph("*商店>café,ghost café");
    let clean = repo.run("check --format json").json();
    repo.put(CONFIG, format!("\u{feff}{}", repo.read(CONFIG).replace('\n', "\r\n")));
    assert_eq!(repo.run("check --format json").json(), clean);
}

#[test]
fn another_config_is_read_from_the_snapshot_or_from_disk() {
    let repo = Repo::new();
    repo.put("tools/g.json", crate::support::graph("*a>ghost").to_string())
        .commit();
    repo.write("../outside.json", crate::support::graph("*b>other").to_string());
    assert_eq!(repo.findings("-C tools --config g.json"), ["dangling new a>ghost"]);
    assert_eq!(
        repo.findings("--config ../outside.json --rev HEAD"),
        ["dangling new b>other"]
    );
}

#[test]
fn outer_strings_numbers_paths_and_engine_names_keep_what_they_name() {
    let repo = Repo::new();
    repo.put("game/project.godot", "config_version=5").put("game/x.png", "");
    repo.config(&json!({"roots": ["1"], "manifests": ["m/a.json"]}))
        .put("m/i.png", "")
        .put("m/i.bin", "");
    let first = json!({"id": 1, "next": 7, "icon": "i.png", "data": "m/i.bin", "sprite": "res://x.png"});
    let assets = json!([first, {"id": "skin"}, {"id": 7}, {"id": "art", "files": ["i.png"]}, {"id": "owner", "files": ["i.bin"]}, {"id": 8}]);
    repo.put(
        "m/a.json",
        json!({"defaults": {"skin": "skin"}, "assets": assets}).to_string(),
    )
    .commit();
    assert_eq!(repo.unreachable(), ["8"]);
    repo.run("clean --apply").exits(0).says("1 manifest to edit");
}

#[test]
fn a_field_that_no_asset_has_is_reported() {
    let repo = Repo::new();
    let references = json!({"dependancies": "explicit", "drops": "soft", "variantOf": "variant"});
    repo.config(&json!({"manifests": ["*.json"], "fields": {"references": references}}));
    repo.put("a.json", r#"{"id": "a", "dependencies": ["b"], "drops": []}"#);
    repo.finds(&["stale-reference config/graph.json>dependancies"])
        .gate()
        .says("no asset has the field");
}

#[test]
fn a_root_with_brackets_can_be_missing() {
    Repo::with_graph("*a *[Rig]")
        .config(&json!({"roots": ["a", "[Rig]"], "assets": [{"id": "a"}]}))
        .gate()
        .exits(1);
}

#[test]
fn moving_the_manifests_hides_nothing() {
    let repo = Repo::new();
    repo.config(&json!({"roots": ["a"], "manifests": ["m/*"]}))
        .put("m/a.json", r#"{"id": "a"}"#)
        .commit()
        .git("mv m content");
    repo.config(&json!({"roots": ["a"], "manifests": ["content/*"]}))
        .gate()
        .exits(0)
        .omits("loosens");
    repo.run("why content/a.json").exits(0).says("a is a root");
}
