//! Unity's references, metas and loops.

use crate::support::Repo;

/// A GUID that a test can spell by the path that it was made for.
pub fn guid(name: &str) -> String {
    use sha2::Digest;
    hex::encode(&sha2::Sha256::digest(name)[..16])
}

pub fn meta(name: &str) -> String {
    format!("fileFormatVersion: 2\nguid: {}\n", guid(name))
}

pub fn object(name: &str) -> String {
    format!("{{fileID: 1, guid: {},\n    type: 3}}", guid(name))
}

pub fn yaml(class: u32, body: &str) -> String {
    format!("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!{class} &1\nObject:\n{body}\n")
}

pub fn uses(names: &[&str]) -> String {
    yaml(
        1,
        &names
            .iter()
            .map(|name| format!("  slot: {}\n", object(name)))
            .collect::<String>(),
    )
}

impl Repo {
    /// Writes an asset under `Assets/`, with its meta and those of its folders.
    pub fn asset(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        for (slash, _) in name.match_indices('/') {
            self.write(
                &format!("Assets/{}.meta", &name[..slash]),
                meta(&name[..slash]) + "folderAsset: yes\n",
            );
        }
        self.write(&format!("Assets/{name}"), content)
            .write(&format!("Assets/{name}.meta"), meta(name))
    }
}

pub fn game() -> Repo {
    let repo = Repo::new();
    let scenes = format!(
        "  m_Scenes:\n  - enabled: 1\n    path: Assets/Main.unity\n    guid: {}",
        guid("Main.unity")
    );
    repo.write("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.0f1")
        .write("ProjectSettings/EditorBuildSettings.asset", yaml(1045, &scenes));
    repo.asset("Main.unity", uses(&[])).stage().commit();
    repo
}

#[test]
fn deleting_a_used_script_names_it_by_path_and_moving_it_is_fine() {
    let repo = game();
    repo.asset("Door.cs", "")
        .asset("Main.unity", yaml(114, &format!("  m_Script: {}", object("Door.cs"))))
        .stage()
        .commit();
    repo.remove("Assets/Door.cs Assets/Door.cs.meta")
        .finds(&["unstable-cleanup Assets/Main.unity>Assets/Door.cs"]);
    repo.put("Assets/Gate.cs", "")
        .put("Assets/Gate.cs.meta", meta("Door.cs"))
        .finds(&[]);
}

#[test]
fn a_guid_changed_in_place_deletes_the_old_one() {
    let repo = game();
    repo.asset("a.png", "")
        .asset("Main.unity", uses(&["a.png"]))
        .stage()
        .commit();
    repo.put("Assets/a.png.meta", meta("other"))
        .gate()
        .exits(1)
        .says("Assets/a.png no longer goes by");
}

#[test]
fn assets_named_only_in_other_ways_are_reachable() {
    let repo = game();
    let fields = format!(
        "  ui: {}\n  atlas: {}\n  item:\n    m_AssetGUID: {}",
        object("ui.uxml"),
        object("a.spriteatlas"),
        guid("item.prefab")
    );
    repo.asset("Main.unity", yaml(114, &fields))
        .asset("item.prefab", uses(&[]))
        .asset("link.xml", "<linker/>")
        .asset("Resources/r.png", "");
    repo.asset(
        "a.spriteatlas",
        yaml(687_078_895, &format!("  packables:\n  - {}", object("Sprites"))),
    )
    .asset("Sprites/s.png", "");
    let style = format!(
        "<ui:UXML><Style src=\"project://database/Assets/old.uss?fileID=1&amp;guid={}&amp;type=3#s\"/><!-- <Style src=\"no.uss\"/> --></ui:UXML>",
        guid("s.uss")
    );
    repo.asset("ui.uxml", style)
        .asset("s.uss", ".a { background-image: url(\"b%20g.png\"); }")
        .asset("b g.png", "");
    repo.asset("Tool.cs", format!("var g = \"{}\";", guid("token.png")))
        .asset("token.png", "")
        .asset("spare.png", "")
        .stage()
        .finds(&[]);
    assert_eq!(
        (repo.unreached(), repo.possible()),
        (vec!["Assets/spare.png".into()], vec!["Assets/token.png".into()])
    );
}

#[test]
fn names_in_code_and_shaders_guard_their_targets() {
    let repo = game();
    repo.asset(
        "A.cs",
        "Resources.Load<Sprite>(\"UI/Icon\"); Shader.Find(\"My/Water\"); Resources.Load(\"never\");",
    );
    repo.asset("Resources/ui/icon.png", "")
        .asset(
            "w.shader",
            "Shader \"My/Water\" {\n#include \"UnityCG.cginc\"\n#include \"w.cginc\"\n}",
        )
        .asset("w.cginc", "");
    repo.stage()
        .finds(&[])
        .commit()
        .remove("Assets/Resources/ui/icon.png* Assets/w.cginc*");
    repo.finds(&[
        "unstable-cleanup Assets/A.cs>Assets/Resources/ui/icon.png",
        "unstable-cleanup Assets/w.shader>Assets/w.cginc",
    ]);
}

#[test]
fn a_resource_of_another_type_does_not_stand_in() {
    for call in [
        "Load<Sprite>(\"Orc\")",
        "LoadAsync(\"Orc\", typeof(UnityEngine.Texture2D))",
    ] {
        let repo = game();
        repo.asset("A.cs", format!("Resources.{call};"));
        repo.asset("Resources/Orc.png", "")
            .asset("Resources/Orc.wav", "")
            .asset("Resources/Orc.txt", "");
        repo.stage()
            .commit()
            .remove("Assets/Resources/Orc.wav*")
            .finds(&[])
            .remove("Assets/Resources/Orc.png*");
        repo.finds(&["unstable-cleanup Assets/A.cs>Assets/Resources/Orc.png"]);
        repo.asset("Resources/Orc.tga", "").stage().finds(&[]);
    }
}

#[test]
fn a_resource_named_by_a_constant_is_guarded() {
    let repo = game();
    let script = "const string Icon = \"a\"; const string Old = \"b\"; string changing = \"c\";\n\
        void F() { Resources.Load<Sprite>(Icon); /* Resources.Load(Old); */ Resources.Load(Old + 1); Resources.Load(changing); }";
    repo.asset("A.cs", script)
        .asset("Resources/a.png", "")
        .asset("Resources/b.png", "")
        .asset("Resources/c.png", "");
    repo.stage().commit().remove("Assets/Resources/?.png*");
    repo.finds(&["unstable-cleanup Assets/A.cs>Assets/Resources/a.png"])
        .gate()
        .says("Assets/A.cs:2");
}

/// `rest` starts at the table of externals.
fn binary_asset(rest: &[u8]) -> Vec<u8> {
    let content = [&b"2022.3\0"[..], &[0; 5], &[0; 12], rest].concat();
    let size = 48 + content.len() as u64;
    [
        &[0; 8][..],
        &22_u32.to_be_bytes(),
        &[0; 12],
        &size.to_be_bytes(),
        &[0; 16],
        &content,
    ]
    .concat()
}

#[test]
fn a_binary_build_list_names_its_scenes() {
    let repo = game();
    let list = binary_asset(b"\0\0\0\0EditorBuildSettings\0\x01\0\0\0\x11\0\0\0Assets/Main.unity\0\0\0");
    repo.write("ProjectSettings/EditorBuildSettings.asset", list)
        .asset("Spare.unity", uses(&[]))
        .stage()
        .finds(&[]);
    assert_eq!(repo.unreached(), ["Assets/Spare.unity"]);
}

#[test]
fn a_binary_assets_externals_count() {
    let repo = game();
    let packed: Vec<u8> = hex::decode(guid("light.exr"))
        .unwrap()
        .iter()
        .map(|byte| byte.rotate_left(4))
        .collect();
    let file = binary_asset(&[&1_u32.to_le_bytes()[..], b"\0", &packed, &[0; 4], b"\0"].concat());
    repo.asset("Light.asset", &file)
        .asset("light.exr", "")
        .asset("Cut.asset", &file[..70])
        .stage()
        .finds(&["malformed Assets/Cut.asset>"]);
    assert_eq!(repo.references("Assets/Light.asset"), ["Assets/light.exr hard"]);
}

#[test]
fn folders_plugins_and_ignored_names_need_no_more_metas() {
    let repo = game();
    repo.write("Assets/Outer.meta", meta("Outer"))
        .write("Assets/Outer/Inner.meta", meta("Inner") + "folderAsset: yes\n");
    repo.write("Assets/x.androidlib.meta", meta("x"))
        .write("Assets/x.androidlib/res/a.xml", "")
        .write("Assets/Samples~/a.png", "")
        .write("Assets/.hidden", "");
    repo.write(
        "Assets/Main.unity.meta",
        format!("\u{feff}{}", meta("Main.unity").replace('\n', "\r\n")),
    )
    .stage()
    .finds(&[]);
}

#[test]
fn assets_and_metas_must_come_in_pairs() {
    let repo = game();
    repo.put("Assets/New.unity", uses(&[]))
        .put("Assets/gone.png.meta", meta("gone.png"))
        .put("Assets/Bare/.gitkeep", "");
    repo.put("Assets/Ai.cs", "").put("Assets/AI.cs.meta", meta("Ai.cs"));
    repo.finds(&[
        "broken-sidecar Assets/Ai.cs>",
        "broken-sidecar Assets/Bare>",
        "broken-sidecar Assets/New.unity>",
        "broken-sidecar Assets/gone.png.meta>",
    ]);
}

#[test]
fn a_copied_meta_clashes_and_a_conflicted_one_is_malformed() {
    let repo = game();
    repo.put("Assets/Copy.unity", uses(&[]))
        .put("Assets/Copy.unity.meta", meta("Main.unity"))
        .finds(&["duplicate-id Assets/Main.unity>Assets/Copy.unity"]);
    let conflict = format!(
        "fileFormatVersion: 2\n<<<<<<<< a\nguid: {}\n========\nguid: {}\n>>>>>>>> b\n",
        guid("a"),
        guid("b")
    );
    repo.put("Assets/Copy.unity.meta", conflict)
        .finds(&["malformed Assets/Copy.unity>"]);
    repo.remove("Assets/Copy*")
        .put("Other/ProjectSettings/ProjectVersion.txt", "")
        .put("Other/Assets/Main.unity", uses(&[]));
    repo.put("Other/Assets/Main.unity.meta", meta("Main.unity")).finds(&[]);
}

#[test]
fn loops_that_the_editor_rejects_block() {
    type Form = fn(&str) -> String;
    let forms: [(&str, Form); 5] = [
        ("prefab", |other| {
            yaml(1001, &format!("  m_SourcePrefab: {}", object(other)))
        }),
        ("mat", |other| yaml(21, &format!("  m_Parent: {}", object(other)))),
        ("asmdef", |other| {
            format!(
                r#"{{"name": "not-{other}", "references": ["GUID:{}", "Absent"]}}"#,
                guid(other)
            )
        }),
        ("uxml", |other| {
            format!("<ui:UXML><ui:Template name=\"t\" src=\"{other}\"/></ui:UXML>")
        }),
        ("shadersubgraph", |other| {
            format!(
                r#"{{"m_SerializedSubGraph": "{{\n \"subGraph\": {{\n \"fileID\": 1,\n \"guid\": \"{}\"}}}}"}}"#,
                guid(other)
            )
        }),
    ];
    for (extension, form) in forms {
        let (repo, a, b) = (game(), format!("a.{extension}"), format!("b.{extension}"));
        repo.asset(&a, form(&b)).asset(&b, form(&a)).stage().finds(&[
            &format!("cycle Assets/{a}>Assets/{b}"),
            &format!("cycle Assets/{b}>Assets/{a}"),
        ]);
    }
}

#[test]
fn legal_loops_warn_or_are_silent() {
    let repo = game();
    repo.asset("Main.unity", uses(&["Light.asset", "Main.unity"]))
        .asset("Light.asset", uses(&["Main.unity"]))
        .stage()
        .finds(&[]);
    repo.asset("a.prefab", uses(&["b.prefab"]))
        .asset("b.prefab", uses(&["a.prefab"]));
    for name in ["a", "b"] {
        repo.asset(
            &format!("{name}.asset"),
            yaml(
                114,
                &format!(
                    "  m_SerializeEntries:\n  - m_GUID: {}\n    m_Address: x",
                    guid(&format!("{name}.prefab"))
                ),
            ),
        );
    }
    let loops = [
        "a.asset>Assets/b.asset",
        "a.prefab>Assets/b.prefab",
        "b.asset>Assets/a.asset",
        "b.prefab>Assets/a.prefab",
    ]
    .map(|ends| format!("risky-cycle Assets/{ends}"));
    repo.stage()
        .finds(&loops.each_ref().map(String::as_str))
        .gate()
        .exits(0);
}

#[test]
fn a_break_is_lowered_only_on_proof() {
    let repo = game();
    let slots = format!(
        "  m_Shader: {}\n    - _Old:\n        m_Texture: {}\n    - _Used:\n        m_Texture: {}",
        object("s.shader"),
        object("t1.png"),
        object("t2.png")
    );
    repo.asset("s.shader", "Shader \"S\" { Properties { _Used (\"U\", 2D) } }")
        .asset("m.mat", yaml(21, &slots));
    repo.asset(
        "o.asset",
        yaml(
            114,
            &format!(
                "  m_Script: {}\n  old:\n  - {}\n  kept: {}",
                object("O.cs"),
                object("t3.png"),
                object("t4.png")
            ),
        ),
    );
    repo.asset("O.cs", "class O : Base { }")
        .asset("Base.cs", "class Base : ScriptableObject { public Texture kept; }");
    for number in 1..=4 {
        repo.asset(&format!("t{number}.png"), "");
    }
    repo.stage().commit().remove("Assets/t*").finds(&[
        "dangling Assets/m.mat>Assets/t2.png",
        "dangling Assets/o.asset>Assets/t4.png",
        "stale-reference Assets/m.mat>Assets/t1.png",
        "stale-reference Assets/o.asset>Assets/t3.png",
    ]);
}

#[test]
fn an_emptied_or_cut_scene_is_malformed() {
    for content in ["", "garbage", "%YAML 1.1\n--- !u!1 &1\nGameObj"] {
        game()
            .put("Assets/Main.unity", content)
            .finds(&["malformed Assets/Main.unity>"]);
    }
}

#[test]
fn imports_and_includes_in_any_form_or_case_keep_their_targets() {
    let repo = game();
    repo.asset("Resources/q.uss", "@import \"../t.uss\";")
        .asset("t.uss", "")
        .asset("c.hlsl", "")
        .asset("common.hlsl", "");
    repo.asset(
        "Resources/a.shader",
        "#include <Assets/c.hlsl>\n#include \"../Common.hlsl\"",
    )
    .stage();
    assert_eq!(
        (repo.unreached(), repo.possible()),
        (vec![], vec!["Assets/common.hlsl".into()])
    );
}

#[test]
fn a_rebased_branch_cannot_use_what_its_base_deleted() {
    let repo = game();
    repo.asset("a.png", "").stage().run("update").exits(0);
    repo.commit()
        .remove("Assets/a.png*")
        .commit()
        .asset("Main.unity", uses(&["a.png"]))
        .stage()
        .commit();
    assert_eq!(
        repo.findings("--baseline HEAD^"),
        ["unstable-cleanup new Assets/Main.unity>Assets/a.png"]
    );
}

#[test]
fn a_shader_is_found_by_a_constant_a_template_or_a_graphs_name() {
    let repo = game();
    let code = r#"const string Name = "Dissolve"; Shader.Find(Name); Shader.Find("FX/Water");
        Shader.Find("Hidden/Blur " + size); Make("Custom/Glow");"#;
    repo.asset("A.cs", code)
        .asset("Water.shadergraph", "{\n    \"m_Path\": \"FX\"\n}");
    for (file, name) in [
        ("d", "Dissolve"),
        ("blur", "Hidden/Blur 2"),
        ("glow", "Custom/Glow"),
        ("old", "Hidden/Old"),
    ] {
        repo.asset(&format!("{file}.shader"), format!("Shader \"{name}\" {{}}"));
    }
    repo.stage().finds(&[]).commit();
    assert_eq!(repo.unreached(), ["Assets/old.shader"]);
    assert!(
        ["Assets/blur.shader guess", "Assets/glow.shader guess"]
            .iter()
            .all(|edge| repo.references("Assets/A.cs").contains(&edge.to_string()))
    );
    repo.remove("Assets/d.shader* Assets/Water.shadergraph*").finds(&[
        "unstable-cleanup Assets/A.cs>Assets/Water.shadergraph",
        "unstable-cleanup Assets/A.cs>Assets/d.shader",
    ]);
}

#[test]
fn what_the_editor_or_a_script_finds_by_type_is_not_unused() {
    let repo = game();
    let code = r#"FindAssets("t:Skin"); FindAssets($"t:{nameof(Item)}"); LoadAllAssets<Quest>();
        FindAssets(string.Format("t:{0}", typeof(Game.Mode).Name));
        FindAssets("t:ScriptableObject"); FindAssets("Finger t:texture2d");"#;
    repo.asset("Tool.cs", code)
        .asset("Item.cs", "class Item : ScriptableObject {}");
    for class in ["Skin", "Sword", "Quest", "Mode", "Spare"] {
        let base = if class == "Sword" {
            "Game.Item"
        } else {
            "ScriptableObject"
        };
        let script = format!("{class}.cs");
        repo.asset(&script, format!("class {class} : {base} {{}}")).asset(
            &format!("{class}.asset"),
            yaml(114, &format!("  m_Script: {}", object(&script))),
        );
    }
    repo.asset(
        "Texts.asset",
        yaml(114, &format!("  m_SharedTableData: {}", object("Shared.asset"))),
    )
    .asset("Shared.asset", uses(&[]))
    .asset("Wall.preset", uses(&[]))
    .asset("DefaultNetworkPrefabs.asset", uses(&[]))
    .asset("Finger.png", "")
    .stage();
    assert_eq!(repo.unreached(), ["Assets/Spare.asset"]);
    repo.commit().remove("Assets/Skin.asset*").finds(&[]);
}

#[test]
fn a_project_without_its_version_file_is_found_and_a_copy_of_its_settings_is_no_project() {
    let repo = game();
    repo.write("ProjectSettings/ProjectSettings.asset", uses(&["icon.png"]))
        .asset("icon.png", "")
        .asset("Kit/ProjectSettings/ProjectSettings.asset", uses(&[]))
        .stage()
        .finds(&[])
        .commit();
    repo.remove("ProjectSettings/ProjectVersion.txt").finds(&[]).commit();
    repo.remove("Assets/icon.png*")
        .finds(&["unstable-cleanup ProjectSettings/ProjectSettings.asset>Assets/icon.png"]);
}

#[test]
fn code_reads_the_same_however_an_editor_saved_it() {
    let utf16 = |text: &str| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let with_mark = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    for save in [utf16, with_mark] {
        let repo = game();
        repo.asset(
            "A.cs",
            save("#if false\nShader.Find(\"Old\");\n#endif\nShader.Find(\"Água\");"),
        )
        .asset("w.shader", save("Shader \"Água\" {\n#include \"a.hlsl\"\n}"))
        .asset("a.hlsl", save("#include <b.hlsl>\n"))
        .asset("b.hlsl", "")
        .asset("old.shader", "Shader \"Old\" {}")
        .stage();
        assert_eq!(repo.unreached(), ["Assets/old.shader"]);
    }
}

#[test]
fn a_build_list_without_guids_still_names_its_scenes() {
    let zeros = "0".repeat(32);
    let list = format!(
        "  m_Scenes:\n  - enabled: 1\n    path: Assets/Main.unity\n  - enabled: 1\n    path: Assets/Second\n      Level.unity\n    guid: {zeros}\n  - enabled: 0\n    path: \n    guid: {zeros}"
    );
    let repo = game();
    repo.write("ProjectSettings/EditorBuildSettings.asset", yaml(1045, &list))
        .asset("Second Level.unity", uses(&[]))
        .asset("Spare.unity", uses(&[]))
        .stage()
        .finds(&[]);
    assert_eq!(repo.unreached(), ["Assets/Spare.unity"]);
    repo.commit()
        .remove("Assets/Second*")
        .gate()
        .exits(1)
        .says("Assets/Second Level.unity");
}

#[test]
fn a_scene_that_ships_is_guarded_by_its_name() {
    let repo = game();
    repo.asset("Demo.unity", uses(&[]))
        .asset("A.cs", r#"SceneManager.LoadScene("main"); LoadSceneAsync("Demo");"#);
    repo.stage().commit().remove("Assets/Demo.unity*").finds(&[]);
    repo.put(
        "ProjectSettings/EditorBuildSettings.asset",
        yaml(1045, "  m_Scenes: []"),
    )
    .finds(&[])
    .remove("Assets/Main.unity*")
    .finds(&["unstable-cleanup Assets/A.cs>Assets/Main.unity"]);
}

#[test]
fn a_data_file_keeps_the_files_that_it_names() {
    let repo = game();
    repo.asset("Maps/a.tsx", r#"<image source="../Art/tiles.png"/>"#)
        .asset("m.gltf", r#"{"images": [{"uri": "Art/old%20wall.png"}]}"#)
        .asset("m.mtl", "map_Kd Art\\floor.png");
    for image in ["Art/tiles", "Art/old wall", "Art/floor", "Spare/tiles"] {
        repo.asset(&format!("{image}.png"), "");
    }
    assert_eq!(repo.stage().unreached(), ["Assets/Spare/tiles.png"]);
    repo.commit().remove("Assets/Art/tiles.png*").finds(&[]);
}

#[test]
fn a_build_profile_is_a_root_and_guards_the_scenes_that_it_builds() {
    let profile = |overrides: u8, scene: &str| {
        let script = "m_Script: {fileID: 15003, guid: 0000000000000000e000000000000000, type: 0}";
        let entry = format!(
            "- m_enabled: 1\n    m_path: Assets/{scene}\n    m_guid: {}",
            guid(scene)
        );
        yaml(
            114,
            &format!("  {script}\n  m_OverrideGlobalSceneList: {overrides}\n  m_Scenes:\n  {entry}"),
        )
    };
    let repo = game();
    repo.asset("Server.asset", profile(1, "Zone.unity"))
        .asset("Zone.unity", uses(&[]));
    repo.asset("Web.asset", profile(0, "Old.unity"))
        .asset("Old.unity", uses(&[]))
        .stage()
        .commit();
    assert_eq!((repo.unreached(), repo.possible()), (vec![], vec![]));
    repo.remove("Assets/Old.unity*").gate().exits(0);
    repo.remove("Assets/Zone.unity*")
        .gate()
        .exits(1)
        .says("Assets/Server.asset:");
}
