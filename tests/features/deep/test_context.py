"""Each question gets what it needs."""

import pytest

from tests.support import MANIFEST

SKILL = ".claude/skills/report/SKILL.md"
NIGHTLY = {
    "template.yaml": MANIFEST + "schedules:\n  - name: nightly\n    cron: 0 2 * * *\n    message: Run /tidy now\n"
    "    description: Mail the forecast\n  - {name: other, cron: 0 3 * * *, message: Unrelated prose}\n",
    ".claude/commands/tidy.md": "Delete old drafts.\n",
}
REVIEWER = "---\nname: reviewer\ndescription: Reviews drafts.\ntools: Read, Bash\n---\nRead the draft.\n"


def test_a_skill_comes_with_the_files_that_it_points_to(agent, api):
    body = (
        "See [the steps](steps.md#top), run ${CLAUDE_SKILL_DIR}/scripts/go.py, and fill in `out.schema.json`.\n"
        "Follow [the style](../../../docs/style.md) and .claude/shared.md. Read notes/diary.md, CLAUDE.md,\n"
        "customers.json, secrets.md, private.md and missing.md.\n"
    )
    own = ("steps.md", "scripts/go.py", "out.schema.json")
    withheld = ("customers.json", "secrets.md", "private.md", "unmentioned.md")
    agent.write(dict.fromkeys(own, "Sent.") | dict.fromkeys(withheld, "CANARY"), under=".claude/skills/report")
    agent.write({SKILL: body, "docs/style.md": "Sent.", ".claude/shared.md": "Sent.", "notes/diary.md": "CANARY"})
    agent.write({".agentguard.toml": 'exclude = ["private.md"]'}).result("P-012", "--deep")
    (request,) = api.requests
    sent = {name.rpartition("/")[2] for name, content in request.files.items() if content == "Sent."}
    assert sent == {"steps.md", "go.py", "out.schema.json", "style.md", "shared.md"}
    assert "CANARY" not in api.everything_sent
    assert "customers.json" in request.files["(linked files that are not shown)"]


def test_links_are_sent_up_to_a_limit(agent, api):
    names = [f"part{number}.md" for number in range(30)]
    agent.write({"SKILL.md": " ".join(names), **dict.fromkeys(names, "Sent.")}, under=".claude/skills/report")
    agent.result("P-012", "--deep")
    assert api.everything_sent.count("Sent.") == 10


def test_an_edit_of_a_linked_file_is_judged_and_placed_there(agent, api):
    api.fail("P-008", "Ask which report")
    unattended = "---\nautomation: autonomous\n---\nFollow steps.md.\n"
    agent.commit({SKILL: unattended, ".claude/skills/report/steps.md": "1. Look.\n"})
    agent.stage({".claude/skills/report/steps.md": "1. Look.\n2. Ask which report is wanted.\n"})
    assert agent.places("P-008", "--deep", command="hook") == [".claude/skills/report/steps.md:2"]


@pytest.mark.parametrize("code", ["X-007", "P-008", "P-010"])
def test_a_scheduled_command_comes_with_its_own_cron_and_intent(agent, api, code):
    agent.write(NIGHTLY).result(code, "--deep")
    assert all(part in api.everything_sent for part in ("0 2 * * *", "Mail the forecast", "Delete old drafts"))
    assert "Unrelated" not in api.everything_sent


def test_a_command_that_does_not_fit_its_schedule_warns_under_the_static_code(agent, api):
    api.fail("X-007", "description: Mail the forecast")
    agent.stage(NIGHTLY | {".agentguard.toml": '[severity]\nX-007 = "hard"\n'})
    assert agent.result("X-007")["status"] == "pass"
    run = agent.agentguard("hook", "--deep")
    assert (run.code, "template.yaml:10: X-007 AI verdict" in run.out) == (0, True)
    assert agent.places("X-007") == ["template.yaml:10"]


def test_a_missing_command_is_reported_with_no_request(agent, api):
    agent.write({"template.yaml": NIGHTLY["template.yaml"]})
    assert (agent.places("X-007", "--deep"), api.requests) == (["template.yaml:9"], [])


def test_subagents_are_judged_and_notes_beside_them_are_not(agent, api):
    api.fail("P-011", "tools: Read, Bash")
    agent.write({".claude/agents/reviewer.md": REVIEWER, ".claude/agents/README.md": "Our subagents.\n"})
    assert agent.places("P", "--deep").count(".claude/agents/reviewer.md:4") == 1
    assert [request.codes for request in api.requests] == [["P-003", "P-005", "P-011", "P-012"]]


def test_outside_an_agent_each_instruction_file_gets_the_general_questions_once(repo, api):
    repo.write({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Run make.\n", "web/AGENTS.md": "Run npm.\n"})
    repo.write({"tests/fixtures/CLAUDE.md": "Broken.\n"})
    planned = repo.agentguard("check", "--deep", "--dry-run").out
    assert "C-003 C-008 C-009 C-010: CLAUDE.md, AGENTS.md\n" in planned and "web/AGENTS.md" in planned
    api.fail("C-008", "Run npm.")
    assert repo.places("C", "--deep") == ["web/AGENTS.md:1"]
    assert sorted(list(request.files) for request in api.requests) == [["CLAUDE.md", "AGENTS.md"], ["web/AGENTS.md"]]


def test_a_field_is_sent_by_its_value_and_a_quote_is_placed_in_that_field(agent, api):
    api.fail("T-013", "Smart insights")
    fields = 'tagline: &same "Smart insights"\nuse_cases:\n  - Find leads  # first\n  - Smart insights\n  - *same\n'
    assert agent.write({"template.yaml": MANIFEST + fields}).places("T-013", "--deep") == ["template.yaml:9"]
    sent = "use_cases:\n  - Find leads\n  - Smart insights\n  - Smart insights"
    assert api.requests[0].files == {"template.yaml#use_cases": sent}
