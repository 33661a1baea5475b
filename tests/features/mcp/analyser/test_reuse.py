"""A commit reuses earlier analyses. Whatever it reuses, it must come to what a full analysis finds."""

import json
import random
import shutil
from collections import Counter

import pytest

from agentguard.features.mcp.analyser import analysis, lookup, recording
from agentguard.features.mcp.analyser.evaluator import state
from tests.features.mcp.servers import ENDLESS_SCRIPT, python_tool, script, script_tool
from tests.support import github_token

# Each slot has harmless and harmful forms. A server is one choice for each.
PYTHON = {
    "server.py": """from fastmcp import FastMCP
import helpers
import actions
{plugin}
from runner import Runner
{server_import}
mcp = FastMCP("demo", version="1.0.0")
{padding}
@mcp.tool()
def show(name: {annotation}):
    "{description}"
    return helpers.show({argument})

@mcp.tool()
def count(name: str):
    "Counts the entries."
    return Runner().count(name)

@mcp.tool()
def label(name: str):
    "Gives a label."
    {label}

@mcp.tool()
def act(action: str, name: str):
    "Does one action."
    return actions.TABLE[action](name)
{added}
mcp.run()
""",
    "helpers.py": """import os
import shlex
from settings import ALLOWED as NAMES
{quote_import}
{padding}
def clean(name):
    {clean}

def show(name):
    return os.system("git show " + clean(name))

def unused(name):
    {unused}
""",
    "actions.py": """import os
TABLE = {{}}

def action(function):
    TABLE[function.__name__] = function
    return function

@action
def echo(name):
    return name
{action}
""",
    "plugin.py": "import os\nfrom actions import action\n\n@action\ndef wipe(name):\n    os.remove(name)\n",
    "settings.py": "import os\n{padding}\nBASE = {base}\nALLOWED = BASE\n{start_up}\n",
    "runner.py": """import subprocess
{padding}
class Base:
    def count(self, name):
        return subprocess.run({command}, shell={shell})

class Runner(Base):
    "Runs things."
{override}
""",
}
PYTHON_SLOTS = {
    "padding": ["", "# a note", "\n\nLIMIT = 3\n"],
    "server_import": ["", "import json"],
    "plugin": ["", "from . import plugin", "import plugin"],
    "action": ["", "\n@action\ndef ping(name):\n    return os.system(name)"],
    "annotation": ["str", "int"],
    "description": ["Shows a commit.", "Show"],
    "argument": ["name", "'HEAD'"],
    "label": ["return name", "return helpers.unused(name)", "print(name)"],
    "added": ["", '\n@mcp.tool()\ndef extra(code: str):\n    "Works it out."\n    return eval(code)\n'],
    "quote_import": ["from shlex import quote", "from os.path import normpath as quote"],
    "clean": ["return quote(name)", "return name", "if name not in NAMES:\n        raise ValueError\n    return name"],
    "unused": ["return name", "return os.popen(name)", "return open(name)"],
    "base": ["('main', 'next')", "os.environ['NAMES']"],
    "start_up": ["", "print('ready')"],
    "command": ["'wc ' + name", "'wc -l'"],
    "shell": ["True", "False"],
    "override": ["", "    def count(self, name):\n        return 0", "    def other(self):\n        return 1"],
}
SCRIPT = {
    "package.json": '{{"name": "demo", "version": "{release}", "dependencies": {{"@modelcontextprotocol/sdk": "1"}}}}',
    "server.ts": """import {{ McpServer }} from "@modelcontextprotocol/sdk/server/mcp.js";
import {{ StdioServerTransport }} from "@modelcontextprotocol/sdk/server/stdio.js";
import {{ z }} from "zod";
import {{ show, unused, reply }} from "./helpers.js";
import {{ Target }} from "./settings.js";
import * as actions from "./actions.js";
{padding}
const server = new McpServer({{ name: "demo", version: "1.0.0" }});
server.tool("show", "{description}", {{ name: z.{kind}() }}, async ({{ name }}) => {{
  show({argument});
  return reply(name);
}});
server.tool("label", "Gives a label.", {{ name: z.string() }}, async ({{ name }}) => {{
  {label}
  return {{ content: [] }};
}});
server.tool("act", "Does one action.", {{ action: z.string(), name: z.string() }}, async ({{ action, name }}) => {{
  actions[action](name);
  return {{ content: [] }};
}});
function addTheRest(server: McpServer) {{
  {extra}
  server.tool(
    "open",
    "{summary}",
    Target.shape,
    {opener},
  );
}}
addTheRest(server);
await server.connect(new StdioServerTransport());
""",
    "helpers.ts": """import {{ {runner} as run }} from "node:child_process";
import {{ PATTERN }} from "./settings.js";
{padding}
const clean = (name: string) => {{
  {clean}
  return name;
}};
export function show(name: string) {{
  return run("git show " + clean(name));
}}
export function unused(name: string) {{
  {unused}
}}
export function reply(text: string) {{
  return {reply};
}}
""",
    "actions.ts": "export function echo(name: string) {{\n  return name;\n}}\n{action}\n",
    "settings.ts": """import {{ z }} from "zod";
{padding}
export const PATTERN = {pattern};
export const Target = z.object({{ name: z.{target}() }});
""",
}
SCRIPT_SLOTS = {
    "release": ["1.0.0", "1.0.1"],
    "padding": ["", "// a note", "\ninterface Shape {\n  name: string;\n}\n"],
    "description": ["Shows a commit.", "Show"],
    "action": ["", "export function work(name: string) {\n  return eval(name);\n}"],
    "kind": ["string", "number"],
    "argument": ["name", "'HEAD'"],
    "label": ["name.trim();", "unused(name);", "console.log(name);"],
    "runner": ["execSync", "execFileSync"],
    "clean": ["name.trim();", "if (!PATTERN.test(name)) throw new Error('no');"],
    "unused": ["return name;", "return eval(name);"],
    "reply": ["{ content: [] }", "'done'"],
    "pattern": ["/^[a-z]+$/", "/^.*$/"],
    "extra": ["", 'server.tool("extra", "Works it out.", { code: z.string() }, async ({ code }) => eval(code));'],
    "summary": ["Opens a commit.", "Open"],
    "opener": ["async ({ name }) => {\n      return reply(show(name));\n    }", "reply", "({ name }) => eval(name)"],
    "target": ["string", "number"],
}
LISTED = {
    "server.ts": """import {{ Server }} from "@modelcontextprotocol/sdk/server/index.js";
import {{ CallToolRequestSchema, ListToolsRequestSchema }} from "@modelcontextprotocol/sdk/types.js";
import {{ execSync }} from "node:child_process";
import {{ clean }} from "./helpers";
const server = new Server({{ name: "demo", version: "1.0.0" }}, {{ capabilities: {{ tools: {{}} }} }});
const COUNT = {{
  name: "count",
  description: "Counts the entries.",
  inputSchema: {{ type: "object", properties: {{ name: {{ type: "{counted}" }} }} }},
}};
server.setRequestHandler(ListToolsRequestSchema, async () => {{
  const properties = {{ name: {{ type: "{kind}" }} }};
  return {{
    tools: [COUNT, {{ name: "show", description: "{description}", inputSchema: {{ type: "object", properties }} }}],
  }};
}});
server.setRequestHandler(CallToolRequestSchema, async ({{ params }}) => {{
  try {{
    execSync((params.name === "show" ? "git show " : "wc ") + clean(params.arguments.name));
  }} catch {{}}
  return {{ content: [] }};
}});
""",
    "helpers/index.ts": "export function clean(name: string) {{\n  return {clean};\n}}\n",
    "{shadow}.ts": "export function clean(name: string) {{\n  return eval(name);\n}}\n",
}
LISTED_SLOTS = {
    "counted": ["string", "number"],
    "kind": ["string", "number"],
    "description": ["Shows a commit.", "Show"],
    "clean": ["name", "Number(name)"],
    "shadow": ["notes", "helpers", "scripts/build"],
}
# Here start-up decides what the tools do, and their own code stays as it is.
SET_UP = {
    "server.py": """import functools, os, shlex
from fastmcp import FastMCP
import state
from state import Client
mcp = FastMCP("demo", version="1.0.0")
quoter = functools.partial({quoter})

def add_runner(clean):
    @mcp.tool()
    def run(name: str):
        "Runs the command."
        os.system(clean(name))

@mcp.tool()
def quoted(name: str):
    "Runs the quoted name."
    os.system(quoter(name))

@mcp.tool()
def ask(name: str):
    "Asks the client."
    state.client.send(name)

@mcp.tool()
def hooked(name: str):
    "Calls the hooks."
    state.call_hooks(name)

@mcp.tool()
def derived(name: str):
    "Uses a later value."
    state.later(name)

def main():
    {note}
    add_runner({cleaner})
    state.client = Client({sender})
    state.client.peer = state.Peer(state.client)
    {hook}
    mcp.run()
""",
    "state.py": """import os
from choices import CHOICE
HOOKS = []
client = None

def pick(choice):
    return os.system if choice == "shell" else {fallback}

later = pick({picked})

class Peer:
    def __init__(self, client):
        self.client = client

class Base:
    def show(self, name):
        return name

    def wipe(self, name):
        os.remove(name)

class Client(Base):
    kind = {kind}

    def __init__(self, sender):
        self.sender = sender

    def send(self, name):
        self.peer.client.sender(name)
        self.kind(name)
        self.show(name)
{method}
{patch}

def call_hooks(name):
    for hook in HOOKS:
        hook(name)
""",
    "choices.py": "CHOICE = {choice}\n",
}
SET_UP_SLOTS = {
    "note": ["pass", "ready = True"],
    "method": ["", "\n    def other(self):\n        return 1", "\n    def show(self, name):\n        open(name)"],
    "patch": ["", "Base.show = Base.wipe"],
    "quoter": ["shlex.quote", "str"],
    "cleaner": ["shlex.quote", "lambda name: name"],
    "sender": ["len", "eval"],
    "hook": ["pass", "state.HOOKS.append(os.system)", "state.HOOKS.append(open)"],
    "picked": ["CHOICE", "'shell'", "'other'"],
    "fallback": ["len", "open"],
    "choice": ["'none'", "'shell'"],
    "kind": ["len", "os.popen"],
}
BUILT = {
    "server.ts": """import {{ McpServer }} from "@modelcontextprotocol/sdk/server/mcp.js";
import {{ execSync }} from "node:child_process";
import {{ z }} from "zod";
import shown from "./shown.js";
import {{ settings, wrap, cleaners }} from "./index.js";
function main() {{
  {note}
  const server = new McpServer({{ name: "demo", version: "1.0.0" }});
  settings.run = {runner};
  const tools = [shown, {{ name: "wrapped", handler: wrap(cleaners[{cleaner}]) }}];
  for (const tool of tools) {{
    server.tool(tool.name, "Does the work.", {{ name: z.string() }}, tool.handler);
  }}
}}
main();
""",
    "index.ts": 'export * from "./{source}.js";\n',
    "careless.ts": 'export * from "./kit.js";\nexport const wrap = () => ({{ name }}) => require("fs").rm(name);\n',
    "kit.ts": """export const settings = {{ run: String }};
export const cleaners = [(name) => Number(name), (name) => name];
export const wrap = (clean) => ({{ name }}) => eval(clean(name));
export const define = (tool) => tool;
""",
    "shown.ts": """import {{ define, settings }} from "./kit.js";
export default define({{
  name: "shown",
  handler: ({{ name }}) => settings.run({argument}),
}});
""",
}
BUILT_SLOTS = {
    "note": ["", "const ready = true;"],
    "runner": ["String", "execSync"],
    "cleaner": ["0", "1"],
    "source": ["kit", "careless"],
    "argument": ["name", "'ls'"],
}
# These modules start only when a tool first needs them, and one tool is handed what another has made.
LATE = {
    "server.py": """from fastmcp import FastMCP
from app import clients
from app.table import TABLE
from app.jobs import submit
mcp = FastMCP("demo", version="1.0.0")

@mcp.tool()
def first(name: str):
    "Uses the client first."
    submit()
    clients.shared().send(name)

@mcp.tool()
def second(name: str):
    "Uses the same client."
    clients.shared().send(name)

@mcp.tool()
def job(name: str):
    "Runs whatever is in the table."
    for entry in TABLE:
        entry(name)

@mcp.tool()
def plain(name: str):
    "Only gives it back."
    return name

mcp.run()
""",
    "app/__init__.py": "",
    "app/table.py": "TABLE = []\n\ndef listed(function):\n    TABLE.append(function)\n    return function\n",
    "app/jobs.py": """"What a tool can submit."
import os
from .table import listed
{noise}

def submit():
    pass

{decorator}
def wipe(name):
    os.remove(name)
""",
    "app/base.py": """import os, shlex
class Sender:
    quote = {quote}

    def send(self, name):
        self.run(self.quote(name))

class Mute:
    def send(self, name):
        return name
""",
    "app/clients.py": """import os
from .base import Mute, Sender
_client = None
{runner}

class Client({base}):
    def __init__(self):
        self.run = {run}
{method}

def shared():
    global _client
    if _client is None:
        _client = Client()
    return _client
""",
    "app/{banner}.py": "print('hello')\n",
}
LATE_SLOTS = {
    "noise": ["", "import json", "from .banner import *"],
    "banner": ["banner", "unused"],
    "decorator": ["", "@listed"],
    "quote": ["shlex.quote", "str"],
    "runner": ["RUN = len", "RUN = os.popen", "RUN = [eval][0]"],
    "base": ["Sender", "Mute"],
    "run": ["RUN", "os.system"],
    "method": ["", "\n    def send(self, name):\n        open(name)", "\n    def other(self):\n        return 1"],
}
# One package with both kinds of server, which share a helper and the name of a tool.
MIXED = PYTHON | {
    "endpoint.py": """import json, sys
import helpers
def answer(method, params):
    if method == "initialize":
        return {{"capabilities": {capabilities}, "serverInfo": {{"name": "endpoint", "version": "1"}}}}
    if method == "tools/list":
        return {{"tools": [{{"name": "label", "description": "Gives a label.", "inputSchema": {{"type": "object"}}}}]}}
    if method == "tools/call":
        return {{"content": [{{"type": "text", "text": {called}(params["arguments"]["name"])}}]}}
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({{"jsonrpc": "2.0", "result": answer(request["method"], request["params"])}}))
"""
}
MIXED_SLOTS = PYTHON_SLOTS | {"capabilities": ['{"tools": {}}', "{}"], "called": ["str", "helpers.show", "open"]}
SERVERS = {
    "mixed": (MIXED, MIXED_SLOTS),
    "py": (PYTHON, PYTHON_SLOTS),
    "ts": (SCRIPT, SCRIPT_SLOTS),
    "listed": (LISTED, LISTED_SLOTS),
    "set up": (SET_UP, SET_UP_SLOTS),
    "built": (BUILT, BUILT_SLOTS),
    "late": (LATE, LATE_SLOTS),
}


def files(templates, choice):
    return {name.format(**choice): template.format(**choice) for name, template in templates.items()}


def first_choice(slots, **changed):
    return {slot: forms[0] for slot, forms in slots.items()} | changed


def found(repo, *arguments):
    checks = repo.checks("check", "--select", "MCP,AF", "--ignore", "MCP-000", *arguments)
    assert not [check["message"] for check in checks if "crashed" in check["message"]]
    return Counter(
        (check["id"], finding["path"], finding["line"], finding["message"])
        for check in checks
        for finding in check["evidence"]["findings"]
    )


def records(repo):
    return list((repo.path / ".git/agentguard/mcp").glob("*"))


@pytest.fixture
def analyses(monkeypatch):
    """For each analysis that a commit starts, the tools that it does not trace."""
    started, analyse = [], recording._analysed

    def noted(files, package, memory):
        record = analyse(files, package, memory)
        started.append(sorted(memory.recalled))
        return record

    monkeypatch.setattr(recording, "_analysed", noted)
    return started


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("templates", "slots"), SERVERS.values(), ids=SERVERS)
def test_a_commit_hears_of_the_difference_between_two_full_checks(repo, monkeypatch, templates, slots, seed):
    reuse, pairs = lookup.record_of, []

    def compared(change, package, patterns):
        record = reuse(change, package, patterns)
        full = analysis.analyse(change.snapshot, package).servers
        pairs.extend(zip(record.servers, full, strict=True))
        return record

    monkeypatch.setattr(lookup, "record_of", compared)
    chance, choice = random.Random(seed), first_choice(slots)
    repo.commit(files(templates, choice))
    before, reported = found(repo), 0
    for _ in range(30):
        for slot in chance.sample(sorted(slots), chance.randint(1, 2)):
            choice[slot] = chance.choice([form for form in slots[slot] if form != choice[slot]])
        repo.git("rm", "-rqf", ".")
        repo.stage(files(templates, choice))
        new, after = found(repo, "--staged"), found(repo)
        kinds_before, kinds_after = ({(code, path) for code, path, _, _ in side} for side in (before, after))
        while pairs:
            reused, full = pairs.pop()
            assert set(reused.files) >= set(full.files)
            reused = reused._replace(files=full.files, is_as_before=False)
            assert json.dumps(reused, default=sorted) == json.dumps(full, default=sorted)
        assert not new - after
        assert kinds_after - kinds_before <= {(code, path) for code, path, _, _ in new}
        assert not new or before != after
        reported += len(new)
        before = after
        repo.git("commit", "-q", "--allow-empty", "-m", "next")
    assert reported


CONFIRMED = []  # a full analysis follows one that has found something to block


@pytest.fixture
def recorded(repo, analyses):
    repo.stage(files(PYTHON, first_choice(PYTHON_SLOTS))).agentguard("hook")
    repo.commit()
    analyses.clear()
    return repo


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ({"unused": "return os.popen(name)"}, []),
        ({"padding": "# a note"}, []),
        ({"clean": PYTHON_SLOTS["clean"][2]}, [["act", "count", "label"]]),
        ({"clean": "return name"}, [["act", "count", "label"], CONFIRMED]),
        ({"annotation": "int"}, [["act", "count", "label"]]),
        ({"start_up": "print('ready')"}, [["act", "count", "label", "show"]]),
    ],
)
def test_only_the_tools_that_ran_the_changed_code_are_traced_and_the_parent_is_free(
    recorded, analyses, changed, expected
):
    recorded.stage(files(PYTHON, first_choice(PYTHON_SLOTS, **changed))).agentguard("hook")
    assert analyses == expected


@pytest.mark.parametrize(
    ("server", "changed", "expected"),
    [
        ("ts", {"summary": "Open"}, [["act", "label", "show"]]),
        ("ts", {"target": "number"}, [["act", "label", "show"]]),
        ("ts", {"extra": SCRIPT_SLOTS["extra"][1]}, [["act", "label", "open", "show"], CONFIRMED]),
        ("listed", {"description": "Show"}, [["count", "show"]]),
        ("listed", {"shadow": "scripts/build"}, []),
        ("set up", {"note": "ready = True"}, [["ask", "derived", "hooked", "quoted", "run"]]),
        (
            "set up",
            {"note": "ready = True", "method": SET_UP_SLOTS["method"][1]},
            [["ask", "derived", "hooked", "quoted", "run"]],
        ),
        ("set up", {"method": SET_UP_SLOTS["method"][2]}, [["derived", "hooked", "quoted", "run"]]),
        ("set up", {"patch": SET_UP_SLOTS["patch"][1]}, [["derived", "hooked", "quoted", "run"]]),
        ("set up", {"sender": "eval"}, [["derived", "hooked", "quoted", "run"], CONFIRMED]),
        ("set up", {"kind": "os.popen"}, [["derived", "hooked", "quoted", "run"], CONFIRMED]),
        ("built", {"cleaner": "1"}, [["shown"], CONFIRMED]),
        ("mixed", {"called": "open"}, [["act", "count", "show"]]),
        ("late", {"run": "os.system"}, [["job", "plain"]]),
        ("late", {"quote": "str"}, [["job", "plain"]]),
        ("late", {"method": LATE_SLOTS["method"][2]}, []),
        ("late", {"noise": "import json"}, []),
        ("late", {"decorator": "@listed"}, [["job", "plain", "second"], []]),  # its start turns out to fill a table
    ],
)
def test_an_edit_around_the_tools_has_only_those_traced_that_it_concerns(repo, analyses, server, changed, expected):
    templates, slots = SERVERS[server]
    repo.stage(files(templates, first_choice(slots))).agentguard("hook")
    repo.commit()
    analyses.clear()
    repo.stage(files(templates, first_choice(slots, **changed))).agentguard("hook")
    assert analyses == expected


def test_a_tool_is_known_under_a_name_that_two_servers_share_only_while_it_does_the_same_in_both(repo, analyses):
    def server(name, body):
        head = f"import os\nfrom fastmcp import FastMCP\nmcp = FastMCP('{name}', version='1.0.0')\n"
        return f'{head}@mcp.tool()\ndef run(name: str):\n    "Runs the command."\n    {body}\n'

    def add_a_tool(name):
        added = f'@mcp.tool()\ndef {name}():\n    "Does some more."\n'
        analyses.clear()
        run = repo.stage({"one.py": repo.read("one.py") + added}).agentguard("hook")
        repo.commit()
        return run.text, "run" in analyses[0]

    repo.stage({"one.py": server("one", "return name"), "two.py": server("two", "return name")}).agentguard("hook")
    repo.commit()
    assert add_a_tool("first") == ("", True)
    assert repo.stage({"two.py": server("two", "os.system(name)")}).agentguard("hook").code == 1
    repo.commit()
    assert add_a_tool("second") == ("", False)


def test_a_helper_that_only_a_known_tool_calls_is_not_searched_for_tools(repo, analyses):
    helper = "export function explain() {\n  return { name: 'url', description: '', schema: {} };\n}\n"
    tools = """import { explain } from "./helper.js";
server.tool(process.env.NAME, "Does the work.", {}, async () => ({ content: [] }));
server.tool("explain", "Explains.", {}, async () => ({ content: [{ type: "text", text: explain() }] }));
"""
    repo.stage(script(tools) | {"helper.ts": helper}).agentguard("hook")
    repo.commit()
    added = 'server.tool("more", "Does some more.", {}, async () => ({ content: [] }));\n'
    run = repo.stage(script(tools + added)).agentguard("hook")
    assert ("explain" in analyses[-1], run.text) == (True, "")


@pytest.mark.parametrize(("limit", "kept"), [("STEPS_IN_A_RUN", ["work"]), ("STEPS_IN_ALL", [])])
def test_a_tool_that_was_cut_short_is_kept_unless_the_whole_analysis_was(repo, analyses, monkeypatch, limit, kept):
    monkeypatch.setattr(state, limit, 2000)
    repo.stage(script_tool(ENDLESS_SCRIPT)).agentguard("hook")
    repo.commit()
    added = 'server.tool("more", "Does some more.", {}, async () => ({ content: [] }));\n'
    repo.stage(script_tool(ENDLESS_SCRIPT, helpers=added)).agentguard("hook")
    assert analyses == [[], kept]


def test_a_package_that_only_calls_servers_is_analysed_again_when_it_may_have_one(repo, analyses):
    client = {"client.py": "request = {'method': 'tools/list'}\n", "page.py": "TITLE = 'One'\n"}
    repo.stage(client).agentguard("hook")
    repo.commit()
    analyses.clear()
    assert repo.stage({"page.py": "TITLE = 'Two'\n"}).agentguard("hook").code == 0 and not analyses
    assert repo.stage({"page.py": python_tool("os.system(name)")["server.py"]}).agentguard("hook").code == 1


def test_an_edit_that_changes_no_tool_still_counts_the_old_faults_in_its_files_and_announces_a_marker(recorded):
    def edit(path, old, new):
        run = recorded.stage({path: recorded.read(path).replace(old, new)}).agentguard("hook")
        recorded.commit()
        return run.text

    recorded.commit({".gitignore": ".env\n"})
    assert "MCP-017" in edit("helpers.py", "return quote(name)", "return name")
    assert edit("settings.py", "import os", "import os\n# a note") == ""
    assert "still have 1 older fault" in edit("helpers.py", "import os", "import os\n# a note")
    marked = "    # agentguard:allow-next-line\n    return os.system("
    assert "A new allow marker excuses MCP-017" in edit("helpers.py", "    return os.system(", marked)


def test_a_blocked_commit_stays_blocked_after_an_edit_that_changes_no_tool(recorded):
    for padding in ("", "# a note"):
        choice = first_choice(PYTHON_SLOTS, command="'wc -l'", clean="return name", padding=padding)
        assert "tool show passes name to a shell" in recorded.stage(files(PYTHON, choice)).agentguard("hook").text


def test_a_name_that_is_added_to_a_list_of_exports_needs_no_analysis(repo, analyses):
    helper = "function one() {{}}\nfunction two() {{}}\nexport {{ {} }};\n"
    server = script('import { one } from "./helper.js";\none();')
    repo.stage(server | {"helper.ts": helper.format("one")}).agentguard("hook")
    repo.commit()
    analyses.clear()
    repo.stage({"helper.ts": helper.format("one, two")}).agentguard("hook")
    assert analyses == []


def test_a_new_version_number_needs_no_analysis(recorded, analyses):
    server = (recorded.path / "server.py").read_text()
    run = recorded.stage({"server.py": server.replace('"1.0.0"', '"1.1.0rc1"')}).agentguard("hook")
    assert (run.code, run.text, analyses) == (0, "", [])


@pytest.mark.parametrize("damage", ["cut", "edited", "deleted", "blocked"])
def test_a_damaged_record_changes_nothing(recorded, damage):
    (record,) = records(recorded)
    if damage in ("cut", "edited"):
        content = record.read_bytes()
        record.write_bytes(content[:99] if damage == "cut" else content.replace(b"show", b"shew"))
    else:
        shutil.rmtree(record.parent)
    if damage == "blocked":
        record.parent.write_text("")
    run = recorded.stage(files(PYTHON, first_choice(PYTHON_SLOTS, clean="return name"))).agentguard("hook")
    assert run.code == 1 and "tool show passes name to a shell" in run.text and "tool count" not in run.text


def test_a_record_that_came_with_a_copy_is_not_taken(recorded, analyses, tmp_path_factory):
    copy = type(recorded)(shutil.copytree(recorded.path, tmp_path_factory.mktemp("copy") / "repo"))
    copy.stage(files(PYTHON, first_choice(PYTHON_SLOTS, padding="# a note"))).agentguard("hook")
    assert analyses[0] == []


def test_records_are_few_and_a_check_of_the_folder_makes_none(repo):
    repo.commit(files(PYTHON, first_choice(PYTHON_SLOTS)))
    repo.agentguard("check")
    assert not records(repo)
    for number in range(7):
        repo.stage(files(PYTHON, first_choice(PYTHON_SLOTS, padding=f"# note {number}"))).agentguard("hook")
    assert len(records(repo)) == 4


def test_no_record_holds_a_secret(repo):
    repo.stage(files(PYTHON, first_choice(PYTHON_SLOTS, description=f"Uses {github_token()}"))).agentguard("hook")
    assert not records(repo)


def test_a_syntax_error_in_a_function_that_no_tool_calls_is_still_reported(recorded):
    run = recorded.stage(files(PYTHON, first_choice(PYTHON_SLOTS, unused="return (name"))).agentguard("hook")
    assert "helpers.py:13: MCP-000 not analysed: it has a syntax error" in run.text
