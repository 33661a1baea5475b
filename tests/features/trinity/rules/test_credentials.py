import json

import pytest

from tests.support import AGENT_FILES, MANIFEST, github_token


def needing(value):
    """A template whose one `env` value is on line 6."""
    servers = {"mcpServers": {"crm": {"command": "npx", "env": {"API_KEY": value}}}, "_note": "Write ${NAME}"}
    return {".mcp.json.template": json.dumps(servers, indent=2)}


@pytest.mark.parametrize(
    ("credentials", "declares"),
    [
        ("{mcp_servers: {other: {env_vars: [CRM_KEY]}}}", True),
        ("{env_file: [CRM_KEY]}", True),
        ("{CRM_KEY: the key}", True),
        ("[CRM_KEY]", True),
        ("[{name: CRM_KEY}]", True),
        ("{required: [{name: CRM_KEY}]}", False),
        ("{env_file: CRM_KEY}", False),
        ("{env_file: [crm_key]}", False),
        ("", False),
    ],
)
def test_shapes_of_credentials(agent, credentials, declares):
    agent.write(needing("${CRM_KEY}") | {"template.yaml": f"{MANIFEST}credentials: {credentials}\n"})
    assert agent.places("K-002") == agent.places("T-015") == [".mcp.json.template:6"] * (not declares)


@pytest.mark.parametrize(
    ("example", "documents"),
    [
        ("CRM_KEY=", True),
        ("\ufeffexport CRM_KEY = x\r\n", True),
        ("# The key\rCRM_KEY=\r", True),
        ("# CRM_KEY=\n", False),
        ("CRM_KEY_2=\n", False),
        ("", False),
    ],
)
def test_variables_in_the_example(agent, example, documents):
    agent.write(needing("Bearer ${CRM_KEY}") | {".env.example": example})
    assert agent.places("K-001") == [".mcp.json.template:6"] * (not documents)


@pytest.mark.parametrize(
    "value", ["${GEMINI_API_KEY}", "${TRINITY_X}", "${HOME}/x", "${A:-b}", "${A:-}", "${a-b}", "$A"]
)
def test_variables_that_nobody_has_to_supply(agent, value):
    assert agent.write(needing(value)).places("K-001,K-002,T-015") == []


@pytest.mark.parametrize("value", ["${GITHUB_TOKEN}", "${lower}", "${A:-b} ${A}"])
def test_variables_that_only_look_exempt(agent, value):
    assert agent.write(needing(value)).places("K-002") == [".mcp.json.template:6"]


def test_each_fault_is_shown_once(agent):
    agent.write(needing("${CRM_KEY} ${CRM_URL}"))
    assert agent.places("F-004") == agent.places("K-001") == [".env.example"]
    text = agent.agentguard("check", "--select", "F-004,K,T-015").out
    assert [text.count(f" {code} ") for code in ("K-001", "F-004", "K-002", "T-015")] == [1, 0, 2, 0]


def test_every_agent_has_an_example_if_only_to_say_that_it_needs_nothing(agent):
    assert agent.places("F-004,K") == [".env.example"]
    assert agent.write({".env.example": "# This agent needs no credentials.\n"}).places("F-004,K") == []


def test_a_template_that_is_no_object_fails_once(agent):
    agent.write({".mcp.json.template": "[]", "template.yaml": MANIFEST + "mcp_servers: [crm]\n"})
    assert agent.places("LD,K,X-004") == [".mcp.json.template:1"]


def test_an_example_that_git_ignores_is_explained(agent):
    agent.write(needing("${A}") | {".env.example": "A=\n", ".gitignore": AGENT_FILES[".gitignore"] + ".env.*\n"})
    assert "Add `!.env.example` below .gitignore:5" in agent.agentguard("check", "--select", "K-001").out


def test_invalid_json_is_left_to_its_own_rule(agent):
    check = agent.write({".mcp.json.template": '{"mcpServers": ${A},}'}).result("K-001")
    assert (check["status"], "not valid JSON" in check["message"]) == ("skip", True)


def test_a_commit_is_blocked_for_the_declaration_that_it_removes_and_no_other(agent):
    agent.commit(needing("${A} ${B}") | {".env.example": "A=\nB=\n", "template.yaml": MANIFEST + "credentials: [A]\n"})
    assert agent.stage({"template.yaml": MANIFEST + "credentials: [A, C]\n"}).agentguard("hook").code == 0
    (finding,) = agent.stage({"template.yaml": MANIFEST}).findings("K-002", command="hook")
    assert finding["message"].startswith("A is not declared")


@pytest.mark.parametrize(
    ("example", "places"),
    [("A=\n", [1]), ("# CRM\nA=\n\nB=\nC=\n", [4]), ("# CRM\n\nA=\nB=\n\nC= # the region\n", [])],
)
def test_comments(agent, example, places):
    assert agent.write({".env.example": example}).places("K-003") == [f".env.example:{line}" for line in places]


def test_a_real_value_in_the_example_is_one_fault_and_is_not_printed(agent):
    agent.write({".env.example": f"# Keys\nA=\nB=your-key-here\nGITHUB_TOKEN={github_token()}\n"})
    assert agent.places("K-004") == [".env.example:4"]
    assert agent.agentguard("check", "--select", "K-004,S-003").out.count(".env.example:4") == 1
    assert github_token() not in agent.agentguard("check", "--select", "K-004", "--format", "json").text


def test_generic_names(agent):
    assert agent.write(needing("${CRM_API_KEY}")).places("S-010") == []
    agent.write(needing("${TOKEN} ${SECRET}") | {".env.example": "CRM_KEY=\nSECRET=\n"})
    assert agent.places("S-010") == [".env.example:2", ".mcp.json.template:6"]
