# agentguard reads git itself, so no hook takes file names, and each runs even when a commit only deletes.
# -I ignores PYTHONPATH, through which a module of the repository could stand in for agentguard.
- id: agentguard
  name: agentguard
  description: Block leaked secrets and broken agent files, and repair .gitignore.
  entry: python -I -m agentguard hook
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
# In place of the hook above. Keep the SDK's version in step with the `deep` extra.
- id: agentguard-deep
  name: agentguard (with AI checks)
  description: All that agentguard does, and AI checks that send the staged agent files, redacted, to Claude.
  entry: python -I -m agentguard hook --deep
  language: python
  additional_dependencies: ["anthropic>=2.25,<3"]
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: agentguard-push
  name: agentguard (push)
  description: Scan every commit of a push for secrets, including those that skipped the commit hook.
  entry: python -I -m agentguard hook --push
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  stages: [pre-push]
  minimum_pre_commit_version: "3.2.0"
