"""Git's hooks and the programs that manage them."""

# As in .pre-commit-hooks.yaml.
COMMIT_HOOK_IDS = ("agentguard", "agentguard-deep")
PUSH_HOOK_ID = "agentguard-push"

COMMIT, MERGE, PUSH = "pre-commit", "pre-merge-commit", "pre-push"
HOOKS = (COMMIT, MERGE, PUSH)  # without the second, a merge that has no conflict would go unchecked
