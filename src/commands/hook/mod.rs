//! `hook`: installs the gate into git, beside whatever is there.

mod earlier;
mod managers;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use clap::Subcommand;
use sha2::{Digest, Sha256};

use super::shared::{Shared, Source};
use super::{Exit, check};
use crate::output::escape;
use crate::snapshot::{Repo, replace_file};

const SCRIPT: &str = include_str!("../../../hooks/pre-commit");
const MARK: &str = "# Installed by assetgate";
const STAMP: &str = "# Checksum of the above: ";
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
            let source = Source {
                rev: variable("PRE_COMMIT_TO_REF"),
                worktree: false,
            };
            let baseline = variable("PRE_COMMIT_FROM_REF").or(Some("HEAD".into()));
            return check::run(
                repo,
                shared,
                &check::Arguments {
                    source,
                    baseline,
                    ..Default::default()
                },
                out,
            );
        }
    }
    Ok(Exit::Passed)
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
    let config = shared.config.as_ref().map(|path| {
        repo.path_from_root(path)
            .unwrap_or_else(|| path.as_os_str().as_encoded_bytes().into())
    });
    let arguments = config
        .map(|path| format!(" --config {}", escape::shell(&path)))
        .unwrap_or_default();
    if let Some(message) = managers::install(root, &folder, &arguments)? {
        return Ok(writeln!(out, "{message}")?);
    }
    let hooks = NAMES.map(|name| folder.join(name));
    let is_foreign = |hook: &Path| is_present(hook) && !is_ours(hook);
    if let Some(hook) = hooks
        .iter()
        .find(|hook| is_foreign(hook) && is_present(&earlier::path(hook)))
    {
        bail!(
            "{} and {} are both someone else's hooks.\nMerge or remove one, then try again.",
            hook.display(),
            earlier::path(hook).display()
        );
    }
    let program = std::env::current_exe()?.to_string_lossy().replace('\\', "/");
    let call_of_earlier = |hook: &PathBuf| {
        let script = std::fs::read(if is_foreign(hook) {
            hook.clone()
        } else {
            earlier::path(hook)
        });
        earlier::call(&script.unwrap_or_default()).with_context(|| {
            format!(
                "{} acts on its own file name, so it cannot be set aside.\n\
                 Make it run `assetgate hook run{arguments}`, and fail when that does.",
                hook.display()
            )
        })
    };
    let calls: Vec<String> = hooks.iter().map(call_of_earlier).collect::<Result<_>>()?;
    for (hook, call) in hooks.iter().zip(calls) {
        keep_edits(hook, out)?;
        if is_foreign(hook) {
            std::fs::rename(hook, earlier::path(hook))
                .with_context(|| format!("{} cannot be set aside", hook.display()))?;
            writeln!(
                out,
                "Kept your hook as {}; it still runs, before the gate.",
                escape::terminal(&earlier::path(hook).to_string_lossy())
            )?;
        }
        let script = SCRIPT
            .replace("\r\n", "\n")
            .replacen("--baseline HEAD", &format!("--baseline HEAD{arguments}"), 1)
            .replacen("\"$earlier\" \"$@\"", &call, 1)
            .replacen(
                "\nassetgate=assetgate",
                &format!("\nassetgate={}", escape::shell(program.as_bytes())),
                1,
            );
        write_script(hook, &stamped(&script))?;
    }
    Ok(writeln!(
        out,
        "Installed the {} hooks in {}.",
        NAMES.join(" and "),
        escape::terminal(&folder.to_string_lossy())
    )?)
}

fn stamped(script: &str) -> String {
    format!("{script}{STAMP}{}\n", hex::encode(&Sha256::digest(script)[..8]))
}

/// Lines that someone added to our hook must outlast it.
fn keep_edits(hook: &Path, out: &mut dyn Write) -> Result<()> {
    let script = String::from_utf8_lossy(&std::fs::read(hook).unwrap_or_default()).replace("\r\n", "\n");
    let is_untouched = script
        .split_once(STAMP)
        .map_or(script == SCRIPT.replace("\r\n", "\n"), |(body, _)| {
            stamped(body) == script
        });
    if is_ours(hook) && !is_untouched {
        let copy = hook.with_added_extension(format!("edited-{}", hex::encode(&Sha256::digest(&script)[..3])));
        std::fs::copy(hook, &copy).with_context(|| format!("{} cannot be written", copy.display()))?;

        writeln!(
            out,
            "The hook had been edited, so a copy is kept as {}. It no longer runs.",
            escape::terminal(&copy.to_string_lossy())
        )?;
    }
    Ok(())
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
        keep_edits(hook, out)?;
        let result = if is_present(&earlier::path(hook)) {
            std::fs::rename(earlier::path(hook), hook)
        } else {
            std::fs::remove_file(hook)
        };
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
