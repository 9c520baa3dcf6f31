//! What Unreal and its plug-ins find by name, type or place.

use bstr::ByteSlice;

use super::facts::{Fact, Use};
use crate::graph::{AssetId, Table};
use crate::readers::conventions::is_among;
use crate::readers::{Conventions, IdSpelling};
use crate::text::last_word;

pub static CONVENTIONS: Conventions = Conventions {
    why_kept,
    id_spellings: |package| vec![IdSpelling::Word(package.into())],
    loaded_by_stem: &["uasset", "umap"],
    labels: &[],
    mount: |project| (&project.notes[0], "Content/"),
    caches: &["Saved", "Intermediate", "DerivedDataCache", ".vs"],
    needs_start: |_| true,
    no_start: (
        "names no default map",
        "Choose one under Maps & Modes in the project settings",
    ),
    hiding_file: None,
    export_settings: None,
};

/// The keys of ini files whose values the engine loads, each under the class that declares it.
pub const LOADED_SETTINGS: &[(&str, Use)] = &[
    // UGameMapsSettings.
    ("GameDefaultMap", Use::Load),
    ("ServerDefaultMap", Use::Load),
    ("TransitionMap", Use::Load),
    ("GlobalDefaultGameMode", Use::Load),
    ("GlobalDefaultServerGameMode", Use::Load),
    ("GameInstanceClass", Use::Load),
    // UProjectPackagingSettings.
    ("MapsToCook", Use::Load),
    ("DirectoriesToAlwaysCook", Use::Folder),
    // UAbilitySystemGlobals, which scans all of `/Game` where the key is absent.
    ("GameplayCueNotifyPaths", Use::Folder),
];

/// World Partition keeps a map's actors in `__ExternalActors__` and its other objects in `__ExternalObjects__`.
pub const EXTERNAL_FOLDERS: &str = "__External";

/// Asset localisation puts a copy for each culture under `L10N`.
pub const LOCALISED_FOLDER: &str = "/l10n/";

pub const LABEL_CLASS: &[u8] = b"PrimaryAssetLabel";

/// Textures, sounds, fonts, models, materials, animation and effects, and the stubs that a move leaves.
const CONTENT_CLASSES: &[&str] = &[
    "Texture2D",
    "TextureCube",
    "Texture2DArray",
    "VolumeTexture",
    "TextureLightProfile",
    "TextureRenderTarget2D",
    "TextureRenderTargetCube",
    "PaperSprite",
    "PaperFlipbook",
    "SoundWave",
    "SoundCue",
    "SoundAttenuation",
    "SoundConcurrency",
    "MetaSoundSource",
    "Font",
    "FontFace",
    "StaticMesh",
    "SkeletalMesh",
    "Skeleton",
    "PhysicsAsset",
    "Material",
    "MaterialInstanceConstant",
    "MaterialFunction",
    "PhysicalMaterial",
    "AnimSequence",
    "AnimMontage",
    "AnimComposite",
    "BlendSpace",
    "BlendSpace1D",
    "AimOffsetBlendSpace",
    "AimOffsetBlendSpace1D",
    "PoseAsset",
    "ParticleSystem",
    "NiagaraSystem",
    "CurveFloat",
    "CurveVector",
    "CurveLinearColor",
    "MapBuildDataRegistry",
    "ObjectRedirector",
];

/// A Blueprint holds one of these, and the class that is generated from it.
const BLUEPRINT_CLASSES: &[&str] = &["Blueprint", "WidgetBlueprint", "AnimBlueprint"];

/// The engine's classes whose Blueprints nothing collects. A gameplay cue, or a game's own class, is not among them.
const PLAIN_PARENTS: &[&str] = &[
    "Actor",
    "StaticMeshActor",
    "Pawn",
    "Character",
    "ActorComponent",
    "SceneComponent",
    "UserWidget",
    "AnimInstance",
];

/// Folders of `Content/` that packaging reads by their names.
const STAGED_FOLDERS: &[&str] = &["splash", "movies", "slate", "localization"];

/// `Class'/Script/Engine.Actor'`, `/Script/Engine.Actor` and `Actor` are all `Actor`.
pub fn short_class(class: &[u8]) -> &[u8] {
    last_word(class.trim_end_with(|end| end == '\'' || end == '"'))
}

/// Whether a scan for this class can be narrowed to it. What else it may find is of no class that is ever removed.
pub fn is_scanned_exactly(class: &[u8]) -> bool {
    [LABEL_CLASS, b"World", b"GameFeatureData"].contains(&class)
}

fn why_kept(table: &Table, asset: AssetId) -> Option<&'static str> {
    let file = table.file(table.asset(asset).site.file);

    let mut folders = crate::paths::folder(table.text(file.alias)).split_str("/");
    if folders.nth(2).is_some_and(|folder| is_among(STAGED_FOLDERS, folder)) {
        return Some("in a folder that packaging reads by its name");
    }

    let is_plain = |(class, parent): (&[u8], &[u8])| {
        is_among(CONTENT_CLASSES, class) || is_among(BLUEPRINT_CLASSES, class) && is_among(PLAIN_PARENTS, parent)
    };
    let objects = table.facts_of(asset).filter_map(|fact| match fact {
        Fact::Class { class, parent } => Some((table.text(class).as_bytes(), table.text(parent).as_bytes())),
        _ => None,
    });
    let mut objects = objects
        .filter(|(class, _)| !class.ends_with(b"GeneratedClass"))
        .peekable();

    let is_content = objects.peek().is_some() && objects.all(is_plain);
    (!is_content).then_some("of a class that the engine or a plug-in may find by its type")
}
