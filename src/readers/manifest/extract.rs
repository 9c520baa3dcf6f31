//! Reads a manifest, or the assets, roots and links in the config.

use bstr::ByteSlice;

use super::document::{Declaration, Document, is_number, name_in};
use super::facts::{Field, Form, Found};
use crate::config::{Config, EdgeKind, Fields, Settings};
use crate::readers::json::{self, DEPTH_LIMIT, Members, Value};
use crate::readers::{Encoding, Extraction, Format};
use crate::store::Facts;
use crate::text::{Lines, Malformed, plain_json};

pub static MANIFEST: Format = Format::new("manifest", |bytes, out| {
    let Extraction { facts, fields } = out;
    let json = plain_json(bytes);
    facts.allow_copy(bytes, &json);

    let document = Value::parse(&json).and_then(|top| Document::of_manifest(top, fields));
    let read = document.and_then(|document| {
        Walk {
            lines: Lines::new(&json),
            fields: &[fields],
            facts,
        }
        .document(&document)
    });
    read.inspect_err(|_| salvage(bytes, facts))
})
.saved_as(Encoding::Unicode);

pub static EXCLUDED: Format = Format::new("excluded-manifest", |bytes, out| {
    salvage(bytes, &mut out.facts);
    Ok(())
})
.saved_as(Encoding::Unicode);

/// A broken manifest can stay in the repository for a while, and what it names must not be deleted meanwhile.
fn salvage(bytes: &[u8], facts: &mut Facts) {
    // UTF-16 without its mark is no JSON, but shows its ASCII once the zeros are gone.
    for (line, text) in (1..).zip(bytes.replace("\0", "").lines()) {
        // After a lost quote nobody can tell which stretches are strings, so all are taken.
        for stretch in text
            .split_str("\"")
            .skip(1)
            .filter(|stretch| !stretch.iter().all(|byte| b" \t:,[]{}".contains(byte)))
        {
            let unescaped = serde_json::from_slice::<String>(&[b"\"", stretch, b"\""].concat());
            facts.add(
                line,
                Found::Salvaged {
                    text: unescaped.as_ref().map_or(stretch, String::as_bytes),
                },
            );
        }
    }
}

pub static CONFIG: Format = Format::new("config", |bytes, out| {
    let invalid = |error: anyhow::Error| Malformed::at(0, format!("{error:#}"));
    let json = plain_json(bytes);
    out.facts.allow_copy(bytes, &json);

    let settings = Settings::parse(&json).and_then(Config::new).map_err(invalid)?.settings;
    out.facts.push(
        0,
        Found::Settings {
            json: &serde_json::to_vec(&settings).map_err(|error| invalid(error.into()))?,
        },
    );

    let document = Document::of_config(Value::parse(&json)?);
    let standard = Fields::default();
    // Inline assets may be written the studio's way or the standard one.
    let fields = [&settings.fields, &standard];
    let fields = &fields[..if settings.fields == standard { 1 } else { 2 }];
    Walk {
        lines: Lines::new(&json),
        fields,
        facts: &mut out.facts,
    }
    .document(&document)
})
.saved_as(Encoding::Unicode);

struct Walk<'w> {
    lines: Lines<'w>,
    fields: &'w [&'w Fields],
    facts: &'w mut Facts,
}

impl Walk<'_> {
    fn push(&mut self, value: Value, fact: Found) {
        self.facts.push(self.lines.locate(value.content()), fact);
    }

    fn error(&mut self, value: Value, problem: &str) -> Malformed {
        let line = self.lines.of(value.bytes());
        Malformed::at(line, format!("on line {line}, {problem}"))
    }

    fn document(&mut self, document: &Document) -> Result<(), Malformed> {
        if let Some(roots) = document.roots {
            self.names(|name| Found::Root { name }, roots, "roots", &mut Vec::new())?;
        }
        for link in document.links.iter().flat_map(|links| links.items()) {
            let [from, to] = ["from", "to"].map(|end| link.get(end).and_then(Value::as_str).unwrap_or_default());
            self.push(
                link,
                Found::Link {
                    from: from.as_bytes(),
                    to: to.as_bytes(),
                },
            );
        }
        let holders = document
            .groups
            .iter()
            .filter_map(|(holder, _)| *holder)
            .chain(document.roots);
        let understood = holders.map(|value| value.0.as_ptr()).collect();
        let outer = self.tokens(|text| Found::OuterToken { text }, &document.top, understood, false);
        let outer = outer.and(self.holder(&document.top));

        // One bad asset does not hide the others.
        let results = document
            .groups
            .iter()
            .flat_map(|(_, assets)| assets)
            .map(|asset| self.asset(asset));
        results.fold(outer, Result::and)
    }

    fn asset(&mut self, declaration: &Declaration) -> Result<(), Malformed> {
        let members = declaration.value.members();
        let Some((id, id_value)) = declaration.id(&members, self.fields) else {
            let problem = format!(
                "an asset has no `{}`. Make it an object, and give it one as text.",
                self.fields[0].id
            );
            return Err(self.error(declaration.value, &problem));
        };
        self.push(
            id_value,
            Found::Asset {
                form: Form::Entry,
                id: id.as_bytes(),
            },
        );
        let mut understood = vec![id_value.0.as_ptr(); usize::from(!id_value.is_object())];
        self.references(&members, &mut understood)?;

        understood.extend(
            json::member(&members, "type")
                .filter(|kind| kind.as_str().is_some())
                .map(|kind| kind.0.as_ptr()),
        );
        self.tokens(|text| Found::Token { text }, &members, understood, is_number(id_value))
    }

    /// The top of a manifest is an asset too if it has an id and refers to something.
    fn holder(&mut self, top: &Members) -> Result<(), Malformed> {
        let fields = self.fields[0];
        let mut paths = fields.references.keys().map(String::as_str).chain(["files"]);
        let names_something = |value: &Value| {
            if value.is_list() {
                !value.items().is_empty() && value.items().into_iter().all(|item| name_in(item).is_some())
            } else {
                value.as_str().is_some()
            }
        };
        let refers = paths.any(|path| json::select_in(top, path).iter().any(names_something));

        let id = json::select_in(top, &fields.id).pop().filter(|_| refers);
        let Some((value, id)) = id.and_then(|value| Some((value, name_in(value)?))) else {
            return Ok(());
        };
        self.push(
            value,
            Found::Asset {
                form: Form::Holder,
                id: id.as_bytes(),
            },
        );
        self.references(top, &mut Vec::new())
    }

    fn references(&mut self, members: &Members, understood: &mut Vec<*const u8>) -> Result<(), Malformed> {
        for (path, kind) in self.fields.iter().flat_map(|fields| &fields.references) {
            let field = match kind {
                EdgeKind::Explicit => Field::Explicit,
                EdgeKind::Variant => Field::Variant,
                EdgeKind::Soft => Field::Soft,
            };
            for value in json::select_in(members, path) {
                self.names(|id| Found::Reference { field, id }, value, path, understood)?;
                self.facts.add(0, Found::UsedField { path: path.as_bytes() });
            }

            for (_, value) in members.iter().filter(|(key, _)| key.eq_ignore_ascii_case(path)) {
                if !understood.contains(&value.0.as_ptr()) {
                    // It may be the studio's own field, and hold anything.
                    let _ = self.names(
                        |id| Found::Reference {
                            field: Field::Doubtful,
                            id,
                        },
                        *value,
                        path,
                        &mut Vec::new(),
                    );
                }
            }
        }
        match json::member(members, "files") {
            Some(files) => self.names(|path| Found::OwnedFile { path }, files, "files", understood),
            None => Ok(()),
        }
    }

    /// Takes one name or a list of them. Null and a lone empty string mean none.
    fn names(
        &mut self,
        fact: impl Fn(&[u8]) -> Found,
        value: Value,
        field: &str,
        understood: &mut Vec<*const u8>,
    ) -> Result<(), Malformed> {
        understood.push(value.0.as_ptr());
        let items = if value.is_list() {
            value.items()
        } else {
            Vec::from_iter((value.0 != "\"\"").then_some(value))
        };
        for item in items.into_iter().filter(|item| !item.is_null()) {
            let Some(name) = name_in(item) else {
                let problem =
                    format!("`{field}` must hold text or a list of texts. Correct it, or set `fields` in the config.");
                return Err(self.error(item, &problem));
            };
            self.push(item, fact(name.as_bytes()));
        }
        Ok(())
    }

    /// Any other string may be an id under a misspelt key, and so may a number where ids are numbers.
    fn tokens(
        &mut self,
        fact: impl Fn(&[u8]) -> Found,
        members: &Members,
        mut understood: Vec<*const u8>,
        with_numbers: bool,
    ) -> Result<(), Malformed> {
        understood.sort_unstable();
        let mut pending: Vec<(Value, usize)> = members.iter().rev().map(|(_, value)| (*value, 1)).collect();
        while let Some((value, depth)) = pending.pop() {
            if understood.binary_search(&value.0.as_ptr()).is_ok() {
                continue;
            }
            if depth > DEPTH_LIMIT {
                return Err(self.error(
                    value,
                    &format!("the data is nested more than {DEPTH_LIMIT} levels deep. Flatten it."),
                ));
            }
            if let Some(token) = if with_numbers { name_in(value) } else { value.as_str() } {
                self.push(value, fact(token.as_bytes()));
            }
            let members = value.members();
            for (key, child) in &members {
                self.facts.push(self.lines.of(child.bytes()), fact(key.as_bytes()));
            }
            let children = value.items().into_iter().chain(members.iter().map(|(_, child)| *child));
            pending.extend(children.rev().map(|child| (child, depth + 1)));
        }
        Ok(())
    }
}
