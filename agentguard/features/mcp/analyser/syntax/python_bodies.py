"""Parse a file again without its functions' bodies, since an analysis reaches few of them."""

import ast
from collections.abc import Iterator, Sequence

from agentguard.features.mcp.analyser.syntax.ir import Bodies
from agentguard.features.mcp.analyser.syntax.python_syntax import parse
from agentguard.parse.text import Text, indentation


def bodies_in(text: Text) -> Bodies:
    """Those of the outermost functions and methods that have their lines to themselves."""
    if "\r" in text.content:
        return {}  # Python ends a line there too, and so numbers them otherwise
    bodies = {}
    for function in _functions(parse(text.content).body):
        has_docstring = ast.get_docstring(function, clean=False) is not None
        statements = function.body[1:] if has_docstring else function.body
        if statements and function.end_lineno and _stands_alone(text, statements[0], function.end_lineno):
            bodies[function.end_lineno] = statements[0].lineno
    return bodies


def without_bodies(text: Text, bodies: Bodies) -> ast.Module:
    """Each gives way to a `pass` on its last line, so that every definition keeps its lines."""
    if not bodies:
        return parse(text.content)
    lines = list(text.lines)
    for last, first in bodies.items():
        lines[first - 1 : last] = [*[""] * (last - first), indentation(lines[first - 1]) + "pass"]
    return parse("\n".join(lines) + "\n")


def whole_body(text: Text, bodies: Bodies, function: ast.FunctionDef | ast.AsyncFunctionDef) -> Sequence[ast.stmt]:
    """The statements of a function that `without_bodies` gave."""
    *kept, stand_in = function.body
    if stand_in.lineno not in bodies:
        return function.body
    first, last = bodies[stand_in.lineno], stand_in.lineno
    (block,) = parse("\n".join([*[""] * (first - 2), "if True:", *text.lines[first - 1 : last], ""])).body
    assert isinstance(block, ast.If)
    return [*kept, *block.body]


def _functions(statements: Sequence[ast.stmt]) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    for node in statements:
        if isinstance(node, ast.ClassDef):
            yield from _functions(node.body)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield node


def _stands_alone(text: Text, first: ast.stmt, last_line: int) -> bool:
    is_joined = any(text.lines[line - 1].endswith("\\") for line in (first.lineno - 1, last_line))
    starts_its_line = first.col_offset == len(indentation(text.lines[first.lineno - 1]))
    return starts_its_line and not is_joined and not getattr(first, "decorator_list", ())
