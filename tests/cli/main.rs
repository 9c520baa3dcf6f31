//! Drives the real binary in real temporary repositories.

#[cfg(unix)]
mod action;
mod architecture;
mod bad_input;
mod cache;
mod clean;
mod clean_proof;
mod docs;
mod formats;
mod git_states;
mod godot;
mod godot_scripts;
mod hooks;
#[cfg(unix)]
mod interruptions;
mod lfs;
mod linking;
mod manifests;
mod messages;
mod page;
mod properties;
mod queries;
mod reports;
mod stored_formats;
mod support;
mod unity;
mod unity_packages;
mod unreal;
mod verdict;
mod whole_messages;
