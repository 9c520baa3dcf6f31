//! Drops the guesses and mentions that the config dismisses.

use foldhash::HashMap;

use crate::config::Dismissal;
use crate::evidence::Surroundings;
use crate::graph::{AssetId, Fault, FaultKind, Group, Links, NONE, Reference, Site, Table};
use crate::paths;

pub fn apply(table: &Table, links: &mut Links) {
    let config = &table.inventory.config;
    if config.dismissals.is_empty() {
        return;
    }

    // A referrer's references lie together.
    let mut latest = None;
    let mut entries_for = |reference: &Reference| -> Vec<&Dismissal> {
        let referrer = (reference.from, reference.site.file);
        if !reference.kind.can_be_dismissed() {
            return Vec::new();
        } else if latest.as_ref().is_none_or(|(known, _)| *known != referrer) {
            latest = Some((
                referrer,
                config.dismissals_from(table.referrer_names(reference.from, reference.site)),
            ));
        }
        latest.iter().flat_map(|(_, entries)| entries).copied().collect()
    };
    let stays =
        |entries: &[&Dismissal], target: AssetId| !entries.iter().any(|entry| entry.to.matches(table.id(target)));

    links
        .references
        .retain(|reference| stays(&entries_for(reference), reference.to));

    // The old group is kept with the new, so that its address is not used again.
    let mut narrowed: HashMap<_, (Group, Group)> = HashMap::default();
    for reference in &mut links.group_references {
        let entries = entries_for(&reference.each);
        if !entries.is_empty() {
            let key = (
                reference.group_key(),
                entries
                    .iter()
                    .map(|entry| std::ptr::from_ref(*entry))
                    .collect::<Vec<_>>(),
            );
            let whole = &reference.group;
            let narrow = || {
                (
                    whole.clone(),
                    whole
                        .iter()
                        .copied()
                        .filter(|member| stays(&entries, *member))
                        .collect(),
                )
            };
            reference.group = narrowed.entry(key).or_insert_with(narrow).1.clone();
        }
    }

    if let Some(config) = table.inventory.config_file() {
        links.faults.extend(idle_entries(table, Site::file(config)));
    }
}

fn idle_entries(table: &Table, config_file: Site) -> Vec<Fault> {
    let (config, mut surroundings) = (&table.inventory.config, Surroundings::new(table));
    let ids = || table.asset_ids().map(|asset| table.id(asset));

    let idle = config
        .dismissals
        .iter()
        .zip(&config.settings.dismiss)
        .filter_map(|(entry, written)| {
            // Cleanup's search also reads what git ignores, and what lies in submodules and behind links.
            let mut is_out_of_git =
                |path: &String| surroundings.why_unknown(&paths::typed(b"", path.as_bytes())).is_some();
            let mut referrers = table
                .inventory
                .files
                .iter()
                .map(|file| table.text(file.path))
                .chain(ids());

            let idle_end = if !ids().any(|id| entry.to.matches(id)) {
                &written.to
            } else if !written.from.as_slice().iter().any(&mut is_out_of_git)
                && !referrers.any(|name| entry.from.matches(name))
            {
                &written.from
            } else {
                return None;
            };

            let message = format!("{idle_end} under `dismiss` names nothing");
            let advice = format!("Correct it in {}, or remove that entry.", table.path(config_file.file));
            let to = table.name(idle_end.as_slice().join(", ").as_bytes());
            Some(Fault {
                to,
                ..Fault::new(FaultKind::Stale, NONE, config_file, message, advice)
            })
        });
    idle.collect()
}
