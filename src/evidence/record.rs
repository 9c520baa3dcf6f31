//! `out/packages.json`: the names that a project's packages define. They are not in git, so `update` records them.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::readers::Format;
use crate::store::{Inventory, Project, Store, facts};
use crate::text::{self, Malformed};

const VERSION: u32 = 1;
/// Stands for the assets that git ignores, such as bought packs.
pub const IGNORED_ASSETS: &str = "(ignored by git)";

/// The first 48 bits of a name's SHA-256, in base 64.
pub type Mark = [u8; 8];

pub fn mark(name: &[u8]) -> Mark {
    let mut mark = Mark::default();
    // Six bytes always fill eight digits.
    let _ = URL_SAFE_NO_PAD.encode_slice(&Sha256::digest(name)[..6], &mut mark);
    mark
}

#[derive(Serialize, Deserialize)]
struct Document {
    version: u32,
    /// By each project's folder.
    projects: BTreeMap<String, Record>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// The fingerprint of the packages that it is complete for; empty if some were not installed.
    pub lock: String,
    /// Each package's marks, sorted and joined.
    pub packages: BTreeMap<String, String>,
}

facts! {
    /// The packages up to the next project are this one's.
    Project { folder, lock },
    Package { name, marks },
}

pub static PACKAGE_RECORD: Format = Format::new("package-record", |bytes, out| {
    let json = text::utf8(bytes)?;
    let document: Document = serde_json::from_str(json).map_err(|error| text::json_error(json, &error))?;
    if document.version != VERSION {
        return Err(Malformed::at(
            1,
            format!("it has format version {}. Install a newer assetgate.", document.version),
        ));
    }

    for (folder, record) in &document.projects {
        out.facts.push(
            0,
            Found::Project {
                folder: folder.as_bytes(),
                lock: record.lock.as_bytes(),
            },
        );
        for (name, marks) in &record.packages {
            out.facts.push(
                0,
                Found::Package {
                    name: name.as_bytes(),
                    marks: marks.as_bytes(),
                },
            );
        }
    }
    Ok(())
});

/// A record, in a form that can be searched where it lies.
pub struct Knowledge<'k> {
    pub lock: &'k [u8],
    pub packages: Vec<(&'k [u8], &'k [u8])>,
}

impl Record {
    pub fn knowledge(&self) -> Knowledge<'_> {
        let packages = self
            .packages
            .iter()
            .map(|(name, marks)| (name.as_bytes(), marks.as_bytes()));
        Knowledge {
            lock: self.lock.as_bytes(),
            packages: packages.collect(),
        }
    }
}

impl<'k> Knowledge<'k> {
    /// What a snapshot records of one project.
    pub fn recorded(store: &'k Store, inventory: &Inventory, game: &Project) -> Option<Self> {
        let file = store.file_at(&inventory.files, inventory.config.settings.out.packages.as_bytes())?;
        let (text, key) = (|name| &**store.names.text(name), folder_key(game));

        let mut facts = store.facts::<Fact>(file.marker_record);
        let lock = facts.find_map(|fact| match fact {
            Fact::Project { folder, lock } if text(folder) == key.as_bytes() => Some(text(lock)),
            _ => None,
        })?;
        let packages = facts.map_while(|fact| match fact {
            Fact::Package { name, marks } => Some((text(name), text(marks))),
            Fact::Project { .. } => None,
        });
        Some(Self {
            lock,
            packages: packages.collect(),
        })
    }

    pub fn to_record(&self) -> Record {
        let lossy = |text: &[u8]| text.to_str_lossy().into_owned();
        Record {
            lock: lossy(self.lock),
            packages: self
                .packages
                .iter()
                .map(|(name, marks)| (lossy(name), lossy(marks)))
                .collect(),
        }
    }
}

pub fn folder_key(game: &Project) -> String {
    if game.root.is_empty() {
        ".".into()
    } else {
        game.root[..game.root.len() - 1].to_str_lossy().into()
    }
}

pub fn render(projects: BTreeMap<String, Record>) -> Option<String> {
    serde_json::to_string_pretty(&Document {
        version: VERSION,
        projects,
    })
    .ok()
    .map(|json| json + "\n")
}
