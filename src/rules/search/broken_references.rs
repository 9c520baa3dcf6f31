//! A reference without a target is one fault. The evidence decides which rule it falls under.

use foldhash::HashMap;

use crate::graph::{Absence, AssetId, FaultKind, Missing, Reach, Strength, Traits};
use crate::rules::{Detail, End, Finding, Past, Rule, Snapshots, Whereabouts};

pub fn find<'g>(snapshots: &Snapshots<'g>) -> Vec<Finding<'g>> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut positions = HashMap::default();
    for finding in snapshots
        .graph
        .links
        .missing
        .iter()
        .filter_map(|missing| judge(snapshots, missing))
    {
        // A referrer may name one target in several ways; the gravest stands for them.
        let target = match finding.detail {
            Detail::Missing(_, Whereabouts::Deleted(past, asset)) => past.graph.id(asset),
            _ => finding.to.id,
        };
        let position = *positions.entry((finding.asset, target)).or_insert(findings.len());
        match findings.get_mut(position) {
            Some(earlier) if finding.level > earlier.level => *earlier = finding,
            Some(_) => {}
            None => findings.push(finding),
        }
    }
    findings
}

fn judge<'g>(snapshots: &Snapshots<'g>, missing: &'g Missing) -> Option<Finding<'g>> {
    let graph = snapshots.graph;
    if matches!(
        missing.absence,
        Absence::External | Absence::Recorded | Absence::Installed
    ) {
        return None;
    }
    let is_mention = missing.kind.strength == Strength::Mention;
    let whereabouts = whereabouts(snapshots, missing);
    let was_committed = || {
        missing.path.is_some()
            && snapshots
                .pasts
                .iter()
                .any(|past| past.graph.file_at(graph.text(missing.path)).is_some())
    };
    let rule = match (missing.absence, whereabouts) {
        (Absence::Stale(_), _) => Rule::StaleReference,
        (_, Whereabouts::Deleted(past, asset)) if is_hidden_by_damage(snapshots, past, asset) => return None,
        (_, Whereabouts::Deleted(past, asset)) if is_dismissed(snapshots, missing, past.graph.id(asset)) => {
            return None;
        }
        (_, Whereabouts::Deleted(..)) if graph.reach(missing.from) >= Reach::Possible => Rule::UnstableCleanup,
        _ if is_mention => return None,
        (Absence::Unexplained | Absence::NotInPackages, _)
        | (_, Whereabouts::Deleted(..) | Whereabouts::Unstaged(..)) => Rule::Dangling,
        (Absence::Unknown(_), _) if was_committed() => Rule::Dangling,
        (Absence::Unknown(_), _) => Rule::UnknownTarget,
        _ => return None,
    };
    if let Whereabouts::Deleted(past, asset) = whereabouts
        && let Some(survivor) = without_its_sidecar(snapshots, past, asset)
    {
        let is_reported = graph
            .links
            .faults
            .iter()
            .any(|fault| fault.asset == survivor && fault.kind == FaultKind::Unpaired && !fault.is_by_convention);
        let detail = Detail::LostSidecar(past, asset);
        return (!is_reported)
            .then(|| snapshots.finding(Rule::BrokenSidecar, survivor, graph.asset(survivor).site, detail));
    }
    let to = End {
        id: graph.text(missing.written),
        identity: graph.text(missing.identity),
    };
    Some(Finding {
        to,
        ..snapshots.finding(rule, missing.from, missing.site, Detail::Missing(missing, whereabouts))
    })
}

fn whereabouts<'g>(snapshots: &Snapshots<'g>, missing: &Missing) -> Whereabouts<'g> {
    let deleted = snapshots.pasts.iter().find_map(|past| {
        let asset = past.graph.would_resolve(snapshots.graph, missing)?;
        let was_found = !missing.kind.finds_only_shipped || past.graph.reach(asset) == Reach::Sure;
        was_found.then_some(Whereabouts::Deleted(past, asset))
    });
    let unstaged = || {
        snapshots.unstaged.and_then(|graph| {
            Some(Whereabouts::Unstaged(
                graph,
                graph.would_resolve(snapshots.graph, missing)?,
            ))
        })
    };
    deleted.or_else(unstaged).unwrap_or(Whereabouts::Unknown)
}

fn is_dismissed(snapshots: &Snapshots, missing: &Missing, target: &[u8]) -> bool {
    let graph = snapshots.graph;
    let entries = graph
        .inventory
        .config
        .dismissals_from(graph.referrer_names(missing.from, missing.site));
    missing.kind.can_be_dismissed() && entries.iter().any(|entry| entry.to.matches(target))
}

/// The file that defined the target is still there but cannot be read, which is its own finding.
fn is_hidden_by_damage(snapshots: &Snapshots, past: &Past, asset: AssetId) -> bool {
    let (old, new) = (past.graph, snapshots.graph);
    old.files_of(asset).chain([old.asset(asset).site.file]).any(|file| {
        let is_damaged = |file| new.store.damage(file).is_some();
        !is_damaged(old.file(file)) && new.file_at(old.path(file)).is_some_and(is_damaged)
    })
}

fn without_its_sidecar(snapshots: &Snapshots, past: &Past, asset: AssetId) -> Option<AssetId> {
    let old = past.graph.asset(asset);
    let survivor = snapshots.graph.definitions.with_id(old.id)?;
    let is_lost =
        snapshots.graph.has_traits(survivor, Traits::LACKS_SIDECAR) && !old.traits.contains(Traits::LACKS_SIDECAR);
    is_lost.then_some(survivor)
}
