import pytest

from tests.support import MANIFEST

SOUND = {"name": "Digest", "cron": '"0 9 * * *"', "message": "/digest"}


def scheduled(agent, **changes):
    """One schedule from line 7: name, cron, message, then any other field."""
    fields = [f"{key}: {value}" for key, value in (SOUND | changes).items() if value is not None]
    return agent.write({"template.yaml": MANIFEST + "schedules:\n  - " + "\n    ".join(fields) + "\n"})


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({"name": None}, 7),
        ({"name": "x" * 201}, 7),
        ({"cron": 5}, 8),
        ({"cron": None, "cron_expression": '"0 9 * * *"'}, 7),
        ({"message": '" "'}, 9),
        ({"timezone": 2}, 10),
        ({"purpose": "[a]"}, 10),
        ({"enabled": '"true"'}, 10),
    ],
)
def test_malformed_entries(agent, changes, line):
    assert scheduled(agent, **changes).places("T-018,A-001,A-002") == [f"template.yaml:{line}"]


def test_structure_leaves_cron_and_extra_keys_alone(agent):
    assert scheduled(agent, cron="never", timezone="", enabled="false", id=1).places("T-018") == []


def entries(names):
    return "".join(f'\n  - {{name: {name}, cron: "0 9 * * *", message: /a}}' for name in names)


@pytest.mark.parametrize(
    ("block", "lines"),
    [
        ("daily", [6]),
        ("\n  - daily", [7]),
        (entries("aba"), [9]),
        (entries(f"n{number}" for number in range(22)), [27]),
        (entries(f"n{number}" for number in range(20)), []),
        ("[]", []),
    ],
    ids=["text", "entry", "same name", "22", "20", "none"],
)
def test_the_block(agent, block, lines):
    agent.write({"template.yaml": f"{MANIFEST}schedules: {block}\n"})
    assert agent.places("T-018") == [f"template.yaml:{line}" for line in lines]


def test_a_day_late(agent):
    assert scheduled(agent, cron="0 9 * * 1-3,5").places("A-002") == ["template.yaml:8"]
    assert "Write `0 9 * * mon-wed,fri`" in agent.agentguard("check").out
    assert scheduled(agent, cron="0 9 * * mon-wed,fri").places("A-002") == []


@pytest.mark.parametrize(
    ("zone", "fires"),
    [*((zone, True) for zone in ("PST", "UTC+2", "local")), *((zone, False) for zone in ("utc", "us/eastern", '""'))],
)
def test_time_zones(agent, zone, fires):
    assert scheduled(agent, timezone=zone).places("A-002") == ["template.yaml:10"] * fires


@pytest.mark.parametrize(("message", "fires"), [("Summarise /var/log/app", True), ("Run /digest now", False)])
def test_prose_messages(agent, message, fires):
    assert scheduled(agent, message=message).places("A-001") == ["template.yaml:9"] * fires


@pytest.mark.parametrize("path", [".claude/commands/digest.md", ".claude/skills/digest/SKILL.md"])
def test_a_scheduled_command_exists(agent, path):
    scheduled(agent)
    assert agent.places("X-007") == agent.places("T-016") == ["template.yaml:9"]
    assert agent.agentguard("check").out.count("runs `/digest`") == 1
    assert agent.write({path: "Write it.\n"}).places("X-007,T-016") == []


def test_claude_codes_own_commands_exist(agent):
    assert scheduled(agent, message="/compact").places("X-007") == []
