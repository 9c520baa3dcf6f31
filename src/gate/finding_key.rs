//! A finding's key: what makes two findings, in two snapshots, the same fault.

use std::borrow::Cow;

use bstr::ByteSlice;
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::moves::Moves;
use crate::rules::{Finding, Rule};

type Text<'t> = Cow<'t, str>;

/// It holds no line, count or commit.
#[derive(Clone)]
pub struct FindingKey<'t> {
    pub family: Rule,
    pub from: Text<'t>,
    pub from_identity: Text<'t>,
    pub to: Text<'t>,
    pub to_identity: Text<'t>,
    pub kind: Text<'t>,
}

impl<'t> FindingKey<'t> {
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

    /// The same key, with its assets named as the judged snapshot names them.
    pub fn moved(mut self, moves: &Moves) -> Self {
        if let Some(id) = moves.new_id(&self.from, &self.from_identity) {
            self.from = id.into();
        }
        let to_identity = if self.family == Rule::Cycle {
            &self.to_identity
        } else {
            ""
        };
        if matches!(self.family, Rule::Cycle | Rule::DuplicateId)
            && let Some(id) = moves.new_id(&self.to, to_identity)
        {
            self.to = id.into();
        }
        self
    }

    /// A target matches by either of its names, since an editor may add or drop one when it saves.
    fn spellings(&self) -> impl Iterator<Item = (Rule, &str, &str, &str)> {
        let targets =
            std::iter::once(&*self.to).chain(Some(&*self.to_identity).filter(|identity| !identity.is_empty()));
        targets.map(|to| (self.family, &*self.from, to, &*self.kind))
    }
}

/// A finding's key, for services that track findings across commits.
pub fn fingerprint(finding: &Finding) -> String {
    let FindingKey {
        family, from, to, kind, ..
    } = FindingKey::of(finding);
    hex::encode(&Sha256::digest([&*family.to_string(), &from, &to, &kind].join("\0"))[..16])
}

/// Finds keys by any of their spellings.
pub struct KeyIndex<'c> {
    positions: HashMap<(Rule, &'c str, &'c str, &'c str), Vec<usize>>,
}

impl<'c> KeyIndex<'c> {
    pub fn new(keys: &'c [FindingKey]) -> Self {
        let mut positions: HashMap<_, Vec<usize>> = HashMap::default();
        positions.reserve(keys.len());
        for (position, key) in keys.iter().enumerate() {
            // A move can change which of two twins comes first.
            let twin =
                (key.family == Rule::DuplicateId).then_some((key.family, &*key.to, &*key.to_identity, &*key.kind));
            for spelling in key.spellings().chain(twin) {
                positions.entry(spelling).or_default().push(position);
            }
        }
        Self { positions }
    }

    /// The positions of the keys that match. One that names no kind matches every kind of loop.
    pub fn matching(&'c self, key: &'c FindingKey) -> impl Iterator<Item = usize> {
        let of_any_kind = (key.family == Rule::Cycle).then_some((key.family, &*key.from, &*key.to, ""));
        key.spellings()
            .chain(of_any_kind)
            .filter_map(|spelling| self.positions.get(&spelling))
            .flatten()
            .copied()
    }
}
