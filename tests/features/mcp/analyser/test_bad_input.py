import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentguard.base import limits
from agentguard.features.mcp.analyser.evaluator import state
from tests.features.mcp.servers import FIRST_LINE, card, python, python_tool, script, script_tool
from tests.support import Folder

INJECTED = [python_tool("os.system(name)"), script_tool("execSync(name);")]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (python("def broken(:"), f"server.py:{FIRST_LINE}: it has a syntax error"),
        (script("server.tool('a', => {);"), f"server.ts:{FIRST_LINE}: it has a syntax error"),
        (python("x = " + "(" * 5000 + ")" * 5000), "server.py"),
        (script("server.tool(" + "[" * 9000 + "]" * 9000 + ");"), "server.ts: it is nested too deeply"),
        (script("// " + "x" * limits.SOURCE_BYTES), "server.ts: it is larger than the limit"),
        ({"index.ts": 'import { MCPServer } from "mcp-framework";'}, "index.ts:1: it uses mcp-framework"),
    ],
    ids=["python", "typescript", "nested python", "nested typescript", "huge", "framework"],
)
def test_a_server_that_cannot_be_read_is_named_and_never_clean(folder, files, cause):
    run = folder.write(files).agentguard("mcp", ".")
    assert run.code == 1 and f"Not analysed: {cause}" in run.out
    assert card(folder)["decision"] == "NOT_ANALYSED"
    assert folder.result("MCP-000")["status"] == "warn"  # under `check` it does not block


def test_a_helper_that_cannot_be_read_caps_the_decision(folder):
    scored = card(folder.write({**python_tool("import helper\nhelper.go(name)"), "helper.py": "def go(:"}))
    assert scored["decision"] == "CONDITIONAL" and scored["not_analysed"][0].startswith("helper.py:1")


@pytest.mark.parametrize(
    "code",
    [
        'let found: import("node:fs").Dirent[];\n\n',
        'let found: import(\n"node:fs"\n).Dirent[];',
        'const real = await load<typeof import("./notes")>();\n\n',
        "if (name) {\noverride[name] = 1;\n}",
    ],
)
def test_valid_code_that_the_grammar_lacks_is_read_and_keeps_its_lines(folder, code):
    assert folder.write(script_tool(f"{code}\nexecSync(name);")).places("MCP-017") == ["server.ts:12"]


def test_endless_work_is_cut_short_and_named(folder, monkeypatch):
    monkeypatch.setattr(state, "STEPS_IN_A_RUN", 2000)
    loops = "".join("    " * depth + "for it in 'abcdefghij':\n" for depth in range(9)) + "    " * 9 + "pass"
    scored = card(folder.write(python_tool(loops)))
    assert scored["decision"] == "CONDITIONAL" and "too intricate" in scored["not_analysed"][0]


def test_a_search_of_a_long_list_of_equal_items_is_short(folder, monkeypatch):
    monkeypatch.setattr(state, "STEPS_IN_A_RUN", 2000)
    table = "const job = { id: process.env.ID, line: 'ls ' };\nconst JOBS = [" + "job, " * 500 + "];"
    files = script_tool("execSync(JOBS.find((one) => one.id === 'a').line + name);", helpers=table)
    assert folder.write(files).places("MCP-017") == ["server.ts:9"]


def test_cycles_end(folder):
    cyclic = {"a.ts": 'export * from "./b"; export const f = (x) => f(x);', "b.ts": 'export * from "./a";'}
    files = script_tool("const o = { name }; o.o = o; execSync(g(f(o)));", helpers='import { f, g } from "./a";')
    assert card(folder.write({**files, **cyclic}))["decision"] == "COMPLIANT"


@pytest.mark.parametrize("files", INJECTED, ids=["python", "typescript"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip("\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("Does the work", "Fait le café").encode("cp1252"),
    ],
    ids=["bom", "crlf", "no final newline", "utf-16", "cp1252"],
)
def test_how_a_file_is_saved_changes_nothing(folder, files, save):
    folder.write(files, "clean").write({path: save(text) for path, text in files.items()}, "saved")
    assert folder.places("MCP-017", "saved") == folder.places("MCP-017", "clean") != []


def test_nothing_in_the_server_is_run(folder):
    card(folder.write(python("Path('ran').write_text('')")))
    assert not (folder.path / "ran").exists()


_ATOMS = ["name", "server", "mcp", "BASE", "z", "os", "'a'", "1", "[]", "{}"]
_METHODS = ["tool", "get", "map", "join", "resource", "replace", "call", "parse", "setRequestHandler", "add_tool"]
expressions = st.recursive(
    st.sampled_from(_ATOMS),
    lambda inner: st.one_of(
        st.builds("({}).{}({})".format, inner, st.sampled_from(_METHODS), st.lists(inner, max_size=3).map(", ".join)),
        st.builds("({})[{}]".format, inner, inner),
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "==", "in"]), inner),
        st.builds("[{}, {{'a': {}}}]".format, inner, inner),
    ),
    max_leaves=8,
)


@given(expressions)
def test_no_expression_crashes_the_reader(tmp_path_factory, expression):
    files = python_tool(f"return {expression}", helpers=f"tool = {expression}")
    files |= script_tool(f"return {expression};", helpers=f"const tool = {expression};")
    checks = Folder(tmp_path_factory.mktemp("any")).write(files).checks("mcp", ".")
    assert "error" not in {check["status"] for check in checks}
