"""A file that is parsed without its functions' bodies must come to the same tree."""

import ast

import pytest

from agentguard.features.mcp.analyser.syntax import python_bodies
from agentguard.parse.text import Text

LEFT_OUT = {
    "a function": "def work(name):\n    first()\n\n    # a note\n    return second(\n        name)\nafter = 1\n",
    "a docstring": 'async def work():\n    """Does\n    the work."""\n    await first()\n',
    "a method, with tabs": "class Outer:\n\tclass Inner:\n\t\tdef work(self):\n\t\t\treturn 1",
    "a string at the margin": 'def work():\n    return """\ndef other():\n"""\n',
    "an inner function": "def work():\n    first()\n    def inner():\n        return 1\n",
    "other scripts": "def work():\n    имя = 'é'; return имя\n",
}
KEPT = {
    "only a docstring": 'def work():\n    "Does the work."\n',
    "one line": "def work(): return (\n    1)\n",
    "beside the docstring": 'def work():\n    "Does the work."; first()\n    second()\n',
    "a joined line": "def work(): \\\n    return 1\n",
    "a decorator": "def work():\n    @first\n    def inner():\n        return 1\n",
    "a lone carriage return": "first = 1\rdef work():\n    return 1\n",
}


def work_in(tree):
    return next(node for node in ast.walk(tree) if getattr(node, "name", "") == "work")


def dumped(statements):
    return [ast.dump(statement, include_attributes=True) for statement in statements]


@pytest.mark.parametrize(("name", "source"), (LEFT_OUT | KEPT).items(), ids=LEFT_OUT | KEPT)
def test_a_body_that_is_parsed_later_has_the_same_statements_on_the_same_lines(name, source):
    text = Text("server.py", source.encode())
    bodies = python_bodies.bodies_in(text)
    whole, short = work_in(ast.parse(source)), work_in(python_bodies.without_bodies(text, bodies))
    assert isinstance(short.body[-1], ast.Pass) == (name in LEFT_OUT)
    assert (short.lineno, short.end_lineno) == (whole.lineno, whole.end_lineno)
    assert dumped(python_bodies.whole_body(text, bodies, short)) == dumped(whole.body)
