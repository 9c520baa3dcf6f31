//! Godot 4 and 3.

mod binary;
mod classify;
mod constants;
mod conventions;
mod data;
mod exports;
mod facts;
mod file_kinds;
mod gdscript;
mod link;
mod lookup;
mod models;
mod names;
mod native;
mod scene;
mod settings;
mod sidecars;
mod syntax;
mod texts;
mod tokens;

use super::{Class, Conventions, Format, Marker, Reader};
use crate::linker::{Declarations, Resolve};
use crate::store::{FileId, Project};

pub struct Godot;

impl Reader for Godot {
    fn name(&self) -> &'static str {
        "Godot"
    }

    fn project_file(&self) -> &'static str {
        "project.godot"
    }

    fn formats(&self) -> Vec<&'static Format> {
        classify::FORMATS.to_vec()
    }

    fn marker(&self, path: &[u8]) -> Option<&'static Format> {
        classify::marker(path)
    }

    fn discover(&self, markers: &[Marker]) -> Vec<Project> {
        classify::discover(markers)
    }

    fn classify(&self, project: &Project, path: &[u8]) -> Option<Class> {
        Some(classify::classify(project, path))
    }

    fn classify_outside(&self, path: &[u8]) -> Option<Class> {
        classify::outside(path)
    }

    fn declare(&self, declarations: &mut Declarations, files: Vec<FileId>) -> Box<dyn Resolve> {
        Box::new(link::declare(declarations, files))
    }

    fn spelling(&self, typed: &[u8]) -> Option<bstr::BString> {
        names::canonical(typed).map(|name| name.into_owned().into())
    }

    fn conventions(&self) -> &'static Conventions {
        &conventions::CONVENTIONS
    }
}
