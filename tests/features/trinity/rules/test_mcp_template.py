import json

import pytest

from tests.support import MANIFEST

LOCAL = {"command": "npx", "args": ["-y", "@scope/server"]}
REMOTE = {"type": "http", "url": "https://mcp.example.com/v1"}


def with_servers(agent, **servers):
    """Each server is on a line of its own, from line 2."""
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(server)}" for name, server in servers.items())
    return agent.write({".mcp.json.template": f'{{"mcpServers": {{\n{lines}\n}}}}\n'})


@pytest.mark.parametrize(
    ("listed", "fires"), [("[crm]", True), ("{crm: {}}", True), ("[trinity]", False), ("[]", False)]
)
def test_listed_servers_need_a_template(agent, listed, fires):
    agent.write({"template.yaml": f"{MANIFEST}mcp_servers: {listed}\n"})
    assert agent.places("F-005,X-004") == ["template.yaml:6"] * fires


def test_both_files_name_the_same_servers(agent):
    agent.write({"template.yaml": MANIFEST + "mcp_servers:\n  - crm\n  - name: mail\n  - trinity\n"})
    assert with_servers(agent, crm=LOCAL, mail=LOCAL).places("F-005,T-012,X-004") == []
    with_servers(agent, crm=LOCAL, search=LOCAL)
    assert agent.places("T-012") == [".mcp.json.template:3"]
    assert agent.places("X-004") == [".mcp.json.template:3", "template.yaml:8"]
    assert agent.agentguard("check").out.count("does not list `search`") == 1


WITHHELD = {
    "`command` holds a placeholder": {"command": "${UV:-uv}"},
    "`args` holds a placeholder": LOCAL | {"args": ["--key", "${CRM_KEY}"]},
    "`url` holds a placeholder": REMOTE | {"url": "${CRM_URL}"},
    "its command is `/usr/bin/node`": {"command": "/usr/bin/node"},
    "has arguments in it": {"command": "npx -y server"},
    "it has no command": {},
    "not an object": "npx",
    "inline code": {"command": "python", "args": ["-c", "pass"]},
    "shell character": LOCAL | {"args": ["server>=2"]},
    "a number, not a string": LOCAL | {"env": {"PORT": 80}},
    "extra field `description`": LOCAL | {"description": "CRM"},
    "reserved variable HOME": LOCAL | {"env": {"DIR": "${HOME}/crm"}},
    "not an upper-case name": LOCAL | {"env": {"KEY": "${crm_key}"}},
    "not in upper case": LOCAL | {"env": {"key": "x"}},
    "no https url": REMOTE | {"url": "http://mcp.example.com"},
    "private address": REMOTE | {"url": "https://[::1]:8443/"},
    "user name": REMOTE | {"url": "https://me@mcp.example.com"},
    "header `X-Team`": REMOTE | {"headers": {"X-Team": "sales"}},
    "its type is `ws`": REMOTE | {"type": "ws"},
}


@pytest.mark.parametrize(("reason", "server"), WITHHELD.items(), ids=WITHHELD)
def test_servers_that_trinity_withholds(agent, reason, server):
    (finding,) = with_servers(agent, sound=LOCAL, crm=server).findings("LD-101")
    assert finding["line"] == 3
    assert reason in finding["message"]


def test_servers_that_trinity_accepts(agent):
    with_servers(
        agent,
        local=LOCAL | {"type": "stdio", "env": {"KEY": "${CRM_KEY}", "URL": "${CRM_URL:-https://a.example?b&c}/v1"}},
        remote=REMOTE | {"headers": {"Authorization": "Bearer ${CRM_KEY}"}},
        trinity={"command": "anything"},
    )
    assert agent.places("LD-101") == []


@pytest.mark.parametrize(("runtime", "fires"), [("claude", False), ("codex", True)])
def test_a_url_without_a_type_is_left_to_the_claude_rule_where_that_applies(agent, runtime, fires):
    agent.write({"template.yaml": f"{MANIFEST}runtime: {runtime}\n"})
    assert with_servers(agent, crm={"url": REMOTE["url"]}).places("LD-101") == [".mcp.json.template:2"] * fires


def test_other_repositories_are_not_held_to_trinitys_rules(repo):
    assert with_servers(repo, crm={"command": "bash"}).result("LD-101")["status"] == "skip"
