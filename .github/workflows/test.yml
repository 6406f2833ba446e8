# Not yet run on GitHub; only checked with actionlint.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: "0"

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    # The desktop tests are written for Debian 12's window managers and Wine.
    container:
      image: rust:1.95-bookworm
      options: --init --shm-size=2g
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: screenshots
          path: target/tmp/**/*.png
          if-no-files-found: ignore

  # The other test programs need Linux: its displays, /proc, strace, prlimit or its folder layout.
  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - run: cargo +1.95 test --locked --workspace --lib --test core --test pets
      - name: Run the self-test
        if: ${{ !cancelled() }}
        run: |
          cargo +1.95 run --locked --bin deskimp -- doctor --self-test --json | tee self-test.json
          jq --exit-status 'all(.ok)' self-test.json

  windows:
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - run: cargo +1.95 test --locked --workspace --lib
      - name: Run the self-test
        if: ${{ !cancelled() }}
        run: |
          cargo +1.95 run --locked --bin deskimp -- doctor --self-test --json | tee self-test.json
          jq --exit-status 'all(.ok)' self-test.json
