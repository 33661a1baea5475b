import json

import pytest

SETTINGS = ".claude/settings.json"
BROKEN = '{\n"a": 1,\n}\n'
LOCAL, REMOTE = {"command": "npx"}, {"url": "https://example.com/mcp"}
PLUGIN = {"p/.claude-plugin/plugin.json": '{"name": "p"}'}


@pytest.mark.parametrize("path", [SETTINGS, ".mcp.json", ".mcp.json.template", "apps/web/.mcp.json"])
def test_invalid_json_blocks_once(repo, path):
    repo.stage({path: BROKEN})
    assert repo.places("LD") == [f"{path}:2"]
    assert repo.agentguard("hook").code == 1


@pytest.mark.parametrize(
    ("path", "content"), [(SETTINGS, ""), ("examples/.mcp.json", BROKEN), ("p/hooks/hooks.json", BROKEN)]
)
def test_lesser_json_faults_only_warn(folder, path, content):
    assert folder.write({path: content} | PLUGIN).result("LD-001")["status"] == "warn"


def test_other_json_is_left_alone(folder):
    others = (".vscode/settings.json", "tests/fixtures/.mcp.json", "hooks/hooks.json", "my.mcp.json")
    assert folder.write(dict.fromkeys(others, BROKEN) | {SETTINGS: "\ufeff{\r\n}"}).findings("LD") == []


def test_an_encrypted_file_is_not_broken_json(folder):
    assert folder.write({".mcp.json": b"\0GITCRYPT\0\xff\x81"}).findings("LD") == []


def test_a_bare_placeholder_breaks_a_template_only_in_trinity(agent, repo):
    template = {".mcp.json.template": '{"mcpServers": {"a": {"command": "x", "port": ${PORT}}}}'}
    assert (agent.write(template).places("LD-001"), repo.write(template).places("LD-001")) == (
        [".mcp.json.template:1"],
        [],
    )


@pytest.mark.parametrize(
    ("path", "content", "place"),
    [
        (".mcp.json", {"servers": {"a": LOCAL}}, ".mcp.json:2"),
        (".mcp.json", {"mcp": {"servers": {"a": LOCAL}}}, ".mcp.json:2"),
        (".mcp.json", {"a": LOCAL}, ".mcp.json:2"),
        (".mcp.json.template", {"mcpServers": [LOCAL]}, ".mcp.json.template:2"),
        (".claude/.mcp.json", {"mcpServers": {"a": LOCAL}}, ".claude/.mcp.json"),
        (SETTINGS, {"mcpServers": {"a": LOCAL}}, f"{SETTINGS}:2"),
    ],
)
def test_servers_in_the_wrong_place(folder, path, content, place):
    assert folder.write({path: json.dumps(content, indent=1)}).places("LD-010") == [place]


def test_a_plugin_needs_no_key_and_a_second_key_is_for_another_editor(folder):
    both = {"mcpServers": {"a": LOCAL}, "servers": {"a": LOCAL}}
    folder.write({".mcp.json": json.dumps(both), "p/.mcp.json": json.dumps({"a": LOCAL})} | PLUGIN)
    assert folder.findings("LD") == []


def test_a_url_needs_a_type(folder):
    servers = {"a": REMOTE, "b": REMOTE | {"type": "http"}, "c": LOCAL}
    assert folder.write({".mcp.json": json.dumps({"mcpServers": servers}, indent=1)}).places("LD") == [".mcp.json:3"]


def test_personal_settings_warn_unless_ignored(repo):
    path = ".claude/settings.local.json"
    assert repo.write({path: "{}"}).places("LD-012") == [path]
    assert repo.write({".gitignore": "*.local.json\n"}).places("LD-012") == []
