//! Drives the real binary in real temporary repositories.

mod bad_input;
mod cache;
mod git_states;
mod godot;
mod godot_scripts;
mod hooks;
mod lfs;
mod manifests;
mod messages;
mod properties;
mod reports;
mod support;
mod unity;
mod unity_packages;
mod verdict;
