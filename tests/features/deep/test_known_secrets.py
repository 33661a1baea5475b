import random

import pytest

from tests.support import BASE62

PASSWORD = "Qz7" + "".join(random.Random(3).choices(BASE62, k=21))
NAMED = f"CRM_PASSWORD={PASSWORD}\n"
REPEATED = {"CLAUDE.md": f"Sign in as admin with {PASSWORD} when asked.\n"}


@pytest.mark.parametrize("command", ["check", "hook"])
@pytest.mark.parametrize(
    "elsewhere",
    [
        {".env.example": NAMED},
        {".env": NAMED},
        {"deploy/settings.ini": NAMED.encode("utf-16")},
        {"deploy/settings.sh": NAMED.replace("\n", "  # agentguard:allow\n")},
        {"vendor/settings.sh": NAMED, ".agentguard.toml": 'exclude = ["vendor/"]\n'},
        {"servers.json": '{"token": "${' + PASSWORD + '}"}'},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_value_found_in_any_file_is_not_sent(agent, api, elsewhere, command):
    agent.commit(elsewhere)
    agent.stage(REPEATED).agentguard(command, "--deep", "--select", "C-009")
    assert "Sign in as admin with [redacted" in api.everything_sent
    assert PASSWORD not in api.everything_sent


def test_a_value_that_the_commit_takes_out_of_one_file_is_not_sent(agent, api):
    agent.commit({".env.example": NAMED})
    agent.stage(REPEATED | {".env.example": "CRM_PASSWORD=\n"})
    agent.agentguard("hook", "--deep", "--select", "C-009")
    assert api.requests and PASSWORD not in api.everything_sent


def test_a_value_that_no_file_names_as_a_secret_is_sent(agent, api):
    agent.write(REPEATED).agentguard("check", "--deep", "--select", "C-009")
    assert PASSWORD in api.everything_sent
