//! What Unreal and its plug-ins find by name, type or place.

use bstr::ByteSlice;

use super::Tag;
use crate::graph::{AssetId, Graph};
use crate::readers::{Conventions, IdSpelling};
use crate::store::Fact;
use crate::text::last_word;

pub static CONVENTIONS: Conventions = Conventions {
    why_kept,
    id_spellings: |package| vec![IdSpelling::Word(package.into())],
    loaded_by_stem: &["uasset", "umap"],
    labels: &[],
    mount: |project| (&project.notes[0], "Content/"),
    caches: &["Saved", "Intermediate", "DerivedDataCache", ".vs"],
    needs_start: |_| true,
    no_start: ("names no default map", "Choose one under Maps & Modes in the project settings"),
    hiding_file: None,
    export_settings: None,
};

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

fn why_kept(graph: &Graph, asset: AssetId) -> Option<&'static str> {
    let file = graph.file(graph.asset(asset).site.file);
    let is_listed = |list: &[&str], name: &[u8]| list.iter().any(|listed| listed.as_bytes() == name);

    let mut folders = crate::paths::folder(graph.text(file.alias)).split_str("/");
    if folders.nth(2).is_some_and(|folder| is_listed(STAGED_FOLDERS, folder)) {
        return Some("in a folder that packaging reads by its name");
    }

    let is_plain = |object: &Fact| {
        let class = graph.text(object.name);
        is_listed(CONTENT_CLASSES, class)
            || is_listed(BLUEPRINT_CLASSES, class) && is_listed(PLAIN_PARENTS, graph.text(object.extra))
    };
    let objects = graph.store.facts(file.record).iter().filter(|fact| fact.is(Tag::Class));
    let mut objects = objects.filter(|object| !graph.text(object.name).ends_with(b"GeneratedClass")).peekable();

    let is_content = objects.peek().is_some() && objects.all(is_plain);
    (!is_content).then_some("of a class that the engine or a plug-in may find by its type")
}
