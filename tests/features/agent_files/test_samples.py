"""agentguard says of each sample what its real host did, and nothing in any field makes a rule crash."""

import json
import random

import pytest

from tests.features.agent_files.samples import SAMPLES

ODD_VALUES = [
    None,
    True,
    -1,
    1.5e300,
    "",
    "*",
    "a b",
    "../..",
    "${X}",
    "\0",
    [],
    [[]],
    [None],
    {},
    {"": {}},
    {"type": []},
]


def reported(repo):
    checks = repo.checks("check", "--select", "LD")
    assert not [check["message"] for check in checks if "crashed" in check["message"]]
    return [
        (f"{check['evidence']['code']}:{finding['line'] or 0}", finding)
        for check in checks
        for finding in check["evidence"]["findings"]
        if finding["severity"] != "informational"
    ]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: f"{sample.host}, {sample.name}")
def test_the_verdict_is_the_one_that_the_host_gave(repo, sample):
    found = [place for place, _ in reported(repo.write(sample.all_files))]
    assert sample.finding in found if sample.finding else not found


def with_an_odd_value(value, chance):
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    if not keys or chance.random() < 0.15:
        return chance.choice(ODD_VALUES)
    key, changed = chance.choice(keys), value.copy()
    changed[key] = with_an_odd_value(value[key], chance)
    return changed


def json_files():
    for path, content in (file for sample in SAMPLES for file in sample.files.items()):
        if path.endswith(".json") and content.startswith("{") and ",\n}" not in content and "{]" not in content:
            yield content


OTHER_CONFIGS = (
    *(".claude/settings.json", ".mcp.json", ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"),
    *(".codex/hooks.json", ".cursor/hooks.json", ".cursor/mcp.json", ".cursor/cli.json", ".gemini/settings.json"),
    *(".github/hooks/a.json", ".vscode/mcp.json", "opencode.json", ".windsurf/hooks.json", "hooks/hooks.json"),
    *(".kiro/hooks/a.json", ".kiro/settings/mcp.json", ".kiro/agents/a.json"),
)


@pytest.mark.parametrize("seed", range(4))
def test_any_value_in_any_field_gives_a_finding_with_a_line_or_nothing(repo, seed):
    chance = random.Random(seed)
    documents = [json.loads(content) for content in json_files() if "//" not in content]
    for _ in range(15):
        merged = {key: value for document in chance.sample(documents, 6) for key, value in document.items()}
        repo.write({path: json.dumps(with_an_odd_value(merged, chance), indent=1) for path in OTHER_CONFIGS})
        assert all(finding["line"] for _, finding in reported(repo))
        assert repo.findings("RK") is not None
