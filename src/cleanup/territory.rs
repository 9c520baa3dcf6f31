//! Which project any path lies in, and whose assets a file there can speak of.

use anyhow::Result;
use bstr::BString;
use foldhash::HashMap;

use crate::config::Patterns;
use crate::graph::{AssetId, Graph};
use crate::paths;
use crate::readers::{Conventions, reader_of};
use crate::store::{ProjectId, REPOSITORY};

pub struct Territory<'g> {
    pub graph: &'g Graph<'g>,
    by_root: HashMap<&'g [u8], Vec<ProjectId>>,
    conventions: Vec<Option<&'static Conventions>>,
}

impl<'g> Territory<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Self {
        let projects = &graph.inventory.projects;
        let mut by_root: HashMap<&[u8], Vec<ProjectId>> = HashMap::default();
        for (id, project) in (0..).zip(projects.iter()).skip(1) {
            by_root.entry(&project.root).or_default().push(id);
        }
        let conventions = projects
            .iter()
            .map(|project| reader_of(project).map(|reader| reader.conventions()));
        Self {
            graph,
            by_root,
            conventions: conventions.collect(),
        }
    }

    pub fn conventions(&self, project: ProjectId) -> Option<&'static Conventions> {
        self.conventions[project as usize]
    }

    /// The innermost project around a path.
    pub fn home(&self, path: &[u8]) -> ProjectId {
        paths::folders_above(path)
            .rev()
            .find_map(|folder| self.by_root.get(folder))
            .map_or(REPOSITORY, |ids| ids[0])
    }

    /// Sibling projects share file names and even GUIDs, and mean their own by them.
    pub fn can_name(&self, home: ProjectId, project: ProjectId) -> bool {
        let (one, other) = (&self.graph.project(home).root, &self.graph.project(project).root);
        home == project
            || one.starts_with(other)
            || other.starts_with(one)
            || self.graph.sees(home, project)
            || self.graph.sees(project, home)
    }

    /// An asset's path as its engine writes it, such as `res://art/a.png`.
    pub fn engine_path(&self, asset: AssetId) -> Option<BString> {
        let project = self.graph.asset(asset).project;
        let (mount, folder) = (self.conventions(project)?.mount)(self.graph.project(project));
        let inside = self.graph.id(asset).get(self.graph.project(project).root.len()..)?;
        let (head, rest) = inside.split_at_checked(folder.len())?;
        head.eq_ignore_ascii_case(folder.as_bytes())
            .then(|| [mount, rest].concat().into())
    }

    /// Tells whether a path lies in what an engine writes for itself.
    pub fn cache_test(&self) -> Result<impl Fn(&[u8]) -> bool + Sync> {
        let mut by_engine: HashMap<&str, Patterns> = HashMap::default();
        for (project, conventions) in self.graph.inventory.projects.iter().zip(&self.conventions) {
            if let Some(conventions) = conventions.filter(|_| !by_engine.contains_key(project.engine)) {
                by_engine.insert(project.engine, Patterns::new(conventions.caches)?);
            }
        }

        Ok(move |path: &[u8]| {
            paths::folders_above(path).any(|root| {
                let top = path[root.len()..]
                    .split(|byte| *byte == b'/')
                    .next()
                    .unwrap_or_default();
                let mut projects = self
                    .by_root
                    .get(root)
                    .into_iter()
                    .flatten()
                    .map(|project| self.graph.project(*project));
                projects.any(|project| by_engine.get(project.engine).is_some_and(|caches| caches.matches(top)))
            })
        })
    }
}
