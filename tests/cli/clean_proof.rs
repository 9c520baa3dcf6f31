//! What holds an asset back although no root reaches it: its kind, its names, and what is out of sight.

use std::io::Write;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::godot::{self, game, scene};
use crate::support::Repo;
use crate::{unity, unreal};

/// A Godot game in which `art/sword.png` and `junk.png` are unused.
fn with_sword() -> Repo {
    let repo = game();
    repo.write("art/sword.png", "x").write("junk.png", "x").stage().commit();
    repo
}

impl Repo {
    #[track_caller]
    fn reason(&self, id: &str) -> String {
        let report = self.run("unused --format json").exits(0).json();
        let row = report["possible"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["id"] == id);
        row.unwrap_or_else(|| panic!("{id} is not possible in {report:#}"))["reason"]
            .as_str()
            .unwrap()
            .into()
    }

    fn clues(&self) -> Vec<Value> {
        self.run("unused --format json").exits(0).json()["clues"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// Cleanup removes the control, and nothing else.
    #[track_caller]
    fn removes_only_junk(&self) {
        assert_eq!(self.unreachable(), ["junk.png"]);
        self.run("clean --apply").exits(0);
        assert!(self.has("art/sword.png") && !self.has("junk.png"));
    }

    fn add_submodule(&self, other: &Repo, path: &str) -> &Self {
        self.git(&format!(
            "-c protocol.file.allow=always submodule add -q '{}' {path}",
            other.root.display()
        ));
        self.commit()
    }
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(&bytes.repeat(20)).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_name_in_any_encoding_in_any_file_saves_its_asset() {
    let names = [
        "sword.png",
        "big sword.png",
        "Épée.png",
        "Меч.png",
        "剑.png",
        "a&b.png",
        "x.ogg",
    ];
    let (mut rng, repo) = (Rng::with_seed(12), with_sword());
    for name in names {
        repo.write(&format!("art/{name}"), "x");
    }
    repo.stage().commit();

    for round in 0..70 {
        let name = names[round % names.len()];
        let written = match rng.usize(..4) {
            0 => name.to_uppercase(),
            1 => format!("res://art/{name}"),
            2 => format!("art\\{}", name.to_lowercase()),
            _ => name.into(),
        };
        let encoded = match rng.usize(..6) {
            0 => utf16(&written, u16::to_le_bytes),
            1 => utf16(&written, u16::to_be_bytes),
            2 => written
                .bytes()
                .map(|byte| {
                    if byte.is_ascii_alphanumeric() || byte == b'.' {
                        char::from(byte).into()
                    } else {
                        format!("%{byte:02X}")
                    }
                })
                .collect::<String>()
                .into(),
            3 => written
                .encode_utf16()
                .map(|unit| {
                    if unit < 128 {
                        char::from(unit as u8).into()
                    } else {
                        format!("\\u{unit:04x}")
                    }
                })
                .collect::<String>()
                .into(),
            _ => written.clone().into(),
        };

        let is_binary = rng.bool() || encoded.contains(&0);
        let mut noise = |end: u8| -> Vec<u8> {
            let bytes = (0..rng.usize(..300)).map(|_| if is_binary { rng.u8(..) } else { rng.u8(b' '..b'~') });
            [end].into_iter().chain(bytes).chain([end]).collect()
        };
        let end = if is_binary { 0 } else { b'"' };
        let mut content = [noise(end), encoded, noise(end)].concat();
        if rng.usize(..5) == 0 {
            content = gzip(&content);
        }

        let path = format!("data/file.q{}{}", rng.lowercase(), rng.lowercase());
        repo.write(&path, &content);
        if rng.bool() {
            repo.stage();
        }
        let unused = repo.unreachable();
        assert!(
            !unused.contains(&format!("art/{name}")),
            "{written} in {:?}",
            bstr::BStr::new(&content)
        );
        assert!(unused.contains(&"junk.png".into()), "{written}");

        if round % 10 == 0 {
            repo.run("clean --apply").exits(0);
            assert!(repo.has(&format!("art/{name}")) && !repo.has("junk.png"));
        }
        repo.shell("git reset -q --hard && git clean -qfd").exits(0);
    }
}

#[test]
fn data_that_the_readers_skip_is_searched() {
    let json = r#"{"icon": "res://art/sword.png"}"#;
    with_sword()
        .put("items.json", utf16(&format!("\u{feff}{json}"), u16::to_le_bytes))
        .removes_only_junk();
    with_sword()
        .put("items.json", json.to_owned() + &" ".repeat(17 << 20))
        .removes_only_junk();
    with_sword()
        .put("items.dat", b"\x0f\0\0\0res://art/sword.png7")
        .removes_only_junk();
    with_sword()
        .put("folders.dat", b"\x0f\0\0\0res://art/\0")
        .removes_only_junk();

    let repo = with_sword();
    crate::lfs::put_in_lfs(&repo, "a.dialogue", b"hello\n[img]res://art/sword.png[/img]");
    assert_eq!(
        repo.commit().reason("art/sword.png"),
        "the name sword.png in a.dialogue:2"
    );
    repo.run("clean")
        .says("Held back by a name in a.dialogue:2")
        .omits("sword.png");
    repo.run("why art/sword.png")
        .says("kept by the name sword.png in a.dialogue:2");
    repo.run("report").says("the name sword.png in a.dialogue:2");
    repo.removes_only_junk();
}

#[test]
fn archives_and_compressed_resources_are_unpacked() {
    let mut packer = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(&b"<t>sword.png</t>".repeat(30)).unwrap();
    let header = [&b"PK\x03\x04\x14\0\0\0\x08\0"[..], &[0; 16], &[1, 0, 0, 0], b"s"].concat();
    with_sword()
        .put("table.xlsx", [header, packer.finish().unwrap()].concat())
        .removes_only_junk();

    // The name crosses from one block into the next.
    let blocks = ["\0\0swo", "rd.png"]
        .map(|part| ruzstd::encoding::compress_to_vec(part.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest));
    let header = [2, 6, 11, blocks[0].len() as u32, blocks[1].len() as u32]
        .map(u32::to_le_bytes)
        .concat();
    with_sword()
        .put("save.dat", [b"GCPF".to_vec(), header, blocks.concat()].concat())
        .removes_only_junk();
}

#[test]
fn a_name_that_means_another_asset_or_stands_in_what_goes_does_not_count() {
    let repo = with_sword();
    repo.write("sword.png", "")
        .write("longsword.png", "")
        .write("ui/sword.png", "");
    repo.write("ui/sword.png.import", "[deps]\nsource_file=\"res://ui/sword.png\"");
    repo.write("main.tscn", scene(&["sword.png", "longsword.png", "ui/sword.png"]));
    repo.write("dead.tscn", scene(&[]) + "; junk.png")
        .write(".gitattributes", "junk.png -text");
    repo.write(".gitignore", ".godot\n*.png.import\n")
        .write(".godot/cache", "junk.png")
        .write("junk.png.import", "junk.png");
    repo.stage()
        .commit()
        .shell("assetgate report -o page.html && assetgate unused > ../list && mv ../list .")
        .exits(0);
    assert_eq!(repo.unreachable(), ["art/sword.png", "dead.tscn", "junk.png"]);

    // Here the dead scene stays.
    repo.run("clean --apply junk.png")
        .exits(0)
        .says("an asset that stays refers to it");
}

#[test]
fn a_stem_counts_where_code_can_complete_it() {
    let repo = with_sword();
    repo.put("boss.tscn", scene(&["art/sword.png"]))
        .put("main.tscn", scene(&[]) + "[node name=\"Boss\" parent=\".\"]");
    assert_eq!(repo.put("levels.csv", "1,junk").unreachable().len(), 3);
    assert_eq!(
        repo.put("levels.csv", "1,junk\n2,boss").reason("art/sword.png"),
        "the name boss in levels.csv:2, through boss.tscn"
    );
    assert_eq!(
        repo.put("icons.lua", "load(dir .. name .. \".png\")")
            .reason("junk.png"),
        "the name junk in levels.csv:1"
    );
}

#[cfg(unix)]
#[test]
fn referrers_that_git_does_not_hold_count() {
    let levels = Repo::new();
    levels.put("a.tscn", scene(&["art/sword.png"])).commit();
    with_sword().add_submodule(&levels, "levels").removes_only_junk();
    with_sword()
        .put(".gitignore", "paid/")
        .write("paid/a.tscn", scene(&["art/sword.png"]))
        .removes_only_junk();

    for link in [
        "ln -s ../outside shared",
        "ln -s art/sword.png icon.png",
        "ln -s art pictures",
    ] {
        let repo = with_sword();
        repo.write(
            "../outside/a.tscn",
            scene(if link.contains("outside") {
                &["art/sword.png"]
            } else {
                &[]
            }),
        );
        repo.shell(link).exits(0);
        repo.stage().commit().removes_only_junk();
    }

    let repo = with_sword();
    repo.git("update-index --skip-worktree main.tscn");
    repo.write("main.tscn", scene(&["art/sword.png"])).removes_only_junk();
}

#[test]
fn what_is_out_of_sight_stops_its_own_project_only() {
    let (repo, levels) = (Repo::new(), Repo::new());
    for game in ["a", "b"] {
        repo.write(&format!("{game}/project.godot"), godot::PROJECT)
            .write(&format!("{game}/main.tscn"), scene(&[]));
        repo.write(&format!("{game}/junk.png"), "");
    }
    repo.stage()
        .add_submodule(levels.put("a.txt", "").commit(), "a/levels")
        .git("submodule deinit -q -f a/levels");

    assert_eq!(repo.unreachable(), ["b/junk.png"]);
    repo.run("unused --warn unread")
        .says("a/junk.png")
        .says("Some may be in use");
    repo.run("clean --apply --warn unread")
        .exits(0)
        .says("a/levels is not checked out");
    assert!(repo.has("a/junk.png") && !repo.has("b/junk.png"));

    let refusal = repo.commit().run("clean --apply").exits(2);
    repo.shell(refusal.command("Run: ").trim_start_matches("Run: "))
        .exits(0);
    repo.shell("git -C a/levels commit -q --allow-empty -m ahead").exits(0);
    repo.run("clean --apply").exits(2).says("at another commit");
    repo.git("submodule update -q");
    repo.run("clean --apply").exits(0).says("Done");
}

#[test]
fn content_that_is_not_fetched_stops_it() {
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 5\n",
        "a".repeat(64)
    );
    let repo = with_sword();
    repo.put("story.dialogue", &pointer)
        .commit()
        .run("clean --apply")
        .exits(2)
        .says("git lfs fetch --include='*.dialogue'");
    repo.config(&json!({"dismiss": [{"from": "story.dialogue", "to": "junk.png"}]}))
        .removes_only_junk();
}

#[test]
fn a_project_without_a_start_blocks_and_is_not_cleaned() {
    let repo = with_sword();
    repo.put("project.godot", "")
        .finds(&["missing-root project.godot>main.tscn"])
        .gate()
        .says("the game cannot start");
    repo.commit().run("clean --apply").exits(2).says("names no main scene");
    repo.config(&json!({"roots": ["main.tscn", "art"]})).removes_only_junk();
    with_sword()
        .put("project.godot", "config_version=5")
        .remove("main.tscn")
        .finds(&[]);

    let repo = unity::game();
    repo.put(
        "ProjectSettings/EditorBuildSettings.asset",
        unity::yaml(1045, "  m_Scenes: []"),
    )
    .commit();
    repo.run("clean --apply").exits(2).says("no scene in its build list");

    let repo = unreal::game();
    repo.object("Rock.uasset", "StaticMesh", &[])
        .put("Config/DefaultEngine.ini", "")
        .commit();
    repo.run("clean --apply").exits(2).says("names no default map");
}

#[test]
fn godot_finds_these_by_type_name_or_place() {
    let repo = with_sword();
    let of_class = |class: &str| format!("[gd_resource type=\"{class}\" format=3]\n[resource]");
    repo.write(
        "loader.gd",
        "class_name Loader\nextends ResourceFormatLoader\nconst A = preload(\"art/sword.png\")",
    );
    repo.write("test_player.gd", "")
        .write("mods-unpacked/m/mod_main.gd", "")
        .write("water.gdshader", "")
        .write("fr.po", "");
    repo.write("addons/quests/quest.gd", "")
        .write("quest.gd", "extends \"res://addons/quests/quest.gd\"");
    repo.write("item.tres", of_class("Resource"))
        .write("buses.tres", of_class("AudioBusLayout"));
    repo.write("plain.gd", "")
        .write("wall.tres", of_class("StandardMaterial3D"))
        .stage();

    assert_eq!(repo.unreachable(), ["junk.png", "plain.gd", "wall.tres"]);
    assert!(
        repo.reason("art/sword.png")
            .starts_with("loader.gd, which is a global class")
    );
}

#[test]
fn unity_finds_these_by_type_name_or_place() {
    let repo = unity::game();
    repo.asset("TMP_Bitmap.shader", "Shader \"TextMeshPro/Bitmap\" {}")
        .asset("Theme.tss", "")
        .asset("All.shadervariants", "");
    repo.asset("Tuning.asset", unity::yaml(114, ""))
        .asset("Rock.asset", unity::yaml(43, ""));
    repo.asset("Hero.fbx", "")
        .asset("Hero@walk.fbx", "")
        .asset("Main.unity", unity::uses(&["Hero.fbx"]));
    repo.asset("Songs/a.wav", "")
        .asset("Tracks/b.wav", "")
        .asset("Other/c.wav", "");
    repo.asset(
        "T.cs",
        "var a = Application.dataPath + \"/Songs\"; var b = $\"{Application.dataPath}/Tracks\";",
    );
    assert_eq!(repo.stage().unreachable(), ["Assets/Other/c.wav", "Assets/Rock.asset"]);
}

#[test]
fn a_guid_is_found_in_each_spelling() {
    let (repo, guid) = (unity::game(), unity::guid("Rock.mat"));
    let bytes = hex::decode(&guid).unwrap();
    let dashed = [&guid[..8], &guid[8..12], &guid[12..16], &guid[16..20], &guid[20..]]
        .join("-")
        .to_uppercase();
    let number = u32::from_str_radix(&guid[..8], 16).unwrap().cast_signed();

    assert_eq!(repo.asset("Rock.mat", "").stage().unreachable(), ["Assets/Rock.mat"]);
    for content in [
        dashed.into(),
        format!("val0: {number}").into(),
        bytes.iter().map(|byte| byte.rotate_left(4)).collect(),
        bytes,
    ] {
        repo.write("Server/table", [&b"\0\x01"[..], &content, b"\0"].concat());
        assert!(repo.unreachable().is_empty());
    }
}

#[test]
fn unreal_finds_these_by_type_name_or_place() {
    let repo = unreal::game();
    repo.object("Cue.uasset", "Blueprint", &["/Game/Spark"])
        .object("Spark.uasset", "ParticleSystem", &[]);
    repo.object("Feature.uasset", "/Script/GameFeatures.GameFeatureData", &[])
        .object("Splash/Splash.uasset", "Texture2D", &[]);
    repo.object("Dlc/Label.uasset", "PrimaryAssetLabel", &[])
        .object("Dlc/Hat.uasset", "StaticMesh", &[]);
    repo.object("Named.uasset", "SoundWave", &[])
        .put("Tools/table.tsv", "1\tNamed")
        .object("Junk.uasset", "Texture2D", &[]);
    assert_eq!(repo.unreachable(), ["Content/Junk.uasset"]);

    let scan =
        r#"+PrimaryAssetTypesToScan=(AssetBaseClass=/Script/Engine.PrimaryAssetLabel,Directories=((Path="/Game")))"#;
    assert_eq!(
        repo.put("Config/DefaultGame.ini", scan).unreachable(),
        ["Content/Junk.uasset"]
    );
    assert_eq!(
        repo.references("Config/DefaultGame.ini"),
        ["Content/Dlc/Label.uasset soft"]
    );
    assert!(
        repo.put(
            "Config/DefaultGame.ini",
            scan.replace("Engine.PrimaryAssetLabel", "Engine.Texture")
        )
        .unreachable()
        .is_empty()
    );
}

#[test]
fn deleting_what_these_forms_name_blocks() {
    let repo = with_sword();
    let product = "res://.godot/imported/sword.png-ea40eb2819360210d62e8bc46b5a2af4.ctex";
    repo.put("main.tscn", scene(&[]) + &format!("load_path = \"{product}\""))
        .finds(&[])
        .commit();
    repo.remove("art/sword.png")
        .finds(&["unstable-cleanup main.tscn>art/sword.png"]);

    let repo = unity::game();
    let guid = unity::guid("Rock.mat");
    let number =
        |part: usize| u32::from_str_radix(&guid[part * 8..][..8].chars().rev().collect::<String>(), 16).unwrap();
    let fields: String = ["x", "y", "z", "w"]
        .iter()
        .enumerate()
        .map(|(part, key)| format!("      {key}: {}\n", number(part)))
        .collect();
    repo.asset(
        "Main.unity",
        unity::yaml(
            114,
            &format!("  AssetGUID:\n    Value:\n{fields}  ui: {}", unity::object("Hud.uxml")),
        ),
    );
    repo.asset(
        "Hud.uxml",
        "<UXML><Label data-source=\"Score.asset\" data-source-path=\"a.b\"/></UXML>",
    );
    repo.asset("Rock.mat", "")
        .asset("Score.asset", "")
        .stage()
        .finds(&[])
        .commit();
    repo.remove("Assets/Rock.mat* Assets/Score.asset*").finds(&[
        "unstable-cleanup Assets/Hud.uxml>Assets/Score.asset",
        "unstable-cleanup Assets/Main.unity>Assets/Rock.mat",
    ]);
}

#[test]
fn a_prefix_keeps_its_files_and_a_filter_for_everything_keeps_none() {
    let repo = with_sword();
    repo.write("main.tscn", scene(&["main.gd"]))
        .write("art1.tscn", scene(&[]))
        .write("export_presets.cfg", "include_filter=\"*, *.*\"");
    assert_eq!(
        repo.write("main.gd", "str(\"res://art\", n)").stage().unreachable(),
        ["junk.png"]
    );
    assert_eq!(
        repo.put("main.gd", "str(\"res://art/\", n)").unreachable(),
        ["art1.tscn", "junk.png"]
    );
}

#[test]
fn an_id_anywhere_in_a_live_entry_saves_a_declared_asset() {
    for (live, id) in [
        (r#""drop": 1002.0"#, "1002"),
        (r#""type": "orc""#, "orc"),
        (r#""drops": "sword;axe""#, "axe"),
        (r#""thumbs": "tex""#, "hat"),
    ] {
        let repo = Repo::new();
        let manifest = format!(
            r#"[{{"id": "level", {live}}}, {{"id": "{id}", "files": ["tex"]}}, {{"id": "dead", "n": "dead too"}}, {{"id": "dead too"}}]"#
        );
        repo.config(&json!({"roots": ["level"], "manifests": ["m/*.json"]}))
            .put("m/a.json", manifest)
            .put("m/tex/t.png", "");
        assert_eq!(
            repo.put("m/b.json", r#"{"id": "dlc", "roots": ["dlc"]}"#).unreachable(),
            ["dead", "dead too"]
        );
    }
}

#[test]
fn paths_that_differ_only_in_letter_case_stay() {
    let repo = with_sword();
    let blob = repo.git("rev-parse :junk.png");
    repo.git(&format!("update-index --add --cacheinfo 100644,{blob},Art/Sword.png"));
    assert!(repo.commit().reason("Art/Sword.png").contains("letter case"));
    repo.removes_only_junk();
}

#[cfg(unix)]
#[test]
fn one_file_that_cannot_be_removed_saves_them_all() {
    let repo = with_sword();
    // Permissions do not bind root, and only root may make a file immutable.
    repo.shell("chmod 555 art; chattr +i art/sword.png");
    let is_locked = repo.shell("mv art/sword.png art/moved").code != 0;
    let run = repo.run("clean --apply");
    repo.shell("chattr -i art/sword.png; chmod 755 art");

    if !is_locked {
        return eprintln!("this file system cannot lock a file, so the test is left out");
    }
    run.exits(2).says("nothing was removed").says("art/sword.png is locked");
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn clues_are_ranked_and_each_entry_lets_go_of_its_own_assets() {
    let repo = game();
    repo.write("main.tscn", scene(&["main.gd", "other.gd"]))
        .write("other.gd", "var a = \"res://music/\"\nvar b = \"res://ui/\"");
    repo.write(
        "main.gd",
        "var a = \"res://ui/\"\nvar b = \"res://ui/named.png\"\nvar c = preload(\"ui/hard.png\")",
    );
    for (path, bytes) in [
        ("ui/a.png", 10),
        ("ui/b.png", 20),
        ("ui/c.png", 30),
        ("ui/named.png", 1),
        ("ui/hard.png", 1),
        ("music/a[1].ogg", 500),
    ] {
        repo.write(path, "x".repeat(bytes));
    }

    let clues = repo.stage().commit().clues();
    assert_eq!(
        clues
            .iter()
            .map(|clue| clue["alone"]["bytes"].as_u64().unwrap())
            .collect::<Vec<_>>(),
        [500, 60]
    );
    repo.run("unused")
        .says(r#"dismiss: {"from": ["main.gd", "other.gd"], "to": ["ui/**", "!ui/named.png"]}"#);

    assert_eq!(
        repo.config(&json!({"dismiss": [clues[0]["dismiss"]]})).unreachable(),
        ["music/a[1].ogg"]
    );
    assert_eq!(
        repo.config(&json!({"dismiss": [clues[1]["dismiss"]]})).unreachable(),
        ["ui/a.png", "ui/b.png", "ui/c.png"]
    );

    // A mention can be dismissed, and then its target may go. A hard reference cannot.
    repo.config(&json!({"dismiss": [{"from": "*.gd", "to": "ui"}]}))
        .commit()
        .run("clean --apply")
        .exits(0);
    assert!(repo.has("ui/hard.png") && !repo.has("ui/named.png"));
    repo.finds(&[])
        .remove("ui/hard.png")
        .gate()
        .exits(1)
        .says("ui/hard.png is deleted");
}

#[test]
fn an_entry_that_matches_nothing_is_stale_and_stops_no_cleanup() {
    let repo = with_sword();
    repo.put("notes.dat", "\0junk.png").put(".gitignore", "build/").commit();
    let entries = json!([{"from": "gone.gd", "to": "art"}, {"from": "notes.dat", "to": "junk.png"}, {"from": "build/game.pck", "to": "**"}]);
    repo.config(&json!({"dismiss": entries}))
        .finds(&["stale-reference config/graph.json>gone.gd"])
        .commit();
    repo.run("clean --apply").exits(0).says("2 files to delete");
    repo.gate().exits(0);
    repo.config(&json!({"dismiss": [{"from": 1, "to": "a"}]}))
        .run("check")
        .exits(2)
        .says("an id, a glob or a list");
}

#[test]
fn init_keeps_its_files_out_of_a_godot_export() {
    let repo = game();
    repo.run("init --no-hooks").exits(0);
    assert!(repo.has("config/.gdignore") && repo.has("out/.gdignore"));
    repo.commit().run("check --locked").exits(0);

    let repo = game();
    repo.put("config/speed.cfg", "")
        .put("export_presets.cfg", "exclude_filter=\"a/*\"\r\n")
        .run("init --no-hooks")
        .exits(0);
    assert!(!repo.has("config/.gdignore"));
    assert_eq!(
        repo.git("show :export_presets.cfg"),
        "exclude_filter=\"a/*, config/graph.json\""
    );
}
