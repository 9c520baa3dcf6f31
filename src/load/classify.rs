//! Finds a snapshot's projects, and gives each file its project and format.

use anyhow::Result;
use foldhash::HashMap;

use super::Loader;
use super::extract::Job;
use crate::evidence::{IGNORE_RULES, PACKAGE_RECORD};
use crate::paths;
use crate::readers::{Class, ENGINES, Marker, Reader, manifest, reader_of};
use crate::store::{File, Inventory, Project, ProjectId, REPOSITORY, Role};

impl Loader<'_> {
    pub(super) fn classify_all(&mut self, inventory: &mut Inventory) -> Result<()> {
        let all: Vec<usize> = (0..inventory.files.len()).collect();
        self.classify_added(inventory, &all, true)
    }

    /// Classifies the other files again too if the projects turn out to have changed.
    pub(super) fn classify_added(
        &mut self,
        inventory: &mut Inventory,
        added: &[usize],
        lost_marker: bool,
    ) -> Result<()> {
        let markers = self.mark(inventory, added);
        if lost_marker || !markers.is_empty() {
            let positions: Vec<usize> = markers.iter().map(|(position, _)| *position).collect();
            self.extract(inventory, markers)?;
            for position in positions {
                inventory.files[position].marker_record = inventory.files[position].record;
            }

            let projects = self.discover(inventory);
            if *projects != *inventory.projects {
                inventory.projects = projects.into();
                let jobs = self.assign(inventory, 0..inventory.files.len());
                return self.extract(inventory, jobs);
            }
        }
        let jobs = self.assign(inventory, added.iter().copied());
        self.extract(inventory, jobs)
    }

    /// Sets the roles that follow from the config, and returns the markers to read.
    fn mark(&self, inventory: &mut Inventory, positions: &[usize]) -> Vec<Job> {
        let Inventory { files, config, .. } = inventory;
        let mut markers = Vec::new();
        for &position in positions {
            let file = &mut files[position];
            if file.role.contains(Role::CONFIG) {
                continue;
            }
            let path = self.store.names.text(file.path);
            file.role &= Role::OPAQUE;
            file.marker_record = 0;
            file.role.set(Role::EXCLUDED, config.exclude.matches(path));
            file.role.set(
                Role::MANIFEST,
                config.manifests.matches(path) && !config.settings.out.contains(path),
            );

            let record_of_packages = (path == config.settings.out.packages.as_bytes()).then_some(&PACKAGE_RECORD);
            if file.role.is_empty()
                && let Some(format) =
                    record_of_packages.or_else(|| ENGINES.iter().find_map(|reader| reader.marker(path)))
            {
                file.role |= Role::MARKER;
                markers.push((position, format));
            }
        }
        markers
    }

    pub(super) fn discover(&self, inventory: &Inventory) -> Vec<Project> {
        let marked: Vec<&File> = inventory
            .files
            .iter()
            .filter(|file| file.role.contains(Role::MARKER))
            .collect();
        let mut projects = vec![Project::default()];
        for reader in ENGINES {
            let markers = marked.iter().map(|file| Marker {
                path: self.store.names.text(file.path),
                store: &self.store,
                record: file.marker_record,
            });
            let own: Vec<Marker> = markers.filter(|marker| reader.marker(marker.path).is_some()).collect();
            let found = reader.discover(&own).into_iter();
            projects.extend(found.map(|project| Project {
                engine: reader.name(),
                ..project
            }));
        }
        projects
    }

    /// Offers each file to the projects around it, innermost first, and returns the files to read.
    fn assign(&mut self, inventory: &mut Inventory, positions: impl Iterator<Item = usize>) -> Vec<Job> {
        let Inventory {
            files,
            projects,
            config,
            ..
        } = inventory;
        let mut by_root: HashMap<&[u8], Vec<(ProjectId, &'static dyn Reader)>> = HashMap::default();
        for (id, project) in (0..).zip(projects.iter()) {
            by_root
                .entry(&project.root)
                .or_default()
                .extend(reader_of(project).map(|reader| (id, reader)));
        }
        let has_game = |reader: &&&dyn Reader| {
            projects
                .iter()
                .any(|project| project.engine == reader.name() && !project.is_package)
        };
        let present: Vec<_> = ENGINES.iter().filter(has_game).collect();
        let (mut jobs, mut last_folder, mut around) = (Vec::new(), None, Vec::new());
        for position in positions {
            let file = &mut files[position];
            let path = self.store.names.text(file.path);
            if last_folder.as_deref() != Some(paths::folder(path)) {
                last_folder = Some(paths::folder(path).to_vec());
                around.clear();
                around.extend(
                    paths::folders_above(path)
                        .rev()
                        .filter_map(|folder| by_root.get(folder))
                        .flatten(),
                );
            }
            let classify = |&(id, reader): &(ProjectId, &'static dyn Reader)| {
                let project = &projects[id as usize];
                Some((id, reader, reader.classify(project, &path[project.root.len()..])?))
            };
            let outside = || {
                present
                    .iter()
                    .find_map(|reader| Some((REPOSITORY, **reader, reader.classify_outside(path)?)))
            };
            let is_ours = file.role.intersects(Role::CONFIG | Role::MANIFEST) || config.settings.out.contains(path);
            let (project, is_own_marker, class) = match (!is_ours)
                .then(|| around.iter().find_map(classify).or_else(outside))
                .flatten()
            {
                Some((project, reader, class)) => (
                    project,
                    file.role.contains(Role::MARKER) && reader.marker(path).is_some(),
                    class,
                ),
                None => (REPOSITORY, false, Class::default()),
            };

            let format = if file.role.contains(Role::MANIFEST) {
                Some(if file.role.contains(Role::EXCLUDED) {
                    &manifest::EXCLUDED
                } else {
                    &manifest::MANIFEST
                })
            } else if paths::file_name(path) == b".gitignore" {
                Some(&IGNORE_RULES)
            } else {
                class.format
            };
            (file.project, file.flags, file.alias) = (project, class.flags, self.store.names.intern(&class.alias));
            if !file.role.contains(Role::CONFIG) {
                file.record = file.marker_record;
                file.role
                    .set(Role::NOTED, self.store.notes(file.record).next().is_some());
                let format = format.filter(|_| !file.role.intersects(Role::OPAQUE) && !is_own_marker);
                jobs.extend(format.map(|format| (position, format)));
            }
        }
        jobs
    }
}
