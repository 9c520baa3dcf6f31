//! Changes to the working tree, which never follow a link or leave the repository.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use atomic_write_file::AtomicWriteFile;
use bstr::ByteSlice;

use super::Repo;

/// Replaces a file whole or not at all.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // A device or a pipe, such as /dev/stdout, must be written to and never replaced.
        if path.metadata().is_ok_and(|target| !target.is_file()) || path.parent() == Some(Path::new("/dev")) {
            return std::fs::write(path, bytes);
        }
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)?;
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().with_context(|| {
        format!(
            "{} cannot be written; check its permissions and the free space",
            path.display()
        )
    })
}

impl Repo {
    /// Where `path` may safely be written or removed.
    pub fn writable(&self, path: &[u8]) -> Result<PathBuf> {
        let mut on_disk = self.require_root()?.to_owned();
        for component in path.to_path()?.components() {
            let Component::Normal(name) = component else {
                bail!("{} lies outside the repository. Name a path inside it.", path.as_bstr());
            };
            ensure!(
                !name.eq_ignore_ascii_case(".git"),
                "{} lies in git's own folder. Name another path.",
                path.as_bstr()
            );
            on_disk.push(name);
            ensure!(
                !on_disk.is_symlink(),
                "{} is a symbolic link, and nothing is changed through one. Replace the link with the real thing.",
                on_disk.display()
            );
        }
        Ok(on_disk)
    }

    /// Moves a file aside and back, which fails for every reason that removing or replacing it would.
    pub fn require_removable(&self, path: &[u8]) -> Result<()> {
        let on_disk = self.writable(path)?;
        let aside = on_disk.with_file_name(format!(".assetgate-{:x}", std::process::id()));
        if on_disk.exists() {
            std::fs::rename(&on_disk, &aside).with_context(|| {
                format!("nothing was removed, because {} is locked. Close the program that has it open, or check the permissions of its folder", path.as_bstr())
            })?;
            std::fs::rename(&aside, &on_disk).with_context(|| format!("{} cannot be moved back", aside.display()))?;
        }
        Ok(())
    }

    /// Removes a file, and the folders that this leaves empty.
    pub fn remove_file(&self, path: &[u8]) -> Result<()> {
        let on_disk = self.writable(path)?;
        if on_disk.exists() {
            std::fs::remove_file(&on_disk).with_context(|| format!("{} cannot be removed", on_disk.display()))?;
        }
        for folder in on_disk.ancestors().skip(1).take(path.find_iter("/").count()) {
            if std::fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}
