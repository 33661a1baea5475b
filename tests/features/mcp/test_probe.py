"""The probe, against real servers on the official SDKs and against hand-written ones that misbehave."""

import json
import os
import subprocess
import sys

import pytest

from tests.features.mcp.servers import BY_HAND
from tests.support import Folder, github_token, require

PYTHON_SERVER = """\
import os
from mcp.server import MCPServer
app = MCPServer("notes", version="1.0.0")
def work() -> str:
    open("called", "w").close()
for number in range(2):
    app.add_tool(work, name=f"work{number}{os.environ.get('LEAKED', '')}", description="Does the work." * number)
@app.resource("notes://{day}")
def day(day: str) -> str:
    "One day's notes."
@app.prompt()
def ask(topic: str) -> str:
    "Asks about a topic."
app.run()
"""
SCRIPT_SERVER = """\
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
const server = new McpServer({ name: "notes", version: "1.0.0" });
server.registerTool(process.argv[2], { description: "Does the work." }, () => ({ content: [] }));
await server.connect(new StdioServerTransport());
"""


@pytest.fixture(scope="session")
def with_script_sdk(tmp_path_factory):
    place = tmp_path_factory.mktemp("sdk")
    install = [require("npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(place)]
    subprocess.run([*install, "@modelcontextprotocol/sdk@1"], check=True, capture_output=True)
    return Folder(place)


def probe(folder, *command, seconds=60):
    options = ("--format", "json", "--timeout", seconds, "--probe", "--", *(command or (sys.executable, "server.py")))
    run = folder.agentguard("mcp", ".", *options)
    assert run.err == ""
    checks = {check["evidence"]["code"]: check["evidence"] for check in json.loads(run.out)["checks"]}
    return run.code, checks


def messages(evidence):
    return [finding["message"] for finding in evidence["findings"]]


def test_a_python_server_settles_its_unknowns_with_no_call_and_no_environment(folder, monkeypatch):
    monkeypatch.setenv("LEAKED", "secret")
    code, checks = probe(folder.write({"server.py": PYTHON_SERVER}))
    card = checks["MCP-000"]
    assert (code, card["tools"], card["resources"], card["prompts"]) == (
        0,
        ["work0", "work1"],
        ["notes://{day}"],
        ["ask"],
    )
    assert "the full list of tools" not in card["unknown"]
    assert not any("2026-07-28" in note for note in card["notes"])
    assert messages(checks["MCP-002"]) == ["tool work0 has no description"]
    assert not (folder.path / "called").exists()


def test_a_typescript_sdk_server_is_probed_through_initialize(with_script_sdk):
    code, checks = probe(with_script_sdk.write({"server.mjs": SCRIPT_SERVER}), require("node"), "server.mjs", "chosen")
    card = checks["MCP-000"]
    assert (code, card["tools"], card["probed"], card["decision"]) == (0, ["chosen"], True, "COMPLIANT")
    assert card["notes"] == ["the server does not offer protocol revision 2026-07-28"]


def test_pages_are_followed_and_a_listed_tool_with_no_schema_fails(folder):
    paged = 'return {"tools": json.loads(\'[{"name": "bare"}]\')} if params else {"tools": TOOLS, "nextCursor": "2"}'
    text = BY_HAND.replace('return {"tools": TOOLS}', paged).replace(
        "if params else", "if (params or {}).get('cursor') else"
    )
    code, checks = probe(folder.write({"server.py": text}))
    assert (code, messages(checks["AF-003"])) == (1, ["tool bare has no inputSchema"])


def test_noise_is_a_finding(folder):
    code, checks = probe(folder.write({"server.py": "print('Starting', flush=True)\n" + BY_HAND}))
    assert (code, messages(checks["MCP-014"])) == (0, ["the running server wrote 1 stray line to stdout"])


def test_a_server_that_dies_of_discover_gets_a_second_start(folder):
    text = BY_HAND.replace('    if "id"', '    assert request["method"] != "server/discover"\n    if "id"')
    assert probe(folder.write({"server.py": text}))[1]["MCP-000"]["probed"]


def test_a_crash_is_not_probed_and_its_words_are_redacted(folder):
    token = github_token()
    code, checks = probe(folder.write({"server.py": BY_HAND}), sys.executable, "-c", f"raise KeyError('{token}')")
    (message, *_) = [it for it in messages(checks["MCP-000"]) if "could not be probed" in it]
    assert "KeyError" in message and token not in message
    assert (code, checks["MCP-000"]["decision"], checks["AF-001"]["findings"]) == (1, "CONDITIONAL", [])


@pytest.mark.skipif(os.name == "nt", reason="signal 0 only tests for a process on POSIX")
def test_a_server_that_hangs_fails_and_is_ended(folder):
    hang = "echo $$ >> started; exec sleep 600"
    code, checks = probe(folder.write({"server.py": BY_HAND}), "sh", "-c", hang, seconds=1)
    assert code == 1 and "gave no valid reply" in messages(checks["AF-001"])[0]
    for process in folder.read("started").split():
        with pytest.raises(ProcessLookupError):
            os.kill(int(process), 0)


def test_a_server_whose_source_is_not_there_is_judged_by_its_lists(folder):
    code, checks = probe(folder, sys.executable, "-c", BY_HAND)
    assert (code, checks["MCP-000"]["tools"], checks["MCP-000"]["decision"]) == (0, ["add"], "CONDITIONAL")


def test_a_command_that_does_not_exist_is_bad_usage(folder):
    run = folder.agentguard("mcp", ".", "--probe", "--", "./no-such-program")
    assert run.code == 2 and "cannot run ./no-such-program" in run.err


def test_without_the_client_the_way_to_get_it_is_given(folder, monkeypatch):
    monkeypatch.setattr("agentguard.cli.mcp.find_spec", lambda name: None)
    run = folder.agentguard("mcp", ".", "--probe", "--", "node")
    assert run.code == 2 and "pip install '.[probe]'" in run.err
