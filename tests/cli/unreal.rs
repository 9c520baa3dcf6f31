//! Unreal's packages, which these tests build themselves.

use crate::support::Repo;

#[derive(Clone, Copy)]
pub struct Package<'p> {
    /// The legacy, UE4 and UE5 versions.
    versions: (i32, u32, u32),
    flags: u32,
    /// The main object's name and class.
    object: (&'p str, &'p str),
    /// A leading `~` marks a reference that only the editor uses.
    hard: &'p [&'p str],
    soft: &'p [&'p str],
}

pub const NEWEST: Package = Package {
    versions: (-9, 522, 1018),
    flags: 0,
    object: ("Main", "StaticMesh"),
    hard: &[],
    soft: &[],
};

fn numbers(numbers: &[usize]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| (*number as u32).to_le_bytes())
        .collect()
}

fn string(text: &str) -> Vec<u8> {
    let units: Vec<u16> = text.encode_utf16().chain([0]).collect();
    match text.is_ascii() {
        true => [&numbers(&[units.len()]), text.as_bytes(), b"\0"].concat(),
        false => (-(units.len() as i32))
            .to_le_bytes()
            .into_iter()
            .chain(units.into_iter().flat_map(u16::to_le_bytes))
            .collect(),
    }
}

impl Package<'_> {
    fn summary(&self, [names, imports, soft, registry, end]: [usize; 5]) -> Vec<u8> {
        let (legacy, ue4, ue5) = self.versions;
        let when = |condition: bool, bytes: Vec<u8>| if condition { bytes } else { Vec::new() };
        let zeros = |condition, length| when(condition, vec![0; length]);
        let size = numbers(&[end]);
        [
            numbers(&[0x9E2A_83C1, legacy as usize, 864, ue4 as usize]),
            when(legacy <= -8, numbers(&[ue5 as usize])),
            zeros(true, 4),
            when(ue5 >= 1016, [vec![0; 20], size.clone()].concat()),
            zeros(true, 4),
            when(ue5 < 1016, size),
            string("None"),
            numbers(&[self.flags as usize, self.hard.len() + self.soft.len(), names]),
            zeros(ue5 >= 1008, 8),
            zeros(ue4 >= 516 && self.flags == 0, 4),
            numbers(&[0, 0, 0, soft, self.hard.len(), imports]),
            zeros(ue5 >= 1015, 20),
            numbers(&[0, self.soft.len(), soft]),
            zeros(ue4 >= 510, 4),
            zeros(true, 4),
            zeros(ue5 >= 1018, 8),
            zeros(ue5 < 1016, 16),
            zeros(ue4 >= 518 && self.flags == 0, 16),
            zeros(true, 4 + 2 * 14 + 16),
            numbers(&[registry, end, 0]),
        ]
        .concat()
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (_, ue4, ue5) = self.versions;
        let all: Vec<&str> = self
            .hard
            .iter()
            .chain(self.soft)
            .map(|name| name.trim_start_matches('~'))
            .collect();
        // The engine stores `Wall_2` as `Wall` and the number 3.
        let split = |name: &'_ str| {
            name.rsplit_once('_')
                .and_then(|(stem, number)| Some((stem.len(), number.parse::<usize>().ok()? + 1)))
                .unwrap_or((name.len(), 0))
        };
        let name = |index: usize| numbers(&[index, split(all[index]).1]);
        let names: Vec<u8> = all
            .iter()
            .flat_map(|name| [string(&name[..split(name).0]), vec![0; 4]].concat())
            .collect();
        let extra = if ue4 >= 520 { 8 } else { 0 } + if ue5 >= 1003 { 4 } else { 0 };
        let imports: Vec<u8> = (0..self.hard.len())
            .flat_map(|index| [vec![0; 20], name(index), vec![0; extra]].concat())
            .collect();
        let soft: Vec<u8> = (self.hard.len()..all.len())
            .flat_map(|index| {
                if ue4 >= 514 {
                    name(index)
                } else {
                    string(&format!("{}.Object", all[index]))
                }
            })
            .collect();
        let bits = |names: &[&str]| {
            numbers(
                &[
                    names.len(),
                    names
                        .iter()
                        .rev()
                        .fold(0, |bits, name| bits << 1 | usize::from(!name.starts_with('~'))),
                ][..names.len().min(1) + 1],
            )
        };
        let objects = [
            numbers(&[1]),
            string(self.object.0),
            string(self.object.1),
            numbers(&[0]),
        ]
        .concat();
        let names_at = self.summary([0; 5]).len();
        let (imports_at, soft_at) = (names_at + names.len(), names_at + names.len() + imports.len());
        let registry_at = soft_at + soft.len();
        let registry = if ue4 >= 521 {
            [
                numbers(&[registry_at + 8 + objects.len(), 0]),
                objects,
                bits(self.hard),
                bits(self.soft),
            ]
            .concat()
        } else {
            objects
        };
        [
            self.summary([names_at, imports_at, soft_at, registry_at, registry_at + registry.len()]),
            names,
            imports,
            soft,
            registry,
        ]
        .concat()
    }
}

impl Repo {
    fn package(&self, path: &str, hard: &[&str]) -> &Self {
        self.put(&format!("Content/{path}"), Package { hard, ..NEWEST }.bytes())
    }

    pub fn object(&self, path: &str, class: &str, hard: &[&str]) -> &Self {
        self.put(
            &format!("Content/{path}"),
            Package {
                hard,
                object: ("Main", class),
                ..NEWEST
            }
            .bytes(),
        )
    }
}

pub fn game() -> Repo {
    let repo = Repo::new();
    repo.put("Game.uproject", "{}")
        .put("Config/DefaultEngine.ini", "[Maps]\r\nGameDefaultMap=/Game/Map.Map\r\n")
        .package("Map.umap", &[])
        .commit();
    repo
}

#[test]
fn every_version_gives_its_hard_and_soft_references() {
    let repo = game();
    repo.package("Wall_2.uasset", &[])
        .package("Tür.uasset", &[])
        .put("Plugins/x/Kit.uplugin", "{}")
        .put("Plugins/x/Content/Soft.uasset", NEWEST.bytes());
    for versions in [
        (-7, 508, 0),
        (-7, 516, 0),
        (-7, 522, 0),
        (-8, 522, 1004),
        (-8, 522, 1012),
        (-9, 522, 1017),
        (-9, 522, 1018),
        (-9, 522, 1020),
    ] {
        let package = Package {
            versions,
            hard: &["/Script/Engine", "/Niagara/X", "/game/wall_2", "/Game/Tür"],
            soft: &["/Kit/Soft"],
            ..NEWEST
        };
        repo.put("Content/Map.umap", package.bytes()).finds(&[]);
        assert_eq!(
            repo.references("Content/Map.umap"),
            [
                "Content/Tür.uasset hard",
                "Content/Wall_2.uasset hard",
                "Plugins/x/Content/Soft.uasset soft"
            ]
        );
    }
    repo.commit().remove("Content/Wall_2.uasset Plugins");
    repo.finds(&[
        "unstable-cleanup Content/Map.umap>Content/Wall_2.uasset",
        "unstable-cleanup Content/Map.umap>Plugins/x/Content/Soft.uasset",
    ]);
}

#[test]
fn what_cannot_be_read_is_never_a_package_without_references() {
    let (repo, whole) = (
        game(),
        Package {
            hard: &["/Game/Map"],
            ..NEWEST
        },
    );
    let mut future = Package {
        versions: (-9, 522, 1030),
        ..whole
    }
    .bytes();
    future.splice(60..60, [0xFF; 12]);
    repo.put("Content/Future.uasset", future)
        .put(
            "Content/Cooked.uasset",
            Package {
                flags: 0x8000_0000,
                ..whole
            }
            .bytes(),
        )
        .put("Content/Cut.uasset", &whole.bytes()[..250]);
    repo.finds(&[
        "malformed Content/Cut.uasset>",
        "unread Content/Cooked.uasset>",
        "unread Content/Future.uasset>",
    ])
    .gate()
    .says("-9/522/1030")
    .says("it is cooked");
}

#[test]
fn a_loop_blocks_unless_the_engine_makes_it() {
    let repo = game();
    repo.package("A.uasset", &["/Game/B"])
        .package("B.uasset", &["~/Game/A"]);
    for (name, other) in [("Class", "/Game/Mix"), ("Mix", "/Game/Class")] {
        repo.put(
            &format!("Content/{name}.uasset"),
            Package {
                object: (name, &format!("/Script/Engine.Sound{name}")),
                hard: &[other],
                ..NEWEST
            }
            .bytes(),
        );
    }
    repo.finds(&[])
        .package("B.uasset", &["/Game/A"])
        .gate()
        .exits(1)
        .says("error[cycle]")
        .says("It ties together");
    repo.commit()
        .remove("Content/B.uasset")
        .package("b.uasset", &["/Game/A", "/Game/Map", "/Game/Mix"])
        .finds(&[]);
}

#[test]
fn ignored_and_editor_only_targets_only_warn() {
    let repo = game();
    repo.put(".gitignore", "*_BuiltData.uasset").put(
        "Content/Map.umap",
        Package {
            hard: &["/Game/Map_BuiltData"],
            soft: &["~/Game/Preview", "/Game/Gone"],
            ..NEWEST
        }
        .bytes(),
    );
    repo.finds(&[
        "dangling Content/Map.umap>/Game/Gone",
        "stale-reference Content/Map.umap>/Game/Preview",
        "unknown-target Content/Map.umap>/Game/Map_BuiltData",
    ]);
}

#[test]
fn external_actors_scanned_folders_and_code_keep_assets() {
    let (repo, actor) = (game(), "__ExternalActors__/Map/0/AB/ID.uasset");
    repo.package(actor, &["/Game/Map", "/Game/Rock"])
        .package("Rock.uasset", &[])
        .package("Items/BP.uasset", &[])
        .package("Pawn.uasset", &[])
        .package("Spare.uasset", &[]);
    repo.put(
        "Config/DefaultGame.ini",
        "+PrimaryAssetTypesToScan=(PrimaryAssetType=\"Item\",Directories=((Path=\"/Game/Items\")))\n;Old=/Game/Spare",
    );
    repo.put("Source/A.cpp", "static ConstructorHelpers::FClassFinder<APawn> P(TEXT(\"/Game/Pawn\")); UE_LOG(L, TEXT(\"/Game/Old\")); // \"/Game/Spare\"");
    assert_eq!(repo.finds(&[]).unreached(), ["Content/Spare.uasset"]);
    // A comment is no reference, and still holds back what it names.
    assert_eq!(repo.possible(), ["Content/Spare.uasset"]);
    repo.commit()
        .remove(&format!("Content/{actor} Content/Pawn.uasset"))
        .finds(&["unstable-cleanup Source/A.cpp>Content/Pawn.uasset"]);
}

#[test]
fn redirectors_and_redirects_carry_a_move() {
    let repo = game();
    repo.package("Map.umap", &["/Game/Old", "/Game/Was/X"])
        .package("New.uasset", &[])
        .package("Now/X.uasset", &[]);
    for name in ["Old", "Older"] {
        repo.put(
            &format!("Content/{name}.uasset"),
            Package {
                object: (name, "ObjectRedirector"),
                hard: &["/Game/New"],
                ..NEWEST
            }
            .bytes(),
        );
    }
    repo.put(
        "Config/DefaultEngine.ini",
        "GameDefaultMap=/Game/Map\n[CoreRedirects]\n+PackageRedirects=(OldName=\"/Game/Was/\",NewName=\"/Game/Now/\",MatchSubstring=true)",
    );
    repo.finds(&[])
        .run("unused")
        .says("Content/Older.uasset  (a redirector that nothing needs)")
        .says("1 unreachable asset");
}

#[test]
fn the_config_lives_in_the_projects_own_folder() {
    let repo = game();
    repo.run("init --no-hooks").exits(0).says("Config/graph.json");
    repo.put("Config/graph.json", r#"{"roots": ["nothing"]}"#)
        .finds(&["missing-root Config/graph.json>nothing"]);
}

#[test]
fn a_map_is_guarded_under_its_bare_name() {
    for (path, text) in [
        ("Config/DefaultGame.ini", "ServerDefaultMap=Arena?listen"),
        (
            "Config/DefaultGame.ini",
            "+MapsToCook=(FilePath=\"Content/Maps/Arena.umap\")",
        ),
        (
            "Source/A.cpp",
            "UGameplayStatics::OpenLevel(this, FName(TEXT(\"arena\")));",
        ),
        ("Source/A.cpp", "World->ServerTravel(\"/Game/Maps/Arena?listen\");"),
    ] {
        let repo = game();
        repo.put(path, text)
            .finds(&[])
            .package("Maps/Arena.umap", &[])
            .commit()
            .remove("Content/Maps");
        repo.finds(&[&format!("unstable-cleanup {path}>Content/Maps/Arena.umap")]);
    }
}

#[test]
fn scripts_relative_folders_and_package_names_in_the_config_keep_packages() {
    let repo = game();
    for name in ["UI/A", "Fx/B", "Fx/C", "Props/D", "E", "Spare"] {
        repo.package(&format!("{name}.uasset"), &[]);
    }
    repo.put("Config/DefaultGame.ini", "+DirectoriesToAlwaysCook=(Path=\"UI\")");
    repo.put("Content/Script/a.lua", "load('/Game/Fx/B.B')")
        .put("Content/Data/a.json", r#"{"fx": "/Game/Fx/C"}"#);
    repo.put("Config/graph.json", r#"{"roots": ["/Game/Props/**", "/Game/E.E"]}"#)
        .finds(&[]);
    assert_eq!(repo.unreached(), ["Content/Spare.uasset"]);
}

#[test]
fn code_under_if_0_is_a_comment() {
    let load = |name| format!("LoadObject<UObject>(nullptr, TEXT(\"/Game/{name}\"));");
    let code = format!(
        "#if 0 // old\n#ifdef A\n#endif\n{}\n#else\n{}\n#endif\n",
        load("Old"),
        load("New")
    );
    game()
        .put("Source/A.cpp", code)
        .finds(&["dangling Source/A.cpp>/Game/New"]);
}

#[test]
fn a_plugins_content_cannot_stay_without_its_descriptor() {
    let repo = game();
    repo.put("Plugins/P/P.uplugin", "{}")
        .put("Plugins/P/Content/A.uasset", NEWEST.bytes())
        .commit();
    repo.remove("Plugins/P/P.uplugin")
        .finds(&["missing-root Plugins/P/Content/A.uasset>Plugins/P/"]);
    repo.remove("Plugins").finds(&[]);
}

#[test]
fn an_old_rigs_missing_preview_only_warns() {
    let old = |class| {
        Package {
            versions: (-7, 517, 0),
            object: ("Main", class),
            soft: &["/Game/Gone"],
            ..NEWEST
        }
        .bytes()
    };
    let new = Package {
        object: ("Main", "Skeleton"),
        soft: &["/Game/Gone"],
        ..NEWEST
    }
    .bytes();
    let repo = game();
    repo.put("Content/Rig.uasset", old("Skeleton"))
        .put("Content/Door.uasset", old("Blueprint"))
        .put("Content/New.uasset", new);
    repo.finds(&[
        "dangling Content/Door.uasset>/Game/Gone",
        "dangling Content/New.uasset>/Game/Gone",
        "stale-reference Content/Rig.uasset>/Game/Gone",
    ]);
}
