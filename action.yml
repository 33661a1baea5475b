name: agentguard
description: Check a pull request's commits for secrets and broken agents, annotate it, and upload the reports.
branding:
  icon: shield
  color: blue

inputs:
  path:
    description: The folder to check.
    default: .
  range:
    description: >-
      The commits to check, as A..B, or `none` for the files as they are. `auto` takes the commits of a pull request
      or merge queue, and is `none` on other events.
    default: auto
  strict:
    description: Fail on warnings too.
    default: "false"
  select:
    description: Run only these codes or prefixes, such as S-003,T.
    default: ""
  ignore:
    description: Leave out these codes or prefixes.
    default: ""
  name:
    description: The artifact's name and the code scanning category. Each use in one workflow needs its own.
    default: agentguard
  upload-sarif:
    description: "Send the findings to code scanning, which needs `security-events: write`."
    default: "true"

outputs:
  folder:
    description: The folder that holds latest.json, latest.md, latest.sarif and latest.html.
    value: ${{ steps.check.outputs.folder }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install agentguard
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # Without -I, a venv.py or pip.py in the pull request would run.
      run: |
        venv=$(mktemp -d "$RUNNER_TEMP/agentguard-venv.XXXXXX")
        "$PYTHON" -I -m venv "$venv"
        bin="$venv/bin"
        [ -d "$bin" ] || bin="$venv/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "program=$bin/agentguard" >> "$GITHUB_OUTPUT"

    - id: check
      name: Check
      shell: bash
      env:
        AGENTGUARD: ${{ steps.install.outputs.program }}
        TARGET: ${{ inputs.path }}
        RANGE: ${{ inputs.range }}
        STRICT: ${{ inputs.strict }}
        SELECT: ${{ inputs.select }}
        IGNORE: ${{ inputs.ignore }}
        BASE_COMMIT: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"

    - name: Upload the reports
      if: ${{ !cancelled() && steps.check.outputs.folder }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.check.outputs.folder }}

    - name: Upload to code scanning
      if: ${{ !cancelled() && steps.check.outputs.folder && inputs.upload-sarif == 'true' }}
      # Not every repository has code scanning, and that is no reason to block a pull request.
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.check.outputs.folder }}/latest.sarif
        checkout_path: ${{ steps.check.outputs.checkout }}
        category: ${{ inputs.name }}
