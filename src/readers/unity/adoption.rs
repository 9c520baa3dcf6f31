//! A change that replaces a copy of a library with its downloaded package, whose GUIDs may not be known here.

use bstr::ByteSlice;

use super::packages::{Wanted, games};
use super::projects::MANIFEST_FILE;
use crate::graph::{AssetId, Excuse, Graph};

pub fn follow(graphs: &mut [Graph], judged: usize) {
    let graph = &graphs[judged];
    let (mut moved, mut perhaps_moved) = (Vec::new(), Vec::new());
    for (past, (_, game)) in graphs.iter().flat_map(|past| games(graph.inventory).map(move |game| (past, game))) {
        let manifest = |graph: &Graph| {
            graph.file_at(&[game.root.as_slice(), MANIFEST_FILE].concat()).map(|file| graph.store.entry(file))
        };
        if past.inventory.projects == graph.inventory.projects && manifest(past) == manifest(graph) {
            continue;
        }
        let [before, now] = [past, graph].map(|graph| Wanted::of(graph.store, graph.inventory, game).packages);
        let was_embedded = |owner: AssetId| {
            let name = past.inventory.projects[past.asset(owner).project as usize].notes.first();
            now.iter().any(|(package, _)| name.is_some_and(|name| name == package))
        };
        // As `Assets/TextMesh Pro/` gives way to `com.unity.textmeshpro`.
        let has_namesake = |owner: AssetId| {
            let mut added = now.iter().filter(|(package, _)| before.iter().all(|(old, _)| old != package));
            added.any(|(package, _)| {
                past.id(owner)
                    .split_str("/")
                    .any(|folder| Some(letters(folder)) == package.rsplit_str(".").next().map(letters))
            })
        };
        for (position, missing) in graph
            .missing
            .iter()
            .enumerate()
            .filter(|(_, missing)| matches!(missing.excuse, Excuse::Unknown(_) | Excuse::Unproven))
        {
            match past.would_resolve(graph, missing) {
                Some(owner) if was_embedded(owner) => moved.push(position),
                Some(owner) if has_namesake(owner) => perhaps_moved.push(position),
                _ => {}
            }
        }
    }
    let missing = &mut graphs[judged].missing;
    moved.into_iter().for_each(|position| missing[position].excuse = Excuse::Installed);
    // With nothing for an earlier snapshot to resolve, it is an unknown target and no deletion.
    perhaps_moved.into_iter().for_each(|position| missing[position].wants = Default::default());
}

fn letters(name: &[u8]) -> Vec<u8> {
    name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase).collect()
}
