use std::process::ExitCode;

// Linking is mostly allocation, and the system's allocator is slow at it on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// It takes the place of the system's zlib under libgit2, where a cold run spends most of its time.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
use libz_rs_sys as _;

fn main() -> ExitCode {
    assetgate::commands::run().into()
}
