use std::process::ExitCode;

// Linking is mostly allocation, and the system's allocator is slow at it on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    assetgate::commands::run().into()
}
