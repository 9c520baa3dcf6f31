//! The roots and links that people write down, which can name any engine's assets.

use bstr::ByteSlice;

use crate::config::{Patterns, is_glob};
use crate::graph::{AssetId, Fault, FaultKind, Group, Kind, NONE, Origin, Site, Space, Strength, Traits};
use crate::linker::{Declarations, Resolver, WILDCARD, prefix_of};
use crate::readers::ENGINES;
use crate::store::{FileId, Name, Role};
use crate::{paths, text};

static LINK: Kind = Kind::new("link", Strength::Soft);

/// Each search for a near match reads every id, so a file gets only so many.
const MOST_SUGGESTIONS: usize = 20;

/// A link's loader may be code that no reader knows. Nothing can prove such a file unused.
pub fn add_unknown_loaders(declarations: &mut Declarations, loaders: &[Name]) {
    let files = (0..declarations.inventory.files.len() as FileId).filter(|_| !loaders.is_empty());
    let unknown: Vec<FileId> = files.filter(|file| declarations.origin(*file).is_none()).collect();

    for &loader in loaders {
        let written = declarations.text(loader);
        let template = &templates(written)[0];
        let (prefix, table) = (prefix_of(template), &**declarations);
        let rest = &unknown[unknown.partition_point(|file| **table.path(*file) < *prefix)..];
        let candidates = &rest[..rest.partition_point(|file| table.path(*file).starts_with(prefix))];
        if candidates.is_empty() || !table.named(written).is_empty() {
            continue;
        }

        let Ok(pattern) = Patterns::new([written.to_str_lossy()]) else {
            continue;
        };
        for &file in candidates {
            if declarations.origin(file).is_none() && pattern.matches(declarations.path(file)) {
                declarations.add_file(file, Traits::ROOT | Traits::KEPT);
            }
        }
    }
}

/// Templates that together match all that a glob does, and that an index can answer. The first has the shortest start.
fn templates(glob: &[u8]) -> Vec<Vec<u8>> {
    let template = |glob: &[u8]| {
        let (mut template, mut depth) = (Vec::new(), 0_usize);
        for &byte in &glob.replace("**/", "*") {
            depth += usize::from(b"[{".contains(&byte));
            template.push(if depth > 0 || b"*?]}".contains(&byte) {
                WILDCARD
            } else {
                byte
            });
            depth = depth.saturating_sub(usize::from(b"]}".contains(&byte)));
        }
        template
    };

    // `**/` stands for some folders or for none. Telling the two apart keeps the segment after it whole.
    let glob = glob.replace("\\", "/");
    let glob = glob
        .strip_prefix(b"./")
        .unwrap_or(&glob)
        .trim_start_with(|start| start == '/');
    match glob.split_once_str("**/") {
        Some((before, after)) => vec![
            template(&[before, b"*/", after].concat()),
            template(&[before, after].concat()),
        ],
        None => vec![template(glob)],
    }
}

/// Follows the roots and links of one file.
pub struct Directives {
    is_any_manifest_unread: bool,
    suggestions: usize,
}

impl Directives {
    pub fn new(is_any_manifest_unread: bool) -> Self {
        Self {
            is_any_manifest_unread,
            suggestions: 0,
        }
    }

    pub fn root(&mut self, resolver: &mut Resolver, site: Site, name: Name) {
        for &root in self.select(resolver, site, name, "root").iter() {
            resolver.name_root(root, resolver.asset(root).id == name);
        }
    }

    pub fn link(&mut self, resolver: &mut Resolver, place: Origin, from: Name, to: Name) {
        let loaders = self.select(resolver, place.site, from, "link's `from`");
        let is_literal = !is_glob(resolver.text(to));
        let targets = if is_literal {
            named_by(resolver, to)
        } else {
            self.select(resolver, place.site, to, "link's `to`")
        };

        for origin in loaders.iter().map(|asset| Origin { asset: *asset, ..place }) {
            resolver.lose(origin.asset, Traits::INCIDENTAL);
            if is_literal && targets.is_empty() {
                resolver.miss(origin.wanting(&LINK, Space::ID.of(to)));
            }
            resolver.refer_to_group(origin, &targets, &LINK, Name::NONE);
        }
    }

    /// The assets that an id or a glob names. Naming none is a finding.
    fn select(&mut self, resolver: &mut Resolver, site: Site, name: Name, role: &str) -> Group {
        let (table, assets) = (resolver.table(), named_by(resolver, name));
        if !assets.is_empty() {
            return assets;
        }

        let (written, config_path) = (table.text(name), table.path(site.file));
        if let Some(error) = Patterns::new([written.to_str_lossy()])
            .err()
            .filter(|_| is_glob(written))
        {
            resolver.refuse(format!("{config_path}, line {}: {error}", site.line));
        }
        // A manifest that cannot be read is a finding already, and may declare it.
        if self.is_any_manifest_unread {
            return assets;
        }

        self.suggestions += 1;
        let ids = table.asset_ids().filter_map(|asset| table.id(asset).to_str().ok());
        let advice = match (self.suggestions <= MOST_SUGGESTIONS)
            .then(|| text::nearest(&written.to_str_lossy(), ids))
            .flatten()
        {
            Some(near) => format!("Did you mean {near}?"),
            None => format!("Correct it in {config_path}, remove it there, or bring the asset back."),
        };

        // Brackets alone are more often part of a name than a glob.
        let is_literal_root = role == "root" && written.find_byteset("*?{").is_none();
        let kind = if is_literal_root {
            FaultKind::NoSuchRoot
        } else {
            FaultKind::Stale
        };
        let message = format!("the {role} {written} names no asset");
        resolver.fault(Fault {
            to: name,
            blurs_reach: true,
            ..Fault::new(kind, NONE, site, message, advice)
        });
        assets
    }
}

/// The assets with this id, name or path, those in the folder at this path, or those that it matches as a glob.
fn named_by(resolver: &Resolver, name: Name) -> Group {
    let (written, table) = (resolver.text(name), resolver.table());
    if let Some(declared) = table
        .definitions
        .with_id(name)
        .filter(|asset| table.has_traits(*asset, Traits::DECLARED))
    {
        return [declared].into();
    }

    resolver.group(("named in the config", name), || {
        let path = paths::typed(b"", written);
        let mut assets = table.named(written);
        if assets.is_empty() {
            assets.extend(table.with_id(&path));
        }
        if !path.is_empty() && assets.iter().all(|asset| !table.has_traits(*asset, Traits::DECLARED)) {
            assets.extend(
                resolver
                    .index
                    .beneath(&path)
                    .into_iter()
                    .filter(|asset| table.asset(*asset).is_listed()),
            );
        }

        if assets.is_empty() {
            assets = by_engine_name(resolver, written);
        }
        if assets.is_empty() && is_glob(written) {
            by_glob(resolver, written)
        } else {
            assets
        }
    })
}

fn by_glob(resolver: &Resolver, written: &[u8]) -> Vec<AssetId> {
    let Ok(glob) = Patterns::new([written.to_str_lossy()]) else {
        return Vec::new();
    };
    let mut assets: Vec<AssetId> = templates(written)
        .iter()
        .flat_map(|template| resolver.index.ids_matching(template))
        .collect();
    assets.sort_unstable();
    assets.dedup();

    // A manifest stands in for what lies outside its entries, and is nothing that a person would mean.
    let is_stand_in = |asset: AssetId| {
        resolver.has_traits(asset, Traits::INCIDENTAL)
            && resolver
                .file(resolver.asset(asset).site.file)
                .role
                .contains(Role::MANIFEST)
    };
    assets.retain(|asset| glob.matches(resolver.id(*asset)) && !is_stand_in(*asset));
    assets
}

/// The assets that an engine knows by this name, in this folder or by this glob, such as `/Game/Maps/**`.
fn by_engine_name(resolver: &Resolver, written: &[u8]) -> Vec<AssetId> {
    let Some(name) = ENGINES.iter().find_map(|reader| reader.spelling(written)) else {
        return Vec::new();
    };
    let exact = resolver.named(&name);
    let candidates: Vec<AssetId> = match name.split_once_str("://") {
        _ if !exact.is_empty() => return exact,
        Some((_, path)) => {
            let anywhere = |template: &Vec<u8>| {
                resolver
                    .index
                    .ids_matching(&[&[WILDCARD], template.as_slice(), &[WILDCARD]].concat())
            };
            templates(path)
                .iter()
                .flat_map(anywhere)
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect()
        }
        None if name.starts_with(b"/") => resolver.asset_ids().collect(),
        None => return Vec::new(),
    };

    let glob = if is_glob(&name) {
        Patterns::new([name.to_string()])
    } else {
        Patterns::with_contents(&[name.to_string()])
    };
    let Ok(glob) = glob else { return Vec::new() };
    let alias = |asset| {
        resolver
            .text(resolver.file(resolver.asset(asset).site.file).alias)
            .trim_start_with(|start| start == '/')
    };
    candidates
        .into_iter()
        .filter(|asset| glob.matches(alias(*asset)) && resolver.asset(*asset).is_listed())
        .collect()
}
