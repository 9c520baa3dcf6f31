//! `lfs-fetch`: downloads the LFS objects that a check needs, and no textures or sounds.

use std::io::Write;

use anyhow::Result;
use bstr::BString;
use clap::Args;

use super::shared::Shared;
use crate::snapshot::Repo;
use crate::store::Note;
use crate::text::count;

#[derive(Args)]
pub struct Arguments {
    /// The commits whose content is needed
    #[arg(default_value = "HEAD", value_name = "REV")]
    revisions: Vec<String>,
    #[arg(long, default_value = "origin")]
    remote: String,
}

pub fn run(repo: &Repo, shared: &Shared, arguments: &Arguments, out: &mut dyn Write) -> Result<()> {
    for revision in &arguments.revisions {
        let (commit, mut asked) = (repo.resolve(revision)?, Vec::new());
        // A file that arrives, such as the config, can show that others are needed too.
        loop {
            let mut loader = shared.loader(repo)?;
            loader.start_at(Some(commit))?;
            loader.cache_write()();
            let (inventory, store) = (loader.commit(Some(commit))?, &loader.store);
            let absent = inventory.files.iter().filter(|file| {
                store
                    .damage(file)
                    .is_some_and(|remark| remark.note == Note::NotInLfsStore)
            });
            let paths: Vec<BString> = absent.map(|file| store.names.text(file.path).into()).collect();
            if paths.is_empty() || paths == asked {
                break;
            }
            repo.fetch_lfs(
                &arguments.remote,
                commit,
                &crate::snapshot::lfs_patterns(paths.iter().map(|path| path.as_slice())),
            )?;
            writeln!(
                out,
                "Fetched the content of {} for {}.",
                count(paths.len(), "file"),
                commit.short()
            )?;
            asked = paths;
        }
    }
    Ok(())
}
