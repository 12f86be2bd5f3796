# Checks the project's receipts and runs its tests. Save it as .github/workflows/receipts.yml.
#
# KIT is a committed folder that holds the skill close-story. Loose files are there already. With a plugin, copy its
# skills/close-story and hooks folders into tools/studio-kit, keeping those paths, and name tools/studio-kit/skills.
#
# The tests are the project's test command, or else the engine's preset. Unity and Unreal need a self-hosted runner that
# has the editor, with its path in UNITY or UE_EDITOR_PATH.
name: Receipts

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  KIT: .agents/skills
  GODOT_VERSION: "4.5"

defaults:
  run:
    shell: bash

jobs:
  receipts:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true

      - name: Verify the receipts
        run: bash "$KIT/close-story/scripts/verify.sh"

      - name: Install Godot
        if: hashFiles('project.godot', 'src/project.godot') != ''
        working-directory: ${{ runner.temp }}
        run: |
          program="Godot_v$GODOT_VERSION-stable_linux.x86_64"
          curl -fsSLO "https://github.com/godotengine/godot/releases/download/$GODOT_VERSION-stable/$program.zip"
          unzip -q "$program.zip"
          echo "GODOT=$PWD/$program" >>"$GITHUB_ENV"

      - name: Install a Web game's packages
        if: hashFiles('package-lock.json') != ''
        run: npm ci

      - name: Run the tests
        run: bash "$KIT/close-story/scripts/receipt.sh" test --project

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: test-receipt
          path: production/qa/evidence/project/
