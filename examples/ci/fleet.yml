# One page for many repositories. Copy to .github/workflows/, and replace OWNER, COMMIT and the repositories.
name: Agent fleet

on:
  workflow_dispatch:
  schedule:
    - cron: "17 6 * * 1"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    strategy:
      fail-fast: false
      matrix:
        repository: [scout, sage, scribe]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: OWNER/${{ matrix.repository }} # a private one also needs `token`
          path: ${{ matrix.repository }}
          persist-credentials: false
      - uses: OWNER/agentguard@COMMIT
        with:
          path: ${{ matrix.repository }}
          name: report-${{ matrix.repository }}
          upload-sarif: false

  page:
    needs: check
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: pip install 'git+https://github.com/OWNER/agentguard@COMMIT'
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: report-*
          path: reports
      - name: Merge the reports
        # Exit 1 means that a repository failed, which its own job has said already.
        run: |
          shopt -s globstar
          agentguard report reports/**/latest.json --format html --output fleet.html || [ $? -eq 1 ]
          agentguard report reports/**/latest.json --format markdown >> "$GITHUB_STEP_SUMMARY" || [ $? -eq 1 ]
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: fleet
          path: fleet.html
