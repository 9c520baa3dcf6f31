//! GDScript, C# and shaders.

use crate::godot::{PROJECT, game, scene};
use crate::support::Repo;

/// A game whose main scene runs `main.gd`, beside these empty files.
fn scripted(source: &str, files: &str) -> Repo {
    let repo = game();
    for file in files.split_whitespace() {
        repo.write(file, "");
    }
    repo.write("main.tscn", scene(&["src/main.gd"]))
        .write("src/main.gd", source)
        .stage();
    repo
}

#[test]
fn each_form_has_its_strength() {
    let source = "@icon(\"i.svg\")\nextends \"../base.gd\"\nconst DIR = \"res://\" + \"art/\"\nvar a = preload(DIR + \"a.png\")\n\
                  func f(n):\n\tload(\"./b.png\")\n\tvar c = 'res://c.png'\n\tload(\"res://t/%02d.ogg\" % n)\n\tload(\"res://p_\" + n + \".wav\")";
    let repo = scripted(
        source,
        "src/i.svg base.gd art/a.png b.png c.png t/01.ogg t/x.wav p_1.wav",
    );
    let expected = [
        "art/a.png hard",
        "b.png soft",
        "base.gd hard",
        "c.png mention",
        "p_1.wav guess",
        "src/i.svg mention",
        "t/01.ogg guess",
    ];
    assert_eq!(repo.finds(&[]).references("src/main.gd"), expected);
    assert_eq!(repo.unreached(), ["t/x.wav"]);
}

#[test]
fn comments_and_documentation_do_not_count() {
    let source = "# preload(\"res://no.png\")\n\"\"\"\nload(\"res://a.png\")\n\"\"\"\nvar s = \"# \" # \"res://a.png\"\nvar all = \"res://\"\nvar n = $Thing";
    let repo = scripted(source, "a.png");
    assert_eq!(
        repo.put("thing.gd", "class_name Thing").finds(&[]).unreached(),
        ["a.png", "thing.gd"]
    );
}

#[test]
fn constants_of_other_scripts_resolve() {
    let repo = scripted(
        "const P = preload(\"res://p.gd\")\nvar a = preload(Paths.ART + \"a.png\")\nvar b = preload(P.ART + \"b.png\")",
        "",
    );
    repo.put("p.gd", "class_name Paths\nconst ART := \"res://art/\"")
        .finds(&[
            "dangling src/main.gd>res://art/a.png",
            "dangling src/main.gd>res://art/b.png",
        ]);
}

#[test]
fn a_load_that_is_tested_first_or_is_someone_elses_is_no_fault() {
    scripted("func f():\n\tif ResourceLoader.exists(\"res://x.tres\"):\n\t\tload(\"res://x.tres\")\n\tconfig.load(\"res://y.cfg\")\n\tload(\"user://z.tres\")", "").finds(&[]);
}

#[test]
fn a_class_in_use_is_reachable_and_cannot_be_deleted() {
    let repo = scripted("extends Base\nvar h = Helper.new()\nvar Shadowed = 1", "");
    repo.write("base.gd", "class_name Base")
        .write("helper.gd", "class_name Helper")
        .write("s.gd", "class_name Shadowed")
        .stage()
        .commit();
    assert_eq!(repo.unreached(), ["s.gd"]);
    repo.remove("helper.gd s.gd")
        .finds(&["unstable-cleanup src/main.gd>helper.gd"]);
    repo.put("base.gd", "class_name Base\nclass Helper:\n\tpass").finds(&[]);
}

#[test]
fn a_class_that_lies_unstaged_and_an_autoload_that_is_removed_block() {
    let repo = scripted("func f():\n\tGame.start()", "game.gd");
    repo.put("project.godot", format!("{PROJECT}[autoload]\nGame=\"*res://game.gd\""))
        .commit();
    repo.put("project.godot", PROJECT)
        .gate()
        .exits(1)
        .says("no longer goes by Game");
    repo.git("reset -q --hard");
    repo.write("new.gd", "class_name Fresh")
        .put("src/main.gd", "var f = Fresh.new()")
        .gate()
        .exits(1)
        .says("git add -- new.gd");
}

#[test]
fn scripts_and_shaders_inside_a_scene_count() {
    let repo = game();
    let embedded = "[sub_resource type=\"GDScript\" id=\"s\"]\nscript/source = \"extends Node\nvar x = preload(\\\"res://x.png\\\")\n\"\n\
                    [sub_resource type=\"Shader\" id=\"t\"]\ncode = \"#include \\\"y.gdshaderinc\\\"\"\n[node";
    repo.put("main.tscn", scene(&[]).replace("[node", embedded))
        .finds(&["dangling main.tscn>res://x.png", "dangling main.tscn>y.gdshaderinc"]);
    repo.gate().says("main.tscn:5  (preload)");
}

#[test]
fn a_template_for_the_games_own_preprocessor_has_its_own_rules() {
    let repo = game();
    repo.put("a.gdshader", "#include \"common.shader\"").finds(&[]);
    repo.put("a.gdshader", "shader_type spatial;\n#include \"common.shader\"")
        .finds(&["dangling a.gdshader>common.shader"]);
}

#[test]
fn loops_are_judged_by_kind_and_version() {
    let repo = scripted("var b = preload(\"res://b.gd\")", "");
    repo.put(
        "b.gd",
        "var a = preload(\"res://src/main.gd\")\nfunc f(): load(\"res://main.tscn\")",
    )
    .finds(&[]);
    repo.put("project.godot", PROJECT.replace("=5", "=4"))
        .finds(&["cycle b.gd>src/main.gd", "cycle src/main.gd>b.gd"]);
    repo.put("project.godot", PROJECT).put("b.tscn", scene(&["b.gd"]));
    repo.put("b.gd", "var a = preload(\"res://main.tscn\")")
        .put("src/main.gd", "var b = preload(\"res://b.tscn\")");
    repo.finds(&["risky-cycle b.gd>main.tscn", "risky-cycle src/main.gd>b.tscn"])
        .gate()
        .exits(0);
    repo.put("b.gd", "class_name B extends A")
        .put("src/main.gd", "class_name A\nextends B")
        .finds(&["cycle b.gd>src/main.gd", "cycle src/main.gd>b.gd"]);
}

#[test]
fn csharp_loads_and_literals_count() {
    let repo = scripted("", "a.png icons/b.png c.png");
    let source = "\u{feff}class A { char q = '\"'; // \"res://c.png\"\nvar a = @\"res://a.png\"; var b = $\"res://icons/{n}.png\";\nvar s = GD.Load<PackedScene>(\"res://gone.tscn\"); }";
    repo.put("A.cs", source).finds(&["dangling A.cs>res://gone.tscn"]);
    assert_eq!(repo.references("A.cs"), ["a.png mention", "icons/b.png guess"]);
}

#[test]
fn enums_and_modulo_hide_no_class() {
    let repo = scripted(
        "enum Kind {Enemy, Spare}\nvar e = Enemy.new()\nfunc f(i):\n\treturn i%Limits.N + Sharp.M",
        "",
    );
    for name in ["Enemy", "Spare", "Limits"] {
        repo.put(&format!("{name}.gd"), format!("class_name {name}"));
    }
    assert_eq!(
        repo.put("Sharp.cs", "[Tool, GlobalClass]\npublic partial class Sharp : Node {}")
            .unreached(),
        ["Spare.gd"]
    );
    repo.commit()
        .remove("Sharp.cs")
        .finds(&["unstable-cleanup src/main.gd>Sharp.cs"]);
}

#[test]
fn a_functions_constants_are_its_own() {
    let source = "const D = \"res://c/\"\nfunc f():\n\tconst D = \"res://a/\"\n\tload(D + \"x.png\")\nfunc g():\n\tconst D = \"res://b/\"\n\tload(D + \"y.png\")\nfunc h():\n\tload(D + \"z.png\")";
    assert_eq!(
        scripted(source, "a/x.png b/y.png c/z.png").references("src/main.gd"),
        ["a/x.png soft", "b/y.png soft", "c/z.png soft"]
    );
}

#[test]
fn relative_folders_and_interpolated_literals_keep_assets() {
    let repo = scripted(
        "func f(n):\n\tDirAccess.get_files_at(\"a\")\n\tload(\"b\".path_join(n))\n\tvar c = \"c/\" + n",
        "a/x.png b/x.png c/x.png d.png e.png",
    );
    assert_eq!(
        repo.put("A.cs", "var s = $\"{(n ? \"res://d.png\" : \"\")}\";")
            .unreached(),
        ["e.png"]
    );
}

#[test]
fn godot_3_cannot_load_classes_that_only_call_each_other() {
    let repo = crate::godot::game();
    repo.put("a.gd", "class_name A\nfunc f() -> A:\n\treturn B.make()")
        .put("b.gd", "class_name B\nvar k = A.K")
        .finds(&[]);
    repo.put("project.godot", PROJECT.replace("=5", "=4"))
        .finds(&["cycle a.gd>b.gd", "cycle b.gd>a.gd"]);
}

fn games(roots: &[&str]) -> Repo {
    let repo = Repo::new();
    for root in roots {
        repo.write(&format!("{root}project.godot"), PROJECT);
        for name in ["main", "player", "levels/one", "spare"] {
            repo.write(&format!("{root}{name}.tscn"), scene(&[]));
        }
    }
    repo.stage();
    repo
}

#[test]
fn an_extensions_source_uses_what_it_names_wherever_it_lies() {
    let sources = [
        (
            "game.rs",
            "fn f<'a>() { load::<PackedScene>(\"res://player.tscn\"); format!(\"res://levels/{}.tscn\", n); }",
        ),
        (
            "game.cpp",
            "loader->load(\"res://player.tscn\"); String path = \"res://levels/\" + name;",
        ),
        (
            "Game.kt",
            "load(\"res://player.tscn\"); load(\"res://levels/$name.tscn\")",
        ),
        (
            "Game.swift",
            "GD.load(path: \"res://player.tscn\"); let level = \"res://levels/\\(name).tscn\"",
        ),
    ];
    for ((name, code), root) in sources.into_iter().zip(["godot/", "", "a/long/way/to/the/demo/", ""]) {
        let repo = games(&[root]);
        repo.put(&format!("src/{name}"), format!("// \"res://spare.tscn\"\n{code}"))
            .commit();
        assert_eq!(repo.unreached(), [format!("{root}spare.tscn")], "{name}");
        repo.remove(&format!("{root}spare.tscn")).gate().exits(0);
        repo.remove(&format!("{root}player.tscn"))
            .gate()
            .exits(1)
            .says(&format!("src/{name}:2"));
        repo.put(&format!("src/{name}"), "").gate().exits(0);
    }
}

#[test]
fn code_outside_keeps_its_targets_in_every_game_and_blocks_for_the_nearest_only() {
    let repo = games(&["a/godot/", "b/godot/"]);
    repo.put("a/Library/Game.cs", "GD.Load(\"res://player.tscn\");")
        .put("shared/lib.rs", "load(\"res://levels/one.tscn\")")
        .commit();
    assert_eq!(repo.unreached(), ["a/godot/spare.tscn", "b/godot/spare.tscn"]);
    repo.remove("b/godot/player.tscn a/godot/levels/one.tscn")
        .gate()
        .exits(0);
    repo.remove("a/godot/player.tscn")
        .gate()
        .exits(1)
        .says("a/Library/Game.cs:1");
}

#[test]
fn scripts_and_documents_around_a_project_keep_what_they_name_and_block_nothing() {
    let repo = games(&["game/"]);
    repo.put("Dockerfile", "CMD godot --path game levels/one.tscn")
        .put(".github/workflows/test.yml", "run: godot res://player.tscn --quit")
        .commit();
    assert_eq!(repo.unreached(), ["game/spare.tscn"]);
    repo.remove("game/player.tscn game/levels").gate().exits(0);
}

#[test]
fn an_add_ons_native_source_speaks_for_its_demo() {
    let repo = games(&["demo/"]);
    repo.put("addons/x/plugin.cfg", "[plugin]\nscript=\"x.gd\"")
        .put("addons/x/x.gd", "");
    repo.put("src/x.cpp", "load(\"res://player.tscn\");");
    assert_eq!(repo.unreached(), ["demo/levels/one.tscn", "demo/spare.tscn"]);
}

#[test]
fn a_class_may_be_rewritten_as_a_native_one() {
    for (name, code) in [
        (
            "a.rs",
            "#[derive(GodotClass)]\n#[class(init, base=RefCounted)]\npub struct Command {}",
        ),
        (
            "a.rs",
            "#[derive(GodotClass)]\n#[class(rename = Command)]\nstruct Native {}",
        ),
        (
            "a.h",
            "class Command : public RefCounted {\n  GDCLASS(Command, RefCounted)\n};",
        ),
        ("A.swift", "@Godot\nclass Command: RefCounted {}"),
    ] {
        let repo = games(&["godot/"]);
        repo.put("godot/command.gd", "class_name Command")
            .put("godot/user.gd", "var c = Command.new()")
            .commit();
        repo.remove("godot/command.gd").gate().exits(1);
        repo.put(&format!("src/{name}"), code).gate().exits(0);
    }
}

#[test]
fn a_script_inside_a_scene_does_not_use_the_class_that_it_calls_itself() {
    let repo = games(&[""]);
    let scene = "[gd_scene format=3]\n[sub_resource type=\"GDScript\" id=\"1\"]\nscript/source = \"class_name Door\n\"\n[node name=\"A\" type=\"Node\"]\n";
    repo.put("door.gd", "class_name Door").put("door.tscn", scene).commit();
    repo.remove("door.gd").gate().exits(0);
}

#[test]
fn a_script_may_load_what_it_writes_or_an_addon_that_it_asks_for() {
    let script = |first: &str| {
        format!(
            "const PATH = \"res://addons/x/a.tres\"\nfunc f():\n\t{first}\n\tload(PATH)\n\tload(\"res://addons/x/a.tres\")"
        )
    };
    for first in [
        "FileAccess.open(@, FileAccess.WRITE)",
        "DirAccess.copy_absolute(source(1, 2), @)",
        "ResourceSaver.save(table, @)",
    ] {
        scripted(
            &script(&(first.replace('@', "PATH") + ";" + &first.replace('@', "\"res://addons/x/a.tres\""))),
            "",
        )
        .finds(&[]);
    }
    scripted(&script("EditorInterface.is_plugin_enabled(\"x\")"), "").finds(&[]);
    for first in [
        "FileAccess.open(PATH, FileAccess.READ)",
        "DirAccess.copy_absolute(PATH, to)",
        "e.is_plugin_enabled(\"y\")",
    ] {
        scripted(&script(first), "")
            .gate()
            .exits(1)
            .says("res://addons/x/a.tres does not exist");
    }
}

#[test]
fn a_tools_hidden_state_may_leave_the_repository() {
    let repo = scripted("const STATE = [\"res://.panel.cfg\", \"res://panel.cfg\"]", "");
    repo.put(".panel.cfg", "").put("panel.cfg", "").commit();
    repo.remove(".panel.cfg").gate().exits(0);
    repo.remove("panel.cfg").gate().exits(1);
}
