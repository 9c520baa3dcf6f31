//! `LoadScene`, which finds a scene by its name among those that go into a build.

use bstr::ByteSlice;

use super::Tag;
use crate::graph::{AssetId, Kind, Space, Strength};
use crate::paths;
use crate::readers::code::Literal;
use crate::readers::linker::{Linker, Origin};
use crate::store::{Facts, Name};

pub const CALL: &str = "LoadScene";

const SHIPPED: Space = Space(16);
const ANY: Space = Space(17);

static LOAD: Kind = Kind::new("scene-name", Strength::Mention);
static NAMESAKE: Kind = Kind::new("scene-search", Strength::Guess);

fn name_of(path: &[u8]) -> Vec<u8> {
    let name = paths::file_name(path);
    name.strip_suffix(b".unity").unwrap_or(name).to_lowercase()
}

pub fn add_load(literal: &Literal, facts: &mut Facts) {
    // What Addressables takes is an address.
    if literal.is_loaded_by(CALL) && !literal.callee().contains_str("Addressables") {
        facts.add(Tag::SceneByName, literal.line, &name_of(literal.text), b"");
    }
}

pub fn define(linker: &mut Linker, scene: AssetId) {
    linker.define(ANY.of(linker.find(&name_of(linker.graph.id(scene)))), scene);
}

/// Notes that an asset, which need not be a scene, goes into a build.
pub fn ship(linker: &mut Linker, asset: AssetId) {
    if linker.graph.id(asset).ends_with(b".unity") {
        linker.define(SHIPPED.of(linker.find(&name_of(linker.graph.id(asset)))), asset);
    }
}

pub fn follow(linker: &mut Linker, origin: Origin, name: Name) {
    let unlisted = linker.owners_in_sight(ANY.of(name), origin);
    if unlisted.is_empty() || !linker.owners_in_sight(SHIPPED.of(name), origin).is_empty() {
        linker.refer_to_all(origin, SHIPPED.of(name), &LOAD);
    } else {
        // A build script may ship a scene that no list has.
        linker.guess_all(origin, unlisted, &NAMESAKE, name);
    }
}
