name: tffix
description: Fail on each Terraform or OpenTofu count and for_each that cannot be determined until apply.
branding:
  icon: check-circle
  color: purple

inputs:
  paths:
    description: The files and folders to check, one to a line.
    default: .
  fail-on:
    description: The lowest level that fails the step (error, warning, latent or note). By default, that of tffix.toml, or error.
    default: ""
  changed-since:
    description: Report only findings that files changed since this git revision have a part in. The checkout must hold it.
    default: ""
  moved-from:
    description: Also fail if the edits since this git revision lack a moved block. The checkout must hold it.
    default: ""
  sarif-file:
    description: Also write the findings to this file, as SARIF.
    default: ""
  args:
    description: More arguments for the check, one to a line.
    default: ""

runs:
  using: composite
  steps:
    - id: source
      name: Identify the source of tffix
      shell: bash
      run: |
        hash=$(bash "$GITHUB_ACTION_PATH/scripts/source-hash")
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - id: release
      name: Download the release of that source
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        SOURCE_HASH: ${{ steps.source.outputs.hash }}
      run: |
        releases=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download
        if [[ -n $ACTION_REPOSITORY ]] &&
          bash "$GITHUB_ACTION_PATH/scripts/download-release" "$releases" "$SOURCE_HASH" "$RUNNER_TEMP/tffix/bin"; then
          echo "found=true" >> "$GITHUB_OUTPUT"
        else
          echo "There is no binary for this revision and this runner, so tffix is built."
        fi

    - id: restore
      name: Restore an earlier build
      if: steps.release.outputs.found != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tffix
        key: tffix-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - name: Build tffix
      if: steps.release.outputs.found != 'true' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --force --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/tffix" --target-dir "$RUNNER_TEMP/tffix-build"

    # Saved now, as a job that the check fails would not save it at its end.
    - name: Keep the build
      if: steps.release.outputs.found != 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tffix
        key: ${{ steps.restore.outputs.cache-primary-key }}

    - id: check
      name: Run tffix
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        args=(--check)
        add_lines() {
          while IFS= read -r line; do
            if [[ -n $line ]]; then args+=("$line"); fi
          done <<< "$1"
        }
        add_lines "${INPUT_FAIL_ON:+--fail-on=$INPUT_FAIL_ON}"
        add_lines "${INPUT_CHANGED_SINCE:+--changed-since=$INPUT_CHANGED_SINCE}"
        add_lines "$INPUT_ARGS"
        args+=(--)
        add_lines "$INPUT_PATHS"

        tffix=$RUNNER_TEMP/tffix/bin/tffix
        # The last run has the same status as these, and says why.
        if [[ -n $INPUT_SARIF_FILE ]]; then
          "$tffix" --format sarif "${args[@]}" > "$INPUT_SARIF_FILE" 2> /dev/null || true
        fi
        if [[ -n $GITHUB_STEP_SUMMARY ]]; then
          "$tffix" --format markdown "${args[@]}" >> "$GITHUB_STEP_SUMMARY" 2> /dev/null || true
        fi
        "$tffix" --format github "${args[@]}"

    # A fault that the check found hides no missing move.
    - id: moved
      name: Look for missing moved blocks
      if: ${{ !cancelled() && inputs.moved-from != '' && steps.check.outcome != 'skipped' }}
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_MOVED_FROM: ${{ inputs.moved-from }}
      run: |
        args=(--check "--from=$INPUT_MOVED_FROM" --dry-run --)
        while IFS= read -r line; do
          if [[ -n $line ]]; then args+=("$line"); fi
        done <<< "$INPUT_PATHS"
        "$RUNNER_TEMP/tffix/bin/tffix" moved "${args[@]}"
