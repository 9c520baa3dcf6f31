//! Reads a manifest, or the assets, roots and links in the config.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::Tag;
use crate::config::{Config, EdgeKind, Fields, Settings};
use crate::readers::json::{self, DEPTH_LIMIT, Members, Value};
use crate::readers::{Extraction, Format};
use crate::store::Facts;
use crate::text::{Lines, Malformed};

pub static MANIFEST: Format = Format::new("manifest", |bytes, out| {
    let Extraction { facts, fields } = out;
    let document = Value::parse(bytes).and_then(|top| Document::of_manifest(top, fields));
    let read =
        document.and_then(|document| Walk { lines: Lines::new(bytes), fields: &[fields], facts }.document(&document));
    read.inspect_err(|_| salvage(bytes, facts))
});

pub static EXCLUDED: Format = Format::new("excluded-manifest", |bytes, out| {
    salvage(bytes, &mut out.facts);
    Ok(())
});

/// A broken manifest can stay in the repository for a while, and what it names must not be deleted meanwhile.
fn salvage(bytes: &[u8], facts: &mut Facts) {
    for (line, text) in (1..).zip(bytes.lines()) {
        // After a lost quote nobody can tell which stretches are strings, so all are taken.
        for stretch in
            text.split_str("\"").skip(1).filter(|stretch| !stretch.iter().all(|byte| b" \t:,[]{}".contains(byte)))
        {
            let unescaped = serde_json::from_slice::<String>(&[b"\"", stretch, b"\""].concat());
            facts.add(Tag::Salvaged, line, unescaped.as_ref().map_or(stretch, String::as_bytes), b"");
        }
    }
}

pub static CONFIG: Format = Format::new("config", |bytes, out| {
    let invalid = |error: anyhow::Error| Malformed::at(0, format!("{error:#}"));
    let settings = Settings::parse(bytes).and_then(Config::new).map_err(invalid)?.settings;
    let json = serde_json::to_vec(&settings).map_err(|error| invalid(error.into()))?;
    out.facts.push(Tag::Settings, 0, &json, b"");
    let document = Document::of_config(Value::parse(bytes)?);
    let standard = Fields::default();
    // Inline assets may be written the studio's way or the standard one.
    let fields = [&settings.fields, &standard];
    let fields = &fields[..if settings.fields == standard { 1 } else { 2 }];
    Walk { lines: Lines::new(bytes), fields, facts: &mut out.facts }.document(&document)
});

pub(super) struct Declaration<'a> {
    pub value: Value<'a>,
    /// Its key, where assets are kept in an object by id.
    pub key: Option<Cow<'a, str>>,
}

#[derive(Default)]
pub(super) struct Document<'a> {
    /// Each list or object of assets; `None` stands for a file that is one asset.
    pub groups: Vec<(Option<Value<'a>>, Vec<Declaration<'a>>)>,
    roots: Option<Value<'a>>,
    links: Option<Value<'a>>,
    /// The top of a manifest that may hold the studio's own data beside its assets.
    top: Members<'a>,
}

fn group(holder: Value<'_>) -> (Option<Value<'_>>, Vec<Declaration<'_>>) {
    let items = holder.items().into_iter().map(|value| Declaration { value, key: None });
    let members = holder.members().into_iter().map(|(key, value)| Declaration { value, key: Some(key) });
    (Some(holder), items.chain(members).collect())
}

impl<'a> Document<'a> {
    pub fn of_config(top: Value<'a>) -> Self {
        let members = top.members();
        let [assets, roots, links] = ["assets", "roots", "links"].map(|key| json::member(&members, key));
        Self { groups: assets.into_iter().map(group).collect(), roots, links, top: Members::new() }
    }

    pub fn of_manifest(top: Value<'a>, fields: &Fields) -> Result<Self, Malformed> {
        if top.is_list() || fields.assets == "*" && top.children().iter().all(|child| child.is_object()) {
            return Ok(Self { groups: vec![group(top)], ..Self::default() });
        }
        let members = top.members();
        let has_id = |value: &Value| !value.select(&fields.id).is_empty();
        // `items.*` and `items` name the same assets.
        let (holders, is_final) =
            fields.assets.strip_suffix(".*").map_or((&*fields.assets, false), |path| (path, true));
        let mut holders = json::select_in(&members, holders);
        if is_final && holders.iter().flat_map(|holder| holder.children()).any(Value::is_list) {
            holders = json::select_in(&members, &fields.assets);
        }
        let holds_assets = |holder: &Value| {
            (holder.is_list() || holder.is_object())
                && (!has_id(&top) || holder.children().first().is_none_or(|first| first.is_object()))
        };
        let is_one_asset =
            has_id(&top) && holders.iter().all(|holder| holder.children().is_empty() || !holds_assets(holder));
        let roots = json::member(&members, "roots");
        if is_one_asset {
            // Its `roots` may be the studio's own field, or be meant as they are beside a list of assets.
            let beside = members.into_iter().filter(|(key, _)| key == "roots").collect();
            let groups = vec![(None, vec![Declaration { value: top, key: None }])];
            return Ok(Self { groups, top: beside, ..Self::default() });
        }
        if holders.is_empty() && roots.is_none() || !holders.iter().all(holds_assets) {
            let Fields { id, assets, .. } = fields;
            let message = format!(
                "it has no `{id}` and no list `{assets}`. Add one, or set `fields` or `manifests` in the config."
            );
            return Err(Malformed::at(1, message));
        }
        Ok(Self { groups: holders.into_iter().map(group).collect(), roots, links: None, top: members })
    }
}

fn is_number(value: Value) -> bool {
    value.0.starts_with(|first: char| first.is_ascii_digit() || first == '-')
}

/// Ids may be numbers, as in tables exported from a spreadsheet.
fn name_in(value: Value<'_>) -> Option<Cow<'_, str>> {
    if is_number(value) { Some(value.0.into()) } else { value.as_str() }
}

impl<'a> Declaration<'a> {
    /// Its id, and the value that stands for it in the file.
    pub fn id(&self, members: &Members<'a>, fields: &[&Fields]) -> Option<(Cow<'a, str>, Value<'a>)> {
        match fields.iter().find_map(|fields| json::select_in(members, &fields.id).pop()) {
            Some(value) => Some((name_in(value).filter(|id| !id.is_empty())?, value)),
            None => Some((self.key.clone().filter(|id| self.value.is_object() && !id.is_empty())?, self.value)),
        }
    }
}

struct Walk<'w> {
    lines: Lines<'w>,
    fields: &'w [&'w Fields],
    facts: &'w mut Facts,
}

impl Walk<'_> {
    fn push(&mut self, tag: Tag, value: Value, name: &str, extra: &str) {
        self.facts.push(tag, self.lines.of(value.bytes()), name.as_bytes(), extra.as_bytes());
    }

    fn error(&mut self, value: Value, problem: &str) -> Malformed {
        let line = self.lines.of(value.bytes());
        Malformed::at(line, format!("on line {line}, {problem}"))
    }

    fn document(&mut self, document: &Document) -> Result<(), Malformed> {
        if let Some(roots) = document.roots {
            self.names(Tag::Root, roots, "roots", &mut Vec::new())?;
        }
        for link in document.links.iter().flat_map(|links| links.items()) {
            let [from, to] = ["from", "to"].map(|end| link.get(end).and_then(Value::as_str).unwrap_or_default());
            self.push(Tag::Link, link, &from, &to);
        }
        let holders = document.groups.iter().filter_map(|(holder, _)| *holder).chain(document.roots);
        let understood = holders.map(|value| value.0.as_ptr()).collect();
        let outer = self.tokens(Tag::OuterToken, &document.top, understood, false);
        // One bad asset does not hide the others.
        let results = document.groups.iter().flat_map(|(_, assets)| assets).map(|asset| self.asset(asset));
        results.fold(outer, Result::and)
    }

    fn asset(&mut self, declaration: &Declaration) -> Result<(), Malformed> {
        let members = declaration.value.members();
        let Some((id, id_value)) = declaration.id(&members, self.fields) else {
            let problem =
                format!("an asset has no `{}`. Make it an object, and give it one as text.", self.fields[0].id);
            return Err(self.error(declaration.value, &problem));
        };
        self.push(Tag::Asset, id_value, &id, "");
        let mut understood = vec![id_value.0.as_ptr(); usize::from(!id_value.is_object())];
        for (path, kind) in self.fields.iter().flat_map(|fields| &fields.references) {
            let tag = match kind {
                EdgeKind::Explicit => Tag::Explicit,
                EdgeKind::Variant => Tag::Variant,
                EdgeKind::Soft => Tag::Soft,
            };
            for value in json::select_in(&members, path) {
                self.names(tag, value, path, &mut understood)?;
                self.facts.add(Tag::Field, 0, path.as_bytes(), b"");
            }
        }
        if let Some(files) = json::member(&members, "files") {
            self.names(Tag::OwnedFile, files, "files", &mut understood)?;
        }
        understood
            .extend(json::member(&members, "type").filter(|kind| kind.as_str().is_some()).map(|kind| kind.0.as_ptr()));
        self.tokens(Tag::Token, &members, understood, is_number(id_value))
    }

    /// Takes one name or a list of them. Null and a lone empty string mean none.
    fn names(&mut self, tag: Tag, value: Value, field: &str, understood: &mut Vec<*const u8>) -> Result<(), Malformed> {
        understood.push(value.0.as_ptr());
        let items = if value.is_list() { value.items() } else { Vec::from_iter((value.0 != "\"\"").then_some(value)) };
        for item in items.into_iter().filter(|item| !item.is_null()) {
            let Some(name) = name_in(item) else {
                let problem =
                    format!("`{field}` must hold text or a list of texts. Correct it, or set `fields` in the config.");
                return Err(self.error(item, &problem));
            };
            self.push(tag, item, &name, "");
        }
        Ok(())
    }

    /// Any other string may be an id under a misspelt key, and so may a number where ids are numbers.
    fn tokens(
        &mut self,
        tag: Tag,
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
                return Err(
                    self.error(value, &format!("the data is nested more than {DEPTH_LIMIT} levels deep. Flatten it."))
                );
            }
            if let Some(token) = if with_numbers { name_in(value) } else { value.as_str() } {
                self.push(tag, value, &token, "");
            }
            let members = value.members();
            for (key, child) in &members {
                self.push(tag, *child, key, "");
            }
            let children = value.items().into_iter().chain(members.iter().map(|(_, child)| *child));
            pending.extend(children.rev().map(|child| (child, depth + 1)));
        }
        Ok(())
    }
}
