//! The roots and links that people write down, which can name any engine's assets.

use bstr::ByteSlice;
use foldhash::HashSet;

use super::Tag;
use crate::config::{Patterns, Rule, is_glob};
use crate::graph::{AssetId, Fault, Kind, NONE, Site, Space, Strength, Traits};
use crate::readers::ENGINES;
use crate::readers::linker::{Linker, Origin};
use crate::store::{Fact, FileId, Name, Role};
use crate::{paths, text};

static LINK: Kind = Kind::new("link", Strength::Soft);

pub fn apply(linker: &mut Linker, files: &[FileId]) {
    let mut named_roots = HashSet::default();
    for &file in files {
        for fact in linker.facts(file) {
            let site = Site { file, line: fact.line };
            if fact.is(Tag::Link) {
                add_link(linker, site, fact);
            } else if fact.is(Tag::Root) {
                for root in select(linker, site, fact.name, "root") {
                    linker.note_start(root);
                    linker.traits(root).insert(Traits::ROOT);
                    linker.traits(root).remove(Traits::INCIDENTAL);
                    let is_literal = linker.graph.asset(root).id == fact.name;
                    linker.graph.repeated_roots += usize::from(is_literal && !named_roots.insert(root));
                }
            }
        }
    }
}

fn add_link(linker: &mut Linker, site: Site, fact: &Fact) {
    // The loader may be code that no reader knows. Nothing can prove such a file unused.
    if linker.graph.named(linker.text(fact.name)).is_empty()
        && let Ok(pattern) = Patterns::new([linker.text(fact.name).to_str_lossy()])
    {
        for file in 0..linker.graph.inventory.files.len() as FileId {
            if linker.origin(file).is_none() && pattern.matches(linker.graph.path(file)) {
                linker.add_file(file, Traits::ROOT | Traits::KEPT);
            }
        }
    }
    let loaders = select(linker, site, fact.name, "link's `from`");
    let is_literal = !is_glob(linker.text(fact.extra));
    let targets =
        if is_literal { by_name(linker, fact.extra) } else { select(linker, site, fact.extra, "link's `to`") };
    for origin in loaders.into_iter().map(|asset| Origin { asset, site }) {
        linker.traits(origin.asset).remove(Traits::INCIDENTAL);
        if is_literal && targets.is_empty() {
            linker.miss(origin.wanting(&LINK, Space::ID.of(fact.extra)));
        }
        linker.guess_all(origin, targets.clone(), &LINK, Name::NONE);
    }
}

/// The assets with this id, name or path, or those in the folder at this path.
fn by_name(linker: &Linker, name: Name) -> Vec<AssetId> {
    let path = paths::typed(b"", linker.text(name));
    let mut assets = linker.graph.named(linker.text(name));
    if assets.is_empty() {
        assets.extend(linker.graph.with_id(&path));
    }
    if !path.is_empty() && assets.iter().all(|asset| !linker.graph.asset(*asset).traits.contains(Traits::DECLARED)) {
        assets.extend(linker.beneath(&path).into_iter().filter(|asset| linker.graph.asset(*asset).is_listed()));
    }
    if assets.is_empty() { by_engine_name(linker, linker.text(name)) } else { assets }
}

/// The assets that an engine knows by this name, in this folder or by this glob, such as `/Game/Maps/**`.
fn by_engine_name(linker: &Linker, written: &[u8]) -> Vec<AssetId> {
    let graph = &linker.graph;
    let Some(name) = ENGINES.iter().find_map(|reader| reader.spelling(written)) else { return Vec::new() };
    let (exact, text) = (graph.named(&name), name.to_string());
    let glob = if is_glob(&name) { Patterns::new([text]) } else { Patterns::with_contents(&[text]) };
    let Some(glob) = glob.ok().filter(|_| exact.is_empty()) else { return exact };
    let alias =
        |asset| graph.text(graph.file(graph.asset(asset).site.file).alias).trim_start_with(|start| start == '/');
    graph.asset_ids().filter(|asset| glob.matches(alias(*asset)) && graph.asset(*asset).is_listed()).collect()
}

/// The assets that an id or a glob names. Naming none is a finding.
fn select(linker: &mut Linker, site: Site, name: Name, role: &str) -> Vec<AssetId> {
    let written = linker.text(name);
    let mut assets = by_name(linker, name);
    let config_path = linker.graph.path(site.file);
    if assets.is_empty() && is_glob(written) {
        match Patterns::new([written.to_str_lossy()]) {
            Ok(glob) => assets.extend(linker.graph.asset_ids().filter(|asset| glob.matches(linker.graph.id(*asset)))),
            Err(error) => linker.graph.obstacles.push(format!("{config_path}, line {}: {error}", site.line)),
        }
    }
    // A manifest that cannot be read is a finding already, and may declare it.
    let mut files = linker.graph.inventory.files.iter();
    if assets.is_empty()
        && !files.any(|file| file.role.contains(Role::MANIFEST) && linker.graph.store.damage(file).is_some())
    {
        // Brackets alone are more often part of a name than a glob.
        let is_literal_root = role == "root" && written.find_byteset("*?{").is_none();
        let graph = &linker.graph;
        let ids = graph.asset_ids().filter_map(|asset| graph.id(asset).to_str().ok());
        // Each search reads every id, so only the first few are made.
        let near = (graph.faults.len() < 20).then(|| text::nearest(&written.to_str_lossy(), ids)).flatten();
        let advice = match near {
            Some(near) => format!("Did you mean {near}?"),
            None => format!("Correct it in {config_path}, remove it there, or bring the asset back."),
        };
        let rule = if is_literal_root { Rule::MissingRoot } else { Rule::StaleReference };
        let message = format!("the {role} {written} names no asset");
        linker.fault(Fault { to: name, blurs_reach: true, ..Fault::new(rule, NONE, site, message, advice) });
    }
    assets
}
