//! Proofs that a reference is never used. The editor keeps a material's textures when its shader changes, and an
//! object's values when its script does.

use bstr::ByteSlice;

use super::CLASS;
use crate::graph::{Absence, AssetId, Origin, Space, Table};
use crate::paths;
use crate::readers::unity::facts::{Fact, Field};
use crate::readers::unity::file_kinds::Flags;
use crate::readers::unity::guids;
use crate::readers::unity::script_fields::field_hash;
use crate::store::Name;

const LONGEST_LINEAGE: usize = 16;

/// `None` if some of them may be missing.
fn whole_facts(table: &Table, asset: AssetId) -> Option<impl Iterator<Item = Fact> + Clone> {
    (!table.is_unsure(table.asset(asset).site.file)).then(|| table.facts_of(asset))
}

/// `detail` is a script's GUID, then a field's name. The script and all its bases must be in the repository.
pub fn field_is_gone(table: &Table, origin: Origin, detail: Name) -> Option<Absence> {
    let (guid, field) = table
        .text(detail)
        .split_at_checked(guids::LENGTH)
        .filter(|(_, field)| !field.is_empty())?;
    let mut script = table.target(Space::IDENTITY.of(table.find(guid)), origin)?;

    for _ in 0..LONGEST_LINEAGE {
        // The editor requires a script to be named after its class.
        let (mut facts, class) = (whole_facts(table, script)?, paths::stem(table.id(script)));
        let base = facts.clone().find_map(|fact| match fact {
            Fact::Class { name, base } if table.text(name) == class => Some(base),
            _ => None,
        })?;
        let fields = facts.find_map(|fact| {
            if let Fact::Fields { hashes } = fact {
                Some(hashes)
            } else {
                None
            }
        })?;
        table
            .text(fields)
            .as_chunks()
            .0
            .binary_search(&field_hash(field))
            .err()?;

        if matches!(&**table.text(base), b"MonoBehaviour" | b"ScriptableObject") {
            return Some(Absence::Stale("the script no longer has that field"));
        }
        // Unity's own packages name their fields so, and the base may be theirs whatever else has its name.
        if field.starts_with(b"m_") {
            return None;
        }
        let mut namesakes = table.definitions.owners(CLASS.of(base));
        script = namesakes.next().filter(|_| namesakes.next().is_none())?;
    }
    None
}

pub fn slot_is_gone(table: &Table, material: Origin, slot: Name) -> Option<Absence> {
    let shader = table.facts(material.site.file).find_map(|fact| match fact {
        Fact::Reference {
            field: Field::Shader,
            guid,
            ..
        } => Some(guid),
        _ => None,
    })?;
    let shader = table.target(Space::IDENTITY.of(shader), material)?;

    // A graph's target adds these, and old graphs derive names that they do not write down.
    let implied = [
        "_MainTex",
        "unity_",
        "Texture2D_",
        "Texture3D_",
        "Texture2DArray_",
        "Cubemap_",
    ];
    let is_implied = implied.iter().any(|start| table.text(slot).starts_with_str(start));
    let kind = Flags::of_asset(table, shader);
    let lists_slots = kind.contains(Flags::SHADER_LAB) || kind.contains(Flags::SHADER_GRAPH) && !is_implied;

    let is_declared = whole_facts(table, shader)?.any(|fact| fact == Fact::ShaderProperty { name: slot });
    (slot.is_some() && lists_slots && !is_declared)
        .then_some(Absence::Stale("the material's shader has no such texture slot"))
}
