"""The package that a command fetches and runs, if it does not say which version."""

import re
from collections import deque

from agentguard.parse import shell
from agentguard.parse.options import Syntax, leading

_NODE_RUNNERS = (("npx",), ("bunx",), ("pnpx",), ("pnpm", "dlx"), ("yarn", "dlx"), ("npm", "exec"), ("bun", "x"))
_PYTHON_RUNNERS = (("uvx",), ("uv", "tool", "run"), ("pipx", "run"))
_SYNTAX = Syntax("p", "package from spec with python index index-url registry directory env-file")
_EXACT_VERSION = r"(?:@|==)v?\d+(?:\.\d+){2,}[\w.+-]*$|==\d[\w.]*$|[@#][0-9a-f]{40}\b|@v\d[\w.]*$"


def unpinned_package(command: str) -> str:
    words = next((step.words for step in shell.commands(shell.parse(command))), [])
    names = [re.sub(r".*[/\\]|\.(?:cmd|exe)$", "", word) for word in words[:5]]
    start = 2 if [name.lower() for name in names[:2]] == ["cmd", "c"] else 0  # `cmd /c npx`, as Windows needs
    for runner in (*_NODE_RUNNERS, *_PYTHON_RUNNERS):
        if tuple(names[start : start + len(runner)]) == runner:
            package = _package(deque[str](words[start + len(runner) :]), is_node=runner in _NODE_RUNNERS)
            is_local = package.startswith((".", "/", "~", "$", "file:"))
            return "" if is_local or re.search(_EXACT_VERSION, package) else package
    return ""


def _package(words: deque[str], is_node: bool) -> str:
    options = leading(words, _SYNTAX)
    if any(option.name in ("--no-install", "--no", "--offline") for option in options):
        return ""
    naming = ("-p", "--package") if is_node else ("--from", "--spec")
    return next((option.value for option in options if option.name in naming), words[0] if words else "")
