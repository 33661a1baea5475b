"""Git's hooks and the programs that manage them."""

# As in .pre-commit-hooks.yaml.
COMMIT_HOOK_IDS = ("agentguard", "agentguard-deep")
PUSH_HOOK_ID = "agentguard-push"
