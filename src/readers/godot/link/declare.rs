//! A Godot project's assets, and their names.

use bstr::ByteSlice;
use foldhash::HashSet;
use md5::{Digest, Md5};

use super::outside::Outside;
use super::{Profile, Projects, sidecars};
use crate::graph::{Origin, Space, Traits};
use crate::linker::Declarations;
use crate::paths;
use crate::readers::godot::conventions::{self, is_among};
use crate::readers::godot::facts::{Fact, Use};
use crate::readers::godot::file_kinds::Flags;
use crate::readers::godot::lookup::{self, AUTOLOAD, GLOBAL, MEMBER, PATH, PRODUCT};
use crate::store::{FileId, REPOSITORY, Role};

struct Declarer<'d, 'a> {
    declarations: &'d mut Declarations<'a>,
    profiles: Vec<Profile>,
    /// Whether any file names an import product. Few do, so the products are worked out only then.
    names_products: bool,
    cautious_scripts: HashSet<FileId>,
}

pub fn declare(declarations: &mut Declarations, mut files: Vec<FileId>) -> Projects {
    let profiles = vec![Profile::default(); declarations.inventory.projects.len()];
    let mut declarer = Declarer {
        declarations,
        profiles,
        names_products: false,
        cautious_scripts: HashSet::default(),
    };

    files.iter().for_each(|file| declarer.add_asset(*file));
    files.iter().for_each(|file| declarer.attach_sidecar(*file));
    files.iter().for_each(|file| declarer.define_names(*file));
    declarer.define_autoloads();
    declarer.find_templates();
    if declarer.names_products {
        files.iter().for_each(|file| declarer.define_product(*file));
    }

    let Declarer {
        declarations,
        profiles,
        cautious_scripts,
        ..
    } = declarer;
    sidecars::check_habits(declarations, &profiles, &files);

    // Native code and the files around the projects come last, since they only add to what `project.godot` refers to.
    let around = (0..)
        .zip(&declarations.inventory.files)
        .filter(|(_, file)| file.project == REPOSITORY && file.record != 0);
    let mut outside: Vec<FileId> = files
        .extract_if(.., |file| Flags::of(declarations, *file).contains(Flags::NATIVE))
        .collect();
    outside.extend(
        around
            .map(|(file, _)| file)
            .filter(|file| declarations.facts::<Fact>(*file).next().is_some()),
    );
    outside.sort_unstable();
    files.extend(&outside);

    let registered = outside.iter().flat_map(|file| declarations.facts(*file));
    let native_classes = registered.filter_map(|fact| {
        if let Fact::NativeClass { name } = fact {
            Some(name)
        } else {
            None
        }
    });
    let games = profiles.iter().filter_map(|profile| profile.settings).collect();
    Projects {
        files,
        cautious_scripts,
        native_classes: native_classes.collect(),
        outside: Outside::new(declarations, games, &outside),
        profiles,
    }
}

impl Declarer<'_, '_> {
    fn add_asset(&mut self, file: FileId) {
        let (flags, state) = (Flags::of(self.declarations, file), self.declarations.file(file));
        let may_hold_uids = flags.intersects(Flags::SIDECAR | Flags::RESOURCE)
            && !flags.intersects(Flags::IMPORTED | Flags::HAS_UID_FILE);
        let profile = &mut self.profiles[state.project as usize];
        profile.hides_uids |= state.role.intersects(Role::OPAQUE) || may_hold_uids && self.declarations.is_absent(file);
        profile.has_content |= flags.contains(Flags::RESOURCE) && !flags.contains(Flags::PROJECT);
        if flags.contains(Flags::SIDECAR) {
            return;
        }

        let mut traits = if flags.contains(Flags::RESOURCE) {
            Traits::empty()
        } else {
            Traits::KEPT | Traits::INCIDENTAL
        };
        traits.set(Traits::ROOT, flags.contains(Flags::ROOT));
        traits.set(Traits::DORMANT, flags.contains(Flags::UNSCANNED));
        traits.set(
            Traits::LACKS_SIDECAR,
            flags.intersects(Flags::IMPORTED | Flags::HAS_UID_FILE) && !flags.contains(Flags::UNSCANNED),
        );

        let asset = self.declarations.add_file(file, traits);
        self.declarations.define(PATH.of(state.alias), asset);
        if flags.contains(Flags::PROJECT) {
            profile.settings = Some(asset);
        }
    }

    fn attach_sidecar(&mut self, file: FileId) {
        let declarations = &mut *self.declarations;
        let (flags, state) = (Flags::of(declarations, file), declarations.file(file));
        let asset = flags
            .contains(Flags::SIDECAR)
            .then(|| declarations.resolve(PATH.of(state.alias), state.project));
        let Some(asset) = asset.flatten() else { return };
        declarations.add_sidecar(asset, file);

        // The engine has taken it for a resource, perhaps through an add-on's importer, which may also find it unaided.
        if !flags.contains(Flags::UNSCANNED) && declarations.has_traits(asset, Traits::INCIDENTAL) {
            let is_root = declarations.text(state.alias).starts_with(b"res://addons/")
                || declarations.project(state.project).is_package;
            declarations.traits(asset).remove(Traits::INCIDENTAL);
            declarations.traits(asset).set(Traits::ROOT, is_root);
        }
    }

    fn define_names(&mut self, file: FileId) {
        let declarations = &mut *self.declarations;
        let is_scanned = !Flags::of(declarations, file).contains(Flags::UNSCANNED);
        let Some(origin) = declarations.origin(file) else {
            return;
        };
        let profile = &mut self.profiles[declarations.file(file).project as usize];

        for (position, fact) in declarations.located(file) {
            match fact {
                Fact::Path { how: Use::Optional, .. } | Fact::OptionalAddon { .. } => {
                    self.cautious_scripts.insert(file);
                }
                Fact::ImportProduct { .. } => self.names_products = true,
                _ if !is_scanned => {}
                Fact::Uid { uid } => declarations.define_unique(Space::IDENTITY.of(uid), origin.at(position), "UID"),
                Fact::Class { name } => declarations.define_unique(GLOBAL.of(name), origin.at(position), "class name"),
                Fact::Member { name, .. } => declarations.define(MEMBER.of(name), origin.asset),
                Fact::Path {
                    how: Use::Generated,
                    path,
                    ..
                } if declarations.target(PATH.of(path), origin).is_none() => {
                    declarations.define(PATH.of(path), origin.asset)
                }
                Fact::BaseClass { name } if is_among(conventions::RUN_BY_HAND, declarations.text(name)) => {
                    declarations.traits(origin.asset).insert(Traits::ROOT)
                }
                Fact::Version3 {} => (profile.is_3, profile.predates_uid_files) = (true, true),
                Fact::BeforeUidFiles {} => profile.predates_uid_files = true,
                _ => {}
            }
        }
    }

    fn define_autoloads(&mut self) {
        for settings in self.profiles.iter().filter_map(|profile| profile.settings) {
            let origin = Origin::new(settings, self.declarations.asset(settings).site);
            for fact in self.declarations.facts_of(settings) {
                if let Fact::Autoload { path, name } = fact {
                    // If its target is missing, that is the one fault, and its users are not to blame.
                    let target = lookup::by_name(self.declarations, path, origin).unwrap_or(settings);
                    self.declarations.define(AUTOLOAD.of(name), target);
                }
            }
        }
    }

    fn define_product(&mut self, file: FileId) {
        let declarations = &mut *self.declarations;
        if let Some(origin) = declarations
            .origin(file)
            .filter(|_| !Flags::of(declarations, file).contains(Flags::SIDECAR))
        {
            let path = declarations.text(declarations.file(file).alias);
            let product = [paths::file_name(path), b"-", hex::encode(Md5::digest(path)).as_bytes()].concat();
            let name = declarations.find(&product);
            declarations.define(PRODUCT.of(name), origin.asset);
        }
    }

    /// Those whose `project.godot` lies alone inside another project.
    fn find_templates(&mut self) {
        let projects = &self.declarations.inventory.projects;
        let roots: HashSet<_> = projects
            .iter()
            .map(|project| (project.engine, project.root.as_bytes()))
            .collect();
        for (project, profile) in projects
            .iter()
            .zip(&mut self.profiles)
            .filter(|(_, profile)| !profile.has_content)
        {
            let mut around = paths::folders_above(&project.root).rev().skip(1);
            profile.may_be_a_template = around.any(|folder| roots.contains(&(project.engine, folder)));
        }
    }
}
