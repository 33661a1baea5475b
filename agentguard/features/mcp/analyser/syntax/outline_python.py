"""The outline of a Python file."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise

from agentguard.features.mcp.analyser import vocabulary
from agentguard.features.mcp.analyser.syntax.outline import CLASS, FUNCTION, VARIABLE, Definition, Import, Outline
from agentguard.features.mcp.analyser.syntax.python_syntax import parse
from agentguard.parse.text import Text

_COMMENT_OR_STRING = r"""(?xs)
    \# [^\n]*
  | "{3} (?: [^"\\]++ | \\. | "(?!"") )*+ "{3}  |  " (?: [^"\\\n]++ | \\. )*+ "
  | '{3} (?: [^'\\]++ | \\. | '(?!'') )*+ '{3}  |  ' (?: [^'\\\n]++ | \\. )*+ '
"""
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_PLAIN_BUILTINS = ("dict", "float", "frozenset", "int", "len", "list", "object", "set", "sorted", "str", "tuple")


def outline(text: Text) -> Outline:
    statements = parse(text.content).body
    alone = _alone(statements)
    filler = {number for number, line in enumerate(text.lines, 1) if line.lstrip()[:1] in ("", "#")}
    for token in re.finditer(_COMMENT_OR_STRING, text.content):
        if "\n" in token[0]:
            first = text.position(token.start())[0]
            filler.difference_update(range(first, first + token[0].count("\n") + 1))
    if statements and isinstance(statements[0], ast.Expr) and isinstance(statements[0].value, ast.Constant):
        filler.update(line for node in alone if node is statements[0] for line in _lines(node))
    imports = [_import(node) for node in alone if isinstance(node, (ast.Import, ast.ImportFrom))]
    standard = {name for one in imports if one.module in sys.stdlib_module_names for name in one.bindings}
    definitions = [*_definitions(statements), *_variables(alone, {*standard, *_PLAIN_BUILTINS})]
    return Outline(definitions, imports, frozenset(filler))


def _alone(statements: Sequence[ast.stmt]) -> list[ast.stmt]:
    """A line that several statements share belongs to none of them, so a change to it counts as the module's."""
    shared = {later.lineno for earlier, later in pairwise(statements) if earlier.end_lineno == later.lineno}
    return [node for node in statements if node.lineno not in shared and node.end_lineno not in shared]


def _lines(node: ast.stmt) -> range:
    decorators = getattr(node, "decorator_list", ())
    return range(decorators[0].lineno if decorators else node.lineno, (node.end_lineno or node.lineno) + 1)


def _definitions(statements: Sequence[ast.stmt]) -> Iterator[Definition]:
    for node in statements:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            decorators = _decorators(node)
            yield Definition(
                FUNCTION,
                node.name,
                _lines(node),
                _body(node),
                inner=[*_definitions(node.body)],
                decorators=decorators,
                declares=any(vocabulary.may_declare(f"{decorator}(") for decorator in decorators),
            )
        elif isinstance(node, ast.ClassDef):
            yield Definition(
                CLASS, node.name, _lines(node), inner=[*_definitions(node.body)], decorators=_decorators(node)
            )
        else:
            yield from _definitions([inner for block in _BLOCKS for inner in getattr(node, block, ())])


def _decorators(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[str]:
    return [ast.unparse(getattr(decorator, "func", decorator)) for decorator in node.decorator_list]


def _body(function: ast.FunctionDef | ast.AsyncFunctionDef) -> range:
    """After the docstring, and after any line that it shares with the signature."""
    first, end = function.body[0], _lines(function).stop
    if ast.get_docstring(function, clean=False) is not None:
        return range(_lines(first).stop, end)
    signature = [function.returns, *ast.walk(function.args)]
    last_of_signature = max(function.lineno, *(getattr(node, "end_lineno", 0) for node in signature))
    return range(max(_lines(first).start, last_of_signature + 1), end)


def _variables(statements: Sequence[ast.stmt], plain_callees: set[str]) -> Iterator[Definition]:
    """Those whose value runs none of the repository's code."""
    for node in statements:
        if not isinstance(node, (ast.Assign, ast.AnnAssign)):
            continue
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        callees = (ast.unparse(call.func) for call in ast.walk(node) if isinstance(call, ast.Call))
        is_plain = all(re.split(r"\W", callee)[0] in plain_callees for callee in callees)
        if is_plain and len(targets) == 1 and isinstance(targets[0], ast.Name):
            yield Definition(VARIABLE, targets[0].id, _lines(node))


def _import(node: ast.Import | ast.ImportFrom) -> Import:
    if isinstance(node, ast.ImportFrom):
        bindings = {alias.asname or alias.name: alias.name for alias in node.names}
        module = "." * node.level + (node.module or "")
        prefix = f"{module}." if node.module else module
        runs = [module if alias.name == "*" else prefix + alias.name for alias in node.names]
        return Import(_lines(node), module, bindings, runs)
    bindings = {alias.asname or alias.name.partition(".")[0]: alias.name for alias in node.names}
    modules = [alias.name for alias in node.names]
    return Import(_lines(node), ",".join(modules), bindings, modules)
