# Builds what lets people use Straggler without Rust: wheels, binaries and the playground.
# A run started by hand only builds and tries them. A tag such as v0.3.0 also publishes them.
name: Release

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
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # Each is built on its own kind of machine, so that it can be tried there.
        # A Linux binary uses musl, which needs no particular version of the C library.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"

      - name: Build the binary
        run: |
          rustup update stable --no-self-update
          rustup target add "$TARGET"
          # zstd is written in C.
          if [[ $TARGET == *musl ]]; then
            sudo apt-get update -qq && sudo apt-get install -y -qq musl-tools
            export CC=musl-gcc
          fi
          cargo build --release --locked --target "$TARGET"
      - name: Try the binary
        run: scripts/try-install.sh "target/$TARGET/release/straggler"
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("target/$TARGET/release/straggler" --version)" = "straggler ${GITHUB_REF_NAME#v}"
      - name: Pack the binary with its scenarios
        run: |
          name="straggler-$TARGET" program=straggler packing=gztar
          if [[ $RUNNER_OS == Windows ]]; then program=straggler.exe packing=zip; fi
          mkdir -p dist "pack/$name"
          cp -R "target/$TARGET/release/$program" scenarios docs/playground.html LICENSE-* "pack/$name"
          python -c 'import shutil, sys; shutil.make_archive(*sys.argv[1:])' "dist/$name" "$packing" pack

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out wheels --target-dir target/wheel
          manylinux: "2_28"
      - name: Try the wheel
        run: |
          python -m pip install wheels/*.whl
          scripts/try-install.sh straggler
          cp wheels/*.whl dist

      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - name: Attach everything to the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* docs/playground.html --verify-tag --notes-file CHANGELOG.md

  playground:
    needs: release
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # CI has checked that the committed page is current.
      - run: mkdir site && cp docs/playground.html site/index.html
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: pages
        uses: actions/deploy-pages@v5
