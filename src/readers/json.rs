//! JSON values that remember where they stand, so that findings can give a line.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::text::{self, Malformed};

/// Each level of nesting reads its text again, so depth is bounded.
pub const DEPTH_LIMIT: usize = 128;

/// The text of one valid value, as a slice of its file.
#[derive(Clone, Copy)]
pub struct Value<'a>(pub &'a str);

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

pub type Members<'a> = Vec<(Cow<'a, str>, Value<'a>)>;

struct MembersVisitor;

impl<'a> Visitor<'a> for MembersVisitor {
    type Value = Members<'a>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((Text(key), value)) = map.next_entry::<Text, &RawValue>()? {
            members.push((key, Value(value.get())));
        }
        Ok(members)
    }
}

impl<'a> Value<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let json = text::utf8(bytes)?;
        let value: &RawValue = serde_json::from_str(json).map_err(|error| text::json_error(json, &error))?;
        Ok(Self(value.get()))
    }

    pub fn bytes(self) -> &'a [u8] {
        self.0.as_bytes()
    }

    /// What stands between a string's quotes, or any other value whole.
    pub fn content(self) -> &'a [u8] {
        self.0
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            .unwrap_or(self.0)
            .as_bytes()
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.0
            .starts_with('"')
            .then(|| serde_json::from_str::<Text>(self.0).ok())
            .flatten()
            .map(|text| text.0)
    }

    /// Empty unless this is a list.
    pub fn items(self) -> Vec<Self> {
        let items = self
            .is_list()
            .then(|| serde_json::from_str::<Vec<&RawValue>>(self.0).ok())
            .flatten();
        items.into_iter().flatten().map(|item| Self(item.get())).collect()
    }

    /// Empty unless this is an object.
    pub fn members(self) -> Members<'a> {
        let read = || {
            serde_json::Deserializer::from_str(self.0)
                .deserialize_map(MembersVisitor)
                .ok()
        };
        self.is_object().then(read).flatten().unwrap_or_default()
    }

    /// A list's items or an object's values.
    pub fn children(self) -> Vec<Self> {
        if self.is_list() {
            self.items()
        } else {
            self.members().into_iter().map(|(_, value)| value).collect()
        }
    }

    pub fn get(self, key: &str) -> Option<Self> {
        member(&self.members(), key)
    }

    /// The values at a dotted path, in which `*` stands for every item or member.
    pub fn select(self, path: &str) -> Vec<Self> {
        select_in(&self.members(), path)
    }
}

/// The last of repeated keys wins, as in most parsers.
pub fn member<'a>(members: &Members<'a>, key: &str) -> Option<Value<'a>> {
    members
        .iter()
        .rev()
        .find(|(name, _)| name == key)
        .map(|(_, value)| *value)
}

pub fn select_in<'a>(members: &Members<'a>, path: &str) -> Vec<Value<'a>> {
    let mut steps = path.split('.');
    let first = match steps.next() {
        Some("*") => members.iter().map(|(_, value)| *value).collect(),
        key => Vec::from_iter(key.and_then(|key| member(members, key))),
    };
    steps.fold(first, |values, step| {
        let descend = |value: Value<'a>| match (step, step.parse::<usize>()) {
            ("*", _) => value.children(),
            (_, Ok(position)) if value.is_list() => Vec::from_iter(value.items().get(position).copied()),
            // A list's items are entered without a `*` too, since nothing else can be meant.
            _ if value.is_list() => value.items().into_iter().filter_map(|item| item.get(step)).collect(),
            _ => Vec::from_iter(value.get(step)),
        };
        values.into_iter().flat_map(descend).collect()
    })
}
