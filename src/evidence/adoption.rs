//! A change that replaces a copy of a library with its downloaded package, whose names may not be known here.

use bstr::ByteSlice;

use crate::graph::{Absence, AssetId, Graph};
use crate::readers::games_with_packages;

pub fn follow(graphs: &mut [Graph], judged: usize) {
    let graph = &graphs[judged];
    let (mut moved, mut perhaps_moved) = (Vec::new(), Vec::new());

    for past in graphs.iter().filter(|past| !std::ptr::eq(*past, graph)) {
        let has_same_projects = past.inventory.projects == graph.inventory.projects;
        for game in games_with_packages(graph.inventory) {
            let list = [&game.project.root, game.packages.list_file.as_bytes()].concat();
            let list_in = |graph: &Graph| graph.file_at(&list).map(|file| graph.store.entry(file));
            if has_same_projects && list_in(past) == list_in(graph) {
                continue;
            }

            let [before, now] = [past, graph].map(|graph| game.wanted(graph.store, graph.inventory).packages);
            let was_embedded = |owner: AssetId| {
                let name = past.project(past.asset(owner).project).notes.first();
                now.iter().any(|(package, _)| name.is_some_and(|name| name == package))
            };
            // As `Assets/TextMesh Pro/` gives way to `com.unity.textmeshpro`.
            let has_namesake = |owner: AssetId| {
                let added = now
                    .iter()
                    .filter(|(package, _)| before.iter().all(|(old, _)| old != package));
                let mut names = added
                    .filter_map(|(package, _)| package.rsplit_str(".").next())
                    .map(letters);
                names.any(|name| past.id(owner).split_str("/").any(|folder| letters(folder) == name))
            };

            let missing = graph.links.missing.iter().enumerate().filter(|_| !now.is_empty());
            for (position, missing) in
                missing.filter(|(_, missing)| matches!(missing.absence, Absence::Unknown(_) | Absence::Unproven))
            {
                match past.would_resolve(graph, missing) {
                    Some(owner) if was_embedded(owner) => moved.push(position),
                    Some(owner) if has_namesake(owner) => perhaps_moved.push(position),
                    _ => {}
                }
            }
        }
    }

    let missing = &mut graphs[judged].links.missing;
    moved
        .into_iter()
        .for_each(|position| missing[position].absence = Absence::Installed);
    // With nothing for an earlier snapshot to resolve, it is an unknown target and no deletion.
    perhaps_moved
        .into_iter()
        .for_each(|position| missing[position].wants = Default::default());
}

fn letters(name: &[u8]) -> Vec<u8> {
    name.iter()
        .filter(|byte| byte.is_ascii_alphanumeric())
        .map(u8::to_ascii_lowercase)
        .collect()
}
