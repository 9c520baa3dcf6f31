#!/usr/bin/env bash
# Names the caches. The action's source lies outside the workspace, where hashFiles cannot see it.
set -euo pipefail

if ! git_dir=$(git rev-parse --path-format=absolute --git-common-dir); then
    echo "::error title=assetgate::There is no checkout here. Run actions/checkout before this action."
    exit 2
fi
source_hash=$(cd "$GITHUB_ACTION_PATH" && find Cargo.toml Cargo.lock build.rs hooks src -type f |
    LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat | git hash-object --stdin)
{
    echo "key=assetgate-$RUNNER_OS-$RUNNER_ARCH-$source_hash"
    echo "graph=$git_dir/assetgate"
} >>"$GITHUB_OUTPUT"
