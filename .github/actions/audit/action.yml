name: Archivist audit
description: Says what a pull request broke in coding agents' memory files, in one comment and as annotations.

inputs:
  since:
    description: The ref to compare with. Check out with `fetch-depth` 0, so that it is there.
    default: origin/${{ github.base_ref || github.event.repository.default_branch }}
  fail-on:
    description: The least severity that fails the job. One of error, warning, hint and never.
    default: warning
  path:
    description: Where the repo is checked out.
    default: .
  token:
    description: For the comment. If it may not write, the annotations and the job's summary remain.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    # With -I, Python imports nothing from the checkout, which is the pull request's.
    - name: Install Archivist
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        source="$GITHUB_ACTION_PATH/../../.."
        "$PYTHON" -I -m venv "$RUNNER_TEMP/archivist"
        "$RUNNER_TEMP/archivist/bin/python" -I -m pip install --quiet --constraint "$source/.ci/requirements.txt" "$source"

    - name: Audit
      shell: bash
      env:
        ARCHIVIST_FORGE_TOKEN: ${{ inputs.token }}
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
        CHECKOUT: ${{ inputs.path }}
      run: |
        "$RUNNER_TEMP/archivist/bin/archivist" audit --since "$SINCE" --fail-on "$FAIL_ON" --format github --comment -- "$CHECKOUT"
