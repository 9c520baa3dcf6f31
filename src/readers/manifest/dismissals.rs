//! Drops the guesses and mentions that the config dismisses.

use crate::config::{Dismissal, Rule};
use crate::graph::{Fault, NONE, Site};
use crate::paths;
use crate::readers::linker::Linker;
use crate::store::{FileId, Role};

pub fn apply(linker: &mut Linker) {
    let inventory = linker.graph.inventory;
    if inventory.config.dismissals.is_empty() {
        return;
    }

    let mut references = std::mem::take(&mut linker.graph.references);
    let graph = &linker.graph;
    let (mut referrer, mut entries) = (None, Vec::new());
    references.retain(|reference| {
        if !reference.kind.can_be_dismissed() {
            return true;
        }
        // A referrer's references lie together.
        let current = Some((reference.from, reference.site.file));
        if std::mem::replace(&mut referrer, current) != current {
            entries = inventory.config.dismissals_from(graph.referrer_names(reference.from, reference.site));
        }
        !entries.iter().any(|entry| entry.to.matches(graph.id(reference.to)))
    });
    linker.graph.references = references;

    if let Some(config) = inventory.files.iter().position(|file| file.role.contains(Role::CONFIG)) {
        report_idle_entries(linker, Site::file(config as FileId));
    }
}

fn report_idle_entries(linker: &mut Linker, config_file: Site) {
    let config = &linker.graph.inventory.config;
    for (entry, written) in config.dismissals.iter().zip(&config.settings.dismiss) {
        let graph = &linker.graph;
        let idle_end = if !graph.asset_ids().any(|asset| entry.to.matches(graph.id(asset))) {
            &written.to
        } else if !has_referrer(linker, entry, written.from.as_slice()) {
            &written.from
        } else {
            continue;
        };

        let message = format!("{idle_end} under `dismiss` names nothing");
        let advice = format!("Correct it in {}, or remove that entry.", linker.graph.path(config_file.file));
        let to = linker.graph.name(idle_end.as_slice().join(", ").as_bytes());
        linker.fault(Fault { to, ..Fault::new(Rule::StaleReference, NONE, config_file, message, advice) });
    }
}

/// Cleanup's search also reads what git ignores, and what lies in submodules and behind links.
fn has_referrer(linker: &mut Linker, entry: &Dismissal, written: &[String]) -> bool {
    let graph = &linker.graph;
    let paths = graph.inventory.files.iter().map(|file| graph.text(file.path));
    let mut names = paths.chain(graph.asset_ids().map(|asset| graph.id(asset)));

    names.any(|name| entry.from.matches(name))
        || written.iter().any(|path| linker.is_out_of_git(&paths::typed(b"", path.as_bytes())))
}
