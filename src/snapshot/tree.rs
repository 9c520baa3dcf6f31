//! The difference between two trees. git2's own diff descends into equal subtrees, and its walk
//! stops at a folder whose name is not UTF-8.

use std::cmp::Ordering;

use anyhow::{Context, Result};
use bstr::{BString, ByteSlice};

use super::{Change, Entry, Mode, ObjectId, Repo, id_length};

#[derive(Clone, Copy, PartialEq)]
struct Child<'a> {
    name: &'a [u8],
    mode: u32,
    id: &'a [u8],
}

impl Child<'_> {
    fn is_folder(&self) -> bool {
        self.mode & 0o170_000 == 0o040_000
    }

    /// Git sorts a folder as if its name ended in a slash.
    fn order(&self, other: &Self) -> Ordering {
        let key = |child: &Self| child.name.iter().copied().chain(child.is_folder().then_some(b'/'));
        if self == other {
            Ordering::Equal
        } else {
            key(self).cmp(key(other))
        }
    }
}

fn children(mut tree: &[u8], id_length: usize) -> impl Iterator<Item = Child<'_>> {
    std::iter::from_fn(move || {
        let (mode, rest) = tree.split_at(tree.iter().position(|byte| *byte == b' ')?);
        let (name, rest) = rest[1..].split_at(rest[1..].find_byte(0)?);
        let (id, rest) = rest[1..].split_at_checked(id_length)?;
        tree = rest;
        let mode = mode.iter().fold(0, |mode, digit| mode << 3 | u32::from(digit & 7));
        Some(Child { name, mode, id })
    })
}

impl Repo {
    /// What turns `old` into `new`. `None` is the empty tree.
    pub fn tree_changes(&self, old: Option<ObjectId>, new: Option<ObjectId>) -> Result<Vec<Change>> {
        let odb = self.git.odb()?;
        let id_length = id_length(self.git.object_format());
        let mut changes = Vec::new();
        let mut pending = vec![(BString::default(), old, new)];
        while let Some((folder, old, new)) = pending.pop() {
            if old == new {
                continue;
            }
            let read = |id: Option<ObjectId>| {
                id.map(|id| odb.read(self.oid(id)?)).transpose().with_context(|| {
                    format!(
                        "the listing of the folder `/{folder}` is not in this clone.\n\
                         If it was cloned with `--filter=tree:0`, run `git fetch --refetch --filter=blob:none`; \
                         otherwise run `git fsck`"
                    )
                })
            };
            let trees = [read(old)?, read(new)?];
            let [mut olds, mut news] = trees
                .each_ref()
                .map(|tree| children(tree.as_ref().map_or(&[], |tree| tree.data()), id_length).peekable());
            let first_subfolder = pending.len();
            loop {
                let (old, new) = match (olds.peek(), news.peek()) {
                    (Some(old), Some(new)) if old.order(new).is_lt() => (olds.next(), None),
                    (Some(old), Some(new)) if old.order(new).is_gt() => (None, news.next()),
                    _ => (olds.next(), news.next()),
                };
                let Some(child) = new.or(old) else { break };
                if old == new {
                    continue;
                }
                let id = |child: Child| ObjectId::from_bytes(child.id);
                if child.is_folder() {
                    pending.push(([&folder, child.name, b"/"].concat().into(), old.map(id), new.map(id)));
                } else {
                    let entry = new.map(|new| Entry {
                        id: id(new),
                        mode: Mode::from_git(new.mode),
                    });
                    changes.push(Change {
                        path: [&folder, child.name].concat().into(),
                        entry,
                    });
                }
            }
            // Visiting in order leaves the sort below little to do.
            pending[first_subfolder..].reverse();
        }
        changes.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(changes)
    }
}
