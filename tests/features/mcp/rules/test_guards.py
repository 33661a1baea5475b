"""The ways in which people check an argument before they run it. Each has a twin that checks nothing."""

import pytest

from tests.features.mcp.servers import BLOCKS, WARNS, python, python_tool, script_tool, verdicts

RUN = '\nos.system(f"ls {name}")'
EXEC = "\nexecSync(`ls ${name}`);"
PYTHON_HELPERS = """
import boxes, datetime, json, threading
TABLE = {"home": "~"}
LOADED = json.load(open("table.json"))
def find(name):
    for box in boxes.all():
        if box.name == name:
            return box
    return None
def check(name):
    if name in TABLE:
        return {"valid": True}
    return {"valid": False}
def start(command):
    return subprocess.run(["ls", *command]) if isinstance(command, list) else os.system(str(command))
"""
SCRIPT_HELPERS = """
import assert from "node:assert"; import boxes from "boxes"; import util from "node:util";
const TABLE = { home: "~" }, KNOWN = ["a", "b"];
const start = (command) => (Array.isArray(command) ? spawn("ls", command) : execSync(`${command}`));
"""


def twins(**named):
    """In each text, `<<a|b>>` is the safe form and then the unsafe one."""
    return pytest.mark.parametrize("text", named.values(), ids=named.keys())


def forms(text):
    head, _, rest = text.partition("<<")
    choice, _, tail = rest.partition(">>")
    return [head + form + tail for form in choice.split("|", 1)]


@twins(
    flag="ok = False\nfor it in TABLE:\n    if it == name:\n        ok = True\nif <<not |>>ok:\n    return ''" + RUN,
    found="it = None\nfor box in boxes.all():\n    if box.name == name:\n        it = box\n"
    "if it is <<|not >>None:\n    return ''" + RUN,
    finder="if <<not |>>find(name):\n    return ''" + RUN,
    flag_in_a_result="if <<not |>>check(name)['valid']:\n    return ''" + RUN,
    loop_with_else="for it in TABLE:\n    if it == name:\n        break\nelse:\n    <<return ''|pass>>" + RUN,
    kept_by_a_filter="os.system(' '.join(it for it in names if it <<|not >>in TABLE))",
    none_refused="if len([it for it in names if it not in TABLE]) <<> 0|== 0>>:\n    return ''\nos.system(names[0])",
    letters_only="os.system(''.join(<<filter(str.isalnum|map(str.lower>>, name)))",
    subset="if not set(<<name|kind>>) <= set('abc'):\n    return ''" + RUN,
    difference="if set(<<name|kind>>) - set('abc'):\n    return ''" + RUN,
    looked_up="if TABLE.get(<<name|kind>>) is None:\n    return ''" + RUN,
    two_tests="if name == 'root' <<or re.search('[^a-z]', name)|>>:\n    return ''" + RUN,
    a_later_test="if name.isdigit():\n    return ''\n<<elif re.search('[^a-z]', name):\n    return ''|>>" + RUN,
    loaded_table="if <<not |>>LOADED.get(name):\n    return ''" + RUN,
    default="os.system(TABLE.get(name, <<'ls'|name>>))",
    failed_test="if <<|not >>name.isdigit():\n    os.system(name)",
    failed_pattern="if <<|not >>re.fullmatch('[a-z]+', name):\n    os.system(name)",
    quoted_if_given="if <<name|kind>>:\n    name = shlex.quote(name)" + RUN,
    quoted_unless_none="if <<name|kind>> is not None:\n    name = shlex.quote(name)" + RUN,
    each_character_removed="for it in <<'`$&;\\x7c'|' '>>:\n    name = name.replace(it, '')" + RUN,
    date="datetime.date.fromisoformat(<<name|kind>>)" + RUN,
    number_format="os.system(f'sleep {name:<<d|10>>}')",
    representation="eval(f'len({name<<!r|>>})')",
    percent_number="os.system('sleep %s 100%% %<<d|s>>' % ('-v', name))",
    percent_key="os.system('ls %(<<flag|path>>)s' % {'flag': '-l', 'path': name})",
    percent_representation="eval('len(%<<r|s>>)' % name)",
    braces_number="os.system('sleep {} {<<:d|>>}'.format('-v', name))",
    braces_position="os.system('ls {<<0|1>>}'.format('-l', name))",
    braces_member="os.system('ls {it[<<flag|path>>]}'.format(it={'flag': '-l', 'path': name}))",
    braces_map="os.system('ls {<<flag|path>>}'.format_map({'flag': '-l', 'path': name}))",
    braces_representation="eval('{{len({path<<!r|>>})}}'.format(path=name))",
    unknown_template="os.system(LOADED['ls'].format(<<'-l'|name>>))",
    short_circuit="<<name|kind>> in TABLE and os.system(name)",
    chosen_by_and="os.system(<<name|kind>> in TABLE and name or 'ls')",
    quoted_if_a_string="os.system(shlex.quote(name) if isinstance(<<name|kind>>, str) else str(name))",
    quoted_in_place="words = ['ls', name]\nwords[1] = <<shlex.quote|str>>(words[1])\nos.system(' '.join(words))",
    braces_width="os.system('ls {:{}} {}'.format('-l', 3, <<'.'|name>>))",
    attribute="if not hasattr(json, <<name|kind>>):\n    return ''\neval(f'json.{name}')",
    hex_digits="bytes.fromhex(<<name|kind>>)" + RUN,
    title_case="os.system(<<'ls'|name>>.title())",
    split_by_a_pattern="os.system(re.split(',', <<'ls'|name>>)[0])",
    list_or_line="start(<<['ls', name]|name>>)",
    named_program="if not <<name|kind>>.startswith('git '):\n    return ''\nsubprocess.run(shlex.split(name))",
    wrapper="subprocess.run(['sudo', <<'grep'|'bash'>>, '-c', name])",
    users_shell="subprocess.run([os.getenv('PROGRAM', <<'grep'|'/bin/sh'>>), '-c', name])",
    scripts_own_flag="subprocess.run(['bash', <<'run.sh'|'-e'>>, '-c', name])",
    thread="threading.Thread(target=os.system, args=(<<'ls'|name>>,)).start()",
)
def test_in_python(folder, text):
    parameters = "name: str, kind: str, names: list[str]"
    found = [verdicts(folder.write(python_tool(form, parameters, PYTHON_HELPERS)), "MCP-017") for form in forms(text)]
    assert found == [[], BLOCKS]


@twins(
    flag="let ok = false;\nfor (const it of KNOWN) if (it === name) ok = true;\nif (<<!|>>ok) return;" + EXEC,
    found="if (!boxes.find((box) => box.name === <<name|'a'>>)) return;" + EXEC,
    none_refused="if ([name].filter((it) => !KNOWN.includes(it)).length <<> 0|=== 0>>) return;" + EXEC,
    first_refused="if (<<|!>>[name].find((it) => !KNOWN.includes(it))) return;" + EXEC,
    asserted="<<assert|boxes.log>>(KNOWN.includes(name));" + EXEC,
    default="execSync(TABLE[name] ?? <<'ls'|name>>);",
    failed_pattern="if (/^[0-9]+$/.test(name)) execSync(name); else execSync(<<'ls'|name>>);",
    quoted_by_splitting="""execSync("ls '" + name.split("'").join(<<"'\\\\''"|"">>) + "'");""",
    short_circuit="<<|!>>KNOWN.includes(name) && execSync(name);",
    own_key="if (!Object.prototype.hasOwnProperty.call(TABLE, <<name|'a'>>)) return;" + EXEC,
    no_string="execSync(typeof name <<===|!==>> 'string' ? 'ls' : String(name));",
    other_fields="const { <<label|flag>>, ...rest } = { label: name, flag: '-l' };\nexecSync(Object.values(rest)[0]);",
    other_items="const [<<first, |>>...rest] = [name, '-l'];\nexecSync(rest.join(' '));",
    decoded="execSync(<<btoa|atob>>(name));",
    list_or_line="start(<<[name]|name>>);",
    first_word="const words = [<<'git', |>>...name.split(' ')];\nspawn(words[0], words.slice(1));",
    shifted_word="const words = [<<'git', |>>name];\nspawn(words.shift(), words);",
    shifted_line="const lines = ['pwd', <<'ls'|name>>];\nwhile (lines.length) execSync(lines.shift());",
    users_shell="spawn(process.env.PROGRAM ?? <<'grep'|'/bin/sh'>>, ['-c', name]);",
    formatted="execSync(util.format('ls %s', <<1|name>>));",
    formatted_as_a_number="execSync(util.format('ls %<<d|s>>', name));",
    appended="execSync(util.format('ls %d', 1, <<2|name>>));",
    async_function="const Async = Object.getPrototypeOf(async () => {}).constructor;\nnew Async(<<'1'|name>>);",
)
def test_in_typescript(folder, text):
    found = [verdicts(folder.write(script_tool(form, helpers=SCRIPT_HELPERS)), "MCP-017") for form in forms(text)]
    assert found == [[], BLOCKS]


@pytest.mark.parametrize(
    ("choice", "test", "expected"),
    [
        ("const app = it.isNew ? { id: 'a' } : { id: name };", "it.isNew && app", WARNS),
        ("const app = it.isNew ? { id: 'a' } : { id: name };", "!it.isNew", BLOCKS),
        ("const app = it.isNew ? { id: 'a' } : { id: name };", "it.isOld", BLOCKS),
        ("let app = { id: name }; if (it.isNew) app = { id: name + '2' };", "!it.isNew", BLOCKS),
    ],
)
def test_a_way_that_needs_a_condition_to_be_both_true_and_false_only_warns(folder, choice, test, expected):
    files = script_tool(f"{choice}\nif ({test}) execSync(app.id);", helpers='import it from "settings";')
    assert verdicts(folder.write(files), "MCP-017") == expected


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("""if (name.includes("'")) return;""", WARNS),
        ("""name = name.replace(/'/g, "");""", WARNS),
        ("""name = name.replace(/'/g, "\\\\'");""", BLOCKS),
        ("""if (name.includes('"')) return;""", BLOCKS),
    ],
)
def test_a_check_that_keeps_an_argument_between_single_quotes_only_warns(folder, check, expected):
    assert verdicts(folder.write(script_tool(check + "\nexecSync(`ls '${name}'`);")), "MCP-017") == expected


@pytest.mark.parametrize(
    "body",
    [
        "if (typeof name === 'string' && !name.trim()) return;\nexecSync(name);",
        "if (typeof name !== 'string' || name.length < 99) execSync(name);",
        "((it) => { if (typeof it === 'string') return it; return String(it); })(name);\nexecSync(name);",
        "const shown = typeof name === 'string' ? name : '';\nexecSync(name);",
        "const words = [name, ''];\nwords[1] = name.length;\nexecSync(words.join(' '));",
    ],
)
def test_a_look_at_an_arguments_type_or_length_does_not_vouch_for_it(folder, body):
    assert verdicts(folder.write(script_tool(body)), "MCP-017") == BLOCKS


@pytest.mark.parametrize(("taken", "expected"), [("label", []), ("count", BLOCKS)])
def test_the_rest_of_a_record_lacks_the_fields_that_were_taken_out(folder, taken, expected):
    body = f"const {{ {taken}, ...rest }} = name;\nexecSync(Object.values(rest).join(' '));"
    files = script_tool(body, "z.object({ label: z.string(), count: z.number() })")
    assert verdicts(folder.write(files), "MCP-017") == expected


@pytest.mark.parametrize(("part", "expected"), [("..", []), (".", WARNS)])
def test_a_path_whose_parts_are_searched(folder, part, expected):
    body = f"if (name.split('/').some((it) => it === '{part}')) return;\nawait fs.readFile(name);"
    assert verdicts(folder.write(script_tool(body)), "MCP-018") == expected


@pytest.mark.parametrize("answer", ["name in ('a', 'b')", "{'valid': name in ('a', 'b')}"])
def test_a_shared_test_vouches_for_the_argument_that_each_tool_gives_it(folder, answer):
    field = "['valid']" if "valid" in answer else ""
    helper = f"def check(name):\n    for _ in 'abcdefghijklmnop':\n        os.getcwd()\n    return {answer}\n"
    tool = "@mcp.tool()\ndef {0}({0}: str, name: str):\n    if check({0}){1}:\n        os.system({2})\n"
    tools = [tool.format("name_1", field, "name_1"), tool.format("other", field, "other")]
    assert verdicts(folder.write(python(helper + "".join(tools))), "MCP-017") == []
    tools.append(tool.format("third", field, "name"))
    assert verdicts(folder.write(python(helper + "".join(tools))), "MCP-017") == BLOCKS
