# A tag vVERSION, with the version of Cargo.toml, makes a release. A run by hand only builds.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: "1.95"
      AWS_LC_SYS_PREBUILT_NASM: "1" # The Windows runner has no assembler for the TLS library.
      BINARY: unpacked/tffix${{ contains(matrix.target, 'windows') && '.exe' || '' }}
    steps:
      # The hash of the source must be the one that the Action works out.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools

      - name: Build the binary and its wheel
        run: |
          flags=(--release --locked --target "$TARGET" --out dist)
          # A static binary runs with either C library.
          if [[ $RUNNER_OS == Linux ]]; then flags+=(--compatibility manylinux2014 musllinux_1_1); fi
          pipx run 'maturin>=1.9,<2' build "${flags[@]}"
          unzip -j dist/*.whl '*.data/scripts/*' -d unpacked

      - name: Fix the bundled example
        run: |
          cp -R examples/platform "$RUNNER_TEMP/platform"
          "$BINARY" --unsafe-fixes "$RUNNER_TEMP/platform"
          "$BINARY" --check "$RUNNER_TEMP/platform"

      - name: Check the tag
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "tffix ${GITHUB_REF_NAME#v}"

      - run: scripts/pack-release "$TARGET" "$BINARY" dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - working-directory: dist
        run: sha256sum -- *.tar.gz *.whl > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
