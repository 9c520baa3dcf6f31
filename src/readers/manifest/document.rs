//! Where a manifest, or the config, keeps its assets.

use std::borrow::Cow;

use crate::config::Fields;
use crate::readers::json::{self, Members, Value};
use crate::text::Malformed;

pub struct Declaration<'a> {
    pub value: Value<'a>,
    /// Its key, where assets are kept in an object by id.
    pub key: Option<Cow<'a, str>>,
}

#[derive(Default)]
pub struct Document<'a> {
    /// Each list or object of assets; `None` stands for a file that is one asset.
    pub groups: Vec<(Option<Value<'a>>, Vec<Declaration<'a>>)>,
    pub roots: Option<Value<'a>>,
    pub links: Option<Value<'a>>,
    /// The top of a manifest that may hold the studio's own data beside its assets.
    pub top: Members<'a>,
}

fn group(holder: Value<'_>) -> (Option<Value<'_>>, Vec<Declaration<'_>>) {
    let items = holder.items().into_iter().map(|value| Declaration { value, key: None });
    let members = holder
        .members()
        .into_iter()
        .map(|(key, value)| Declaration { value, key: Some(key) });
    (Some(holder), items.chain(members).collect())
}

impl<'a> Document<'a> {
    pub fn of_config(top: Value<'a>) -> Self {
        let members = top.members();
        let [assets, roots, links] = ["assets", "roots", "links"].map(|key| json::member(&members, key));
        Self {
            groups: assets.into_iter().map(group).collect(),
            roots,
            links,
            top: Members::new(),
        }
    }

    pub fn of_manifest(top: Value<'a>, fields: &Fields) -> Result<Self, Malformed> {
        if top.is_list() || fields.assets == "*" && top.children().iter().all(|child| child.is_object()) {
            return Ok(Self {
                groups: vec![group(top)],
                ..Self::default()
            });
        }
        let members = top.members();
        let has_id = |value: &Value| !value.select(&fields.id).is_empty();
        // `items.*` and `items` name the same assets.
        let (holders, is_final) = fields
            .assets
            .strip_suffix(".*")
            .map_or((&*fields.assets, false), |path| (path, true));
        let mut holders = json::select_in(&members, holders);
        if is_final && holders.iter().flat_map(|holder| holder.children()).any(Value::is_list) {
            holders = json::select_in(&members, &fields.assets);
        }
        let holds_assets = |holder: &Value| {
            (holder.is_list() || holder.is_object())
                && (!has_id(&top) || holder.children().first().is_none_or(|first| first.is_object()))
        };
        let is_one_asset = has_id(&top)
            && holders
                .iter()
                .all(|holder| holder.children().is_empty() || !holds_assets(holder));
        let roots = json::member(&members, "roots");
        if is_one_asset {
            // Its `roots` may be the studio's own field, or be meant as they are beside a list of assets.
            let beside = members.into_iter().filter(|(key, _)| key == "roots").collect();
            let groups = vec![(None, vec![Declaration { value: top, key: None }])];
            return Ok(Self {
                groups,
                top: beside,
                ..Self::default()
            });
        }
        if holders.is_empty() && roots.is_none() || !holders.iter().all(holds_assets) {
            let Fields { id, assets, .. } = fields;
            let message = format!(
                "it has no `{id}` and no list `{assets}`. Add one, or set `fields` or `manifests` in the config."
            );
            return Err(Malformed::at(1, message));
        }
        Ok(Self {
            groups: holders.into_iter().map(group).collect(),
            roots,
            links: None,
            top: members,
        })
    }
}

pub fn is_number(value: Value) -> bool {
    value
        .0
        .starts_with(|first: char| first.is_ascii_digit() || first == '-')
}

/// Ids may be numbers, as in tables exported from a spreadsheet.
pub fn name_in(value: Value<'_>) -> Option<Cow<'_, str>> {
    if is_number(value) {
        Some(value.0.into())
    } else {
        value.as_str()
    }
}

impl<'a> Declaration<'a> {
    /// Its id, and the value that stands for it in the file.
    pub fn id(&self, members: &Members<'a>, fields: &[&Fields]) -> Option<(Cow<'a, str>, Value<'a>)> {
        match fields
            .iter()
            .find_map(|fields| json::select_in(members, &fields.id).pop())
        {
            Some(value) => Some((name_in(value).filter(|id| !id.is_empty())?, value)),
            None => Some((
                self.key.clone().filter(|id| self.value.is_object() && !id.is_empty())?,
                self.value,
            )),
        }
    }
}
