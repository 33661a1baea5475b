import sys

import pytest

from tests.support import MANIFEST


def test_a_complete_agent_has_both_files(agent):
    assert agent.result("F-001")["status"] == agent.result("F-002")["status"] == "pass"


def test_a_forced_profile_wants_a_manifest(repo):
    assert repo.places("F-001", "--profile", "trinity") == ["template.yaml"]
    assert repo.result("F-001")["status"] == "skip"


def test_missing_instructions(agent):
    assert agent.write({"CLAUDE.md": None}).places("F-002") == ["CLAUDE.md"]


@pytest.mark.parametrize("runtime", ["runtime: codex", "runtime:\n  type: Gemini-CLI", "runtime: codex\nx: ["])
def test_other_runtimes_need_no_claude_md(agent, runtime):
    agent.write({"CLAUDE.md": None, "AGENTS.md": "Hi\n", "template.yaml": f"{MANIFEST}{runtime}\n"})
    assert agent.result("F-002")["status"] == "skip"


@pytest.mark.skipif(sys.platform == "win32", reason="symlinks need extra rights")
@pytest.mark.parametrize(("target", "places"), [("AGENTS.md", []), ("../outside.md", ["CLAUDE.md"])])
def test_a_symlink_counts_only_inside_the_repository(agent, target, places):
    agent.write({"CLAUDE.md": None, "AGENTS.md": "Hi\n", "../outside.md": "Hi\n"})
    (agent.path / "CLAUDE.md").symlink_to(target)
    assert agent.places("F-002") == places
