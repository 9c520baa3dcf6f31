//! assetgate reads a game's asset graph from git and blocks the changes that break it.
//!
//! Each module uses only those above it:
//! `snapshot`, `config`, `store`, `graph`, `readers`, `load`, `rules`, `gate`, `cleanup`, `output`, `commands`.

mod cleanup;
pub mod commands;
pub mod config;
mod gate;
mod graph;
mod load;
mod output;
mod paths;
mod progress;
pub mod readers;
mod rules;
pub mod snapshot;
mod store;
mod text;
