#!/usr/bin/env bash
# Puts the program in $RUNNER_TEMP/assetgate/bin: from the release that the action is pinned to, or else from source.
set -euo pipefail

home="$RUNNER_TEMP/assetgate"
if [ -x "$home/bin/assetgate" ]; then
    exit 0
fi

case "$RUNNER_OS-$RUNNER_ARCH" in
    Linux-X64) target=x86_64-unknown-linux-musl ;;
    Linux-ARM64) target=aarch64-unknown-linux-musl ;;
    macOS-X64) target=x86_64-apple-darwin ;;
    macOS-ARM64) target=aarch64-apple-darwin ;;
    Windows-X64) target=x86_64-pc-windows-msvc ;;
    *) target="" ;;
esac

archive="assetgate-$target.tar.gz"
url="$GITHUB_SERVER_URL/${RELEASE_REPOSITORY:-}/releases/download/${RELEASE_REF:-}/$archive"
mkdir -p "$home/bin"
cd "$home"
if [ -n "$target" ] && [[ "${RELEASE_REF:-}" == v[0-9]* ]] && curl -fsSL --retry 3 -o "$archive" "$url"; then
    expected=$(curl -fsSL --retry 3 "$url.sha256" | cut -c1-64) || expected="none"
    if command -v sha256sum >/dev/null; then
        actual=$(sha256sum <"$archive" | cut -c1-64)
    else
        actual=$(shasum -a 256 <"$archive" | cut -c1-64)
    fi
    if [ "$actual" != "$expected" ]; then
        echo "::error title=assetgate::$archive does not match its checksum, so it was not run."
        exit 2
    fi
    tar -xzf "$archive" -C bin
    rm "$archive"
elif command -v cargo >/dev/null; then
    cargo install --locked --quiet --path "$GITHUB_ACTION_PATH" --root "$home"
else
    echo "::error title=assetgate::There is no release archive for this runner, and no cargo to build with. Install Rust in an earlier step."
    exit 2
fi
