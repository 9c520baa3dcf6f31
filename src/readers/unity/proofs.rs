//! Proofs that a reference is never used. The editor keeps a material's textures when its shader changes, and an
//! object's values when its script does.

use bstr::ByteSlice;

use super::classify::Flags;
use super::metas::flags;
use super::{Tag, guids};
use crate::graph::{AssetId, Excuse, Space};
use crate::readers::linker::{Linker, Origin};
use crate::store::{Fact, Facts, Name, hash_of};
use crate::text::{first_word, last_word};

/// Scripts by their file's name, which the editor requires to be their class's.
pub const CLASS: Space = Space(9);
const LONGEST_LINEAGE: usize = 16;

fn field_hash(field: &[u8]) -> [u8; 4] {
    (hash_of(field) as u32).to_be_bytes()
}

/// Each class with its base, and every word that could be a field. Counting too much only withholds a proof.
pub fn add_fields(source: &[u8], facts: &mut Facts) {
    let mut has_base = false;
    for at in source.find_iter("class ") {
        let head = source[at + "class ".len()..source.len().min(at + 300)].split_str("{").next().unwrap_or_default();
        if let Some((_, bases)) = head.split_once_str(":").filter(|_| !source[..at].ends_with(b"partial ")) {
            let base = bases.trim_ascii_start().split(|byte| b",< \r\n".contains(byte)).next().unwrap_or_default();
            facts.add(
                Tag::Class,
                0,
                first_word(head.trim_ascii_start()),
                base.strip_prefix(b"UnityEngine.").unwrap_or(base),
            );
            has_base = true;
        }
    }
    if has_base {
        // The quote catches `[FormerlySerializedAs("old")]`.
        let ends = memchr::memchr3_iter(b';', b'=', b',', source).chain(memchr::memchr2_iter(b'{', b'"', source));
        let words = ends.map(|end| last_word(source[..end].trim_ascii_end())).filter(|word| !word.is_empty());
        let mut fields: Vec<u32> = words.map(|word| u32::from_be_bytes(field_hash(word))).collect();
        fields.sort_unstable();
        fields.dedup();
        facts.add(Tag::Fields, 0, &fields.iter().flat_map(|field| field.to_be_bytes()).collect::<Vec<u8>>(), b"");
    }
}

/// `None` if some of them may be missing.
fn whole_facts<'a>(linker: &Linker<'a>, asset: AssetId) -> Option<&'a [Fact]> {
    let file = linker.graph.asset(asset).site.file;
    (!linker.is_unsure(file)).then(|| linker.facts(file))
}

/// `place` is a script's GUID, then a field's name. The script and all its bases must be in the repository.
pub fn field_is_gone(linker: &Linker, origin: Origin, place: Name) -> Option<Excuse> {
    let (guid, field) = linker.text(place).split_at_checked(guids::LENGTH).filter(|(_, field)| !field.is_empty())?;
    let mut script = linker.resolve(Space::IDENTITY.of(linker.find(guid)), origin)?;
    for _ in 0..LONGEST_LINEAGE {
        let facts = whole_facts(linker, script)?;
        let class = crate::paths::stem(linker.graph.id(script));
        let base = facts.iter().find(|fact| fact.is(Tag::Class) && linker.text(fact.name) == class)?.extra;
        let fields = linker.text(facts.iter().find(|fact| fact.is(Tag::Fields))?.name);
        fields.as_chunks().0.binary_search(&field_hash(field)).err()?;
        if matches!(&**linker.text(base), b"MonoBehaviour" | b"ScriptableObject") {
            return Some(Excuse::Stale("the script no longer has that field"));
        }
        // Unity's own packages name their fields so, and the base may be theirs whatever else has its name.
        if field.starts_with(b"m_") {
            return None;
        }
        let mut namesakes = linker.graph.definitions.owners(CLASS.of(base));
        script = namesakes.next().filter(|_| namesakes.next().is_none())?;
    }
    None
}

/// The classes of the scripts that an asset's objects have, and their bases.
pub fn classes_of(linker: &Linker, origin: Origin) -> Vec<Name> {
    let facts_of = |script: AssetId| linker.facts(linker.graph.asset(script).site.file);
    let scripts = linker.facts(origin.site.file).iter().filter(|fact| fact.is(Tag::Script));
    let scripts = scripts.filter_map(|fact| linker.resolve(Space::IDENTITY.of(fact.name), origin));
    let mut classes: Vec<Name> =
        scripts.map(|script| linker.find(crate::paths::stem(linker.graph.id(script)))).collect();
    classes.sort_unstable_by_key(|class| class.0);
    classes.dedup();
    let mut next = 0;
    while let Some(&class) = classes.get(next) {
        next += 1;
        for fact in linker.graph.definitions.owners(CLASS.of(class)).flat_map(facts_of) {
            if fact.is(Tag::Class) && fact.name == class {
                let base = linker.find(last_word(linker.text(fact.extra)));
                classes.extend(Some(base).filter(|base| !classes.contains(base)));
            }
        }
    }
    classes
}

pub fn slot_is_gone(linker: &Linker, material: Origin, slot: Name) -> Option<Excuse> {
    let shader = linker.facts(material.site.file).iter().find(|fact| fact.is(Tag::Shader))?;
    let shader = linker.resolve(Space::IDENTITY.of(shader.name), material)?;
    let kind = flags(linker, linker.graph.asset(shader).site.file);
    // A graph's target adds these, and old graphs derive names that they do not write down.
    let is_implied = ["_MainTex", "unity_", "Texture2D_", "Texture3D_", "Texture2DArray_", "Cubemap_"]
        .iter()
        .any(|start| linker.text(slot).starts_with_str(start));
    let lists_slots = kind.contains(Flags::SHADER_LAB) || kind.contains(Flags::SHADER_GRAPH) && !is_implied;
    let is_declared = whole_facts(linker, shader)?.iter().any(|fact| fact.is(Tag::ShaderProperty) && fact.name == slot);
    (slot.is_some() && lists_slots && !is_declared)
        .then_some(Excuse::Stale("the material's shader has no such texture slot"))
}
