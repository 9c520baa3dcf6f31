//! `hook`: installs the gate into git, beside whatever is there.

mod managers;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use clap::Subcommand;

use super::arguments::{Shared, Source};
use super::{Exit, check};
use crate::output::escape;
use crate::snapshot::{Repo, replace_file};

const SCRIPT: &str = include_str!("../../../hooks/pre-commit");
const MARK: &str = "# Installed by assetgate";
const NAMES: [&str; 2] = ["pre-commit", "pre-merge-commit"];

#[derive(Subcommand)]
pub enum Action {
    /// Install pre-commit and pre-merge-commit; a hook that is already there is kept and still runs
    Install,
    /// Remove them, and put back the hooks that were there
    Uninstall,
    /// Check as a hook manager wants: what is staged, or the range that pre-commit's --from-ref names
    Run,
}

pub fn run(repo: &Repo, shared: &Shared, action: &Action, out: &mut dyn Write) -> Result<Exit> {
    match action {
        Action::Install => install(repo, shared, out)?,
        Action::Uninstall => uninstall(repo, out)?,
        Action::Run => {
            let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
            let source = Source { rev: variable("PRE_COMMIT_TO_REF"), worktree: false };
            let baseline = variable("PRE_COMMIT_FROM_REF").or(Some("HEAD".into()));
            return check::run(repo, shared, &check::Arguments { source, baseline, ..Default::default() }, out);
        }
    }
    Ok(Exit::Passed)
}

fn earlier(hook: &Path) -> PathBuf {
    hook.with_added_extension("before-assetgate")
}

fn is_ours(hook: &Path) -> bool {
    std::fs::read(hook).is_ok_and(|script| script.contains_str(MARK))
}

fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub fn install(repo: &Repo, shared: &Shared, out: &mut dyn Write) -> Result<()> {
    let root = repo.require_root()?;
    if repo.hooks_path_is_global() {
        bail!(
            "core.hooksPath is set for all your repositories, and the gate would run in every one.\n\
             Give this one its own hooks with `git config core.hooksPath .git/hooks`, then try again."
        );
    }
    let folder = repo.hooks_folder()?;
    // Hooks run at the root, wherever this command was typed.
    let config = shared
        .config
        .as_ref()
        .map(|path| repo.path_from_root(path).unwrap_or_else(|| path.as_os_str().as_encoded_bytes().into()));
    let arguments = config.map(|path| format!(" --config {}", escape::shell(&path))).unwrap_or_default();
    if let Some(message) = managers::install(root, &folder, &arguments)? {
        return Ok(writeln!(out, "{message}")?);
    }
    let hooks = NAMES.map(|name| folder.join(name));
    let is_foreign = |hook: &Path| is_present(hook) && !is_ours(hook);
    if let Some(hook) = hooks.iter().find(|hook| is_foreign(hook) && is_present(&earlier(hook))) {
        bail!(
            "{} and {} are both someone else's hooks.\nMerge or remove one, then try again.",
            hook.display(),
            earlier(hook).display()
        );
    }
    let program = std::env::current_exe()?.to_string_lossy().replace('\\', "/");
    for hook in &hooks {
        if is_foreign(hook) {
            std::fs::rename(hook, earlier(hook)).with_context(|| format!("{} cannot be set aside", hook.display()))?;
            writeln!(
                out,
                "Kept your hook as {}; it still runs, before the gate.",
                escape::terminal(&earlier(hook).to_string_lossy())
            )?;
        }
        let script = SCRIPT
            .replace("\r\n", "\n")
            .replacen("--baseline HEAD", &format!("--baseline HEAD{arguments}"), 1)
            .replacen("\"$earlier\" \"$@\"", &call_of_earlier(hook), 1)
            .replacen("\nassetgate=assetgate", &format!("\nassetgate={}", escape::shell(program.as_bytes())), 1);
        write_script(hook, &script)?;
    }
    Ok(writeln!(
        out,
        "Installed the {} hooks in {}.",
        NAMES.join(" and "),
        escape::terminal(&folder.to_string_lossy())
    )?)
}

/// A shell script that acts on its own file name is run under the name that it had.
fn call_of_earlier(hook: &Path) -> String {
    let script = std::fs::read(earlier(hook)).unwrap_or_default();
    let shebang = script.lines().next().and_then(|line| line.strip_prefix(b"#!")?.to_str().ok()).unwrap_or_default();
    let is_shell = shebang.split([' ', '/']).any(|word| ["sh", "bash", "dash"].contains(&word));
    match is_shell
        && (script.contains_str("basename") || script.contains_str("${0##"))
        && !script.contains_str("BASH_SOURCE")
    {
        true => format!("{} -c '. \"$0.before-assetgate\"' \"$0\" \"$@\"", shebang.trim()),
        false => "\"$earlier\" \"$@\"".into(),
    }
}

fn write_script(path: &Path, script: &str) -> Result<()> {
    replace_file(path, script.as_bytes())?;
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

fn uninstall(repo: &Repo, out: &mut dyn Write) -> Result<()> {
    let folder = repo.hooks_folder()?;
    let mut removed = managers::uninstall(&folder)?;
    for hook in NAMES.map(|name| folder.join(name)).iter().filter(|hook| is_ours(hook)) {
        let result =
            if is_present(&earlier(hook)) { std::fs::rename(earlier(hook), hook) } else { std::fs::remove_file(hook) };
        result.with_context(|| format!("{} cannot be removed", hook.display()))?;
        removed = true;
    }
    Ok(writeln!(
        out,
        "{}",
        if removed {
            "Removed the hooks, and put back any that were there before."
        } else {
            "No assetgate hooks are installed."
        }
    )?)
}
