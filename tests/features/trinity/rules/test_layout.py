import pytest

from tests.support import MANIFEST

SCHEDULED = MANIFEST + 'schedules: [{name: a, cron: "0 9 * * *", message: /a}]\n'


@pytest.mark.parametrize(
    ("code", "trigger", "place", "cure"),
    [
        ("F-006", {}, "README.md", "README.md"),
        ("F-007", {"CLAUDE.md": "Hi\nRun `apt-get install ffmpeg`.\n"}, "CLAUDE.md:2", ".trinity/setup.sh"),
        ("F-008", {"template.yaml": SCHEDULED}, ".claude/skills", ".claude/skills/a/SKILL.md"),
        ("F-009", {}, ".claude/skills", ".claude/commands/a.md"),
        ("F-011", {}, "ARCHITECTURE.md", "docs/architecture.md"),
        ("F-012", {}, "REQUIREMENTS.md", "docs/memory/requirements.md"),
        ("F-013", {}, "CHANGELOG.md", "CHANGELOG.md"),
        ("I-005", {"CLAUDE.md": "Hi\n## Output format\n"}, "CLAUDE.md:2", ".trinity/post-check"),
        ("I-005", {"schemas/lead.json": "{}"}, "schemas", ".trinity/post-check"),
        ("I-005", {"template.yaml": MANIFEST + "output_format: json\n"}, "template.yaml:6", ".trinity/post-check"),
    ],
)
def test_expected_files(folder, code, trigger, place, cure):
    folder.write({"template.yaml": MANIFEST, "CLAUDE.md": "Run `npm install` first.\n"})
    assert bool(folder.places(code)) == (not trigger)
    assert folder.write(trigger).places(code) == [place]
    assert folder.write({cure: "Text.\n"}).places(code) == []


@pytest.mark.parametrize(("code", "hook"), [("A-004", ".trinity/pre-check"), ("DP-005", ".trinity/pre-snapshot")])
@pytest.mark.parametrize(
    ("script", "mode", "lines"),
    [("#!/bin/sh\n", "+x", []), ("#!/bin/sh\n", "-x", [""]), ("exit\n", "+x", [":1"]), ("#!/bin/sh\r\n", "+x", [":1"])],
)
def test_hooks_can_run(agent, code, hook, script, mode, lines):
    agent.write({hook: script}).git("add", "-f", f"--chmod={mode}", hook)
    agent.git("commit", "-q", "-m", "hook")
    assert agent.places(code, "--rev", "HEAD") == [hook + line for line in lines]
