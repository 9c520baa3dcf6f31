//! Links declared assets, then applies the config's roots and links to the whole graph.

use bstr::ByteSlice;
use foldhash::HashSet;

use super::Tag;
use crate::config::{Patterns, Rule, is_glob};
use crate::graph::{AssetId, Clash, Excuse, Fault, Kind, Looping, Missing, NONE, Site, Space, Strength, Traits};
use crate::readers::linker::{Linker, Origin};
use crate::store::{Fact, FileId, Name, Note, REPOSITORY, Role};
use crate::{paths, text};

static EXPLICIT: Kind = Kind::hard("explicit", Looping::Fatal);
static VARIANT: Kind = Kind::hard("variant", Looping::Fatal);
static SOFT: Kind = Kind::new("soft", Strength::Soft);
static LINK: Kind = Kind::new("link", Strength::Soft);
static OWNED_FILE: Kind = Kind::hard("file", Looping::Never).unreported();
static SALVAGED: Kind = Kind::new("name", Strength::Mention).unreported();
static TOKEN: Kind = Kind::new("token", Strength::Guess).unreported();

pub fn link(linker: &mut Linker, dropped: &HashSet<Name>) {
    let files = (0..).zip(&linker.graph.inventory.files);
    let files: Vec<FileId> =
        files.filter(|(_, file)| file.role.intersects(Role::CONFIG | Role::MANIFEST)).map(|(id, _)| id).collect();
    check_globs(linker, &files);
    let facts = || {
        files
            .iter()
            .flat_map(|file| linker.facts(*file).iter().map(|fact| (Site { file: *file, line: fact.line }, fact)))
    };
    let directives: Vec<(Site, &Fact)> =
        facts().filter(|(_, fact)| matches!(Tag::from_repr(fact.tag), Some(Tag::Root | Tag::Link))).collect();
    for file in &files {
        declare(linker, *file, dropped);
    }
    let is_absent = |file: &FileId| linker.has_note(*file, Note::NotInLfsStore) || linker.has_note(*file, Note::Absent);
    let excuse = match files.iter().any(is_absent) {
        true => Excuse::Unknown(
            "A manifest's content is not here, and it may declare them. Fetch it to make this check exact.",
        ),
        false => Excuse::None,
    };
    let damaged: Vec<FileId> = files.iter().copied().filter(|file| linker.is_unsure(*file)).collect();
    let salvaged: HashSet<Name> = damaged.into_iter().flat_map(|file| refer_to_salvaged(linker, file)).collect();
    let excuse_for = |name| match salvaged.contains(&name) {
        true => Excuse::Unknown("A malformed manifest may declare them. Mend it to make this check exact."),
        false => excuse,
    };
    for file in &files {
        refer(linker, *file, dropped, excuse_for);
    }
    let mut named_roots = HashSet::default();
    for (site, fact) in directives {
        if fact.is(Tag::Link) {
            add_link(linker, site, fact);
        } else {
            for root in select(linker, site, fact.name, "root") {
                linker.traits(root).insert(Traits::ROOT);
                linker.traits(root).remove(Traits::INCIDENTAL);
                let is_literal = linker.graph.asset(root).id == fact.name;
                linker.graph.repeated_roots += usize::from(is_literal && !named_roots.insert(root));
            }
        }
    }
}

/// A glob that matches nothing would let every fault in the manifests pass unseen.
fn check_globs(linker: &mut Linker, files: &[FileId]) {
    let config = &linker.graph.inventory.config;
    let mut unmatched: Vec<usize> = (0..config.settings.manifests.len()).collect();
    for file in files.iter().filter(|file| linker.file(**file).role.contains(Role::MANIFEST)) {
        if unmatched.is_empty() {
            break;
        }
        let matching = config.manifests.matching(linker.graph.path(*file));
        unmatched.retain(|glob| !matching.contains(glob));
    }
    linker.graph.obstacles.extend(unmatched.iter().map(|glob| {
        format!(
            "the glob `{}` under `manifests` in the config matches no file that git tracks.\n\
             Stage the manifests with `git add`, or correct the glob: it starts at the repository's root.",
            config.settings.manifests[*glob]
        )
    }));
}

fn declare(linker: &mut Linker, file: FileId, dropped: &HashSet<Name>) {
    for fact in linker.facts(file).iter().filter(|fact| fact.is(Tag::Asset) && !dropped.contains(&fact.name)) {
        let site = Site { file, line: fact.line };
        match linker.graph.definitions.with_id(fact.name) {
            None => drop(linker.add(fact.name, site, REPOSITORY, Traits::DECLARED)),
            // An entry whose id is an engine asset's path adds to that asset.
            Some(first) if !linker.graph.asset(first).traits.contains(Traits::DECLARED) => {}
            Some(first) => linker.graph.clashes.push(Clash { name: fact.name, noun: "id", first, second: first, site }),
        }
    }
}

/// The file itself stands for the assets that it may declare. Returns the names in it.
fn refer_to_salvaged(linker: &mut Linker, file: FileId) -> Vec<Name> {
    let facts: Vec<&Fact> = linker.facts(file).iter().filter(|fact| fact.is(Tag::Salvaged)).collect();
    if !facts.is_empty() {
        let site = Site::file(file);
        let asset = linker.origin(file).map(|origin| origin.asset);
        let asset = asset.unwrap_or_else(|| linker.add_file(file, Traits::INCIDENTAL));
        linker.traits(asset).insert(Traits::ROOT);
        for fact in &facts {
            linker.refer_to(Origin { asset, site }.at(fact), Space::ID.of(fact.name), &SALVAGED, Excuse::None);
        }
    }
    facts.iter().map(|fact| fact.name).collect()
}

fn refer(linker: &mut Linker, file: FileId, dropped: &HashSet<Name>, excuse_for: impl Fn(Name) -> Excuse) {
    let mut current = None;
    for fact in linker.facts(file) {
        let tag = Tag::from_repr(fact.tag);
        if tag == Some(Tag::Asset) {
            current = linker.graph.definitions.with_id(fact.name).filter(|_| !dropped.contains(&fact.name));
        }
        let Some(asset) = current else { continue };
        let origin = Origin { asset, site: Site { file, line: fact.line } };
        let kind = match tag {
            Some(Tag::Explicit) => &EXPLICIT,
            Some(Tag::Variant) => &VARIANT,
            Some(Tag::Soft) => &SOFT,
            Some(Tag::Token) => &TOKEN,
            Some(Tag::OwnedFile) => {
                own(linker, origin, fact.name);
                continue;
            }
            _ => continue,
        };
        linker.refer_to(origin, Space::ID.of(fact.name), kind, excuse_for(fact.name));
    }
}

/// An entry of `files` names a file or a whole folder.
fn own(linker: &mut Linker, origin: Origin, written: Name) {
    let (store, files) = (linker.graph.store, &linker.graph.inventory.files);
    let path = paths::typed(paths::folder(linker.graph.path(origin.site.file)), linker.text(written));
    let owned = match store.position(files, &path) {
        Ok(file) => file as FileId..file as FileId + 1,
        Err(_) if path.is_empty() => 0..0,
        Err(_) => store.starting_with(files, &paths::as_folder(&path)),
    };
    if owned.is_empty() {
        let path = linker.graph.name(&path);
        linker.miss(Missing { written, path, ..origin.wanting(&OWNED_FILE, Space::ID.of(path)) });
    }
    for file in owned {
        match linker.origin(file) {
            Some(engine_asset) => linker.refer(origin, engine_asset.asset, &OWNED_FILE),
            None => linker.graph.owned.push((origin.asset, file)),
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
    assets
}

/// The assets that an id or a glob names. Naming none is a finding.
fn select(linker: &mut Linker, site: Site, name: Name, role: &str) -> Vec<AssetId> {
    let written = linker.text(name);
    let mut assets = by_name(linker, name);
    let config_path = linker.graph.path(site.file);
    if assets.is_empty() && is_glob(written) {
        match Patterns::new([written.to_str_lossy()]) {
            Ok(glob) => {
                let graph = &linker.graph;
                let alias = |asset| graph.text(graph.file(graph.asset(asset).site.file).alias);
                let has_scheme = written.contains_str("://");
                assets.extend(
                    graph
                        .asset_ids()
                        .filter(|asset| glob.matches(if has_scheme { alias(*asset) } else { graph.id(*asset) })),
                );
            }
            Err(error) => linker.graph.obstacles.push(format!("{config_path}, line {}: {error}", site.line)),
        }
    }
    // A manifest that cannot be read is a finding already, and may declare it.
    let mut files = linker.graph.inventory.files.iter();
    if assets.is_empty()
        && !files.any(|file| file.role.contains(Role::MANIFEST) && linker.graph.store.damage(file).is_some())
    {
        let is_literal_root = role == "root" && !is_glob(written);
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
        linker.fault(Fault { to: name, ..Fault::new(rule, NONE, site, message, advice) });
    }
    assets
}
