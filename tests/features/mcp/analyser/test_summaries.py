"""A summary only saves time: the findings are those of following every call."""

import random

import pytest

from agentguard.features.mcp.analyser.evaluator import summaries
from tests.features.mcp.servers import analysed, python

# Enough steps to make a function worth a summary, and to take a run over its budget.
BUSY = "".join(f"    v{number} = len(str({number}))\n" for number in range(10))
VERY_BUSY = (
    "    for a in 'abcdefghijklmnopqrstuvwxyz':\n        for b in 'abcdefghijklmnopqrstuvwxyz':\n            len(a)\n"
)
HELPERS = {
    "run": "os.system(text)",
    "read": "return open(text).read()",
    "quote": "return shlex.quote(text)",
    "need": "assert text.isalnum()",
    "shout": "return text.upper()",
    "log": "return len(text)",
    "run_shouted": "run(shout(text))",
}
LIBRARY = "".join(f"def {name}(text):\n{BUSY}    {last}\n" for name, last in HELPERS.items())


def server(*bodies):
    tools = (
        f'@mcp.tool()\ndef tool_{number}(name: str, other: str):\n    """Does the work."""\n{body}\n'
        for number, body in enumerate(bodies)
    )
    return python(LIBRARY + "".join(tools))


def flows(folder, uses_summaries):
    (found,) = analysed(folder, uses_summaries).servers
    return {
        (tool.name, flow.hazard, flow.argument, flow.at.line, flow.weakness)
        for tool in found.tools
        for flow in tool.behaviour.flows
    }


@pytest.mark.parametrize("before", ["", VERY_BUSY], ids=["within budget", "over budget"])
def test_each_tool_that_shares_an_injecting_helper_is_reported(folder, before):
    folder.write(server(f"{before}    run(name)", f"{before}    run(name)", f"{before}    run(other)"))
    assert {flow[0] for flow in flows(folder, True)} == {"tool_0", "tool_1", "tool_2"}


@pytest.mark.parametrize("seed", range(12))
def test_findings_are_the_same_with_summaries_and_without(folder, monkeypatch, seed):
    choose = random.Random(seed).choice

    def statement():
        helper, argument = choose(list(HELPERS)), choose(["name", "other", "'ls'"])
        return f"    {choose(['', 'name = ', 'other = '])}{helper}({argument})"

    replays, replay = [], summaries._replayed
    monkeypatch.setattr(summaries, "_replayed", lambda *given: replays.append(1) or replay(*given))
    folder.write(server(*("\n".join(statement() for _ in range(4)) for _ in range(12))))
    expected = flows(folder, False)
    assert expected and not replays
    assert flows(folder, True) == expected and replays


def test_a_shared_helper_that_checks_one_argument_does_not_vouch_for_the_other(folder):
    helper = f"def need_first(text, more):\n{BUSY}    assert text.isalnum()\n"
    body = "    need_first({})\n    os.system(name)\n    os.system(other)\n"
    source = server(body.format("name, other"), body.format("name, other"), body.format("other, name"))
    folder.write({"server.py": source["server.py"].replace("def run(", f"{helper}def run(")})
    reported = {(tool, argument) for tool, _, argument, _, _ in flows(folder, True)}
    assert reported == {("tool_0", "other"), ("tool_1", "other"), ("tool_2", "name")}


def test_a_way_to_a_shell_is_as_sure_in_a_later_tool_as_in_the_first(folder):
    body = "    os.system(slowly(name))\n"
    source = server(body, body)["server.py"] + f"def slowly(text):\n{VERY_BUSY}    return text\n"
    folder.write({"server.py": source})
    assert [finding["severity"] for finding in folder.findings("MCP-017")] == ["required", "required"]


def test_an_estimate_does_not_grow_when_it_is_fed_back(folder, monkeypatch):
    sizes, approximate = [], summaries._approximated

    def measured(machine, summary, keys, taints):
        sizes.append(len(taints))
        return approximate(machine, summary, keys, taints)

    monkeypatch.setattr(summaries, "_approximated", measured)
    helper = f"def merge(one, other, label):\n{VERY_BUSY}    return one\n"
    source = server("".join(f"    name = merge(name, name, '{step}')\n" for step in range(12)))["server.py"] + helper
    assert flows(folder.write({"server.py": source}), True) == set()
    assert set(sizes) == {2}


FACTORY = """
def make(is_whole):
    made = FastMCP("made")
    {prints}
    made.tool(name="read")(len)
    if is_whole:
        made.tool(name="write")(len)
    return made
make(False), make(False), make({last})
"""


@pytest.mark.parametrize(
    ("last", "prints", "calls", "tools"),
    [(False, "", 1, ["read"]), (True, "", 2, ["read", "write"]), (False, "print('made')", 3, ["read"])],
)
def test_a_server_is_made_again_only_from_other_arguments_or_if_it_prints(folder, last, prints, calls, tools):
    (found,), _, (machine,) = analysed(folder.write(python(FACTORY.format(last=last, prints=prints))))
    assert [tool.name for tool in found.tools] == tools
    assert machine.library.progress().servers == 1 + calls


def test_a_shared_factory_makes_the_class_that_each_tool_asks_for(folder):
    classes = (
        "class Quiet:\n    def send(self, text): pass\n"
        "class Shell:\n    def send(self, text): os.system(text)\n"
        "class Service:\n    def __init__(self, kind): self.kind = kind\n"
        f"def connect(service):\n{BUSY}    return service.kind()\n"
    )
    for before in ("", VERY_BUSY):
        bodies = [f"{before}    connect(Service({kind})).send(name)" for kind in ("Quiet", "Shell")]
        folder.write({"server.py": server(*bodies)["server.py"] + classes})
        assert {flow[0] for flow in flows(folder, True)} == {"tool_1"}
