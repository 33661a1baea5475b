"""A host's transcripts warn, and its credential stores block."""

import shlex

import pytest

from agentguard.features.agent_files import hosts

TRANSCRIPTS = [
    ".claude/projects/-srv-shop/1.jsonl",
    "home/.codex/sessions/2026/12/01/rollout-1.jsonl",
    ".codex/state_5.sqlite",
    ".copilot/session-state/1/events.jsonl",
    ".copilot/session-store.db",
    ".gemini/tmp/shop/chats/session-1.json",
    ".local/share/opencode/opencode.db",
]


@pytest.mark.parametrize("path", TRANSCRIPTS)
def test_a_transcript_warns_and_its_remedy_works(repo, path):
    repo.commit({".gitignore": ".env\n"})
    run = repo.stage({path: "{}\n"}).agentguard("hook")
    assert (run.code, f"{path}: RK-013" in run.text) == (0, True)
    [finding] = repo.findings("RK-013")
    assert repo.agentguard("fix").code == 0
    repo.git(*shlex.split(finding["remedy"].split("`")[-2])[1:])
    assert repo.stage().git("diff", "--cached", "--name-only") == ".gitignore"


def test_many_transcripts_are_one_finding(folder):
    [finding] = folder.write({f".claude/projects/a/{number}.jsonl": "{}" for number in range(30)}).findings("RK-013")
    assert "29 more files" in finding["message"]


@pytest.mark.parametrize("path", ["data/events.jsonl", ".claude/projects/plan.md", "tests/.claude/projects/a/1.jsonl"])
def test_other_data_is_silent(folder, path):
    assert folder.write({path: "{}\n"}).findings("RK") == []


# Copilot's config holds a token only where there is no keychain, and then the secret scan blocks it.
@pytest.mark.parametrize("path", [path for host in hosts.every() for path in host.credentials if "copilot" not in path])
def test_a_credential_store_blocks(repo, path):
    repo.commit({".gitignore": ".env\n"})
    run = repo.stage({f"home/{path}": "{}\n"}).agentguard("hook")
    assert (run.code, "SEC-001" in run.text) == (1, True)
