//! assetgate reads a game's asset graph from git and blocks the changes that break it.
//!
//! Each stage uses only those before it: `snapshot`, `config`, `store`, `graph`, `linker`, `readers`, `evidence`,
//! `assemble`, `load`, `rules`, `gate`, `cleanup`, `output`, `commands`.

mod assemble;
mod cleanup;
pub mod commands;
pub mod config;
mod evidence;
mod gate;
mod graph;
mod linker;
mod load;
mod output;
mod paths;
mod progress;
pub mod readers;
pub mod rules;
pub mod snapshot;
mod store;
mod text;
