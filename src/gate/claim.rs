//! A finding's key: what makes two findings, in two snapshots, the same fault.

use std::borrow::Cow;

use bstr::ByteSlice;
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::moves::Moves;
use crate::config::Rule;
use crate::rules::Finding;

type Text<'t> = Cow<'t, str>;

/// It holds no line, count or commit.
#[derive(Clone)]
pub struct Claim<'t> {
    pub family: Rule,
    pub from: Text<'t>,
    pub from_identity: Text<'t>,
    pub to: Text<'t>,
    pub to_identity: Text<'t>,
    pub kind: Text<'t>,
}

impl<'t> Claim<'t> {
    pub fn of(finding: &Finding<'t>) -> Self {
        Self {
            family: finding.rule.family(),
            from: finding.from.id.to_str_lossy(),
            from_identity: finding.from.identity.to_str_lossy(),
            to: finding.to.id.to_str_lossy(),
            to_identity: finding.to.identity.to_str_lossy(),
            kind: finding.kind.into(),
        }
    }

    /// The same claim, with its assets named as the judged snapshot names them.
    pub fn moved(mut self, moves: &Moves) -> Self {
        if let Some(id) = moves.new_id(&self.from, &self.from_identity) {
            self.from = id.into();
        }
        let to_identity = if self.family == Rule::Cycle { &self.to_identity } else { "" };
        if matches!(self.family, Rule::Cycle | Rule::DuplicateId)
            && let Some(id) = moves.new_id(&self.to, to_identity)
        {
            self.to = id.into();
        }
        self
    }

    /// A target matches by either of its names, since an editor may add or drop one when it saves.
    fn keys(&self) -> impl Iterator<Item = (Rule, &str, &str, &str)> {
        let targets =
            std::iter::once(&*self.to).chain(Some(&*self.to_identity).filter(|identity| !identity.is_empty()));
        targets.map(|to| (self.family, &*self.from, to, &*self.kind))
    }
}

/// A finding's key, for services that track findings across commits.
pub fn fingerprint(finding: &Finding) -> String {
    let Claim { family, from, to, kind, .. } = Claim::of(finding);
    hex::encode(&Sha256::digest([&*family.to_string(), &from, &to, &kind].join("\0"))[..16])
}

/// Finds claims by key.
pub struct Claims<'c> {
    positions: HashMap<(Rule, &'c str, &'c str, &'c str), Vec<usize>>,
}

impl<'c> Claims<'c> {
    pub fn new(claims: &'c [Claim]) -> Self {
        let mut positions: HashMap<_, Vec<usize>> = HashMap::default();
        positions.reserve(claims.len());
        for (position, claim) in claims.iter().enumerate() {
            // A move can change which of two twins comes first.
            let twin = (claim.family == Rule::DuplicateId).then_some((
                claim.family,
                &*claim.to,
                &*claim.to_identity,
                &*claim.kind,
            ));
            for key in claim.keys().chain(twin) {
                positions.entry(key).or_default().push(position);
            }
        }
        Self { positions }
    }

    /// The positions of the claims that match. One that names no kind matches every kind of loop.
    pub fn matching(&'c self, claim: &'c Claim) -> impl Iterator<Item = usize> {
        let of_any_kind = (claim.family == Rule::Cycle).then_some((claim.family, &*claim.from, &*claim.to, ""));
        claim.keys().chain(of_any_kind).filter_map(|key| self.positions.get(&key)).flatten().copied()
    }
}
