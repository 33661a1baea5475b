import pytest

from tests.features.mcp.servers import LISTED_TOOL, card, low_level, python, python_tool, script, script_tool

DOC = '\n    """Says what it is for."""\n    '
ABOUT = '{ description: "Says what it is for.", mimeType: "text/plain" }'
READ = "async (uri) => ({ contents: [{ uri: uri.href, text: 'x' }] })"


def resource(arguments, signature="()", body="return 'x'"):
    return python(f"@mcp.resource({arguments})\ndef read{signature}:{DOC}{body}")


def prompt(schema="{}", result="{ messages: [{ role: 'user', content: {} }] }", about="Says when."):
    return script(
        f"server.registerPrompt('ask', {{ description: '{about}', argsSchema: {schema} }}, () => ({result}));"
    )


def listed(schema):
    return low_level(f'{{ name: "work", description: "Does the work.", {schema} }}')


# The rule, a server on which it fires, the line, and a near miss.
CASES = [
    ("AF-003", listed(""), 5, listed("...require('shared').schema")),
    ("AF-003", python_tool("pass", "**kwargs"), 8, python_tool("pass", "name")),
    ("MCP-001", python_tool("pass", "name"), 8, python_tool("pass", "name: str, ctx: Context")),
    ("MCP-001", python_tool("pass", "name: str, **kwargs"), 8, python_tool("pass", "")),
    (
        "MCP-010",
        python('@mcp.prompt()\ndef plan(goal: Optional["str"] = None):\n    "Makes a plan."'),
        8,
        python('@mcp.prompt()\ndef plan(ctx: Optional["Context[Any, Any]"] = None):\n    "Makes a plan."'),
    ),
    ("MCP-001", listed("inputSchema: { type: 'string' }"), 5, listed("inputSchema: { type: 'object' }")),
    ("MCP-001", listed("inputSchema: { type: 'object', properties: {}, required: ['a'] }"), 5, low_level(LISTED_TOOL)),
    (
        "MCP-001",
        script("server.tool('work', 'Does the work.', async ({ name }) => ({ content: [] }));"),
        8,
        script("server.tool('work', 'Does the work.', async ({ signal }) => ({ content: [] }));"),
    ),
    (
        "MCP-002",
        python("@mcp.tool()\ndef work():\n    pass"),
        8,
        python("@mcp.tool(description='Ten chars.')\ndef work():\n    pass"),
    ),
    (
        "MCP-002",
        script("server.registerTool('work', { description: 'Short' }, () => ({ content: [] }));"),
        8,
        script("server.registerTool('work', { description: process.env.ABOUT }, () => ({ content: [] }));"),
    ),
    ("MCP-003", script_tool("return `Hello ${name}`;"), 8, python_tool("return f'Hello {name}'")),
    ("MCP-003", script_tool("return { text: name };"), 8, script_tool("return { content: [{ type: 'audio' }] };")),
    (
        "MCP-004",
        low_level(LISTED_TOOL, "await fetch('https://example.invalid');"),
        7,
        low_level(LISTED_TOOL, "try { await fetch('https://example.invalid'); } catch { return { content: [] }; }"),
    ),
    ("MCP-005", resource("'data'"), 8, resource("'urn:data'")),
    ("MCP-006", resource("'notes://all'", "() -> dict", "return {}"), 8, resource("'notes://all'")),
    (
        "MCP-006",
        script(f"server.resource('all', 'notes://all', {READ});"),
        8,
        script("server.resource('all', 'notes://all', () => ({ contents: [{ mimeType: 'text/csv' }] }));"),
    ),
    ("MCP-007", python("@mcp.resource('notes://all')\ndef read():\n    return 'x'"), 8, resource("'notes://all'")),
    ("MCP-008", resource("'notes://{day}'", "(date: str)"), 8, resource("'notes://{day}'", "(day: str)")),
    ("MCP-008", resource("'notes://{day'", "(day: str)"), 8, resource("'notes://{day*}'", "(day: str, n: int = 1)")),
    (
        "MCP-008",
        script(f"server.registerResource('day', 'notes://{{day}}', {ABOUT}, {READ});"),
        8,
        script(f"server.registerResource('day', new ResourceTemplate('notes://{{day}}', {{}}), {ABOUT}, {READ});"),
    ),
    ("MCP-009", prompt(about=""), 8, prompt()),
    ("MCP-010", prompt("{ topic: z.string() }"), 8, prompt("{ topic: z.string().describe('What about').optional() }")),
    (
        "MCP-010",
        python(f"@mcp.prompt()\ndef ask(topic: str):{DOC}return topic"),
        8,
        python('@mcp.prompt()\ndef ask(topic: str):\n    """Asks.\n\n    Args:\n        topic: What about.\n    """'),
    ),
    ("MCP-011", prompt(result="{ messages: [{ role: 'system' }] }"), 8, prompt()),
    ("MCP-011", prompt(result="{ text: 'hello' }"), 8, python(f"@mcp.prompt()\ndef ask():{DOC}return 'hello'")),
]


@pytest.mark.parametrize(("code", "faulty", "line", "sound"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_fires_on_the_fault_and_not_on_its_near_miss(folder, code, faulty, line, sound):
    folder.write(faulty, "faulty").write(sound, "sound")
    assert folder.places(code, "faulty") == [f"{next(iter(faulty))}:{line}"]
    assert folder.places(code, "sound") == []
    assert card(folder, "sound")["categories"]
