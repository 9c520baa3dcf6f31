//! What only git's own program does right: staging, fetching, and reading its full configuration.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use bstr::{BString, ByteSlice};

use super::{Commit, ObjectId, Repo};

/// Runs git on the repository and index that we read, wherever the process stands.
#[derive(Clone)]
pub(super) struct Git {
    folder: PathBuf,
    git_dir: PathBuf,
    has_worktree: bool,
    pub index: PathBuf,
}

impl Git {
    pub fn run(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.current_dir(&self.folder).env("GIT_DIR", &self.git_dir);
        if self.has_worktree {
            command
                .env("GIT_WORK_TREE", &self.folder)
                .env("GIT_INDEX_FILE", &self.index);
        }
        let mut child = command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("git could not be started. Install it, and put it on PATH")?;
        let stdin = child.stdin.take().filter(|_| !input.is_empty());
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = stdin {
                // If git stops reading, its exit status tells why.
                scope.spawn(move || drop(stdin.write_all(input)));
            }
            child.wait_with_output()
        })?;
        if !output.status.success() {
            bail!(
                "`git {}` failed: {}",
                arguments.join(" "),
                output.stderr.trim().as_bstr()
            );
        }
        Ok(output.stdout)
    }

    pub fn unwatched(&self) -> Result<Vec<BString>> {
        let output = self.run(&["ls-files", "-v", "-z"], b"")?;
        let marked = output.split_str("\0").filter(|line| !line.starts_with(b"H"));
        Ok(marked.filter_map(|line| line.get(2..)).map(BString::from).collect())
    }
}

/// LFS content is asked for by extension, which keeps a command short and leaves textures and sounds alone.
pub fn lfs_patterns<'p>(paths: impl Iterator<Item = &'p [u8]>) -> String {
    let pattern = |path: &[u8]| match &path[crate::paths::without_extension(path).len()..] {
        [] => crate::paths::file_name(path).replace(",", "?"),
        extension => [b"*", extension].concat().replace(",", "?"),
    };
    bstr::join(",", paths.map(pattern).collect::<std::collections::BTreeSet<_>>())
        .to_str_lossy()
        .into()
}

fn nul_separated(paths: &[BString]) -> Vec<u8> {
    paths.iter().flat_map(|path| path.iter().copied().chain([0])).collect()
}

impl Repo {
    pub(super) fn command(&self) -> Git {
        let folder = self.root().unwrap_or(self.git.path()).to_owned();
        // Git hands a hook this path relative to the root, and the hook may have left it.
        let index = match std::env::var_os("GIT_INDEX_FILE") {
            Some(path) if !path.is_empty() => folder.join(path),
            _ => self.git.path().join("index"),
        };
        Git {
            folder,
            git_dir: self.git.path().into(),
            has_worktree: self.root().is_some(),
            index,
        }
    }

    /// Stages files as `git add` does, with the repository's filters, on any kind of index.
    pub fn stage(&self, paths: &[BString]) -> Result<()> {
        let add = [
            "--literal-pathspecs",
            "add",
            "--sparse",
            "--pathspec-file-nul",
            "--pathspec-from-file=-",
        ];
        self.command().run(&add, &nul_separated(paths)).map(drop)
    }

    /// Whether git has made an index for this commit alone, as `git commit -a` does.
    pub fn has_temporary_index(&self) -> bool {
        self.command()
            .index
            .extension()
            .is_some_and(|extension| extension == "lock")
    }

    /// As `git commit PATH` makes, which leaves out the rest of what is staged.
    pub fn has_partial_index(&self) -> bool {
        self.command()
            .index
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"next-index-"))
    }

    /// Git names the index to the hooks that run before a commit.
    pub fn is_committing(&self) -> bool {
        std::env::var_os("GIT_INDEX_FILE").is_some()
    }

    /// Lets a command fail before it changes any file.
    pub fn require_unlocked_index(&self) -> Result<()> {
        let lock = self.command().index.with_added_extension("lock");
        if lock.exists() {
            bail!(
                "another git program is using the index.\nWait for it or, if none is running, delete {}.",
                lock.display()
            );
        }
        Ok(())
    }

    /// Removes paths from the index and leaves the files alone.
    pub fn unstage(&self, paths: &[BString]) -> Result<()> {
        let remove = ["update-index", "--force-remove", "-z", "--stdin"];
        self.command().run(&remove, &nul_separated(paths)).map(drop)
    }

    /// The rule, as `file:line:pattern`, by which git refuses to add `path`.
    pub fn ignore_rule(&self, path: &[u8]) -> Option<String> {
        let ask = |flags: &[&str]| self.command().run(flags, &[path, b"\0"].concat()).ok();
        // With `-v`, git also succeeds on a rule that un-ignores the path.
        ask(&["check-ignore", "-z", "--stdin"])?;
        let rule = ask(&["check-ignore", "-v", "-z", "--stdin"])?;
        Some(bstr::join(":", rule.split_str("\0").take(3)).to_str_lossy().into())
    }

    /// Cheaper than a status, since it compares no file.
    pub fn has_untracked_files(&self) -> bool {
        let list = [
            "ls-files",
            "--others",
            "--exclude-standard",
            "--directory",
            "--no-empty-directory",
        ];
        self.command().run(&list, b"").is_ok_and(|output| !output.is_empty())
    }

    /// The files on disk beneath `folder` that git ignores.
    pub fn ignored_beneath(&self, folder: &[u8]) -> Vec<BString> {
        let list = [
            "--literal-pathspecs",
            "ls-files",
            "--others",
            "--ignored",
            "--exclude-standard",
            "-z",
            "--",
            &folder.to_str_lossy(),
        ];
        let output = self.command().run(&list, b"").unwrap_or_default();
        output
            .split_str("\0")
            .filter(|path| !path.is_empty())
            .map(BString::from)
            .collect()
    }

    /// Tracked files that are marked assume-unchanged or skip-worktree.
    pub fn unwatched(&self) -> Result<Vec<BString>> {
        self.command().unwatched()
    }

    /// The two sides of a conflicted file. A side that deleted it is left out.
    pub fn conflict_sides(&self, path: &str) -> Vec<Vec<u8>> {
        let side = |stage| {
            self.command()
                .run(&["cat-file", "--filters", &format!(":{stage}:{path}")], b"")
        };
        [2, 3].into_iter().filter_map(|stage| side(stage).ok()).collect()
    }

    /// Brings a partial clone's absent blobs in one request. False if there is no one to ask.
    pub fn fetch_blobs(&self, ids: &[ObjectId]) -> bool {
        let fetch = || -> Result<()> {
            let remote = self.promisor().context("not a partial clone")?;
            let mut wanted = Vec::new();
            for id in ids {
                writeln!(wanted, "{}", self.oid(*id)?)?;
            }
            let arguments = [
                "-c",
                "fetch.negotiationAlgorithm=noop",
                "fetch",
                "--no-tags",
                "--no-write-fetch-head",
                "--no-auto-maintenance",
                "--recurse-submodules=no",
                "--filter=blob:none",
                "--stdin",
                "--",
                remote,
            ];
            self.command().run(&arguments, &wanted)?;
            Ok(self.git.odb()?.refresh()?)
        };
        fetch().is_ok()
    }

    /// Gives the id of the first of `names`. `depth` is one of git's options for shallow clones.
    pub fn fetch_commits(&self, remote: &str, names: &[&str], depth: Option<&str>) -> Result<String> {
        let options = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-recurse-submodules",
            "--no-auto-maintenance",
        ];
        self.command()
            .run(&[&options[..], depth.as_slice(), &["--", remote], names].concat(), b"")?;
        Ok(self
            .command()
            .run(&["rev-parse", "FETCH_HEAD^{commit}"], b"")?
            .trim()
            .to_str_lossy()
            .into())
    }

    pub fn fetch_lfs(&self, remote: &str, commit: Commit, patterns: &str) -> Result<()> {
        let arguments = [
            "lfs",
            "fetch",
            &format!("--include={patterns}"),
            "--exclude=",
            "--",
            remote,
            &commit.to_string(),
        ];
        self.command()
            .run(&arguments, b"")
            .map(drop)
            .context("LFS content cannot be fetched; see that git-lfs is installed and may read the remote")
    }

    pub fn can_fetch_blobs(&self) -> bool {
        self.promisor().is_some()
    }

    /// The remote that holds what a partial clone lacks.
    fn promisor(&self) -> Option<&str> {
        self.promisor.get_or_init(|| self.find_promisor()).as_deref()
    }

    fn find_promisor(&self) -> Option<String> {
        if std::env::var_os("GIT_NO_LAZY_FETCH").is_some_and(|value| value != "0") {
            return None;
        }
        let config = self.git.config().ok()?;
        config.get_string("extensions.partialclone").ok().or_else(|| {
            let remotes = self.git.remotes().ok()?;
            let promises = |name: &&str| config.get_bool(&format!("remote.{name}.promisor")) == Ok(true);
            remotes.iter().flatten().find(promises).map(str::to_owned)
        })
    }

    /// The folder from which git runs hooks.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let git = self.command();
        let output = git.run(&["rev-parse", "--git-path", "hooks"], b"")?;
        let path: &Path = output.trim_end_with(|end| end == '\n').to_path()?;
        Ok(git.folder.join(path))
    }

    /// Whether `core.hooksPath` comes from outside this repository's own configuration.
    pub fn hooks_path_is_global(&self) -> bool {
        let scope = self
            .command()
            .run(&["config", "--show-scope", "--get", "core.hooksPath"], b"");
        scope.is_ok_and(|line| line.starts_with(b"global") || line.starts_with(b"system"))
    }
}
