name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      # A static C runtime, so that the program runs on a bare Windows.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
          # The program is static, so one wheel serves both kinds of Linux.
          echo "WHEEL_TAGS=manylinux2014 musllinux_1_2" >> "$GITHUB_ENV"
      - name: Build the wheel and the archive
        run: |
          rustup target add "$TARGET"
          read -r -a tags <<< "${WHEEL_TAGS:+--compatibility $WHEEL_TAGS}"
          pipx run maturin build --release --target "$TARGET" --out dist ${tags[@]+"${tags[@]}"}
          cargo install --locked --path . --target "$TARGET" --root built
          cp README.md LICENSE-MIT LICENSE-APACHE built/bin
          cargo run --locked --quiet -- man built/bin/man
          mkdir built/bin/completions
          for shell in bash zsh fish powershell; do
            cargo run --locked --quiet -- completions "$shell" > "built/bin/completions/assetgate.$shell"
          done
          tar -czf "dist/assetgate-$TARGET.tar.gz" -C built/bin .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          for archive in ./*.tar.gz; do
            sha256sum "$archive" > "$archive.sha256"
          done
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
