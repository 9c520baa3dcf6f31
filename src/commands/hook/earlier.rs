//! A hook that was there before ours, which is set aside under another name and still runs.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// How scripts ask for their own path, in bash, Python, Ruby and Node.
const OWN_PATH: [&str; 6] = [
    "BASH_SOURCE",
    "argv[0]",
    "__file__",
    "__FILE__",
    "PROGRAM_NAME",
    "__filename",
];
const FIRST_ARGUMENT: [&str; 2] = ["$0", "${0"];

pub fn path(hook: &Path) -> PathBuf {
    hook.with_added_extension("before-assetgate")
}

/// The shell command that runs this script once it is set aside, or `None` if its new name may change what it does.
pub fn call(script: &[u8]) -> Option<String> {
    let shebang = script
        .lines()
        .next()
        .and_then(|line| line.strip_prefix(b"#!")?.to_str().ok())
        .unwrap_or_default();
    let is_shell = shebang
        .split([' ', '/'])
        .any(|word| ["sh", "bash", "dash"].contains(&word));
    let has_any = |line: &[u8], words: &[&str]| words.iter().any(|word| line.contains_str(word));
    let wants_name =
        |line: &&[u8]| has_any(line, &["basename", "##*/"]) || !has_any(line, &["dirname", "%/*", ".parent"]);
    let uses = |words| script.lines().filter(wants_name).any(|line| has_any(line, words));
    match uses(&FIRST_ARGUMENT) {
        _ if shebang.is_empty() && script.contains(&0) => Some("\"$earlier\" \"$@\"".into()),
        _ if uses(&OWN_PATH) => None,
        // A sourced script sees the name that it had.
        true => is_shell.then(|| format!("{} -c '. \"$0.before-assetgate\"' \"$0\" \"$@\"", shebang.trim())),
        false => Some("\"$earlier\" \"$@\"".into()),
    }
}
