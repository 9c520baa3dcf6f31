//! `dangling`, `unstable-cleanup` and `unknown-target`: one fault, told apart by the evidence.

use foldhash::HashMap;

use super::{Case, Detail, End, Finding, Past, Whereabouts};
use crate::config::Rule;
use crate::graph::{AssetId, Excuse, Missing, Reach, Strength, Traits};

pub fn find<'g>(case: &Case<'g>, findings: &mut Vec<Finding<'g>>) {
    let mut positions = HashMap::default();
    for finding in case.graph.missing.iter().filter_map(|missing| judge(case, missing)) {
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
}

fn judge<'g>(case: &Case<'g>, missing: &'g Missing) -> Option<Finding<'g>> {
    let graph = case.graph;
    if matches!(missing.excuse, Excuse::External | Excuse::Recorded | Excuse::Installed) {
        return None;
    }
    let is_mention = missing.kind.strength == Strength::Mention;
    let whereabouts = whereabouts(case, missing);
    let was_committed = || {
        missing.path.is_some() && case.pasts.iter().any(|past| past.graph.file_at(graph.text(missing.path)).is_some())
    };
    let rule = match (missing.excuse, whereabouts) {
        (Excuse::Stale(_), _) => Rule::StaleReference,
        (_, Whereabouts::Deleted(past, asset)) if is_hidden_by_damage(case, past, asset) => return None,
        (_, Whereabouts::Deleted(past, asset)) if is_dismissed(case, missing, past.graph.id(asset)) => return None,
        (_, Whereabouts::Deleted(..)) if graph.reach(missing.from) >= Reach::Possible => Rule::UnstableCleanup,
        _ if is_mention => return None,
        (Excuse::None, _) | (_, Whereabouts::Deleted(..) | Whereabouts::Unstaged(..)) => Rule::Dangling,
        (Excuse::Unknown(_), _) if was_committed() => Rule::Dangling,
        (Excuse::Unknown(_), _) => Rule::UnknownTarget,
        _ => return None,
    };
    if let Whereabouts::Deleted(past, asset) = whereabouts
        && let Some(survivor) = without_its_sidecar(case, past, asset)
    {
        let is_reported = graph
            .faults
            .iter()
            .any(|fault| fault.asset == survivor && fault.rule == Rule::BrokenSidecar && !fault.is_by_convention);
        let detail = Detail::LostSidecar(past, asset);
        return (!is_reported).then(|| case.finding(Rule::BrokenSidecar, survivor, graph.asset(survivor).site, detail));
    }
    let to = End { id: graph.text(missing.written), identity: graph.text(missing.identity) };
    Some(Finding { to, ..case.finding(rule, missing.from, missing.site, Detail::Missing(missing, whereabouts)) })
}

fn whereabouts<'g>(case: &Case<'g>, missing: &Missing) -> Whereabouts<'g> {
    let deleted = case
        .pasts
        .iter()
        .find_map(|past| Some(Whereabouts::Deleted(past, past.graph.would_resolve(case.graph, missing)?)));
    let unstaged = || {
        case.unstaged.and_then(|graph| Some(Whereabouts::Unstaged(graph, graph.would_resolve(case.graph, missing)?)))
    };
    deleted.or_else(unstaged).unwrap_or(Whereabouts::Unknown)
}

fn is_dismissed(case: &Case, missing: &Missing, target: &[u8]) -> bool {
    let graph = case.graph;
    let entries = graph.inventory.config.dismissals_from(graph.referrer_names(missing.from, missing.site));
    missing.kind.can_be_dismissed() && entries.iter().any(|entry| entry.to.matches(target))
}

/// The file that defined the target is still there but cannot be read, which is its own finding.
fn is_hidden_by_damage(case: &Case, past: &Past, asset: AssetId) -> bool {
    let (old, new) = (past.graph, case.graph);
    old.files_of(asset).chain([old.asset(asset).site.file]).any(|file| {
        let is_damaged = |file| new.store.damage(file).is_some();
        !is_damaged(old.file(file)) && new.file_at(old.path(file)).is_some_and(is_damaged)
    })
}

fn without_its_sidecar(case: &Case, past: &Past, asset: AssetId) -> Option<AssetId> {
    let old = past.graph.asset(asset);
    let survivor = case.graph.definitions.with_id(old.id)?;
    let is_lost = case.graph.asset(survivor).traits.contains(Traits::LACKS_SIDECAR)
        && !old.traits.contains(Traits::LACKS_SIDECAR);
    is_lost.then_some(survivor)
}
