//! Keeps the assets that a reference may load in place of the one that it names.

use foldhash::{HashMap, HashSet};

use crate::graph::{Kind, Links, Missing, Origin, Strength, Table};
use crate::paths;

static TWIN: Kind = Kind::new("same-id", Strength::Guess).firm();
static OTHER_CASE: Kind = Kind::new("other-case", Strength::Guess).unreported();
static NEEDED_IN_OTHER_CASE: Kind = Kind::new("other-case", Strength::Guess).unreported().firm();

/// Of two assets with one name, nobody can tell which a referrer gets.
pub fn keep_twins(links: &mut Links) {
    for clash in links.clashes.iter().filter(|clash| clash.first != clash.second) {
        for (from, to) in [(clash.first, clash.second), (clash.second, clash.first)] {
            links
                .references
                .push(Origin::new(from, clash.site).leading_to(to, &TWIN, clash.name));
        }
    }
}

/// Windows and macOS load a file whose path is written in the wrong letter case, so it must not look unused.
pub fn keep_other_case(table: &Table, links: &mut Links) {
    let mut wanted: HashMap<Vec<u8>, Vec<&Missing>> = HashMap::default();
    for missing in links.missing.iter().filter(|missing| missing.path.is_some()) {
        wanted
            .entry(table.text(missing.path).to_ascii_lowercase())
            .or_default()
            .push(missing);
    }
    if wanted.is_empty() {
        return;
    }

    // Most ids are ruled out without being copied.
    let outline = |path: &[u8]| {
        (
            path.len(),
            paths::without_extension(path).last().map(u8::to_ascii_lowercase),
        )
    };
    let outlines: HashSet<_> = wanted.keys().map(|path| outline(path)).collect();

    for asset in table
        .asset_ids()
        .filter(|asset| outlines.contains(&outline(table.id(*asset))))
    {
        let referrers = wanted.get(&table.id(asset).to_ascii_lowercase()).into_iter().flatten();
        for missing in referrers.filter(|missing| missing.from != asset) {
            let kind = if missing.kind.can_be_dismissed() {
                &OTHER_CASE
            } else {
                &NEEDED_IN_OTHER_CASE
            };
            let origin = Origin {
                asset: missing.from,
                site: missing.site,
                row: missing.row,
            };
            links.references.push(origin.leading_to(asset, kind, missing.written));
        }
    }
}
