//! A file's references depend on the snapshot alone: not on the cache, another reader, or a save meanwhile.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::godot::{self, scene};
use crate::support::{CONFIG, Repo};
use crate::unity::{self, guid, uses};
use crate::unity_packages::with_installed_package;

#[track_caller]
fn cached_like_uncached(repo: &Repo, command: &str) -> i32 {
    let cached = repo.run(command);
    assert_eq!(cached, repo.run(&format!("{command} --no-cache")));
    cached.code
}

/// Calls `save` over and over, with a rising number, for as long as `work` lasts.
fn while_saving(save: impl Fn(usize) + Sync, work: impl FnOnce()) {
    struct Stop<'s>(&'s AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let is_over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| (0..).take_while(|_| !is_over.load(Ordering::Relaxed)).for_each(&save));
        let _stop = Stop(&is_over);
        work();
    });
}

fn with_manifests() -> Repo {
    let repo = Repo::new();
    repo.config(&json!({"roots": ["level"], "manifests": ["m/*.json"]}));
    repo
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

fn step_to(repo: &Repo, from: &str, to: &str) -> Value {
    let answer = repo.run(&format!("uses {from} --format json")).exits(0).json();
    answer["assets"]
        .as_array()
        .unwrap()
        .iter()
        .find(|asset| asset["id"] == to)
        .unwrap()["reference"]
        .clone()
}

#[test]
fn a_large_file_that_keeps_its_size_and_time_is_read_again() {
    let repo = godot::game();
    repo.put("aaa.png", "").put("bbb.png", "").put("d.json", "{}").commit();

    for name in ["aaa.png", "bbb.png"] {
        repo.write("d.json", format!(r#"{{"i": "res://{name}"}}{}"#, " ".repeat(2 << 20)));
        let file = std::fs::File::options()
            .write(true)
            .open(repo.root.join("d.json"))
            .unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();

        repo.run("check --worktree").exits(0);
        repo.run(&format!("used-by --worktree {name}")).says("d.json");
    }
}

#[test]
fn a_save_during_a_run_neither_kills_it_nor_spoils_the_cache() {
    let repo = godot::game();
    repo.put("t.png", "").commit();
    let padding = "; a comment\n".repeat(20_000);
    let versions = [scene(&["t.png"]) + &padding, scene(&["gone.png"]) + &padding];

    let runs = || (0..12).for_each(|_| assert!(matches!(repo.run("check --worktree").code, 0..=2)));
    while_saving(|turn| _ = repo.write("main.tscn", &versions[turn % 2]), runs);

    for (code, version) in (0..).zip(&versions) {
        assert_eq!(
            cached_like_uncached(repo.put("main.tscn", version), "check --baseline HEAD"),
            code
        );
    }
}

#[test]
fn an_ignored_pack_counts_from_its_import_to_its_removal() {
    let repo = with_installed_package();
    repo.put(".gitignore", "Library/\nAssets/Store*\n")
        .asset("Main.unity", uses(&["Button.cs"]))
        .stage()
        .commit();
    repo.run("check").exits(0);

    repo.asset("Store/t.png", "")
        .asset("Main.unity", uses(&["Button.cs", "Store/t.png"]))
        .stage();
    assert_eq!(cached_like_uncached(&repo, "check --baseline HEAD"), 0);

    repo.shell("rm -r Assets/Store*").exits(0);
    assert_eq!(cached_like_uncached(&repo, "check --baseline HEAD"), 1);
    repo.gate().says("assetgate update");
}

#[test]
fn a_name_that_only_the_cache_knows_changes_no_graph() {
    let repo = unity::game();
    repo.asset("Water.shadergraph", "{\n \"m_Path\": \"Shader Graphs\"\n}");
    repo.asset("T.cs", r#"Shader.Find("Shader Graphs/Water");"#)
        .stage()
        .commit()
        .run("check");

    repo.asset("T.cs", r#"Shader.Find("Shader Graphs/" + name);"#)
        .stage()
        .commit();
    cached_like_uncached(&repo, "graph --format json");
    assert_eq!(repo.references("Assets/T.cs"), ["Assets/Water.shadergraph guess"]);
}

#[test]
fn manifests_and_the_config_may_hold_comments_or_be_utf16() {
    let spellings: [fn(&str) -> Vec<u8>; 2] = [|json| format!("// items\n{json} /* end */").into(), utf16];
    for spell in spellings {
        let repo = Repo::new();
        repo.put(CONFIG, spell(r#"{"roots": ["level"], "manifests": ["m/*.json"]}"#));
        repo.put(
            "m/a.json",
            spell(r#"[{"id": "level", "refs": ["sword"]}, {"id": "spare"}]"#),
        );
        repo.put("m/b.json", r#"{"id": "sword"}"#).commit().finds(&[]);

        repo.run("clean --apply").exits(0);
        let cleaned = std::fs::read(repo.root.join("m/a.json")).unwrap();
        assert_eq!(cleaned, spell(r#"[{"id": "level", "refs": ["sword"]}]"#));

        repo.commit()
            .remove("m/b.json")
            .finds(&["unstable-cleanup level>sword"]);
    }
}

#[test]
fn no_declared_reference_is_passed_over() {
    let spellings = [
        r#"{"id": "level", "refs": ["a"], "refs": []}"#,
        r#"{"id": "level", "Refs": ["a"]}"#,
        r#"{"id": "level", "refs": ["a"], "assets": [{"id": "inner"}]}"#,
    ];
    for manifest in spellings {
        let repo = with_manifests();
        repo.put("m/level.json", manifest)
            .put("m/a.json", r#"{"id": "a"}"#)
            .commit();
        repo.remove("m/a.json").finds(&["unstable-cleanup level>a"]);
    }
}

#[test]
fn a_godot_project_takes_nothing_from_a_unity_project_beside_it() {
    let repo = unity::game();
    repo.asset("T.cs", r#"Load(Path.Combine(folder, "hero.png"));"#)
        .asset("hero.png", "");
    repo.write("g/project.godot", godot::PROJECT)
        .write("g/main.gd", "var name = \"whatever.png\"")
        .stage();
    assert_eq!(repo.references("Assets/T.cs"), ["Assets/hero.png guess"]);
}

#[test]
fn a_package_json_is_a_data_file_to_godot() {
    let repo = godot::game();
    repo.put("art/b.png", "")
        .put("dlc/package.json", r#"{"name": "dlc", "icon": "res://art/b.png"}"#);
    assert_eq!(repo.references("dlc/package.json"), ["art/b.png mention"]);
}

#[test]
fn a_parameter_hides_a_class_in_its_own_function_only() {
    let repo = godot::game();
    let hit = "extends Node\nfunc hit(enemy):\n\tenemy.queue_free()\n";
    repo.put("main.tscn", scene(&["main.gd", "other.gd"]))
        .put("enemy.gd", "class_name enemy");
    repo.put("main.gd", format!("{hit}func spawn():\n\tadd_child(enemy.new())"))
        .put("other.gd", hit);
    repo.commit()
        .remove("enemy.gd")
        .finds(&["unstable-cleanup main.gd>enemy.gd"]);
}

/// Stored for each pair, these references would need over 300 MB.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_many_scripts_name_is_stored_once() {
    let repo = godot::game();
    for number in 0..3000 {
        repo.write(&format!("art/{number}.png"), "")
            .write(&format!("s{number}.gd"), "var folder = \"res://art/\"");
    }
    repo.put("main.tscn", scene(&["s7.gd"])).stage();

    repo.shell("ulimit -d 150000; RAYON_NUM_THREADS=2 assetgate check")
        .exits(0);
    let listing = repo.shell("ulimit -d 150000; RAYON_NUM_THREADS=2 assetgate unused");
    listing.exits(0).says("s7.gd");
    repo.run("why art/9.png").says("possibly reachable").says("s7.gd");
}

#[test]
fn each_glob_and_each_project_keeps_its_own_assets() {
    let repo = Repo::new();
    let ids: Vec<Value> = (0..30)
        .map(|number| json!({"id": format!("set{number}/item")}))
        .collect();
    let roots: Vec<String> = (1..30).map(|number| format!("set{number}/*")).collect();
    repo.config(&json!({"assets": ids, "roots": roots}));

    for number in 0..3 {
        repo.write(&format!("g{number}/project.godot"), godot::PROJECT)
            .write(&format!("g{number}/art/a.png"), "");
        repo.write(&format!("g{number}/main.tscn"), scene(&["main.gd"]));
        repo.write(
            &format!("g{number}/main.gd"),
            if number == 1 { "" } else { "var folder = \"res://art/\"" },
        );
    }
    assert_eq!(repo.stage().unreached(), ["g1/art/a.png", "set0/item"]);
}

#[test]
fn a_reference_knows_the_bytes_that_it_is_written_in() {
    let repo = unity::game();
    let start = "\u{FEFF}";
    repo.asset("a.png", "")
        .asset("Main.unity", uses(&["a.png"]).replace('\n', "\r\n"));
    repo.write("g/project.godot", godot::PROJECT)
        .write("g/main.tscn", scene(&["b.gd"]))
        .write("g/c.png", "");
    repo.write("g/b.gd", format!("{start}# é\nconst C = preload(\"res://c.png\")"));
    repo.write(
        CONFIG,
        format!(r#"{start}/* é */ {{"assets": [{{"id": "x", "refs": ["yy"]}}, {{"id": "yy"}}]}}"#),
    )
    .stage();

    let references = [
        ("Assets/Main.unity", "Assets/a.png", guid("a.png")),
        ("g/main.tscn", "g/b.gd", "res://b.gd".into()),
        ("g/b.gd", "g/c.png", "res://c.png".into()),
        ("x", "yy", "yy".into()),
    ];
    for (from, to, written) in references {
        let step = step_to(&repo, from, to);
        let [start, end] = [0, 1].map(|side| step["span"][side].as_u64().unwrap() as usize);
        assert_eq!(repo.read(step["path"].as_str().unwrap())[start..end], written);
    }
}

#[test]
fn a_reference_can_say_its_place_and_the_part_that_it_names() {
    let repo = godot::game();
    let door = "[node name=\"Door\" parent=\"House\"]\nleads_to = \"res://hall.tscn\"\n";
    repo.put("hall.tscn", scene(&["b.gd"]))
        .put("main.tscn", scene(&[]) + door);
    repo.put("b.gd", "var mesh = load(\"res://main.tscn::Mesh_1\")");

    assert_eq!(
        step_to(&repo, "main.tscn", "hall.tscn")["place"],
        "node House/Door, property leads_to"
    );
    assert_eq!(step_to(&repo, "b.gd", "main.tscn")["part"], "Mesh_1");
}
