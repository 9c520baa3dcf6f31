name: assetgate
description: Blocks a change that breaks a game's asset graph. It needs no editor.
branding:
  icon: shield
  color: green
inputs:
  baseline:
    description: A branch or commit to compare with. By default it follows from the event.
    default: ""
  arguments:
    description: Further arguments for `assetgate check`, such as `--locked --output sarif=gate.sarif`.
    default: ""
  working-directory:
    description: The folder of the checkout.
    default: .
runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/prepare.sh"
    - id: program
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/assetgate
        key: ${{ steps.prepare.outputs.key }}
    - shell: bash
      env:
        RELEASE_REPOSITORY: ${{ github.action_repository }}
        RELEASE_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
    # Saved at once, because a blocked change fails the job, and a failed job saves no cache.
    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/assetgate
        key: ${{ steps.prepare.outputs.key }}
    - uses: actions/cache@v4
      with:
        path: ${{ steps.prepare.outputs.graph }}
        key: graph-${{ steps.prepare.outputs.key }}-${{ github.sha }}
        restore-keys: graph-${{ steps.prepare.outputs.key }}-
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/gate.sh"
