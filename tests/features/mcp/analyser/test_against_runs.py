"""Random tools are analysed, and also run with a stand-in for the shell. The run says which are open to injection."""

import random
import re
import shlex
from contextlib import suppress
from itertools import product
from textwrap import indent
from types import SimpleNamespace

import pytest

from tests.features.mcp.servers import python

HELPERS = """
KNOWN = ("a", "b")
ROWS = [{"id": "a"}, {"id": "b"}]
def find(name):
    for row in ROWS:
        if row["id"] == name:
            return row
def check(name):
    if name.isalnum():
        return {"valid": True}
    return {"valid": False}
"""
TESTS = [
    "{0} in KNOWN",
    "{0} == 'a'",
    "{0}.isalnum()",
    "re.fullmatch('[a-z]+', {0})",
    "not re.search('[^a-z]', {0})",
    "all(letter.isalpha() for letter in {0})",
    "any({0} == it for it in KNOWN)",
    "[it for it in KNOWN if it == {0}]",
    "find({0}) is not None",
    "check({0})['valid']",
    "len({0}) < 50",
    "{0} != 'root'",
]
STEPS = [
    "if not ({}):\n    raise ValueError",
    "if not ({}):\n    name = shlex.quote(name)",
    "if not ({}):\n    name = 'a'",
    "ok = False\nif {}:\n    ok = True\nif not ok:\n    return",
    "ok = {}\nif not ok:\n    return",
    "assert {}",
]
RUN = "os.system('ls ' + name)"


def tool(number, chance):
    def condition():
        tests = [chance.choice(TESTS).format(chance.choice(["name", "other"])) for _ in range(chance.randint(1, 2))]
        return " and ".join(tests)

    steps = [chance.choice(STEPS).format(condition()) for _ in range(chance.randint(1, 2))]
    last = chance.choice([RUN, f"if {condition()}:\n    {RUN}"])
    return f"def tool_{number}(name: str, other: str):\n" + indent("\n".join([*steps, last]), "    ") + "\n"


def is_open(source, name):
    lines = []
    names = {"os": SimpleNamespace(system=lines.append), "re": re, "shlex": shlex}
    exec(HELPERS + source, names)
    for arguments in product(["a;b", "a;b" * 20], ["a", "z", "root", ";", "z" * 60]):
        with suppress(ValueError, AssertionError):
            names[name](*arguments)
    return any(";" in line and "'" not in line for line in lines)


@pytest.mark.parametrize("seed", range(4))
def test_a_tool_is_blocked_only_if_a_run_shows_an_injection(folder, seed):
    chance = random.Random(seed)
    tools = {f"tool_{number}": tool(number, chance) for number in range(50)}
    folder.write(python(HELPERS + "".join(f"@mcp.tool()\n{source}" for source in tools.values())))
    blocked = {finding["message"].split()[1] for finding in folder.findings("MCP-017")}
    injected = {name for name, source in tools.items() if is_open(source, name)}
    assert [tools[name] for name in blocked - injected] == []
    assert len(blocked) > len(injected) / 2  # doubt ends in silence, so some are missed
