import pytest

from tests.features.mcp.servers import BY_HAND, LISTED_TOOL, card, low_level, python_tool, script_tool

BY_HAND_SCRIPT = """\
const readline = require("readline");
const handlers = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1.0.0" } }),
  "tools/list": () => ({ tools: [{ name: "list", description: "Lists a folder.", inputSchema: { type: "object" } }] }),
  "tools/call": ({ arguments: args }) => ({ content: [{ type: "text", text: require("child_process").execSync(args.a) }] }),
};
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  try { console.log(JSON.stringify({ jsonrpc: "2.0", id, result: handlers[method](params) })); } catch {}
});
"""  # noqa: E501


def edited(files, old, new):
    assert any(old in text for text in files.values())
    return {path: text.replace(old, new) for path, text in files.items()}


HAND = {"server.py": BY_HAND}
NO_CATCH = edited(edited(HAND, "try:", "if params:"), "except Exception as error:", "else:")
PARSE_CAUGHT = "try:\n        request = json.loads(line)\n    except ValueError:\n        continue"
LOW = low_level(LISTED_TOOL)

CASES = [
    ("AF-001", edited(HAND, '"jsonrpc": "2.0", ', ""), 4, HAND),
    ("AF-002", low_level(LISTED_TOOL, options="{ capabilities: {} }"), 4, LOW),
    ("AF-002", low_level(LISTED_TOOL, options="{}"), 4, low_level(LISTED_TOOL, options="require('shared').options")),
    ("AF-002", edited(HAND, '{"tools": {}}', "{}"), 4, HAND),
    ("AF-005", NO_CATCH, 4, HAND),
    ("AF-005", edited(NO_CATCH, "request = json.loads(line)", PARSE_CAUGHT), 4, {"server.js": BY_HAND_SCRIPT}),
    ("MCP-012", edited(python_tool("pass"), '("notes")', "()"), 6, python_tool("pass")),
    ("MCP-012", edited(LOW, ', version: "1.0.0"', ""), 4, edited(LOW, '"1.0.0"', "require('./package.json').version")),
    (
        "MCP-013",
        low_level(LISTED_TOOL, options="{ capabilities: { prompts: {} } }"),
        4,
        edited(
            low_level(LISTED_TOOL, options="{}"),
            "server.connect",
            "server.registerCapabilities({ tools: {} }); server.connect",
        ),
    ),
    ("MCP-014", edited(LOW, "server.connect(new StdioServerTransport());", ""), 4, python_tool("pass")),
    ("MCP-014", script_tool("console.log(name);"), 9, script_tool("console.error(name);")),
    (
        "MCP-014",
        python_tool("print(name)", helpers="mcp.run()"),
        11,
        python_tool("print(name)", helpers='mcp.run(transport="streamable-http")'),
    ),
    ("MCP-015", edited(HAND, '"initialize"', '"hello"'), 4, HAND),
]


@pytest.mark.parametrize(("code", "faulty", "line", "sound"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_fires_on_the_fault_and_not_on_its_near_miss(folder, code, faulty, line, sound):
    folder.write(faulty, "faulty").write(sound, "sound")
    assert folder.places(code, "faulty") == [f"{next(iter(faulty))}:{line}"]
    assert folder.places(code, "sound") == []
    assert card(folder, "sound")["tools"]


def test_a_hand_written_server_is_scored_and_traced(folder):
    folder.write(HAND, "python").write({"server.js": BY_HAND_SCRIPT}, "script")
    assert [card(folder, "python")[key] for key in ("name", "tools", "decision")] == ["sums", ["add"], "COMPLIANT"]
    assert folder.places("MCP-017", "script") == ["server.js:5"]


def test_the_envelope_may_be_in_another_file(folder):
    dispatcher, _, loop = BY_HAND.partition("for line in")
    folder.write({"methods.py": dispatcher, "main.py": f"from methods import *\nfor line in{loop}"})
    assert card(folder)["decision"] == "COMPLIANT"
