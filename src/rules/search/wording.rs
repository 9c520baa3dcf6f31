//! The sentences for what the shared searches find.

use bstr::{BStr, ByteSlice};

use crate::graph::{Absence, AssetId, Graph, Missing, Space, Traits};
use crate::rules::{Detail, Finding, Past, Rule, Whereabouts};
use crate::store::Note;

pub fn message(graph: &Graph, finding: &Finding) -> String {
    let (from, to, path) = (finding.from.id, target(graph, finding), graph.path(finding.site.file));
    match finding.detail {
        Detail::Missing(missing, whereabouts) => {
            format!(
                "{from} refers to {to}, which {}",
                fate(graph, finding, missing, whereabouts)
            )
        }
        Detail::LostSidecar(past, asset) => {
            let sidecars = bstr::join(" and ", lost_files(graph, past, asset));
            format!(
                "{from} has lost {}, and with it the id by which other assets find it",
                sidecars.as_bstr()
            )
        }
        Detail::Loop(_) if from == to => format!("{from} needs itself ({})", finding.kind),
        Detail::Loop(_) => format!("{from} needs {to} ({}), which leads back to it", finding.kind),
        Detail::Fault(fault) => fault.message.clone(),
        Detail::Unreadable(Note::NotInLfsStore, _) => format!("the content of {path} is in Git LFS and not here"),
        Detail::Unreadable(Note::Absent, _) => format!("the content of {path} is not in this clone"),
        Detail::Unreadable(_, why) => format!("{path} cannot be read: {}", graph.text(why)),
        _ => format!("{from}: {}", finding.rule.definition().summary),
    }
}

/// A reader's fault brings its own advice.
pub fn advice(_: &Graph, findings: &[&Finding]) -> Option<String> {
    match findings[0].detail {
        Detail::Fault(fault) => Some(fault.advice.clone()),
        _ => None,
    }
}

/// The target's id where that is known, and otherwise the reference as written.
pub fn target<'g>(graph: &'g Graph, finding: &Finding<'g>) -> &'g BStr {
    match finding.detail {
        Detail::Missing(_, Whereabouts::Deleted(past, asset)) => past.graph.id(asset),
        Detail::Missing(_, Whereabouts::Unstaged(graph, asset)) => graph.id(asset),
        // A sidecar that outlived its asset still tells where that was.
        Detail::Missing(missing, _)
            if missing.path.is_some() && missing.wants[0] == Space::IDENTITY.of(missing.written) =>
        {
            graph.text(missing.path)
        }
        _ => finding.to.id,
    }
}

/// What became of a missing target, as the rest of a sentence about it.
pub fn fate(graph: &Graph, finding: &Finding, missing: &Missing, whereabouts: Whereabouts) -> String {
    match (missing.absence, whereabouts) {
        (Absence::Stale(why), _) => format!("is not in the repository; that is harmless, since {why}"),
        (_, Whereabouts::Deleted(past, asset)) => match graph.counterpart(past.graph, asset) {
            Some(successor) if graph.id(successor) == past.graph.id(asset) => {
                format!("no longer goes by {}", graph.text(missing.written))
            }
            Some(successor) => format!("has moved to {}", graph.id(successor)),
            None => "is deleted".into(),
        },
        (_, Whereabouts::Unstaged(..)) => "is on disk but not staged".into(),
        _ if finding.rule == Rule::UnknownTarget => "is not in the repository".into(),
        _ => "does not exist".into(),
    }
}

/// The files that an earlier snapshot had for an asset, and that this one lacks.
pub fn lost_files<'p>(graph: &Graph, past: &Past<'p>, asset: AssetId) -> Vec<&'p BStr> {
    let old = past.graph.asset(asset);
    let declared_in = old.traits.contains(Traits::DECLARED).then_some(old.site.file);
    let paths = declared_in
        .into_iter()
        .chain(past.graph.files_of(asset))
        .map(|file| past.graph.path(file));
    paths.filter(|path| graph.file_at(path).is_none()).collect()
}
