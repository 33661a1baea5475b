import pytest

from tests.features.mcp.servers import (
    BLOCKS,
    LISTED_TOOL,
    WARNS,
    card,
    low_level,
    python,
    python_tool,
    script_tool,
    verdicts,
)
from tests.support import github_token

RUN = 'os.system(f"ls {name}")'
EXEC = "execSync(`ls ${name}`);"


def cases(**named):
    return pytest.mark.parametrize("files", named.values(), ids=named.keys())


@cases(
    f_string=python_tool(RUN),
    concatenated=python_tool('line = "ls " + name.strip()\nsubprocess.run(line, shell=True)'),
    percent=python_tool('os.popen("ls %s" % name)'),
    formatted=python_tool('subprocess.check_output("ls {}".format(name), shell=True)'),
    joined=python_tool('words = ["ls"]\nwords.append(name)\nsubprocess.getoutput(" ".join(words))'),
    substituted=python_tool('import string\nos.system(string.Template("ls $a").substitute(a=name))'),
    captured=python_tool('match name.split():\n    case ["ls", place]:\n        os.system(f"ls {place}")'),
    newer_f_string=python_tool(
        r"""os.system(f"ls {"\n".join(names)} {'a' if names else "it's"}")""", "names: list[str]"
    ),
    nul_in_a_literal=script_tool("execSync(`ls\0${name}`);"),
    explicit_shell=python_tool('subprocess.run(["bash", "-c", name])'),
    asyncio=python_tool("asyncio.create_subprocess_shell(name)"),
    aliased=python_tool("from os import system as go\ngo(name)"),
    helper=python_tool("run(name)", helpers="def run(line):\n    os.system(line)"),
    method=python_tool(
        "Shell(name).go()", helpers="class Shell:\n def __init__(s, a): s.a = a\n def go(s): os.system(s.a)"
    ),
    in_a_thread=python_tool("asyncio.to_thread(subprocess.run, name, shell=True)"),
    model=python_tool("os.system(job.line)", "job: 'Job'", "class Job(BaseModel):\n    line: str"),
    list_of_strings=python_tool("for it in names:\n    os.system(it)", "names: list[str]"),
    only_emptiness_checked=python_tool(f'if not name or name == "":\n    raise ValueError\n{RUN}'),
    only_one_value_handled=python_tool(f'if name == "all":\n    name = "*"\n{RUN}'),
    check_that_only_logs=python_tool(f'if not name.isalnum():\n    print("odd")\n{RUN}'),
    checked_too_late=python_tool(f"{RUN}\nassert name.isalnum()"),
    other_argument_checked=python_tool(f"assert kind.isalnum()\n{RUN}", "name: str, kind: str"),
    loose_pattern=python_tool(f'if not re.match("^.+$", name):\n    raise ValueError\n{RUN}'),
    after_a_safe_call=python_tool(f'subprocess.check_output(["ls", name])\n{RUN}'),
    template=script_tool(EXEC),
    promisified=script_tool("await run(`ls ${name}`);", helpers="const run = promisify(exec);"),
    in_a_promise=script_tool('await new Promise((done) => exec("ls " + name, done));'),
    spawn_with_shell=script_tool('spawn("ls", [name], { shell: true });'),
    double_quoted=script_tool(r"""execSync(`ls "${name.replace(/"/g, '\\"')}"`);"""),
    quotes_trimmed=script_tool(r"""execSync(name.replace(/^["']|["']$/g, ""));"""),
    half_anchored=script_tool(f"if (!/^a|b$/.test(name)) return;\n{EXEC}"),
    stringified=script_tool("execSync(`ls ${JSON.stringify(name)}`);"),
    options_object=script_tool("run({ name });", helpers="function run(o: Options) { execSync(o.name as string); }"),
    mapped=script_tool('execSync(name.map((it) => `"${it}"`).join(" "));', "z.array(z.string())"),
    low_level=low_level(LISTED_TOOL, "cp.execSync(`ls ${args.name}`);"),
)
def test_an_argument_that_reaches_a_shell_blocks(folder, files):
    assert verdicts(folder.write(files), "MCP-017") == BLOCKS


@cases(
    argument_list=python_tool('subprocess.run(["ls", name])'),
    quoted=python_tool('os.system(f"ls {shlex.quote(name)}")'),
    each_quoted=python_tool('os.system(" ".join(map(shlex.quote, ["ls", name])))'),
    case_guard=python_tool('match name:\n    case word if word.isalnum():\n        os.system(f"ls {word}")'),
    requoted=python_tool(f"name = shlex.quote(name)\n{RUN}"),
    number=python_tool(RUN, "name: int | None"),
    converted=python_tool('os.system(f"sleep {int(name)}")'),
    literal=python_tool(RUN, 'name: Literal["a", "b"]'),
    enum=python_tool("os.system(name.value)", "name: Kind", "import enum\nclass Kind(enum.StrEnum):\n    A = 'a'"),
    field_pattern=python_tool(RUN, 'name: Annotated[str, Field(pattern=r"^\\w+$")]'),
    allow_list=python_tool(f'if name not in {{"a", "b"}}:\n    return "no"\n{RUN}'),
    allow_list_with_fallback=python_tool(f'if name not in ("a", "b"):\n    name = "a"\n{RUN}'),
    table=python_tool('os.system({"a": "ls"}[name])'),
    pattern=python_tool(f'if not re.fullmatch(r"[\\w.-]+", name):\n    raise ValueError\n{RUN}'),
    throwing_helper=python_tool(f"need(name)\n{RUN}", helpers="def need(it):\n    assert it in ('a', 'b')"),
    optional_check=python_tool(f"if name:\n    need(name)\n{RUN}", helpers="def need(it):\n    assert it in ('a',)"),
    deny_list=python_tool(f'if any(it in name for it in [";", "&", "|", "$", "`"]):\n    raise ValueError\n{RUN}'),
    deny_string=python_tool(f'if any(it in name for it in ";&|$`"):\n    raise ValueError\n{RUN}'),
    shell_switched_off=python_tool(
        "run(name)", helpers="def run(it, shell=False):\n    subprocess.run('ls ' + it, shell=shell)"
    ),
    constant=python_tool('os.system("ls")\nreturn name'),
    only_its_length=python_tool('os.system(f"seq {len(name)}")'),
    as_input=python_tool('subprocess.run("wc", shell=True, input=name, cwd=name)'),
    literal_eval=python_tool("import ast\nreturn ast.literal_eval(name)"),
    own_eval=python_tool("return eval(name)", helpers="def eval(text):\n    return text"),
    model_eval=python_tool("import torch\ntorch.load('m').eval(name)"),
    exec_file=script_tool('execFile("ls", [name]);'),
    zod_number=script_tool(EXEC, "z.number().int().optional()"),
    zod_enum=script_tool(EXEC, 'z.enum(["a", "b"]).describe("Which")'),
    zod_regex=script_tool(EXEC, "z.string().regex(/^[a-z]+$/)"),
    zod_refine=script_tool(EXEC, 'z.string().refine((it) => ["a"].includes(it))'),
    tested=script_tool(f'if (!/^[\\w-]+$/.test(name)) throw new Error("no");\n{EXEC}'),
    stripped=script_tool('execSync("ls " + name.replace(/[^a-z0-9]/gi, ""));'),
    single_quoted=script_tool(r"""execSync(`ls '${name.replace(/'/g, "'\\''")}'`);"""),
    switch=script_tool(f'switch (name) {{ case "a": case "b": {EXEC} break; default: throw new Error("no"); }}'),
    predicate=script_tool(
        f"if (!isKnown(name)) return;\n{EXEC}",
        helpers='function isKnown(it) { for (const ok of ["a"]) { if (it === ok) return true; } return false; }',
    ),
    allow_list_from_the_environment=script_tool(f'if (!process.env.OK.split(",").includes(name)) return;\n{EXEC}'),
    numeric=script_tool(f"if (Number.isNaN(Number(name))) return;\n{EXEC}"),
    collected_errors=script_tool(
        f'const errors = [];\nif (!["a"].includes(name)) errors.push("no");\nif (errors.length) return;\n{EXEC}'
    ),
    equal_to_its_cleaned_self=script_tool(f'if (name.replace(/\\W/g, "") !== name) return;\n{EXEC}'),
    helper_that_never_returns=python_tool(
        f'if name not in ("a",):\n    fail()\n{RUN}', helpers="def fail():\n    raise ValueError"
    ),
    regex_exec=script_tool("/a(b)/.exec(name); db.exec(name);"),
    shadowed=script_tool(f'{{ const name = "fixed"; {EXEC} }}'),
    parsed=low_level(LISTED_TOOL, 'const { name } = z.object({ name: z.enum(["a"]) }).parse(args); cp.exec(name);'),
    another_tools_case=low_level(LISTED_TOOL, 'if (request.params.name === "gone") cp.exec(args.name);'),
)
def test_a_safe_use_passes(folder, files):
    assert verdicts(folder.write(files), "MCP-017") == []
    assert card(folder)["tools"] == ["work"]


@cases(
    first_word=python_tool(f'if name.split()[0] not in ("ls",):\n    raise ValueError\n{RUN}'),
    short_deny_list=script_tool(f'if (name.includes(";")) throw new Error("no");\n{EXEC}'),
    home_made_quoting=script_tool("execSync(quote(name));", helpers="function quote(it) { return `'${it.trim()}'`; }"),
    foreign_schema=script_tool(EXEC, "Name", 'import { Name } from "shared-schemas";'),
)
def test_a_weak_or_uncertain_guard_warns_and_caps_the_decision(folder, files):
    assert verdicts(folder.write(files), "MCP-017") == WARNS
    assert card(folder)["decision"] == "CONDITIONAL"


def test_the_finding_shows_the_way_across_files(folder):
    helper = "import os\n\ndef show(branch):\n    line = f'git log {branch}'\n    return os.popen(line).read()\n"
    folder.write({**python_tool("from lib.git import show\nreturn show(name)"), "lib/git.py": helper})
    (finding,) = folder.findings("MCP-017", command="mcp")
    assert (finding["path"], finding["line"], finding["failure_code"]) == ("lib/git.py", 5, "SEM-INC/C")
    assert finding["message"] == (
        "tool work passes name to a shell: work(name) (server.py:9) -> show(branch) (git.py:3) -> line (git.py:4) "
        "-> os.popen (git.py:5)"
    )


def test_a_helper_shared_by_many_tools_is_reported_for_the_one_that_is_unsafe(folder):
    tool = '@mcp.tool()\ndef t{0}(name: str):\n    """Does the work."""\n    return git({1})\n'
    tools = "".join(tool.format(n, "name" if n == 30 else f"'status{n}'") for n in range(40))
    helper = "def git(words):\n" + "    words = words.strip()\n" * 20 + "    return os.popen(f'git {words}')\n"
    (finding,) = folder.write(python(tools + helper)).findings("MCP-017", command="mcp")
    assert finding["message"].startswith("tool t30 ")


@cases(
    eval=python_tool('return eval(name, {"__builtins__": {}})'),
    compiled=python_tool('exec(compile(name, "<tool>", "exec"))'),
    function=script_tool("new Function(`return ${name}`)();"),
    vm=script_tool("vm.runInNewContext(name);", helpers='import * as vm from "vm";'),
)
def test_an_evaluated_argument_is_an_auto_fail(folder, files):
    assert verdicts(folder.write(files), "AF-006") == BLOCKS
    assert card(folder)["decision"] == "NON_COMPLIANT"


def test_an_evaluated_argument_is_shown_once(folder):
    run = folder.write(python_tool("return eval(name)")).agentguard("check", "--select", "MCP,AF")
    assert run.out.count("server.py:11:") == 1


@cases(
    opened=python_tool("return open(name).read()"),
    joined=python_tool("return (BASE / name).read_text()"),
    only_resolved=python_tool("return (BASE / name).resolve().read_text()"),
    prefix=python_tool("it = (BASE / name).resolve()\nassert str(it).startswith(str(BASE))\nreturn it.read_text()"),
    not_resolved=python_tool("it = BASE / name\nassert it.is_relative_to(BASE)\nreturn it.read_text()"),
    only_the_suffix=python_tool('assert Path(name).suffix == ".md"\nreturn open(name).read()'),
    resource=python('@mcp.resource("file://{name}")\ndef read(name: str):\n    return open(name).read()'),
    read_file=script_tool("await fs.readFile(path.join(BASE, name));"),
    slashes_tidied=script_tool(r'await fs.rm(name.replace(/\/+/g, "/"));'),
    script_prefix=script_tool("const it = path.resolve(name);\nif (it.startsWith(BASE)) await fs.rm(it);"),
)
def test_an_unconfined_path_warns_and_costs_its_points(folder, files):
    assert verdicts(folder.write(files), "MCP-018") == WARNS
    scored = card(folder)
    assert (scored["decision"], scored["categories"][-1]["points"]) == ("CONDITIONAL", 15)
    assert folder.agentguard("mcp", ".").code == 0


@cases(
    relative_to=python_tool("it = (BASE / name).resolve()\nit.relative_to(BASE)\nreturn it.read_text()"),
    checked_in_passing=python_tool("it = BASE / name\nassert it.resolve().is_relative_to(BASE)\nreturn it.read_text()"),
    parents=python_tool(
        "it = (BASE / name).resolve()\nif BASE not in it.parents:\n    return ''\nreturn it.read_text()"
    ),
    common_path=python_tool("it = os.path.realpath(name)\nassert os.path.commonpath([BASE, it]) == BASE\nopen(it)"),
    separator=python_tool("it = os.path.abspath(name)\nassert it.startswith(str(BASE) + os.sep)\nopen(it)"),
    base_name=python_tool("return (BASE / Path(name).name).read_text()"),
    only_the_content=python_tool('(BASE / "log").write_text(name)'),
    script_separator=script_tool(
        "const it = path.resolve(name);\nif (it.startsWith(BASE + path.sep)) await fs.rm(it);"
    ),
    script_relative=script_tool('if (path.relative(BASE, name).startsWith("..")) return;\nawait fs.rm(name);'),
    script_content=script_tool('await fs.writeFile("log", name);'),
)
def test_a_confined_path_passes(folder, files):
    assert verdicts(folder.write(files), "MCP-018") == []
    assert card(folder)["decision"] == "COMPLIANT"


def test_a_shared_guard_holds_for_every_tool_that_calls_it(folder):
    tool = "@mcp.tool()\ndef t{}(name: str):\n    need(name)\n    need(name)\n    os.system(name)\n"
    guard = "def need(it):\n" + "    it = it.strip()\n" * 20 + "    assert it.isalnum()\n"
    assert verdicts(folder.write(python("".join(map(tool.format, range(4))) + guard)), "MCP-017") == []


def test_a_waiver_gives_the_points_back(folder):
    folder.write(python_tool("return open(name).read()  # agentguard:allow it is a general file reader"))
    assert (card(folder)["score"], card(folder)["decision"]) == (100, "COMPLIANT")


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("return { content: [{ type: 'text', text: args.name }] };", ["server.js:5"]),
        ("if (typeof args.name !== 'string') throw new Error('no');", []),
        ("const { name } = z.object({ name: z.string() }).parse(args);", []),
    ],
)
def test_a_low_level_server_checks_its_arguments(folder, call, expected):
    assert folder.write(low_level(LISTED_TOOL, call)).places("MCP-016") == expected


def test_a_secret_in_the_server_is_an_auto_fail_and_is_never_printed(folder):
    token = github_token()
    folder.write({**python(f'KEY = "{token}"'), "tests/test_server.py": f'KEY = "{github_token(1)}"'})
    assert folder.places("AF-004") == folder.places("MCP-019") == ["server.py:8"]
    for form in ("text", "markdown", "scorecard", "json"):
        run = folder.agentguard("mcp", ".", "--format", form)
        assert run.code == 1 and token not in run.text
