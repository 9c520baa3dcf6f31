//! Fingerprints the source, so that a cache written by another build is never trusted.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut pending = vec![PathBuf::from("src"), PathBuf::from("Cargo.lock")];
    let mut hasher = DefaultHasher::new();
    std::env::var_os("TARGET").hash(&mut hasher);
    for path in &pending {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            for entry in fs::read_dir(&path)? {
                pending.push(entry?.path());
            }
            pending.sort();
        } else if path.exists() {
            fs::read(&path)?.hash(&mut hasher);
        }
    }
    println!("cargo::rustc-env=ASSETGATE_BUILD={:016x}", hasher.finish());
    Ok(())
}
