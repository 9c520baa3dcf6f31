//! Text scenes and resources.

use bstr::ByteSlice;
use foldhash::HashMap;

use super::facts::{Found, Use};
use super::syntax::{Item, Part, Scanner, attribute, parts, unescape, unquoted};
use super::{data, gdscript, names, texts};
use crate::readers::{Encoding, Format};
use crate::store::Facts;
use crate::text::{At, BOM, Malformed, first_word, last_word, without_bom};

pub static TEXT: Format = Format::new("godot-text", |bytes, out| {
    let mut scene = Scene {
        scanner: Scanner::new(without_bom(bytes)),
        facts: &mut out.facts,
        externals: Vec::new(),
        by_id: HashMap::default(),
        node: None,
    };
    let result = scene.read();
    for External { heading, line, is_used } in scene.externals {
        let [path, uid] = ["path", "uid"].map(|name| attribute(heading, name).unwrap_or_default());
        names::add_pair(
            scene.facts,
            if is_used { Use::External } else { Use::IdleExternal },
            line,
            &path,
            &uid,
        );
    }
    if bytes.starts_with(BOM) {
        return Err(Malformed::at(
            1,
            "it starts with a byte-order mark (BOM), which Godot rejects. Save it as UTF-8 without one.",
        ));
    }
    result
})
.saved_as(Encoding::Exact);

struct External<'a> {
    heading: &'a [u8],
    line: u32,
    is_used: bool,
}

struct Scene<'a> {
    scanner: Scanner<'a>,
    facts: &'a mut Facts,
    externals: Vec<External<'a>>,
    by_id: HashMap<&'a [u8], usize>,
    /// The heading of the node whose properties are being read.
    node: Option<&'a [u8]>,
}

impl<'a> Scene<'a> {
    fn read(&mut self) -> Result<(), Malformed> {
        let header = match self.scanner.next()? {
            Some(Item::Heading(header)) if header.starts_with(b"gd_scene") || header.starts_with(b"gd_resource") => {
                header
            }
            _ => {
                return Err(Malformed::at(
                    1,
                    "it does not start with [gd_scene] or [gd_resource]. Save it again from the editor, as UTF-8.",
                ));
            }
        };
        if let Some(uid) = attribute(header, "uid") {
            names::add_own_uid(self.facts, 1, &uid);
        }
        if let Some(class) = attribute(header, "type") {
            self.facts.add(0, Found::ResourceClass { class: &class });
        }
        let (mut has_body, mut first_fault) = (false, Ok(()));
        while let Some(item) = self.scanner.next()? {
            first_fault = first_fault.and(match item {
                Item::Heading(heading) if first_word(heading) == b"ext_resource" => {
                    self.declare(heading);
                    Ok(())
                }
                Item::Heading(heading) => {
                    self.node = (first_word(heading) == b"node").then_some(heading);
                    has_body |= matches!(first_word(heading), b"node" | b"resource");
                    self.value(None, heading)
                }
                Item::Property { key, value } => self.value(Some(key), value),
            });
        }
        if !has_body {
            let line = self.scanner.lines.at(usize::MAX);
            return Err(Malformed::at(
                line,
                "it ends before its first node or its resource. Restore an earlier version.",
            ));
        }
        first_fault
    }

    fn declare(&mut self, heading: &'a [u8]) {
        // Godot 3 writes the id as a bare number.
        let id = heading
            .rsplit_once_str(" id=")
            .and_then(|(_, rest)| rest.split_str(" ").next());
        self.by_id
            .insert(unquoted(id.unwrap_or_default()), self.externals.len());
        self.externals.push(External {
            heading,
            line: self.scanner.lines.of(heading),
            is_used: false,
        });
    }

    /// `key` is `None` for the attributes of a heading.
    fn value(&mut self, key: Option<&[u8]>, value: &[u8]) -> Result<(), Malformed> {
        for part in parts(value) {
            match part {
                Part::ExternalUse(id) => match self.by_id.get(id) {
                    Some(external) => self.externals[*external].is_used = true,
                    None => {
                        let line = self.scanner.lines.of(id);
                        let message = format!(
                            "line {line} uses ExtResource {}, which it does not declare. Bring back that [ext_resource] line, or remove this use.",
                            id.as_bstr()
                        );
                        return Err(Malformed::at(line, message));
                    }
                },
                // Nothing without these can name a file.
                Part::Text { raw, .. }
                    if memchr::memchr2(b'.', b'/', raw).is_none() && key != Some(b"script/source") => {}
                Part::Text { raw, before } => {
                    let (line, text) = (self.scanner.lines.of(raw), unescape(raw));
                    let call = before.strip_suffix(b"(").map(last_word);
                    match (key, call) {
                        (None, _) if before.ends_with(b"instance_placeholder=") => {
                            names::add(self.facts, Use::Placeholder, line, &text)
                        }
                        (None, _) | (_, Some(b"NodePath" | b"PackedByteArray")) => {}
                        (_, Some(b"Resource")) => names::add(self.facts, Use::External, line, &text),
                        (Some(b"script/source"), _) => gdscript::read(&text, line - 1, true, self.facts),
                        (Some(b"load_path"), _) if let Some(product) = names::import_product(&text) => {
                            self.facts.add(At::new(line, product), Found::ImportProduct { product })
                        }
                        (Some(b"code"), _) => data::add_includes(&text, line - 1, self.facts),
                        (Some(key), _) => self.property(key, line, &text),
                    }
                }
            }
        }
        Ok(())
    }

    fn property(&mut self, key: &[u8], line: u32, text: &[u8]) {
        let before = self.facts.count();
        add_property(self.facts, key, line, text);

        if let Some(heading) = self.node.filter(|_| self.facts.count() > before) {
            let [parent, name] = ["parent", "name"].map(|name| attribute(heading, name).unwrap_or_default());
            let place = format!(
                "node {}, property {}",
                crate::paths::join(&parent, &name),
                key.as_bstr()
            );
            self.facts.describe_since(before, place.as_bytes(), b"");
        }
    }
}

fn add_property(facts: &mut Facts, key: &[u8], line: u32, text: &[u8]) {
    let is_shown_text = key.ends_with(b"text") && !text.contains(&b'[') || key == b"editor_description";
    let is_editor_state = key.starts_with(b"metadata/_") || key == b"__meta__";
    let how = match () {
        () if is_shown_text || is_editor_state => Use::Listed,
        // A UID is only ever written for a file that was there.
        () if text.starts_with(names::UID) => Use::Load,
        () => Use::Literal,
    };
    texts::add_text(facts, how, line, text);
}
