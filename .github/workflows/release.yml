name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install --yes bzip2 ca-certificates git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Build all five platforms
        run: git config --global safe.directory "$PWD" && scripts/release
      - name: Check that the tag names this version
        run: test -f "build/release/ccgs-pack-${GITHUB_REF_NAME#v}.tgz"
      - name: Build the studio kit, for every platform to match
        run: build/cross/linux-x64/ccgs-pack build builtin:studio-kit --format tar.gz,tar.zst,zip --out expected
      - run: tar -cf built.tar build/release expected
      - uses: actions/upload-artifact@v4
        with:
          name: built
          path: built.tar

  scenarios:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, macos-15, macos-15-intel, ubuntu-24.04-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: built
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: tar -xf built.tar && python -m pip install pytest
      - name: Install Codex
        run: source scripts/lib/common.sh && provide_codex
      - name: Run the scenarios
        run: python -m pytest tests/platforms
      - name: Unpack the program
        run: python tests/platforms/release_files.py program
      - name: Check the studio kit with our own action
        uses: ./
        with:
          program: program/bin/ccgs-pack
          source: builtin:studio-kit
          out: expected
          format: tar.gz,tar.zst,zip

  publish:
    needs: scenarios
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: built
      - run: tar -xf built.tar
      - name: Sign the checksums, if the repository has a key
        env:
          RELEASE_KEY: ${{ secrets.RELEASE_KEY }}
          CCGS_PACK_PASSWORD: ${{ secrets.RELEASE_KEY_PASSWORD }}
        run: |
          [[ -n $RELEASE_KEY ]] || exit 0
          tar -xzf build/release/ccgs-pack-*-linux-x64.tar.gz --strip-components=1
          (umask 077 && printf '%s\n' "$RELEASE_KEY" >"$RUNNER_TEMP/release.key")
          bin/ccgs-pack sign build/release/SHA256SUMS --key "$RUNNER_TEMP/release.key"
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" build/release/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
