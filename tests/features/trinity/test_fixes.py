"""What `agentguard fix` adds to template.yaml and .env.example."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agentguard.features.trinity.yaml_edit import with_value
from tests.support import MANIFEST, github_token

HEAD = "name: scout\ndescription: Finds leads.\n"
DECLARED = "  mcp_servers:\n    crm:\n      env_vars: [CRM_KEY]\n"


def servers(**variables):
    entries = {
        server: {"command": "npx", "env": {f"V{n}": f"${{{name}}}" for n, name in enumerate(names.split())}}
        for server, names in variables.items()
    }
    return {".mcp.json.template": json.dumps({"mcpServers": entries})}


def test_a_blocked_commit_passes_after_fix(agent):
    agent.stage(servers(crm="CRM_KEY CRM_URL GITHUB_PAT", mail="MAIL_KEY CRM_KEY"))
    blocked = agent.agentguard("hook")
    assert (blocked.code, "agentguard fix" in blocked.out, agent.read("template.yaml")) == (1, True, MANIFEST)
    assert "by hand" not in agent.agentguard("fix").out
    assert agent.read(".env.example") == (
        "# Needed by the MCP server crm\nCRM_KEY=\nCRM_URL=\n\n# Needed by the MCP server mail\nMAIL_KEY=\n"
    )
    assert agent.read("template.yaml") == MANIFEST + (
        "credentials:\n  mcp_servers:\n    crm:\n      env_vars: [CRM_KEY, CRM_URL]\n"
        "    mail:\n      env_vars: [MAIL_KEY]\n"
    )
    assert agent.stage().agentguard("hook").code == 0
    assert agent.places("K-001,K-002,K-003") == []
    assert agent.agentguard("fix").out == "Nothing to fix.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("credentials:\nauthor: Me\n", f"credentials:\n{DECLARED}author: Me\n"),
        ("credentials: {}  # none\n", f"credentials:  # none\n{DECLARED}"),
        ("credentials: null", f"credentials:\n{DECLARED.rstrip()}"),
        (
            "credentials:\n  env_file: [A]\n\n# Next\nz: 1\n",
            f"credentials:\n  env_file: [A]\n{DECLARED}\n# Next\nz: 1\n",
        ),
        ("credentials:\n- A  # old form\nz: 1\n", "credentials:\n- A  # old form\n- CRM_KEY\nz: 1\n"),
        ("credentials: {env_file: [A]}\n", "credentials: {env_file: [A], mcp_servers: {crm: {env_vars: [CRM_KEY]}}}\n"),
        (
            "credentials:\n    mcp_servers:\n        crm:\n            env_vars:\n              - A\n"
            "    env_file: []\n",
            "credentials:\n    mcp_servers:\n        crm:\n            env_vars:\n              - A\n"
            "              - CRM_KEY\n    env_file: []\n",
        ),
        (
            "notes: |\n  text\n  # not a comment\n...\n",
            f"notes: |\n  text\n  # not a comment\ncredentials:\n{DECLARED}...\n",
        ),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_every_other_byte_is_kept(folder, before, after, saved):
    folder.write({"template.yaml": saved(HEAD + before), "CLAUDE.md": "Hi\n", **servers(crm="CRM_KEY")})
    folder.agentguard("fix", "--select", "K-002")
    assert folder.read("template.yaml") == saved(HEAD + after)


def test_the_example_keeps_its_line_ends(agent):
    agent.write({".env.example": "# Old\r\nOLD=1\r\n# CRM_KEY=", **servers(crm="CRM_KEY")}).agentguard("fix")
    assert (
        agent.read(".env.example")
        == "# Old\r\nOLD=1\r\n# CRM_KEY=\r\n\r\n# Needed by the MCP server crm\r\nCRM_KEY=\r\n"
    )


def test_an_example_that_git_ignored_is_kept_and_shown(agent):
    agent.write({".gitignore": ".env*\n", ".env.example": "CRM_KEY=mine\n", **servers(crm="CRM_KEY")}).agentguard("fix")
    assert (agent.read(".env.example"), agent.places("K-001")) == ("CRM_KEY=mine\n", [])


def test_a_key_typed_as_a_variable_is_not_copied(agent):
    out = agent.write(servers(crm=f"{github_token()} CRM_KEY", **{github_token(1): "OTHER"})).agentguard("fix").out
    written = agent.read("template.yaml") + agent.read(".env.example")
    assert "ghp_" not in written + out
    assert "CRM_KEY=" in written and "env_file: [OTHER]" in written


def test_a_block_of_the_wrong_type_is_left_to_its_author(agent):
    content = MANIFEST + "credentials:\n  mcp_servers: [crm]\n"
    out = agent.write({"template.yaml": content, **servers(crm="CRM_KEY")}).agentguard("fix").out
    assert (agent.read("template.yaml"), "by hand: 1 blocking" in out) == (content, True)


@pytest.mark.parametrize(
    "lines", ["a: &x {env_file: []}\ncredentials: *x\n", "credentials: &x {env_file: []}\na: *x\n"]
)
def test_a_block_that_an_anchor_shares_is_not_changed(agent, lines):
    run = agent.write({"template.yaml": MANIFEST + lines, **servers(crm="CRM_KEY")}).agentguard("fix")
    assert (run.code, "edit it by hand" in run.err, agent.read("template.yaml")) == (2, True, MANIFEST + lines)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", 'resources:\n  cpu: "2"\n  memory: 4g\n'),
        ("resources:\n  memory: 8G  # video\n", 'resources:\n  memory: 8G  # video\n  cpu: "2"\n'),
        ("resources: {cpu: 4, memory: }\n", "resources: {cpu: 4, memory: 4g }\n"),
        ("resources: {cpu: 3, memory: 512m}\n", "resources: {cpu: 3, memory: 512m}\n"),
    ],
)
def test_default_resources_fill_only_what_is_absent(agent, before, after):
    agent.write({"template.yaml": HEAD + before}).agentguard("fix")
    assert agent.read("template.yaml") == HEAD + after


WORDS = st.sampled_from(["a", "b", "no", "1.0", "two words", "# x", "line\nbreak\n", "é: -"])
TREES = st.recursive(
    WORDS | st.none(), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3)
)


@given(
    st.dictionaries(WORDS, TREES),
    st.dictionaries(WORDS, TREES),
    st.sampled_from([None, True, False]),
    st.integers(2, 5),
)
def test_any_layout_gains_the_value_and_nothing_else(outer, inner, flow, indent):
    source = yaml.safe_dump({**outer, "block": inner}, default_flow_style=flow, indent=indent, allow_unicode=True)
    edited = with_value(source, ["block", "new"], ["NO"])
    assert yaml.safe_load(edited) == {**outer, "block": {**inner, "new": ["NO"]}}
    assert with_value(edited, ["block", "new"], ["NO"]) == edited
