"""The shapes in which real servers declare their tools."""

import pytest

from tests.features.mcp.servers import LISTED_TOOL, card, cards, low_level, python, script

FASTMCP = "from fastmcp import FastMCP\n"
SDK = 'import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";\n'
MAKE = 'new McpServer({ name: "notes", version: "1.0.0" })'

SHAPES = {
    "nested in a function that only an entry point calls": {
        "pkg/server.py": """
from enum import Enum
from mcp.server import MCPServer as Base
class Names(str, Enum):
    FIRST = "first"
async def start(folder):
    app = Base("notes")
    @app.tool(name=Names.FIRST)
    def one(): ...
    if folder:
        app.add_tool(second)
def second(): ...
"""
    },
    "decorated in other modules": {
        "src/pkg/__init__.py": "",
        "src/pkg/app.py": FASTMCP + "mcp = FastMCP('notes')",
        "src/pkg/a.py": "from .app import mcp\n@mcp.tool\ndef first(): ...",
        "src/pkg/b.py": "from pkg import app\ndef register(server):\n    server.tool(name='second')(lambda: 1)",
    },
    "a home-made decorator": python("""
        import functools
        FOUND = []
        def offered(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)
            FOUND.append(wrapper)
            return function
        @offered
        def first(): ...
        @offered
        def second(): ...
        for it in FOUND:
            mcp.tool()(it)
    """),
    "a subclass with methods": {
        "server.py": FASTMCP
        + """
class Notes(FastMCP):
    def __init__(self):
        super().__init__(name="notes")
        self.tool(self.first)
        self.tool(self.other, name="second")
    def first(self): ...
    def other(self): ...
"""
    },
    "newer syntax, and names that are set afterwards": python("""
        type Names = list[str]
        def make[T](name: T):
            def run(): ...
            run.__name__ = name
            return run
        for it in ["first", "second"]:
            mcp.add_tool(make(it))
    """),
    "low level, 1.x": {
        "server.py": """
from mcp import types
from mcp.server import Server
app = Server("notes")
@app.list_tools()
async def listing():
    return [types.Tool(name=name, inputSchema={"type": "object"}) for name in ("first", "second")]
"""
    },
    "low level, 2.x": {
        "server.py": """
from mcp.server.lowlevel import Server
from mcp.types import ListToolsResult, Tool
async def listing(context, params):
    return ListToolsResult(tools=[Tool(name="first", input_schema={}), Tool(name="second", input_schema={})])
app = Server("notes", on_list_tools=listing)
"""
    },
    "constants, enums and a parameter": {
        "src/index.ts": SDK + f'import {{ add }} from "./tools/index.js";\nexport const make = () => add({MAKE});',
        "src/tools/index.ts": 'export * from "./add.js";',
        "src/tools/add.ts": """
enum Names { First = "first" }
const second = { name: `sec${"ond"}`, config: { description: "Does the work." } } as const;
export function add(server: any) {
  server.registerTool(Names.First, {}, () => {});
  server.registerTool(second.name, second.config, () => {});
}""",
    },
    "classes in a map": script("""
        abstract class Base { constructor(public name: string) {} add(to) { to.tool(this.name, () => this.run()); } }
        class First extends Base { constructor() { super("first"); } }
        const all = new Map([["a", new First()], ["b", new Base("second")]]);
        for (const [, tool] of all) tool.add(server);
    """),
    "compiled CommonJS": {
        "dist/tools.js": 'const add = (s) => { s.tool("first", () => {}); };\nexports.add = add;',
        "dist/index.js": """
const mcp_js_1 = require("@modelcontextprotocol/sdk/server/mcp.js"), tools_1 = __importStar(require("./tools"));
function main() { return __awaiter(this, void 0, void 0, function* () {
  const server = new mcp_js_1.McpServer({ name: "notes", version: "1.0.0" });
  (0, tools_1.add)(server); server.tool("second", () => {});
}); }""",
    },
    "a 2.x factory": {
        "index.mjs": 'import { McpServer, serveStdio } from "@modelcontextprotocol/server";\n'
        f'serveStdio(() => {{ const s = {MAKE}; ["first", "second"].forEach((it) => s.registerTool(it, {{}}, f)); }});'
    },
    "npm's fastmcp": {
        "index.ts": 'import { FastMCP } from "fastmcp";\nconst s = new FastMCP({ name: "notes", version: "1.0.0" });\n'
        's.addTool({ name: "first", execute: async () => "" }); s.addTools([{ name: "second" }]); s.start();'
    },
    "a bundle that holds the SDK": {
        "dist/index.js": "class a { constructor() { this._requestHandlers = {}; } assertCapabilityForMethod() {} }\n"
        'class b { tool() {} resource() {} prompt() {} setToolRequestHandlers() { return "tools/list"; } }\n'
        'var c = new b({ name: "notes", version: "1.0.0" }); c.tool("first", () => {}), c.tool("second", () => {});'
    },
}


@pytest.mark.parametrize("files", SHAPES.values(), ids=SHAPES.keys())
def test_the_tools_are_found(folder, files):
    scored = card(folder.write(files))
    assert (scored["name"], sorted(scored["tools"])) == ("notes", ["first", "second"])


def test_a_mounted_server_is_part_of_its_parent(folder):
    inner = "inner = FastMCP('inner')\n@inner.tool\ndef add(): ...\n"
    folder.write({"server.py": f"{FASTMCP}{inner}FastMCP('outer').mount(inner, namespace='sums')"})
    assert (card(folder)["name"], card(folder)["tools"]) == ("outer", ["sums_add"])


def test_two_servers_get_a_card_each(folder):
    files = {f"{name}.py": f"{FASTMCP}app = FastMCP('{name}')\n@app.tool\ndef {name}_tool(): ..." for name in "ab"}
    assert [(it["name"], it["tools"]) for it in cards(folder.write(files))] == [("a", ["a_tool"]), ("b", ["b_tool"])]


def test_a_computed_list_is_unknown_and_costs_nothing(folder):
    scored = card(folder.write(low_level(f"{LISTED_TOOL}, ...require('plugins').load()")))
    assert (scored["tools"], scored["score"]) == (["work"], 100)
    assert "the full list of tools" in scored["unknown"]


def test_a_method_takes_the_docstring_of_the_one_that_it_wraps(folder):
    source = """
        import functools
        class Notes:
            def count(self):
                "Counts the notes."
            @functools.wraps(count)
            async def count_later(self): ...
        mcp.add_tool(Notes().count_later)
    """
    scored = card(folder.write(python(source)))
    assert (scored["tools"], scored["score"]) == (["count"], 100)


def test_a_wrapper_of_an_unknown_function_is_no_tool_by_its_own_name(folder):
    source = """
        import functools, plugins
        def logged(function):
            @functools.wraps(function)
            def wrapper(*given, **named): ...
            return wrapper
        for found in plugins.all():
            mcp.tool(logged(found))
    """
    assert "wrapper" not in card(folder.write(python(source)))["tools"]
    assert folder.places("MCP-002") == []


def test_a_server_that_another_package_imports_is_still_connected(folder):
    example = SDK + 'import { server } from "../../server";\nserver.tool("more", "Does more.", async () => {});'
    folder.write(script("export { server };")).write({"package.json": "{}", "more.ts": example}, "examples/more")
    assert folder.places("MCP-014") == []


def test_source_is_preferred_to_its_build(folder):
    folder.write(low_level(LISTED_TOOL), "src").write(low_level(LISTED_TOOL), "dist")
    assert card(folder)["path"] == "src/server.js"


def test_an_example_does_not_hide_the_built_server(folder):
    folder.write(python(""), "examples").write({"dist/index.js": SDK + MAKE.replace("notes", "real")})
    assert {it["name"] for it in cards(folder)} == {"notes", "real"}


@pytest.mark.parametrize(
    "files",
    [
        {"client.py": "from mcp import ClientSession\nclass Server: ...\nserver = Server()"},
        {"client.ts": 'import { Client } from "@modelcontextprotocol/sdk/client/index.js";\nnew Client({});'},
        {"client.py": 'import json\nprint(json.dumps({"jsonrpc": "2.0", "method": "tools/list"}))'},
        {"proxy.py": 'def relay(message):\n    if message["method"] == "tools/list":\n        return forward(message)'},
        {"web.js": '// not fastmcp\nconst { Server } = require("socket.io");\nnew Server({ name: "chat" });'},
        {"make.py": f"TEMPLATE = {python('')['server.py']!r}"},
        {"tests/fixtures/server.py": python("")["server.py"], "server.test.ts": script("")["server.ts"]},
    ],
)
def test_what_only_resembles_a_server_is_none(folder, files):
    assert folder.write(files).result("MCP-000")["status"] == "skip"


def test_a_clients_roots_are_not_tools(folder):
    client = 'client.setRequestHandler("roots/list", () => ({ roots: [{ name: "app" }] }));'
    scored = card(
        folder.write(script(f"server.tool('work', 'Does the work.', () => {{}});\nconst f = (client) => {client}"))
    )
    assert (scored["tools"], scored["decision"]) == (["work"], "COMPLIANT")
