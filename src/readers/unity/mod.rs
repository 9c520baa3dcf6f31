//! Unity 2018 to 6.

mod build_list;
mod classify;
mod constants;
mod conventions;
mod facts;
mod file_kinds;
mod guids;
mod link;
mod packages;
mod projects;
mod script_fields;
mod searches;
mod serialized;
mod sources;
mod toolkit;
mod yaml;

use bstr::BString;

use super::{Class, Conventions, Format, Marker, Packages, Reader};
use crate::linker::{Declarations, Resolve};
use crate::store::{FileId, Project};

pub struct Unity;

impl Reader for Unity {
    fn name(&self) -> &'static str {
        "Unity"
    }

    fn project_file(&self) -> &'static str {
        "ProjectSettings/ProjectVersion.txt"
    }

    fn formats(&self) -> Vec<&'static Format> {
        [classify::FORMATS, projects::FORMATS].concat()
    }

    fn marker(&self, path: &[u8]) -> Option<&'static Format> {
        projects::marker(path)
    }

    fn discover(&self, markers: &[Marker]) -> Vec<Project> {
        projects::discover(markers)
    }

    fn classify(&self, project: &Project, path: &[u8]) -> Option<Class> {
        classify::classify(project, path)
    }

    fn declare(&self, declarations: &mut Declarations, files: Vec<FileId>) -> Box<dyn Resolve> {
        Box::new(link::declare(declarations, files))
    }

    fn spelling(&self, typed: &[u8]) -> Option<BString> {
        guids::whole(typed.strip_prefix(b"GUID:").unwrap_or(typed)).map(BString::from)
    }

    fn conventions(&self) -> &'static Conventions {
        &conventions::CONVENTIONS
    }

    fn packages(&self) -> Option<&'static Packages> {
        Some(&packages::PACKAGES)
    }
}
