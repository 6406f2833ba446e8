# Not yet run on GitHub; only checked with actionlint. It keeps the packages as artifacts and
# publishes nothing.
name: Package

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # A binary needs a glibc as new as the one that it was built with.
    container:
      image: rust:1.95-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: scripts/install-packages package
      - run: cargo build --release --locked
      - run: packaging/check target/release/deskimp "$(packaging/build-relay)"
      - run: packaging/deb && packaging/tarball
      - name: Install, run and remove the .deb
        run: |
          apt-get install -y --no-install-recommends ./target/dist/*.deb
          xvfb-run --auto-servernum --server-args="-noreset -screen 0 1280x800x24" \
            packaging/smoke-test /usr/bin/deskimp
          apt-get purge -y deskimp
      - run: cargo package --workspace --locked && cp target/package/*.crate target/dist/
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: target/dist/

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - run: cargo build --release --locked
      - run: packaging/macos-app
      - name: Unpack and run the app
        run: |
          ditto -x -k target/dist/*.zip target/unpacked
          plutil -lint target/unpacked/deskimp.app/Contents/Info.plist
          codesign --verify --strict target/unpacked/deskimp.app
          packaging/smoke-test target/unpacked/deskimp.app/Contents/MacOS/deskimp
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: target/dist/

  windows:
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - run: cargo build --release --locked
      - run: packaging/windows-zip
      - name: Unpack and run the program
        run: |
          python3 -m zipfile --extract target/dist/*.zip target/unpacked
          packaging/smoke-test target/unpacked/*/deskimp.exe
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: target/dist/
