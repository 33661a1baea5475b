"""Code that has nothing to do with the server must not use up the steps that its tools need."""

import pytest

from agentguard.features.mcp.analyser.evaluator import state
from tests.features.mcp.servers import (
    ENDLESS_SCRIPT,
    LISTED_TOOL,
    analysed,
    low_level,
    python,
    python_tool,
    script,
    script_tool,
)

ENDLESS_PYTHON = "".join(" " * depth + "for letter in 'abcdefghij':\n" for depth in range(1, 10)) + " " * 10 + "pass\n"
TOOL = '@mcp.tool()\ndef work(name: str):\n    "Does the work."\n'
GUESSED = "server.tool(process.env.NAME, 'Does the work.', {}, async () => ({ content: [] }));"


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    monkeypatch.setattr(state, "STEPS_IN_A_RUN", 2000)


def server_in(folder, files):
    (server,) = analysed(folder.write(files)).servers
    return server


def test_a_web_route_is_not_followed_at_start_up(folder):
    route = f"def page(request):\n return render()\ndef render():\n{ENDLESS_PYTHON}mcp.custom_route('/')(page)\n"
    server = server_in(folder, python(route + TOOL))
    assert ([tool.name for tool in server.tools], server.gaps) == (["work"], [])


@pytest.mark.parametrize(
    ("source", "is_started"), [("text = event.prompt\n", False), ("@mcp.prompt\ndef greet(): pass\n", True)]
)
def test_a_field_that_is_named_like_a_declaration_starts_no_module(folder, source, is_started):
    server = server_in(folder, python(TOOL) | {"hook.py": f"from server import mcp\n{source}"})
    assert ("hook.py" in server.files) == is_started


def test_a_web_route_that_makes_the_server_is_followed_with_its_arguments(folder):
    files = script("")
    files["server.ts"] = files["server.ts"].partition("const server")[0] + (
        "function createServer(name) { new McpServer({ name, version: '1.0.0' }); }\n"
        "app.post('/mcp', (req, res) => createServer('notes'));"
    )
    assert server_in(folder, files).name == "notes"


@pytest.mark.parametrize(("call", "is_started"), [("await mcp.list_tools()", False), ("mcp.list_tools()(main)", True)])
def test_a_script_that_only_asks_for_the_tools_is_not_started(folder, call, is_started):
    files = python_tool("return name") | {"export.py": f"from server import mcp\nasync def main():\n    {call}\n"}
    assert ("export.py" in server_in(folder, files).files) == is_started


@pytest.mark.parametrize(("path", "expected"), [("scripts/docs.ts", []), ("tools/docs.ts", ["docs"])])
def test_tools_are_not_guessed_from_helper_scripts(folder, path, expected):
    files = script(GUESSED) | {path: "export const tool = { name: 'docs', description: 'Writes.', inputSchema: {} };"}
    assert [tool.name for tool in server_in(folder, files).tools if tool.is_named] == expected


def test_a_page_that_speaks_of_the_protocol_is_no_server(folder):
    page = f"const asked = 'tools/list';\ndocument.querySelector('p');\n{ENDLESS_SCRIPT}"
    assert server_in(folder, python_tool("return name") | {"page.js": page}).gaps == []


@pytest.mark.parametrize(("path", "is_started"), [("docs/assets/app.js", False), ("src/app.js", True)])
def test_a_page_in_the_docs_is_not_started_for_a_word(folder, path, is_started):
    assert (path in server_in(folder, script("") | {path: "app.mount(root);"}).files) == is_started


def test_one_table_under_several_filters_is_visited_once(folder):
    table = ", ".join(f"{{ name: 'tool{number}', description: 'Does it.', inputSchema: {{}} }}" for number in range(30))
    filters = "tools = process.env.SOME ? tools.filter(isWanted) : tools;\n" * 6
    files = low_level("...tools.map((tool) => ({ ...tool }))")
    files["server.js"] += f"let tools = [{table}];\n{filters}"
    server = server_in(folder, files)
    assert (len(server.tools), server.gaps) == (30, [])


def test_each_imported_module_has_steps_of_its_own(folder):
    busy = "for letter in 'abcdefghijklmnopqrstuvwxyz':\n" + "    len(letter)\n" * 10
    modules = {f"part{number}.py": busy for number in range(5)}
    server = server_in(folder, python("import part0, part1, part2, part3, part4\n" + TOOL) | modules)
    assert ([tool.name for tool in server.tools], server.gaps) == (["work"], [])


def test_the_steps_of_a_module_are_given_back_once_however_deep_its_import(folder):
    busy = "for letter in 'abcdefghijklmnopqrstuvwxyz':\n" + "    len(letter)\n" * 10
    chain = {f"part{number}.py": f"import part{number + 1}\n" for number in range(5)} | {"part5.py": busy}
    assert server_in(folder, python("import part0\n" + busy * 3 + TOOL) | chain).gaps


def test_what_a_tool_makes_as_it_runs_is_not_taken_for_a_tool(folder):
    made = "({ name: 'url', description: 'An argument.', schema: {} })"
    files = script(f"{GUESSED}\nserver.tool('explain', 'Explains.', {{}}, async () => {made});")
    assert [tool.name for tool in server_in(folder, files).tools if tool.is_named] == ["explain"]


def test_equal_items_that_nested_loops_gather_are_gone_through_once(folder):
    gathered = "for a in 'ab':\n for b in 'abcde':\n  for c in 'abcde':\n   rows.append((a, os.getcwd()))\n"
    used = "for kind, place in rows:\n    for letter in 'abcdefghij':\n        seen[kind] = place + letter\n"
    declared = "for kind in seen:\n    mcp.tool(name=kind)(lambda: None)\n"
    server = server_in(folder, python("rows, seen = [], {}\n" + gathered + used + declared))
    assert ([tool.name for tool in server.tools], server.gaps) == (["a", "b"], [])


def test_a_start_up_that_keeps_declaring_tools_is_followed_to_its_end(folder):
    busy = "for (const a of 'abcdefghij') for (const b of 'abcdefghij') BASE.concat(a, b);"
    declared = "server.tool(name, 'Does the work.', {}, async () => ({ content: [] }));"
    server = server_in(folder, script(f"for (const name of 'abcdefgh') {{ {busy} {declared} }}"))
    assert (len(server.tools), server.gaps) == (8, [])


@pytest.mark.parametrize(("field", "is_cut_short"), [("score: 1", True), ("run() {}", False), ("description", False)])
def test_start_up_gets_more_steps_only_while_what_it_keeps_may_be_tools(folder, field, is_cut_short):
    busy = "for (const a of 'abcdefghij') for (const b of 'abcdefghij') BASE.concat(a, b);"
    files = script(f"const kept = [];\nfor (const name of 'abcdefgh') {{ {busy} kept.push({{ name, {field} }}); }}")
    assert bool(server_in(folder, files).gaps) == is_cut_short


@pytest.mark.parametrize(
    ("line", "is_run"),
    [
        ("// after initializeServer()", False),
        ("return await dispatch.tool(request, context);", False),
        ("initializeServer();", True),
        ("server.tool(request, context);", True),
    ],
)
def test_an_uncalled_function_is_run_only_if_its_code_may_declare(folder, line, is_run):
    files = script(f"function forward(request, context) {{\n{ENDLESS_SCRIPT}\n{line}\n}}")
    assert bool(server_in(folder, files).gaps) == is_run


def test_a_constant_that_is_too_intricate_does_not_end_the_run_that_needs_it(folder):
    helper = f"const LIMITS = (() => {{ {ENDLESS_SCRIPT} }})();\nexport {{ LIMITS }};"
    files = script_tool("LIMITS.keys(); execSync(name);", helpers='import { LIMITS } from "./limits.js";')
    server = server_in(folder, files | {"limits.ts": helper})
    assert [flow.hazard for flow in server.tools[0].behaviour.flows] == ["shell"] and server.gaps


def test_a_tool_that_was_cut_short_is_not_said_to_check_nothing(folder):
    server = server_in(folder, low_level(LISTED_TOOL, f"args.name;\n{ENDLESS_SCRIPT}"))
    assert server.tools[0].behaviour.validates is None


def test_tools_that_all_set_the_server_up_again_share_that_work(folder, monkeypatch):
    monkeypatch.setattr(state, "STEPS_IN_ALL", 6000)
    source = """
        function addTools() {
          for (const a of 'abcdefghij') for (const b of 'abcdefghij') BASE.concat(a, b);
          for (const name of 'abcdefghijkl') server.tool(name, 'Reloads.', {}, reload);
        }
        function reload() { addTools(); return { content: [] }; }
        addTools();
    """
    server = server_in(folder, script(source))
    assert (len(server.tools), server.gaps) == (12, [])


def test_a_long_switch_goes_straight_to_the_first_case_with_the_tools_name(folder):
    others = "".join(f'case "other{number}": return {{ content: [] }};\n' for number in range(1000))
    own = 'case "job": case "work": cp.exec(args.name); break;\ncase "work": eval(args.name);'
    server = server_in(folder, low_level(LISTED_TOOL, f"switch (request.params.name) {{\n{others}{own}\n}}"))
    assert ([flow.hazard for flow in server.tools[0].behaviour.flows], server.gaps) == (["shell"], [])
