"""Docstrings that users read: the texts of rules, and the help of commands."""

import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType


def docstring(owner: ModuleType | Callable[..., object]) -> str:
    """Of a module or a top-level function. PYTHONOPTIMIZE=2 strips them, so then they are read from the source."""
    if sys.flags.optimize < 2:
        return owner.__doc__ or ""
    if isinstance(owner, ModuleType):
        return _in_source(owner.__name__).get("", "")
    return _in_source(owner.__module__).get(owner.__name__, "")


@cache
def _in_source(module: str) -> dict[str, str]:
    """Each function's docstring by its name, and the module's own under the empty name."""
    import ast

    with open(str(sys.modules[module].__file__), "rb") as file:
        # From 3.15, ast.parse would strip them too.
        tree = compile(file.read(), module, "exec", ast.PyCF_ONLY_AST, optimize=0)
    assert isinstance(tree, ast.Module)
    functions = {node.name: ast.get_docstring(node) or "" for node in tree.body if isinstance(node, ast.FunctionDef)}
    return {"": ast.get_docstring(tree) or "", **functions}
