import os

import pytest

from tests.support import AGENT_FILES, MANIFEST

GATED = "---\nname: post\ndescription: d\n---\nDraft it.\nWait for user approval.\n"
SKILL = ".claude/skills/post/SKILL.md"


def scheduling(message):
    return {"template.yaml": f'{MANIFEST}schedules:\n  - name: daily\n    cron: "0 9 * * *"\n    message: {message}\n'}


@pytest.mark.parametrize("path", [SKILL, ".claude/commands/post.md"])
@pytest.mark.parametrize("message", ["/post", "Please run /post today.", "Run /draft and then /post"])
def test_a_scheduled_gate_fails(agent, path, message):
    assert agent.write(scheduling(message) | {path: GATED}).places("P-006") == [f"{path}:6"]


@pytest.mark.parametrize("message", ["/other", "Write a post", "Summarise, but do not run /post"])
def test_a_skill_that_no_schedule_runs_may_ask(agent, message):
    assert agent.write(scheduling(message) | {SKILL: GATED}).result("P-006")["status"] == "skip"


@pytest.mark.parametrize(("mode", "status"), [("gated  # note", "pass"), ('"manual"', "pass"), ("autonomous", "fail")])
def test_automation_says_whether_the_pause_is_meant(agent, mode, status):
    skill = GATED.replace("name: post", f"automation: {mode}")
    assert agent.write(scheduling("/post") | {SKILL: skill}).result("P-006")["status"] == status


def test_the_commit_that_schedules_an_old_gate_is_blocked(agent):
    agent.commit({SKILL: GATED})
    run = agent.stage(scheduling("/post")).agentguard("hook")
    assert (run.code, f"{SKILL}:6: P-006" in run.text) == (1, True)


@pytest.mark.parametrize("folder", ["archive", "skills", "examples/.claude/skills"])
def test_a_skill_that_no_slash_reaches_is_not_the_scheduled_one(agent, folder):
    manifest = scheduling("/post")["template.yaml"] + "skills: [post]\n"
    agent.write({"template.yaml": manifest, f"{folder}/post/SKILL.md": GATED})
    assert agent.places("P-006,X-003,X-007") == ["template.yaml:10", "template.yaml:9"]


@pytest.mark.skipif(os.name == "nt", reason="symlinks need extra rights")
@pytest.mark.parametrize(
    ("link", "target"), [(".claude/skills", "../../shared"), (".claude/skills/post", "../../../shared/post")]
)
def test_a_skill_that_agents_share_by_symlink_is_found(repo, link, target):
    repo.write({"shared/post/SKILL.md": GATED}).write(AGENT_FILES | scheduling("/post"), under="scout")
    (repo.path / "scout" / link).parent.mkdir(parents=True)
    (repo.path / "scout" / link).symlink_to(target)
    assert repo.places("P-006,X-007,F-009") == ["shared/post/SKILL.md:6"]


def test_a_flood_of_phrases_is_refused_and_not_passed(agent):
    check = agent.write(scheduling("/post") | {SKILL: "Never ask the user. " * 5000}).result("P-006")
    assert (check["status"], "limit of 1,000" in check["message"]) == ("error", True)
