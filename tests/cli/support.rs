//! A temporary repository, and what a run of the binary printed.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_assetgate");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
pub const CONFIG: &str = "config/graph.json";

pub struct Repo {
    pub root: PathBuf,
    _folder: TempDir,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            text,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "no `{words}` in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn omits(self, words: &str) -> Self {
        assert!(!self.text.contains(words), "`{words}` in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error} in:\n{}", self.text))
    }

    /// The command that the output prints on a line of its own.
    #[track_caller]
    pub fn command(&self, start: &str) -> &str {
        self.text
            .lines()
            .map(str::trim)
            .find(|line| line.starts_with(start))
            .unwrap_or_else(|| panic!("no `{start}` in:\n{}", self.text))
    }
}

pub fn is_installed(program: &str) -> bool {
    Command::new(program)
        .arg("--version")
        .output()
        .is_ok_and(|output| output.status.success())
}

/// Not every machine has every tool, but CI must.
#[track_caller]
pub fn may_do_without(tool: &str) {
    assert!(
        std::env::var_os("ASSETGATE_TEST_ALL").is_none(),
        "{tool} is not installed"
    );
    eprintln!("{tool} is not installed, so part of this test is left out");
}

pub fn texts(list: &Value, key: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap().to_owned())
        .collect()
}

/// A config from words such as `*a>b,c b^c c`: `*` marks a root, `>` references and `^` a base.
pub fn graph(words: &str) -> Value {
    let (mut roots, mut assets) = (Vec::new(), Vec::new());
    for word in words.split_whitespace() {
        let (word, base) = word
            .split_once('^')
            .map_or((word, None), |(word, base)| (word, Some(base)));
        let (name, refs) = word.split_once('>').unwrap_or((word, ""));
        let id = name.trim_start_matches('*');
        roots.extend(name.starts_with('*').then_some(id));
        assets.push(json!({"id": id, "refs": refs.split_terminator(',').collect::<Vec<_>>(), "variantOf": base}));
    }
    json!({"roots": roots, "assets": assets})
}

impl Repo {
    pub fn new() -> Self {
        Self::made_by(&["init", "-q", "-b", "main"])
    }

    /// Runs `git init` or `git clone` with the new folder as its last argument.
    pub fn made_by(arguments: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let repo = Self {
            root: folder.path().join("game"),
            _folder: folder,
        };
        std::fs::create_dir(&repo.root).unwrap();
        Run::of(repo.command("git").args(arguments).arg(".")).exits(0);
        repo
    }

    pub fn cloned(&self, options: &[&str]) -> Self {
        self.git("config uploadpack.allowFilter true");
        let url = format!("file://{}", self.root.display());
        Self::made_by(&[&["clone", "-q"], options, &[url.as_str()]].concat())
    }

    /// A repository whose first commit holds this graph.
    pub fn with_graph(words: &str) -> Self {
        let repo = Self::new();
        repo.graph(words).commit();
        repo
    }

    /// Nothing of this machine's git settings, or of a CI service, reaches the program.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        let is_ambient = |name: &str| {
            ["GIT", "PRE_COMMIT", "CLICOLOR", "NO_COLOR", "XDG_"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        for (name, _) in std::env::vars().filter(|(name, _)| is_ambient(name)) {
            command.env_remove(name);
        }
        let folders = std::env::var_os("PATH").unwrap();
        let folders = [Path::new(BINARY).parent().unwrap().to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&folders));
        command
            .current_dir(&self.root)
            .env("PATH", std::env::join_paths(folders).unwrap());
        command
            .env("HOME", self.root.parent().unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_EDITOR", "true");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    pub fn try_git(&self, line: &str) -> Run {
        Run::of(self.command("git").args(shlex::split(line).unwrap()))
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        self.try_git(line).exits(0).text.trim().to_owned()
    }

    pub fn shell(&self, line: &str) -> Run {
        Run::of(self.command("bash").args(["-c", line]))
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(self.command(BINARY).args(shlex::split(line).unwrap()))
    }

    /// What the hook runs.
    pub fn gate(&self) -> Run {
        self.run("check --baseline HEAD")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub fn stage(&self) -> &Self {
        self.git("add -A");
        self
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.write(path, content);
        Run::of(self.command("git").args(["--literal-pathspecs", "add", "--", path])).exits(0);
        self
    }

    pub fn config(&self, config: &Value) -> &Self {
        self.put(CONFIG, serde_json::to_string_pretty(config).unwrap())
    }

    pub fn graph(&self, words: &str) -> &Self {
        self.config(&graph(words))
    }

    pub fn remove(&self, paths: &str) -> &Self {
        self.git(&format!("rm -qrf -- {paths}"));
        self
    }

    pub fn commit(&self) -> &Self {
        self.git("commit -q --no-verify --allow-empty -m change");
        self
    }

    /// The findings that `check` gives with these arguments, each as `rule status from>to`.
    #[track_caller]
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let report = self.run(&format!("check --format json {arguments}")).json();
        let line = |finding: &Value| {
            let [rule, status, from, to] =
                ["rule", "status", "from", "to"].map(|key| finding[key].as_str().unwrap_or_default());
            format!("{rule} {status} {from}>{to}")
        };
        let mut lines: Vec<String> = report["findings"].as_array().unwrap().iter().map(line).collect();
        lines.sort();
        lines
    }

    /// Asserts what is new against HEAD, each as `rule from>to`.
    #[track_caller]
    pub fn finds(&self, expected: &[&str]) -> &Self {
        let findings = self.findings("--baseline HEAD");
        let new: Vec<String> = findings
            .iter()
            .filter(|line| line.contains(" new "))
            .map(|line| line.replacen(" new ", " ", 1))
            .collect();
        assert_eq!(new, expected);
        self
    }

    #[track_caller]
    pub fn unreachable(&self) -> Vec<String> {
        let mut ids = texts(&self.run("unused --format json").exits(0).json()["unreachable"], "id");
        ids.sort();
        ids
    }

    /// What the readers alone leave unreached, before cleanup holds any of it back.
    pub fn unreached(&self) -> Vec<String> {
        let graph = self.run("graph --format json").json();
        let assets = graph["assets"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|asset| asset["reach"] == "unreachable");
        assets.map(|asset| asset["id"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn possible(&self) -> Vec<String> {
        texts(&self.run("unused --format json").exits(0).json()["possible"], "id")
    }

    /// What `from` refers to, each as `to strength`.
    pub fn references(&self, from: &str) -> Vec<String> {
        let graph = self.run("graph --format json").json();
        let own = graph["references"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|edge| edge["from"] == from);
        own.map(|edge| {
            format!(
                "{} {}",
                edge["to"].as_str().unwrap(),
                edge["strength"].as_str().unwrap()
            )
        })
        .collect()
    }
}
