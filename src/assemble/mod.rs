//! Runs the phases of linking, and makes a graph of what they give.

mod bundles;
mod dismissals;
mod namesakes;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::evidence;
use crate::graph::{Damage, Graph, Links, NONE, Table, Traits};
use crate::linker::{Declarations, Declared, Index, Resolve, Resolved, Resolver};
use crate::readers::{ENGINES, manifest};
use crate::store::{FileId, Inventory, Name, Role, Store};

/// Fewer files are resolved sooner than a thread is woken.
const FILES_FOR_A_THREAD: usize = 4000;

/// On every core.
pub fn link<'a>(store: &'a Store, inventory: &'a Inventory) -> Graph<'a> {
    link_without(store, inventory, &HashSet::default())
}

/// Several snapshots side by side, which share the cores.
pub fn link_each<'a>(
    store: &'a Store,
    inventories: &[&'a Inventory],
) -> impl IndexedParallelIterator<Item = Graph<'a>> {
    let threads = rayon::current_num_threads() / inventories.len().max(1);
    inventories
        .par_iter()
        .map(move |inventory| link_on(threads, store, inventory, &HashSet::default()))
}

/// Links as if the manifests did not declare the assets in `dropped`.
pub fn link_without<'a>(store: &'a Store, inventory: &'a Inventory, dropped: &HashSet<Name>) -> Graph<'a> {
    link_on(rayon::current_num_threads(), store, inventory, dropped)
}

fn link_on<'a>(threads: usize, store: &'a Store, inventory: &'a Inventory, dropped: &HashSet<Name>) -> Graph<'a> {
    let mut declarations = Declarations::new(store, inventory);
    let readers = declare(&mut declarations, dropped);
    let (mut table, declared) = declarations.freeze();

    let mut resolved = resolve(&table, &readers, threads);
    apply_traits(&mut table, &mut resolved);
    let mut links = join(&table, declared, resolved);

    namesakes::keep_twins(&mut links);
    bundles::link(&table, &mut links);
    evidence::weigh_snapshot(&table, &mut links);
    namesakes::keep_other_case(&table, &mut links);
    dismissals::apply(&table, &mut links);
    Graph::new(table, links)
}

fn declare(declarations: &mut Declarations, dropped: &HashSet<Name>) -> Vec<Box<dyn Resolve>> {
    let inventory = declarations.inventory;
    let mut readers = Vec::new();
    for reader in ENGINES {
        let is_own: Vec<bool> = inventory
            .projects
            .iter()
            .map(|project| project.engine == reader.name())
            .collect();
        if is_own.contains(&true) {
            let own = (0..)
                .zip(&inventory.files)
                .filter(|(_, file)| is_own[file.project as usize]);
            readers.push(reader.declare(declarations, own.map(|(id, _)| id).collect()));
        }
    }

    // Last, because an entry whose id is an engine asset's path adds to that asset.
    readers.push(manifest::declare(declarations, dropped));
    readers
}

/// Each thread takes one stretch of the files, and the stretches are joined in their order.
fn resolve(table: &Table, readers: &[Box<dyn Resolve>], threads: usize) -> Resolved {
    let total: usize = readers.iter().map(|reader| reader.files().len()).sum();
    let stretches = threads.min(total / FILES_FOR_A_THREAD).max(1);
    let (index, length) = (Index::new(table), total.div_ceil(stretches));

    let resolve_stretch = |stretch: usize| {
        // The others are appended to the first.
        let expected = table.store.weight() / 4 / if stretch == 0 { 1 } else { stretches };
        let mut resolver = Resolver::new(&index, expected);
        let files = readers
            .iter()
            .flat_map(|reader| reader.files().iter().map(move |file| (reader, *file)));
        files
            .skip(stretch * length)
            .take(length)
            .for_each(|(reader, file)| reader.resolve(file, &mut resolver));
        resolver.finish()
    };
    if stretches == 1 {
        return resolve_stretch(0);
    }
    (0..stretches)
        .into_par_iter()
        .map(resolve_stretch)
        .reduce_with(Resolved::followed_by)
        .unwrap_or_default()
}

/// A file counts as an asset once something surely refers to it, and only then do its own mentions count.
fn apply_traits(table: &mut Table, resolved: &mut Resolved) {
    for &(asset, traits) in &resolved.gained {
        table.assets[asset as usize].traits.insert(traits);
    }
    for &(asset, traits) in &resolved.lost {
        table.assets[asset as usize].traits.remove(traits);
    }

    let mut seen = HashSet::default();
    for reference in resolved
        .group_references
        .iter()
        .filter(|reference| reference.each.kind.is_sure())
    {
        if seen.insert(reference.group_key()) {
            reference
                .group
                .iter()
                .for_each(|member| table.assets[*member as usize].traits.remove(Traits::INCIDENTAL));
        }
    }

    if resolved.has_conditions {
        let is_listed: Vec<bool> = table.assets.iter().map(|asset| asset.is_listed()).collect();
        resolved
            .missing
            .retain(|missing| missing.kind.if_unlisted.is_none() || is_listed[missing.from as usize]);
        for reference in &mut resolved.references {
            match reference.kind.if_unlisted {
                Some(weaker) if !is_listed[reference.from as usize] => reference.kind = weaker,
                Some(_) => table.assets[reference.to as usize].traits.remove(Traits::INCIDENTAL),
                None => {}
            }
        }
    }
}

fn join(table: &Table, declared: Declared, resolved: Resolved) -> Links {
    let Declared {
        sidecars: mut owned,
        clashes,
        mut faults,
        mut obstacles,
    } = declared;
    owned.extend(resolved.owned);
    faults.extend(resolved.faults);
    faults.retain(|fault| !table.is_excluded(fault.site.file));
    // Of two faults with one subject the first is reported, and a broken reference says more than a broken habit.
    faults.sort_by_key(|fault| fault.is_by_convention);
    obstacles.extend(resolved.obstacles);

    let mut has_start = vec![false; table.inventory.projects.len()];
    for (asset, _) in resolved
        .gained
        .iter()
        .filter(|(_, traits)| traits.contains(Traits::START))
    {
        has_start[table.asset(*asset).project as usize] = true;
    }
    let repeated_roots = resolved.named_roots.len() - resolved.named_roots.iter().collect::<HashSet<_>>().len();

    let (mut absent_excluded, damaged): (Vec<_>, Vec<_>) =
        damage(table).partition(|damage| table.is_excluded(damage.file));
    absent_excluded.retain(|damage| table.is_absent(damage.file));

    let Resolved {
        references,
        group_references,
        missing,
        ..
    } = resolved;
    Links {
        references,
        group_references,
        missing,
        clashes,
        faults,
        damaged,
        absent_excluded,
        owned,
        repeated_roots,
        has_start,
        obstacles,
    }
}

fn damage(table: &Table) -> impl Iterator<Item = Damage> {
    (0 as FileId..).zip(&table.inventory.files).filter_map(|(file, state)| {
        let (remark, asset) = (table.store.damage(state)?, table.asset_of[file as usize]);
        // A sidecar without its asset is never loaded.
        (asset != NONE || state.role.intersects(Role::MANIFEST | Role::MARKER)).then_some(Damage {
            file,
            asset,
            remark,
        })
    })
}
