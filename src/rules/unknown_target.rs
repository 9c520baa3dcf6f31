//! A reference whose target may live outside the repository.

use super::search::wording;
use super::{Definition, Rule};
use crate::config::Level;

pub const RULE: Definition = Definition {
    id: "unknown-target",
    level: Level::Warning,
    family: Rule::Dangling,
    summary: "A reference leaves the repository, and nothing proves it broken",
    finds: "A reference into a package, a submodule or a path that git ignores",
    matters: "Nothing proves it sound or broken",
    mend: "Record the packages, or list it under `external`",
    find: |search| search.broken_references(Rule::UnknownTarget),
    message: wording::message,
    advice: wording::advice,
};
