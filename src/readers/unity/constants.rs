//! String constants that a C# file declares and uses itself.

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::readers::code;
use crate::text::{is_word_byte, last_word};

/// The script with each constant that it hands to one of `calls` written out in that call, if there is any.
pub fn written_out(source: &[u8], calls: &[&str]) -> Option<Vec<u8>> {
    let arguments = calls.iter().flat_map(|call| source.find_iter(call)).filter_map(|call| {
        let open = call
            + source[call..]
                .iter()
                .take(code::LONGEST_NAME)
                .position(|byte| *byte == b'(')?;
        let rest = source[open + 1..].trim_ascii_start();
        let length = rest.iter().take_while(|byte| is_word_byte(**byte)).count();
        (length > 0)
            .then(|| source.len() - rest.len())
            .map(|start| start..start + length)
    });
    let mut arguments: Vec<_> = arguments.collect();
    arguments.sort_unstable_by_key(|argument| argument.start);
    arguments.dedup();
    if arguments.is_empty() {
        return None;
    }
    let constants = constants(source);
    let (mut written, mut copied) = (Vec::with_capacity(source.len()), 0);
    for argument in arguments {
        if let Some(Some(value)) = constants
            .get(&source[argument.clone()])
            .filter(|_| argument.start >= copied)
        {
            written.extend([&source[copied..argument.start], b"\"", value, b"\""].concat());
            copied = argument.end;
        }
    }
    written.extend(&source[copied..]);
    Some(written)
}

/// `None` for a name that has several values in the file.
fn constants(source: &[u8]) -> HashMap<Vec<u8>, Option<Vec<u8>>> {
    let mut constants = HashMap::default();
    code::literals(source, |literal| {
        let Some(head) = literal.statement().strip_suffix(b"=").map(<[u8]>::trim_ascii_end) else {
            return;
        };
        let is_fixed = head.fields().any(|word| word == b"const" || word == b"readonly");
        let is_plain = literal.ends_statement() && literal.text.find_byteset("\"\\\n").is_none();
        let value = (is_fixed && is_plain).then(|| literal.text.to_vec());
        constants
            .entry(last_word(head).to_vec())
            .and_modify(|known| *known = None)
            .or_insert(value);
    });
    constants
}
