"""What breaks a client before any tool runs, and the programs that a caller chooses."""

import json

import pytest

from tests.features.mcp.servers import low_level, python, python_tool, script, script_tool

TOOL = '@mcp.tool()\ndef work(name: str):\n    "Does the work."\n    return name\n'


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (python(f'print("starting")\n{TOOL}mcp.run()'), ["server.py:8"]),
        (python(f'import sys\nprint("starting", file=sys.stderr)\n{TOOL}mcp.run()'), []),
        (python(f'print("starting")\n{TOOL}mcp.run(transport="streamable-http")'), []),
        (python(f'import sys\nif "--help" in sys.argv:\n    print("usage")\n    sys.exit()\n{TOOL}mcp.run()'), []),
        (python(f'import config\nif config.is_interactive:\n    print("hello")\n{TOOL}mcp.run()'), []),
        (python(f'import config\nif config.is_new:\n    print("hello")\n{TOOL}mcp.run()'), ["server.py:10"]),
        (python(f"import settings\n{TOOL}mcp.run()") | {"settings.py": 'print("loaded")\n'}, ["settings.py:1"]),
        (python(f"{TOOL}mcp.run()") | {"report.py": 'print("done")\n'}, []),
        (script('console.log("ready");'), ["server.ts:8"]),
        (script('console.error("ready");'), []),
    ],
)
def test_output_as_a_stdio_server_starts(folder, files, expected):
    assert folder.write(files).places("MCP-014") == expected


@pytest.mark.parametrize(
    ("version", "options", "expected"),
    [("^17.2.0", "", ["server.ts:8"]), ("^17.2.0", "{ quiet: true }", []), ("^16.4.0", "", [])],
)
def test_the_banner_of_dotenv_17(folder, version, options, expected):
    folder.write(script(f'import dotenv from "dotenv"; dotenv.config({options});'))
    folder.write({"package.json": json.dumps({"dependencies": {"dotenv": version}})})
    assert folder.places("MCP-014") == expected


@pytest.mark.parametrize(("items", "expected"), [("", ["server.js:5"]), (', items: { type: "string" }', [])])
def test_an_array_without_items(folder, items, expected):
    schema = f'{{ type: "object", properties: {{ tags: {{ type: "array"{items} }} }} }}'
    folder.write(low_level(f'{{ name: "tag", description: "Tags a note.", inputSchema: {schema} }}'))
    assert folder.places("MCP-001") == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (python_tool("subprocess.run([name, '--version'])"), ["server.py:11"]),
        (python_tool("subprocess.run(['git', name])"), []),
        (python_tool("subprocess.run([name])", "name: Literal['git', 'hg']"), []),
        (python_tool("subprocess.run(['python3', '-c', name])"), ["server.py:11"]),
        (python_tool("subprocess.run(['python3', 'job.py', '-c', name])"), []),
        (script_tool("spawn(name, []);"), ["server.ts:9"]),
        (script_tool('execFile("node", ["-e", name]);'), ["server.ts:9"]),
    ],
)
def test_a_program_or_code_that_the_caller_chooses(folder, files, expected):
    assert folder.write(files).places("MCP-017") == expected


def test_a_high_score_that_fails_says_why(folder):
    last = folder.write(python_tool("os.system(name)")).agentguard("mcp").out.strip().split("\n")
    assert any(line.startswith("NON_COMPLIANT") and "but tool work passes name to a shell" in line for line in last)


@pytest.mark.parametrize(("imports", "expected"), [("from notes.main import mcp", ["cli.py:1"]), ("import report", [])])
def test_a_command_line_tool_above_the_server_counts_if_it_leads_there(folder, imports, expected):
    folder.write(python(TOOL), under="notes").write({"notes/main.py": "from .server import mcp\n", "report.py": ""})
    assert folder.write({"cli.py": f'print("hello")\n{imports}\nmcp.run()\n'}).places("MCP-014") == expected


def test_a_banner_that_each_transport_prints_is_found_on_the_way_to_stdio(folder):
    banner = "def banner():\n    for _ in 'abcdefghijklmnop':\n        os.getcwd()\n    print('hello')\n"
    choice = "if os.getenv('PORT'):\n    banner()\n    mcp.run('sse')\nelse:\n    banner()\n    mcp.run('stdio')\n"
    assert folder.write(python(banner + TOOL + choice)).places("MCP-014") == ["server.py:11"]
