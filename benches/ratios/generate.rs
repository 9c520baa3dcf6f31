//! Seeded repositories shaped like real games: deep paths, shared assets, package GUIDs, some dead assets and a few
//! scenes of several megabytes.

use std::fmt::Write as _;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use fastrand::Rng;
use serde_json::json;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Engine {
    Unity,
    Godot,
    Manifest,
}

const FOLDER_SIZE: usize = 40;
const BIG_SCENE_EVERY: usize = 10_000;

/// Of each ten assets: a scene or prefab, two materials, a script and six textures.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Scene,
    Material,
    Script,
    Texture,
}

fn kind(asset: usize) -> Kind {
    match asset % 10 {
        0 => Kind::Scene,
        1 | 2 => Kind::Material,
        3 => Kind::Script,
        _ => Kind::Texture,
    }
}

fn folder(asset: usize) -> String {
    let group = asset / FOLDER_SIZE;
    format!(
        "Content/Region_{:02}/Environment_{:02}/Props_{group:05}",
        group / 400,
        group / 20 % 20
    )
}

fn path(asset: usize, extensions: [&str; 4]) -> String {
    format!(
        "{}/piece_of_art_{asset:07}.{}",
        folder(asset),
        extensions[kind(asset) as usize]
    )
}

/// Scenes form a tree and share materials, so there is no loop. Each group's last texture is used by chance only.
fn targets(asset: usize, total: usize, rng: &mut Rng) -> Vec<usize> {
    let mut shared = |offset: usize| rng.usize(..total / 10) * 10 + offset;
    let mut targets = match kind(asset) {
        Kind::Scene => [
            asset * 4 + 10,
            asset * 4 + 20,
            asset * 4 + 30,
            asset * 4 + 40,
            asset + 1,
            asset + 2,
            asset + 3,
        ]
        .into_iter()
        .chain((0..18).map(|use_| shared(1 + use_ % 3)))
        .collect(),
        Kind::Material => vec![
            asset + 3,
            asset + 5,
            asset / 10 * 10 + 8,
            shared(4),
            shared(5),
            shared(6),
            shared(9),
        ],
        _ => Vec::new(),
    };
    targets.retain(|target| *target < total);
    targets
}

fn guid(seed: usize) -> String {
    format!("{:032x}", Rng::with_seed(seed as u64).u128(..))
}

fn filler(asset: usize, rng: &mut Rng, line: impl Fn(u32, f32) -> String) -> String {
    let lines = match kind(asset) {
        Kind::Scene if asset.is_multiple_of(BIG_SCENE_EVERY) => 40_000,
        Kind::Scene => 100,
        _ => 10,
    };
    (0..lines).map(|_| line(rng.u32(..), rng.f32())).collect()
}

type Emit<'e> = &'e mut dyn FnMut(&str, &str) -> Result<()>;

fn unity(total: usize, rng: &mut Rng, emit: Emit) -> Result<()> {
    let object = |seed| format!("{{fileID: 11500000, guid: {}, type: 3}}", guid(seed));
    emit("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.10f1\n")?;
    emit(
        "ProjectSettings/ProjectSettings.asset",
        &format!(
            "%YAML 1.1\n--- !u!129 &1\nPlayerSettings:\n  preloadedAssets:\n  - {}\n",
            object(0)
        ),
    )?;
    let mut folders = std::collections::HashSet::new();
    for asset in 0..total {
        let path = format!("Assets/{}", path(asset, ["prefab", "mat", "cs", "png"]));
        for (slash, _) in path.match_indices('/').skip(1) {
            if folders.insert(path[..slash].to_owned()) {
                emit(
                    &format!("{}.meta", &path[..slash]),
                    &format!(
                        "fileFormatVersion: 2\nguid: {}\nfolderAsset: yes\n",
                        guid(total + 100 + folders.len())
                    ),
                )?;
            }
        }
        let mut text = String::from("%YAML 1.1\n");
        for target in targets(asset, total, rng) {
            let (class, key) = [
                (1001, "m_SourcePrefab"),
                (23, "m_Material"),
                (114, "m_Script"),
                (21, "m_Texture"),
            ][kind(target) as usize];
            write!(
                text,
                "--- !u!{class} &{}\nObject:\n  {key}: {}\n",
                rng.u32(..),
                object(target)
            )?;
        }
        if kind(asset) == Kind::Scene {
            write!(
                text,
                "--- !u!114 &2\nMonoBehaviour:\n  m_Script: {}\n",
                object(total + rng.usize(..100))
            )?;
        }
        text += &filler(asset, rng, |id, x| {
            format!("--- !u!4 &{id}\nTransform:\n  m_LocalPosition: {{x: {x}, y: 0, z: 0}}\n")
        });
        let script = format!("public class Piece{asset} : MonoBehaviour {{ public float speed = {asset}; }}\n");
        emit(&path, [&text, &text, &script, &asset.to_string()][kind(asset) as usize])?;
        emit(
            &format!("{path}.meta"),
            &format!(
                "fileFormatVersion: 2\nguid: {}\nImporter:\n  userData: \n  assetBundleName: \n",
                guid(asset)
            ),
        )?;
    }
    Ok(())
}

fn godot(total: usize, rng: &mut Rng, emit: Emit) -> Result<()> {
    let path = |asset| path(asset, ["tscn", "tres", "gd", "png"]);
    let uid = |asset: usize| format!("uid://b{}", guid(asset)[..12].replace('9', "k"));
    emit(
        "project.godot",
        &format!(
            "config_version=5\n[application]\nrun/main_scene=\"res://{}\"\n",
            path(0)
        ),
    )?;
    for asset in 0..total {
        let (header, body) = if kind(asset) == Kind::Scene {
            ("gd_scene", "node name=\"Root\"")
        } else {
            ("gd_resource", "resource")
        };
        let (mut text, mut uses) = (format!("[{header} format=3 uid=\"{}\"]\n", uid(asset)), String::new());
        for (id, target) in targets(asset, total, rng).into_iter().enumerate() {
            writeln!(
                text,
                "[ext_resource type=\"Resource\" uid=\"{}\" path=\"res://{}\" id=\"{id}\"]",
                uid(target),
                path(target)
            )?;
            writeln!(uses, "slot_{id} = ExtResource(\"{id}\")")?;
        }
        match kind(asset) {
            Kind::Script => {
                emit(
                    &path(asset),
                    &format!(
                        "class_name Piece{asset}\nextends Node\nvar other: Piece3\nvar icon = preload(\"res://{}\")\n",
                        path(asset + 1)
                    ),
                )?;
                emit(&(path(asset) + ".uid"), &uid(asset))?;
            }
            Kind::Texture => {
                emit(&path(asset), &asset.to_string())?;
                emit(
                    &(path(asset) + ".import"),
                    &format!(
                        "[remap]\nimporter=\"texture\"\nuid=\"{}\"\n[params]\ncompress/mode=0\n",
                        uid(asset)
                    ),
                )?;
            }
            _ => emit(
                &path(asset),
                &format!(
                    "{text}[{body}]\n{uses}{}",
                    filler(asset, rng, |id, x| format!(
                        "point_{id} = Transform3D({x}, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)\n"
                    ))
                ),
            )?,
        }
    }
    Ok(())
}

fn manifest(total: usize, rng: &mut Rng, emit: Emit) -> Result<()> {
    let id = |asset: usize| format!("piece_of_art_{asset:07}");
    emit(
        "config/graph.json",
        &json!({"roots": [id(0)], "manifests": ["Content/**/*.asset.json"]}).to_string(),
    )?;
    for asset in 0..total {
        let (refs, file) = (
            targets(asset, total, rng).into_iter().map(id).collect::<Vec<_>>(),
            format!("{}.bin", id(asset)),
        );
        emit(&format!("{}/{file}", folder(asset)), &asset.to_string())?;
        emit(
            &format!("{}/{}.asset.json", folder(asset), id(asset)),
            &format!("{:#}\n", json!({"id": id(asset), "refs": refs, "files": [file]})),
        )?;
    }
    Ok(())
}

/// Makes a repository with one commit and a working tree in `folder`.
pub fn generate(folder: &Path, engine: Engine, assets: usize, seed: u64) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    crate::git(folder, &["init", "-q", "-b", "main"])?;
    let mut importer = Command::new("git")
        .current_dir(folder)
        .args(["fast-import", "--quiet", "--depth=0"])
        .stdin(Stdio::piped())
        .spawn()?;
    let mut stream = BufWriter::new(importer.stdin.take().context("no pipe to git")?);
    writeln!(
        stream,
        "commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 0"
    )?;
    let mut emit = |path: &str, content: &str| {
        Ok(writeln!(
            stream,
            "M 644 inline {path}\ndata {}\n{content}",
            content.len()
        )?)
    };
    let write: fn(usize, &mut Rng, Emit) -> Result<()> = match engine {
        Engine::Unity => unity,
        Engine::Godot => godot,
        Engine::Manifest => manifest,
    };
    write(assets.next_multiple_of(10), &mut Rng::with_seed(seed), &mut emit)?;
    drop(stream);
    ensure!(importer.wait()?.success(), "git fast-import failed");
    crate::git(folder, &["reset", "-q", "--hard"]).map(drop)
}
