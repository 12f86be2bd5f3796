name: Check a pack with ccgs-pack
description: Runs `ccgs-pack lint` on a source, and `ccgs-pack build --check` on its committed output.

inputs:
  source:
    description: The folder of the Claude Code project or plugin
    default: .
  out:
    description: The folder of the committed build. If this is empty, only `lint` runs
    default: dist
  format:
    description: The archive formats with which that folder was built
    default: tar.gz
  strict:
    description: Whether a warning fails the check
    default: "false"
  sarif:
    description: A file to which the findings are also written as SARIF
    default: ""
  program:
    description: A ccgs-pack to run, in place of the one from the release whose tag names this action
    default: ""

runs:
  using: composite
  steps:
    - name: Lint the source and check its build
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        SOURCE: ${{ inputs.source }}
        OUT: ${{ inputs.out }}
        FORMAT: ${{ inputs.format }}
        STRICT: ${{ inputs.strict }}
        SARIF: ${{ inputs.sarif }}
        PROGRAM: ${{ inputs.program }}
      run: bash "$GITHUB_ACTION_PATH/scripts/lib/action.sh"
