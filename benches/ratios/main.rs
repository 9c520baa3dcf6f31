//! Times whole processes in interleaved runs, and prints ratios. See docs/measurements.md.

mod generate;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use generate::Engine;

const ASSETGATE: &str = env!("CARGO_BIN_EXE_assetgate");
const HOOK: &[&str] = &[ASSETGATE, "check", "--baseline", "HEAD", "--warn", "unread"];
const STATUS: &[&str] = &["git", "status", "--porcelain"];
const EDITED: [&str; 4] = ["*.prefab", "*.tscn", "*.asset.json", "*.uasset"];
const SEARCHED: [&str; 12] = [
    "*.meta",
    "*.prefab",
    "*.unity",
    "*.asset",
    "*.mat",
    "*.cs",
    "*.tscn",
    "*.tres",
    "*.gd",
    "*.import",
    "*.uasset",
    "*.asset.json",
];

#[derive(Parser)]
struct Arguments {
    /// A real repository, which is cloned and left untouched; without it, one is generated
    #[arg(long)]
    repo: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "unity")]
    engine: Engine,
    #[arg(long, default_value_t = 10_000)]
    assets: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value_t = 9)]
    runs: usize,
    /// Another tool's command line, to time beside a cold check
    #[arg(long)]
    peer: Vec<String>,
    /// Work in this folder and keep it; a repository that an earlier run left there is used again
    #[arg(long)]
    keep: Option<PathBuf>,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let identity = [
        "-c",
        "user.name=Bench",
        "-c",
        "user.email=bench@example.com",
        "-c",
        "gc.auto=0",
    ];
    let output = Command::new("git")
        .current_dir(folder)
        .args(identity)
        .args(arguments)
        .output()?;
    ensure!(
        output.status.success(),
        "git {arguments:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

struct Bench<'b> {
    folder: &'b Path,
    runs: usize,
}

impl Bench<'_> {
    fn milliseconds(&self, command: &[&str]) -> Result<f64> {
        let started = Instant::now();
        let status = Command::new(command[0])
            .args(&command[1..])
            .current_dir(self.folder)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()?;
        ensure!(
            command[0] != ASSETGATE || matches!(status.code(), Some(0 | 1)),
            "{command:?} could not run"
        );
        Ok(started.elapsed().as_secs_f64() * 1000.0)
    }

    /// Sampled from /proc, so `None` on other systems than Linux.
    fn peak_memory(&self, command: &[&str]) -> Result<Option<u64>> {
        let mut child = Command::new(command[0])
            .args(&command[1..])
            .current_dir(self.folder)
            .stdout(Stdio::null())
            .spawn()?;
        let mut peak = None;
        while child.try_wait()?.is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            peak = peak.max(
                status
                    .split("RssAnon:")
                    .nth(1)
                    .and_then(|rest| rest.split_whitespace().next()?.parse::<u64>().ok()),
            );
            std::thread::sleep(std::time::Duration::from_micros(500));
        }
        Ok(peak.map(|kibibytes| kibibytes * 1024 / 1_000_000))
    }

    /// `prepare` runs, untimed, before each pair. The first pair only warms the disk's cache.
    fn compare(
        &self,
        case: &str,
        ours: &[&str],
        other: (&str, &[&str]),
        mut prepare: impl FnMut() -> Result<()>,
    ) -> Result<()> {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..=self.runs {
            prepare()?;
            times[0].push(self.milliseconds(ours)?);
            times[1].push(self.milliseconds(other.1)?);
        }
        let [ours, theirs] = times.map(|mut times| {
            times[1..].sort_by(f64::total_cmp);
            times[1 + self.runs / 2]
        });
        println!(
            "| {case} | {ours:.1} | {} | {theirs:.1} | {:.2} |",
            other.0,
            ours / theirs
        );
        Ok(())
    }

    fn files(&self, patterns: &[&str]) -> Result<Vec<String>> {
        let listing = git(self.folder, &[&["ls-files", "-z", "--"], patterns].concat())?;
        Ok(listing
            .split_terminator('\0')
            .filter(|path| self.folder.join(path).is_file())
            .map(str::to_owned)
            .collect())
    }

    fn stage_edits(&self, files: &[String], rng: &mut fastrand::Rng) -> Result<()> {
        let chosen: Vec<&str> = rng.choose_multiple(files.iter().map(String::as_str), 10);
        for path in &chosen {
            std::fs::File::options()
                .append(true)
                .open(self.folder.join(path))?
                .write_all(b"\n")?;
        }
        git(
            self.folder,
            &[&["--literal-pathspecs", "add", "--"], chosen.as_slice()].concat(),
        )
        .map(drop)
    }

    /// Commits the index, also where the clone lacks some blobs.
    fn commit(&self) -> Result<()> {
        let tree = git(self.folder, &["write-tree", "--missing-ok"])?;
        let commit = git(self.folder, &["commit-tree", "-p", "HEAD", "-m", "Bench", tree.trim()])?;
        git(self.folder, &["update-ref", "HEAD", commit.trim()]).map(drop)
    }

    /// Stages the deletion of five textures and the move of five more, each with its sidecar.
    fn stage_deletions(&self, rng: &mut fastrand::Rng) -> Result<()> {
        for (number, texture) in rng
            .choose_multiple(self.files(&["*.png", "*.bin", "*.uasset"])?, 10)
            .iter()
            .enumerate()
        {
            for path in self.files(&[&format!(":(literal){texture}"), &format!("{texture}.*")])? {
                let moved = path.replacen(texture, &texture.replace('.', "_moved."), 1);
                git(
                    self.folder,
                    &if number < 5 {
                        vec!["rm", "-qf", &path]
                    } else {
                        vec!["mv", "-k", &path, &moved]
                    },
                )?;
            }
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let folder = arguments.keep.as_deref().unwrap_or(scratch.path());
    match &arguments.repo {
        _ if folder.join(".git").exists() => {}
        Some(repo) => drop(git(
            ".".as_ref(),
            &[
                "clone",
                "-q",
                "--shared",
                &repo.to_string_lossy(),
                &folder.to_string_lossy(),
            ],
        )?),
        None => generate::generate(folder, arguments.engine, arguments.assets, arguments.seed)?,
    }
    let (bench, mut rng) = (
        Bench {
            folder,
            runs: arguments.runs,
        },
        fastrand::Rng::with_seed(arguments.seed),
    );
    let nothing = || Ok(());
    println!("| case | ms | beside | ms | ratio |\n|---|---|---|---|---|");
    let cold = [ASSETGATE, "check", "--no-cache", "--warn", "unread"];
    bench.compare(
        "cold check",
        &cold,
        (
            "git grep",
            &[&["git", "grep", "--cached", "-c", "guid:", "--"], &SEARCHED[..]].concat(),
        ),
        nothing,
    )?;
    for peer in &arguments.peer {
        let words = shlex::split(peer).context("a peer's command has an open quote")?;
        bench.compare(
            "cold check",
            &cold,
            (peer, &words.iter().map(String::as_str).collect::<Vec<_>>()),
            nothing,
        )?;
    }
    if let Some(megabytes) = bench.peak_memory(&cold)? {
        println!("| cold check, peak memory without mapped files | {megabytes} MB | | | |");
    }
    if git(folder, &["rev-parse", "HEAD~1000"]).is_ok() {
        bench.compare(
            "history, 1,000 commits",
            &[ASSETGATE, "history", "-n", "1000", "--no-cache"],
            ("cold check", &cold),
            nothing,
        )?;
    }
    bench.milliseconds(&[ASSETGATE, "init", "--no-hooks"])?;
    bench.commit()?;
    let files = bench.files(&EDITED)?;
    bench.stage_edits(&files, &mut rng)?;
    bench.compare("hook, 10 edits", HOOK, ("git status", STATUS), nothing)?;
    bench.compare(
        "hook, 10 edits, just after a commit",
        HOOK,
        ("git status", STATUS),
        || bench.commit().and_then(|()| bench.stage_edits(&files, &mut rng)),
    )?;
    bench.commit()?;
    let asset = files
        .first()
        .context("the repository has no scene, prefab, package or manifest")?;
    let page = scratch.path().join("report.html");
    let warm = [ASSETGATE, "check", "--warn", "unread"];
    for command in [
        &["why", asset][..],
        &["used-by", asset],
        &["unused"],
        &["clean"],
        &["graph"],
        &["report", "-o", &page.to_string_lossy()],
        &["update"],
    ] {
        if let Err(error) = bench.compare(
            command[0],
            &[&[ASSETGATE, "--warn", "unread"], command].concat(),
            ("warm check", &warm),
            nothing,
        ) {
            eprintln!("{error}");
        }
    }
    bench.stage_deletions(&mut rng)?;
    bench.compare("hook, 5 deletions and 5 moves", HOOK, ("git status", STATUS), nothing)
}
