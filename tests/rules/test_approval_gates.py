import pytest

from tests.support import MANIFEST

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
