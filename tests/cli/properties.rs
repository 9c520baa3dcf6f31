//! Seeded random edits, against answers found by brute force.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::Repo;

type Edges = BTreeSet<(usize, usize)>;
const NODES: usize = 7;

fn words(edges: &Edges) -> String {
    let targets = |from| {
        edges
            .iter()
            .filter(|edge| edge.0 == from)
            .map(|edge| format!("n{}", edge.1))
            .collect::<Vec<_>>()
            .join(",")
    };
    (0..NODES)
        .map(|node| format!("{}n{node}>{} ", if node == 0 { "*" } else { "" }, targets(node)))
        .collect()
}

fn on_loops(edges: &Edges) -> Edges {
    let mut leads = [[false; NODES]; NODES];
    edges.iter().for_each(|(from, to)| leads[*from][*to] = true);
    for via in 0..NODES {
        for (from, to) in (0..NODES * NODES).map(|pair| (pair / NODES, pair % NODES)) {
            leads[from][to] |= leads[from][via] && leads[via][to];
        }
    }
    edges.iter().filter(|(from, to)| leads[*to][*from]).copied().collect()
}

#[test]
fn an_edit_blocks_exactly_when_it_puts_a_reference_on_a_loop() {
    let (mut rng, repo) = (Rng::with_seed(1), Repo::new());
    let mut verdicts = [0; 2];
    for _ in 0..20 {
        let before: Edges = (0..rng.usize(4..14))
            .map(|_| (rng.usize(..NODES), rng.usize(..NODES)))
            .collect();
        repo.graph(&words(&before)).commit();
        for additions in [0, 1, 1, 2] {
            let mut after: Edges = before.iter().copied().filter(|_| rng.usize(..5) > 0).collect();
            after.extend((0..additions).map(|_| (rng.usize(..NODES), rng.usize(..NODES))));
            let expected: Vec<String> = on_loops(&after)
                .difference(&on_loops(&before))
                .map(|(from, to)| format!("cycle n{from}>n{to}"))
                .collect();
            assert!(additions > 0 || expected.is_empty());
            repo.graph(&words(&after))
                .finds(&expected.iter().map(String::as_str).collect::<Vec<_>>());
            repo.gate().exits(i32::from(!expected.is_empty()));
            verdicts[usize::from(expected.is_empty())] += 1;
        }
    }
    assert!(verdicts.iter().all(|count| *count > 15), "{verdicts:?}");
}
