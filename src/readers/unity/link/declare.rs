//! The names of a Unity project's assets, beside their GUIDs.

use super::{ASSEMBLY, CLASS, Projects, SCENE, SHADER, metas, resources};
use crate::graph::Origin;
use crate::linker::Declarations;
use crate::paths;
use crate::readers::unity::facts::Fact;
use crate::readers::unity::file_kinds::Flags;
use crate::readers::unity::searches::scene_name;
use crate::store::{FileId, Name};

pub fn declare(declarations: &mut Declarations, files: Vec<FileId>) -> Projects {
    let orphans = metas::add_assets(declarations, &files);
    let mut shader_names = Vec::new();
    for &file in &files {
        let flags = Flags::of(declarations, file);
        let has_names = flags.intersects(Flags::ROOT | Flags::SCENE | Flags::SHADER_LAB | Flags::SHADER_GRAPH)
            && !flags.contains(Flags::META);
        if has_names && let Some(origin) = declarations.origin(file) {
            define_names(declarations, origin, flags, &mut shader_names);
        }
    }
    Projects {
        files,
        orphans,
        shader_names,
        ..Projects::default()
    }
}

fn define_names(declarations: &mut Declarations, origin: Origin, flags: Flags, shader_names: &mut Vec<Name>) {
    let (file, asset) = (origin.site.file, origin.asset);
    let (path, alias) = (declarations.path(file), declarations.file(file).alias);
    if alias.is_some() {
        for space in resources::spaces_of_file(path, flags.contains(Flags::IMAGE)) {
            declarations.define(space.of(alias), asset);
        }
    }
    if flags.contains(Flags::SCENE) {
        let name = declarations.find(&scene_name(path));
        return declarations.define(SCENE.of(name), asset);
    }

    for (position, fact) in declarations.located(file) {
        let shader = match fact {
            Fact::ShaderName { name } => name,
            Fact::ShaderFolder { folder } if flags.contains(Flags::SHADER_GRAPH) => {
                declarations.name(&[declarations.text(folder), paths::stem(path)].concat())
            }
            Fact::Assembly { name } => {
                declarations.define_unique(ASSEMBLY.of(name), origin.at(position), "assembly name");
                continue;
            }
            Fact::Class { name, .. } => {
                declarations.define(CLASS.of(name), asset);
                continue;
            }
            _ => continue,
        };
        declarations.define(SHADER.of(shader), asset);
        shader_names.push(shader);
    }
}
