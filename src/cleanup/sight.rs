//! What is out of sight, and the assets whose use it could hide.

use bstr::BString;
use foldhash::HashMap;

use super::territory::Territory;
use super::{Proof, Usage};
use crate::graph::{AssetId, NONE};
use crate::snapshot::{Checkout, SubmoduleFault};
use crate::store::{Name, Note, ProjectId, REPOSITORY, Role};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Obstruction {
    /// A project that does not say what the game starts from.
    NoStart(ProjectId),
    /// A file in use that its reader cannot parse, with the cause.
    Unparsed(Name),
    NotInLfsStore,
    /// The same, for a file inside a submodule or outside git.
    PointerOnDisk,
    NotInClone,
    SubmoduleNotCheckedOut,
    SubmoduleAtAnotherCommit,
    /// A submodule, or a link out of the repository, when a commit is read and not a checkout.
    NeedsCheckout,
    /// A link that leads nowhere, or something that may not be read.
    Unreadable,
}

impl Obstruction {
    pub fn is_absent_content(self) -> bool {
        !matches!(self, Self::NoStart(_))
    }
}

/// Something that the search could not read.
pub struct Unseen {
    pub path: BString,
    /// The asset that it belongs to, or `NONE`.
    pub owner: AssetId,
    pub obstruction: Obstruction,
}

pub struct BlindSpot {
    pub obstruction: Obstruction,
    /// Sorted.
    pub paths: Vec<BString>,
    /// The assets that nothing else holds back, and that it could use.
    pub assets: Vec<AssetId>,
}

pub fn blind_spots(
    territory: &Territory,
    proof: &Proof,
    mut unseen: Vec<Unseen>,
    checkout: Option<&Checkout>,
) -> Vec<BlindSpot> {
    let graph = territory.graph;
    let mut unused: HashMap<ProjectId, Vec<AssetId>> = HashMap::default();
    for asset in proof.with_usage(Usage::Unused) {
        unused.entry(graph.asset(asset).project).or_default().push(asset);
    }
    if unused.is_empty() {
        return Vec::new();
    }

    unseen.extend(submodules(territory, checkout));
    unseen.retain(|file| file.owner == NONE || proof.usage(file.owner) != Usage::Unused);
    let searched = unseen.into_iter().map(|file| (file, true));

    // A file that a reader needs may hold hard references, and those cannot be dismissed.
    let needed = graph
        .links
        .damaged
        .iter()
        .chain(&graph.links.absent_excluded)
        .filter(|damage| {
            damage.asset == NONE || proof.usage(damage.asset) != Usage::Unused && graph.is_judged(damage.asset)
        });
    let needed = needed.map(|damage| {
        let obstruction = match damage.remark.note {
            Note::NotInLfsStore => Obstruction::NotInLfsStore,
            Note::Absent => Obstruction::NotInClone,
            _ => Obstruction::Unparsed(damage.remark.text),
        };
        (
            Unseen {
                path: graph.path(damage.file).into(),
                owner: damage.asset,
                obstruction,
            },
            false,
        )
    });

    let mut spots = without_start(territory, &unused);
    let mut alike: HashMap<_, Vec<BString>> = HashMap::default();
    for (file, can_be_dismissed) in searched.chain(needed) {
        let dismissals = graph.inventory.config.dismissals.iter().enumerate();
        let dismissals: Vec<usize> = dismissals
            .filter(|(_, entry)| can_be_dismissed && entry.from.matches(&file.path))
            .map(|(position, _)| position)
            .collect();
        alike
            .entry((file.obstruction, territory.home(&file.path), dismissals))
            .or_default()
            .push(file.path);
    }

    for ((obstruction, home, dismissals), paths) in alike {
        let is_dismissed = |asset: &AssetId| {
            dismissals
                .iter()
                .any(|entry| graph.inventory.config.dismissals[*entry].to.matches(graph.id(*asset)))
        };
        let in_reach = unused.iter().filter(|(project, _)| territory.can_name(home, **project));
        let assets: Vec<AssetId> = in_reach
            .flat_map(|(_, assets)| assets)
            .copied()
            .filter(|asset| !is_dismissed(asset))
            .collect();
        match spots.iter_mut().find(|spot| spot.obstruction == obstruction) {
            _ if assets.is_empty() => {}
            Some(spot) => {
                spot.paths.extend(paths);
                spot.assets.extend(assets);
            }
            None => spots.push(BlindSpot {
                obstruction,
                paths,
                assets,
            }),
        }
    }

    for spot in &mut spots {
        spot.paths.sort();
        spot.paths.dedup();
        spot.assets.sort_unstable();
        spot.assets.dedup();
    }
    spots.sort_by(|left, right| left.paths.cmp(&right.paths));
    spots
}

fn submodules(territory: &Territory, checkout: Option<&Checkout>) -> Vec<Unseen> {
    let graph = territory.graph;
    let mut unseen = Vec::new();
    for file in graph
        .inventory
        .files
        .iter()
        .filter(|file| file.role.contains(Role::SUBMODULE))
    {
        let path = graph.text(file.path);
        let Some(checkout) = checkout else {
            unseen.push(Unseen {
                path: path.into(),
                owner: NONE,
                obstruction: Obstruction::NeedsCheckout,
            });
            continue;
        };

        for (path, fault) in checkout.submodule_faults(path, graph.store.entry(file).id) {
            let obstruction = match fault {
                SubmoduleFault::NotCheckedOut => Obstruction::SubmoduleNotCheckedOut,
                SubmoduleFault::AtAnotherCommit => Obstruction::SubmoduleAtAnotherCommit,
            };
            unseen.push(Unseen {
                path,
                owner: NONE,
                obstruction,
            });
        }
    }
    unseen
}

/// With no start, the whole game looks unused.
fn without_start(territory: &Territory, unused: &HashMap<ProjectId, Vec<AssetId>>) -> Vec<BlindSpot> {
    let graph = territory.graph;
    let games = (0..)
        .zip(graph.inventory.projects.iter())
        .filter(|(id, game)| *id != REPOSITORY && !game.is_package);

    // A file that cannot be read may be the one that names the start, and is a blind spot of its own.
    let doubts = graph.reach_doubts();
    let is_whole = |game: ProjectId| doubts.iter().all(|doubt| graph.file(doubt.file).project != game);

    let spots = games
        .filter(|(game, _)| !graph.links.has_start[*game as usize] && is_whole(*game))
        .filter_map(|(game, project)| {
            let own = unused.iter().filter(|(other, _)| graph.sees(game, **other));
            let assets: Vec<AssetId> = own.flat_map(|(_, assets)| assets).copied().collect();

            let needs_start = territory.conventions(game)?.needs_start;
            assets
                .iter()
                .any(|asset| needs_start(graph.id(*asset)))
                .then(|| BlindSpot {
                    obstruction: Obstruction::NoStart(game),
                    paths: vec![project.root.clone()],
                    assets,
                })
        });
    spots.collect()
}
