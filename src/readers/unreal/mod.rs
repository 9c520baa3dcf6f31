//! Unreal Engine 4 and 5.

mod classify;
mod conventions;
mod facts;
mod link;
mod package;
mod settings;
mod summary;

use bstr::{BString, ByteSlice};

use super::{Class, Conventions, Format, Marker, PRESENCE, Reader};
use crate::linker::{Declarations, Resolve};
use crate::paths::Extension;
use crate::store::{FileId, Project};

pub struct Unreal;

impl Reader for Unreal {
    fn name(&self) -> &'static str {
        "Unreal"
    }

    fn project_file(&self) -> &'static str {
        ".uproject file"
    }

    fn formats(&self) -> Vec<&'static Format> {
        vec![&package::PACKAGE, &settings::INI, &settings::CODE, &settings::DATA]
    }

    fn marker(&self, path: &[u8]) -> Option<&'static Format> {
        matches!(Extension::of(path).as_str(), "uproject" | "uplugin").then_some(&PRESENCE)
    }

    fn discover(&self, markers: &[Marker]) -> Vec<Project> {
        classify::discover(markers)
    }

    fn classify(&self, project: &Project, path: &[u8]) -> Option<Class> {
        classify::classify(project, path)
    }

    fn spelling(&self, typed: &[u8]) -> Option<BString> {
        // The editor copies a reference as `Class'/Game/A.A'`.
        facts::package_name(typed.split_str("'").nth(1).unwrap_or(typed)).map(|(name, _)| name)
    }

    fn conventions(&self) -> &'static Conventions {
        &conventions::CONVENTIONS
    }

    fn declare(&self, declarations: &mut Declarations, files: Vec<FileId>) -> Box<dyn Resolve> {
        Box::new(link::declare(declarations, files))
    }
}
