//! Users' text stays text, wherever it is written.

use std::borrow::Cow;
use std::fmt::Write;

use bstr::ByteSlice;

/// Characters that move a cursor, end a line or reorder what follows.
fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// One line for a terminal, a dialog or a CI log.
pub fn terminal(text: &str) -> Cow<'_, str> {
    // A runner takes `##[` anywhere in a log line as a command.
    if !text.chars().any(is_unsafe) && !text.contains("##[") {
        return text.into();
    }
    let spell = |character: char| {
        if is_unsafe(character) {
            character.escape_default().to_string()
        } else {
            character.into()
        }
    };
    text.chars()
        .map(spell)
        .collect::<String>()
        .replace("##[", "##\\[")
        .into()
}

/// The same, where the text starts its line: a runner takes a leading `::` as a command.
pub fn terminal_line(text: &str) -> String {
    let text = terminal(text);
    if text.trim_start().starts_with("::") {
        text.replacen("::", "\\::", 1)
    } else {
        text.into()
    }
}

/// One word of a shell command.
pub fn shell(word: &[u8]) -> String {
    // As in `HEAD^` and `main~2`, which shlex would quote in pieces.
    if word.first().is_some_and(u8::is_ascii_alphanumeric)
        && word
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"/._-^~".contains(byte))
    {
        return word.to_str_lossy().into();
    }
    if let Some(quoted) = word
        .to_str()
        .ok()
        .filter(|word| !word.chars().any(is_unsafe))
        .and_then(|word| shlex::try_quote(word).ok())
    {
        return quoted.into();
    }
    let escaped = word.iter().fold(String::new(), |mut text, byte| {
        let _ = if byte.is_ascii_alphanumeric() || b"/._- ".contains(byte) {
            text.write_char(char::from(*byte))
        } else {
            write!(text, "\\x{byte:02x}")
        };
        text
    });
    format!("$'{escaped}'")
}

/// Paths from the root as arguments to git. `is_at_root` tells where the reader stands.
pub fn pathspecs<P: AsRef<[u8]>>(paths: &[P], is_at_root: bool) -> String {
    let word = |path: &P| {
        let path = path.as_ref();
        let is_plain = path.find_byteset("*?[\\").is_none() && !path.starts_with(b":");
        let magic: &[u8] = match (is_plain, is_at_root) {
            (true, true) => b"",
            (true, false) => b":/:",
            (false, _) => b":(top,literal)",
        };
        shell(&[magic, path].concat())
    };
    paths.iter().map(word).collect::<Vec<_>>().join(" ")
}
