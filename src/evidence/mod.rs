//! What else is known about a target that is missing: from the config, the ignore rules, packages, the disk and history.
//!
//! Readers only say what they could not find. This stage is the same for every engine.

mod adoption;
mod ignore;
mod installed;
mod packages;
mod record;
mod surroundings;

use std::path::Path;

pub use ignore::IGNORE_RULES;
pub use packages::record_packages;
pub use record::PACKAGE_RECORD;
pub use surroundings::Surroundings;

use crate::graph::{Absence, Graph, Links, Table};
use crate::snapshot::Repo;

/// Weighs what the snapshot itself says, which is the same on every machine and so may change a digest.
pub fn weigh_snapshot(table: &Table, links: &mut Links) {
    let (external, mut surroundings) = (&table.inventory.config.external, Surroundings::new(table));

    for missing in &mut links.missing {
        let names = [missing.written, missing.path, missing.identity];
        if names
            .iter()
            .any(|name| name.is_some() && external.matches(table.text(*name)))
        {
            missing.absence = Absence::External;
        } else if missing.absence == Absence::Unexplained && missing.path.is_some() {
            missing.absence = surroundings
                .why_unknown(table.text(missing.path))
                .map_or(missing.absence, Absence::Unknown);
        }
    }

    links
        .faults
        .retain(|fault| !fault.wanted.is_some() || !surroundings.is_ignored(table.text(fault.wanted)));
    packages::apply_own_record(table, &mut links.missing);
}

/// Weighs what this machine and the other snapshots say. It never changes a digest.
pub fn weigh_surroundings(repo: &Repo, graphs: &mut [Graph], cache_folder: Option<&Path>) {
    packages::apply_what_is_known(repo, graphs, cache_folder);
    for judged in 0..graphs.len() {
        adoption::follow(graphs, judged);
    }
}
