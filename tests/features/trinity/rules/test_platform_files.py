import json

import pytest

from tests.support import MANIFEST

PLUGIN = "trinity@abilityai"


def test_only_the_metrics_file_at_the_root_is_superseded(agent):
    assert agent.write({"reports/metrics.json": "{}"}).places("D-010") == []
    assert "metrics.json: D-010" in agent.stage({"metrics.json": "{}"}).agentguard("hook").out


@pytest.mark.parametrize(
    ("line", "fires"),
    [
        ("After each run, update `metrics.json`.", True),
        ("Write the totals to ~/metrics.json", True),
        ("Write the totals to out/metrics.json", False),
        ("Never write metrics.json; call record_metrics.", False),
    ],
)
def test_an_instruction_to_write_it(agent, line, fires):
    assert agent.write({"CLAUDE.md": f"# Scout\n{line}\n"}).places("D-010") == []
    agent.write({"template.yaml": MANIFEST + "metrics: [{name: leads, type: counter}]\n"})
    assert agent.places("D-010") == ["CLAUDE.md:2"] * fires


@pytest.mark.parametrize(
    ("state", "status", "said"),
    [
        ({"installed": [PLUGIN]}, "pass", "is installed"),
        ({"skipped": [f"plugin:{PLUGIN}"]}, "pass", "is installed"),
        ({"installed": ["other@abilityai"]}, "warn", "not installed"),
        ({"withheld": {f"plugin:{PLUGIN}": "no network"}}, "warn", "no network"),
        ({"platform_defaults_enabled": False}, "skip", "switched"),
    ],
)
def test_the_plugin_is_judged_by_the_state_file_that_git_ignores(agent, state, status, said):
    result = agent.write({".trinity/plugins-state.json": json.dumps(state)}).result("I-006", "--strict")
    assert (result["status"], said in result["message"]) == (status, True)


def test_in_another_clone_only_the_settings_can_tell(agent):
    assert agent.result("I-006")["status"] == "skip"
    for switch, places in ((True, []), (False, [".claude/settings.json:3"])):
        agent.write({".claude/settings.json": json.dumps({"enabledPlugins": {PLUGIN: switch}}, indent=1)})
        assert agent.places("I-006") == places
