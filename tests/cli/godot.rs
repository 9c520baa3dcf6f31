//! Godot's scenes, sidecars and settings.

use std::io::Write;

use crate::support::Repo;

pub const PROJECT: &str = "config_version=5\n\n[application]\nrun/main_scene=\"res://main.tscn\"\n";

/// Each target is a path, or `path|uid`.
fn text_resource(header: &str, targets: &[&str], body: &str) -> String {
    let (mut text, mut uses) = (format!("[{header} format=3]\n"), String::new());
    for (id, target) in targets.iter().enumerate() {
        let (path, uid) = target.split_once('|').map_or((*target, String::new()), |(path, uid)| {
            (path, format!(" uid=\"uid://{uid}\""))
        });
        text += &format!("[ext_resource type=\"Resource\"{uid} path=\"res://{path}\" id=\"{id}\"]\n");
        uses += &format!("slot{id} = ExtResource(\"{id}\")\n");
    }
    format!("{text}\n{body}\n{uses}")
}

pub fn scene(targets: &[&str]) -> String {
    text_resource("gd_scene", targets, "[node name=\"Root\" type=\"Node\"]")
}

pub fn resource(targets: &[&str]) -> String {
    text_resource("gd_resource type=\"Resource\"", targets, "[resource]")
}

fn import(uid: &str, parameters: &str) -> String {
    format!("[remap]\nuid=\"uid://{uid}\"\npath=\"res://.godot/imported/x\"\n[params]\n{parameters}\n")
}

pub fn game() -> Repo {
    let repo = Repo::new();
    repo.write("project.godot", PROJECT)
        .write("main.tscn", scene(&[]))
        .stage()
        .commit();
    repo
}

/// A binary resource without its magic, with one external.
pub fn binary_body(path: &str) -> Vec<u8> {
    let string = |text: &str| [&(text.len() as u32 + 1).to_le_bytes(), text.as_bytes(), b"\0"].concat();
    let numbers = |numbers: &[u32]| {
        numbers
            .iter()
            .flat_map(|number| number.to_le_bytes())
            .collect::<Vec<u8>>()
    };
    let header = [
        numbers(&[0, 0, 4, 6, 6]),
        string("Mesh"),
        numbers(&[0, 0, 2, u32::MAX, u32::MAX]),
        numbers(&[0; 12]),
    ]
    .concat();
    [header, numbers(&[1]), string("Texture2D"), string(path), vec![0xFF; 8]].concat()
}

#[test]
fn a_uid_wins_then_the_path_and_then_it_dangles() {
    let repo = game();
    repo.put("new.png", "")
        .put("new.png.import", import("z1", ""))
        .put("main.tscn", scene(&["old.png|01"]));
    repo.finds(&["stale-reference main.tscn>res://old.png"]).gate().exits(0);
    assert_eq!(repo.references("main.tscn"), ["new.png hard"]);
    repo.put("main.tscn", scene(&["new.png|other"]))
        .finds(&["stale-reference main.tscn>res://new.png"]);
    repo.put("main.tscn", scene(&["old.png|other"]))
        .gate()
        .exits(1)
        .says("main.tscn:2");
}

#[test]
fn deleting_the_main_scene_is_a_broken_reference() {
    game()
        .remove("main.tscn")
        .finds(&["unstable-cleanup project.godot>main.tscn"]);
}

#[test]
fn autoloads_settings_and_unwritten_defaults_are_reachable() {
    let repo = game();
    let settings = "[autoload]\nGame=\"*res://game.gd\"\n[gui]\ntheme/custom.mobile=\"res://theme.tres\"\n[editor_plugins]\nenabled=PackedStringArray(\"tool\")\n\
                    [internationalization]\nlocale/translations=PackedStringArray(\"res://text.de.translation\")\n[mine]\nx=\"res://never.png\"";
    repo.write("project.godot", format!("{PROJECT}{settings}"))
        .write("game.gd", "")
        .write("spare.gd", "");
    repo.write("theme.tres", resource(&[]))
        .write("default_bus_layout.tres", resource(&[]))
        .write("addons/tool/plugin.cfg", "[plugin]\nscript=\"t.gd\"");
    repo.write("addons/tool/t.gd", "")
        .write("text.csv", "")
        .write("text.csv.import", "[deps]\ndest_files=[\"res://text.de.translation\"]");
    assert_eq!(repo.stage().finds(&[]).unreached(), ["spare.gd"]);
    repo.commit().remove("text.csv addons/tool/t.gd").finds(&[
        "unstable-cleanup addons/tool/plugin.cfg>addons/tool/t.gd",
        "unstable-cleanup project.godot>text.csv",
    ]);
}

#[test]
fn two_files_with_one_uid_clash_only_inside_one_project() {
    let repo = game();
    let copy = scene(&[]).replace("format=3", "format=3 uid=\"uid://b\"");
    repo.put("a.tscn", &copy)
        .put("inner/project.godot", "config_version=5")
        .put("inner/a.tscn", &copy);
    repo.put("docs/.gdignore", "").put("docs/a.tscn", &copy).finds(&[]);
    repo.put("b.tscn", &copy).finds(&["duplicate-id b.tscn>a.tscn"]);
}

#[test]
fn a_path_in_the_wrong_case_dangles_and_names_its_match() {
    let repo = game();
    repo.put("prefabs/a.tscn", scene(&[]))
        .put("main.tscn", scene(&["Prefabs/a.tscn"]));
    repo.finds(&["dangling main.tscn>res://Prefabs/a.tscn"])
        .gate()
        .says("Did you mean prefabs/a.tscn? It differs only in letter case.");
}

#[test]
fn a_sidecar_is_needed_where_the_project_commits_them_or_a_uid_is_used() {
    let repo = game();
    repo.put("old.gd", "").put("x.png", "").finds(&[]).commit();
    repo.put("a.gd", "")
        .put("a.gd.uid", "uid://c\n")
        .put("orphan.gd.uid", "uid://d\n")
        .finds(&[])
        .commit();
    repo.put("b.gd", "")
        .write("b.gd.uid", "uid://e\n")
        .finds(&["broken-sidecar b.gd>"])
        .gate()
        .says("git add -- b.gd.uid");
    repo.stage()
        .put("main.tscn", scene(&["x.png|f"]))
        .finds(&["broken-sidecar x.png>"]);
}

#[test]
fn carriage_returns_alone_are_read_as_the_engine_reads_them() {
    let repo = game();
    repo.put("project.godot", PROJECT.replace('\n', "\r"))
        .put("a.gd", "extends Node\rvar a = 1\r")
        .finds(&["malformed a.gd>"]);
    assert_eq!(repo.references("project.godot"), ["main.tscn hard"]);
}

#[test]
fn godot_3_does_not_import_fonts() {
    let repo = game();
    repo.put("project.godot", PROJECT.replace("=5", "=4"))
        .put("a.png", "")
        .put("a.png.import", "")
        .commit();
    repo.put("a.ttf", "").put("b.png", "").finds(&["broken-sidecar b.png>"]);
}

#[test]
fn scenes_that_hold_each_other_are_a_cycle_unless_one_is_never_used() {
    let repo = game();
    repo.put("main.tscn", scene(&["a.tscn"]))
        .put("a.tscn", scene(&["main.tscn"]))
        .finds(&["cycle a.tscn>main.tscn", "cycle main.tscn>a.tscn"]);
    repo.put(
        "a.tscn",
        scene(&["main.tscn"]).replace("slot0 = ExtResource(\"0\")", ""),
    )
    .finds(&[]);
}

#[test]
fn what_the_engine_cannot_parse_is_malformed_and_the_rest_is_judged() {
    let repo = game();
    let whole = scene(&[]);
    let conflict = format!("{whole}<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> other\n");
    let cases = [
        (conflict, "conflict markers"),
        (format!("\u{feff}{whole}"), "byte-order mark"),
        (format!("{whole}a = \"cut"), "ends inside"),
        (format!("{whole}a = ExtResource(\"9\")"), "does not declare"),
    ];
    for (text, words) in cases {
        repo.put("a.tscn", text)
            .put("main.tscn", scene(&["gone.png"]))
            .finds(&["dangling main.tscn>res://gone.png", "malformed a.tscn>"])
            .gate()
            .says(words);
    }
    let tricky =
        format!("{whole}text = \"\n[ext_resource path=\\\"res://no.png\\\"]\n<<<<<<< \"\n").replace('\n', "\r\n");
    repo.put("a.tscn", tricky)
        .put("图 片/é.png", "")
        .put("main.tscn", scene(&["图 片/é.png"]))
        .finds(&[]);
}

#[test]
fn binary_resources_are_read_plain_and_compressed() {
    let repo = game();
    let body = binary_body("res://gone.png");
    let blocks = body.chunks(64).map(|block| {
        let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(block).unwrap();
        packer.finish().unwrap()
    });
    let blocks: Vec<Vec<u8>> = blocks.collect();
    let numbers = [1, 64, body.len()]
        .into_iter()
        .chain(blocks.iter().map(Vec::len))
        .flat_map(|number| (number as u32).to_le_bytes());
    repo.put("a.res", [b"RSRC", body.as_slice()].concat()).put(
        "b.unusual",
        [b"RSCC".to_vec(), numbers.collect(), blocks.concat()].concat(),
    );
    repo.put("cut.res", [b"RSRC", &body[..60]].concat()).put(
        "huge.res",
        [&b"RSCC"[..], &[2, 0, 0, 0, 1, 0, 0, 0], &[0xFF; 8]].concat(),
    );
    repo.finds(&[
        "dangling a.res>res://gone.png",
        "dangling b.unusual>res://gone.png",
        "malformed cut.res>",
        "malformed huge.res>",
    ]);
}

#[test]
fn models_keep_their_side_files_materials_and_textures() {
    let repo = game();
    let external = "_subresources={\n\"materials\": {\n\"a\": {\n\"use_external/enabled\": true,\n\"use_external/path\": \"res://own.tres\"\n},\n\
                    \"b\": {\n\"use_external/enabled\": false,\n\"use_external/path\": \"res://never.tres\"\n}\n}\n}\nmaterials/extract=1";
    repo.write(
        "m/car.gltf",
        r#"{"buffers": [{"uri": "car%20body.bin"}], "images": [{"uri": "data:image/png;base64,AA"}]}"#,
    )
    .write("m/car body.bin", "");
    repo.write("m/car.gltf.import", import("c", external))
        .write("own.tres", resource(&[]))
        .write("m/Paint.tres", resource(&[]));
    repo.write("m/car_0.dds", "")
        .write("m/bus.dds", "")
        .write("main.tscn", scene(&["m/car.gltf"]))
        .stage()
        .finds(&[]);
    assert_eq!(
        repo.references("m/car.gltf"),
        [
            "m/Paint.tres guess",
            "m/car body.bin hard",
            "m/car_0.dds guess",
            "own.tres hard"
        ]
    );
    assert_eq!(repo.unreached(), ["m/bus.dds"]);
}

#[test]
fn data_files_and_export_filters_keep_assets_and_backups_do_not_block() {
    let repo = game();
    repo.write("a.gd", "var d = \"res://data\"")
        .write("data/items.json", r#"{"icon": "res://sword.png"}"#)
        .write("data/x.tscn.bak", scene(&["old.png"]));
    repo.write("export_presets.cfg", "[preset.0]\nexport_filter=\"exclude\"\nexport_files=PackedStringArray(\"res://old.png\")\ninclude_filter=\"Extra/*\"");
    repo.write("sword.png", "")
        .write("old.png", "")
        .write("extra/e.png", "")
        .write("main.tscn", scene(&["a.gd"]))
        .stage()
        .commit();
    assert_eq!(repo.unreached(), ["old.png"]);
    repo.remove("sword.png old.png")
        .finds(&["unstable-cleanup data/items.json>sword.png"]);
}

#[test]
fn an_addon_without_a_project_is_judged() {
    let repo = Repo::new();
    repo.put("addons/x/plugin.cfg", "[plugin]\nscript=\"p.gd\"").put(
        "addons/x/p.gd",
        "var a = preload(\"gone.gd\")\nvar b = load(\"res://host.png\")",
    );
    repo.finds(&[
        "dangling addons/x/p.gd>gone.gd",
        "unknown-target addons/x/p.gd>res://host.png",
    ]);
}

#[test]
fn a_target_that_lies_unstaged_gets_its_git_add() {
    let repo = game();
    repo.write("art/x.png", "")
        .write("art/x.png.import", import("c", ""))
        .put("a.gd", "var x = preload(\"uid://c\")");
    repo.gate().exits(1).says("git add -- art/x.png art/x.png.import");
    let run = repo
        .put("main.tscn", scene(&["art/x.png|c"]))
        .run("-C art check")
        .exits(1);
    repo.shell(&format!("cd art && {}", run.command("git add"))).exits(0);
    repo.gate().exits(0);
}

#[test]
fn an_image_that_the_editor_skips_does_not_load() {
    let repo = game();
    repo.put("art/a.png", "")
        .put("main.tscn", scene(&["art/a.png"]))
        .commit()
        .put("art/.gdignore", "")
        .finds(&["dangling main.tscn>res://art/a.png"]);
}

#[test]
fn a_conflicted_scene_still_guards_what_it_uses() {
    let repo = game();
    let conflicted = scene(&["a.png"])
        .replace("[ext", "<<<<<<< ours\n=======\n[ext")
        .replace("\n[node", ">>>>>>> theirs\n[node");
    repo.put("a.png", "")
        .put("main.tscn", conflicted)
        .commit()
        .remove("a.png")
        .finds(&["unstable-cleanup main.tscn>a.png"]);
}

#[test]
fn a_project_cannot_slip_out_of_the_gate() {
    let repo = game();
    repo.put("other/project.godot", "")
        .commit()
        .remove("project.godot")
        .finds(&["missing-root main.tscn>"]);
    repo.remove("main.tscn").finds(&[]);
}

#[test]
fn settings_alone_inside_another_project_may_be_a_template() {
    let repo = game();
    repo.put("ci/project.godot", PROJECT)
        .finds(&["unknown-target ci/project.godot>res://main.tscn"])
        .gate()
        .exits(0);
    repo.put("ci/a.gd", "")
        .finds(&["dangling ci/project.godot>res://main.tscn"]);
    Repo::new().put("game/project.godot", PROJECT).gate().exits(1);
}

#[test]
fn a_copied_folder_and_a_bad_merge_are_one_problem_each() {
    let repo = game();
    let with_uid = |number| scene(&[]).replace("format=3", &format!("format=3 uid=\"uid://c{number}\""));
    for number in 0..3 {
        repo.write(&format!("old/{number}.tscn"), with_uid(number));
    }
    repo.stage().commit();
    for number in 0..3 {
        repo.write(&format!("spare/{number}.tscn"), with_uid(number));
        repo.write(&format!("{number}.gd"), "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n");
    }
    let run = repo.stage().gate().exits(1).says("blocked by 2 problems");
    run.says("3 files each have the UID of another")
        .says("spare/2.tscn:1  same as old/2.tscn")
        .says("3 files cannot be read");
}

#[test]
fn a_tools_hidden_settings_keep_a_script_and_do_not_block() {
    let repo = game();
    repo.put(".gutconfig.json", r#"{"pre_run_script": "res://before.gd"}"#)
        .put("before.gd", "")
        .put("spare.gd", "");
    assert_eq!(repo.unreached(), ["spare.gd"]);
    repo.commit().remove("before.gd").finds(&[]);
}

#[test]
fn a_damaged_bitmap_font_in_an_addon_does_not_block() {
    game()
        .put("addons/gut/code.fnt", b"RSRC\0\0\0\0\0\0\0\0\x02\0\0\0")
        .finds(&[]);
}

#[test]
fn a_lost_sidecar_whose_uid_is_used_says_so() {
    let repo = game();
    for name in ["a", "b", "c"] {
        repo.put(&format!("{name}.png"), "")
            .put(&format!("{name}.png.import"), import(name, ""));
    }
    repo.put("main.tscn", scene(&["a.png|a"])).commit();

    repo.remove("a.png.import b.png.import")
        .gate()
        .exits(1)
        .says("a.png  is committed without its .import file, so the UID")
        .says("b.png  is committed without its .import file, so each checkout");
}
