# agentguard reads git itself, so no hook takes file names, and each runs even when a commit only deletes.
- id: agentguard
  name: agentguard
  description: Block leaked secrets and broken agent files, and repair .gitignore.
  entry: agentguard hook
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
