"""Where in a program's start-up something happens, so that two events can be told to lie on one path or not."""

from __future__ import annotations

from collections.abc import Iterator

from agentguard.features.mcp.analyser.syntax import ir

# A test with one of these in it decides how the program runs, or whether it may print.
_MODE_WORDS = (
    *("transport", "stdio", "http", "sse", "port", "mode", "mcp", "tty", "interactive", "main", "__name__", "meta"),
    *("arg", "opt", "flag", "command", "help", "version"),
    *("verbose", "debug", "quiet", "silent", "log", "level", "enable"),
)


class Branch:
    """One side of an undecided fork, inside `parent`. A module's top level has no parent."""

    __slots__ = ("fork", "has_left", "is_aside", "module", "parent", "test")

    def __init__(
        self, parent: Branch | None, module: str = "", fork: object = None, test: ir.Node | None = None
    ) -> None:
        self.parent = parent
        self.module: str = parent.module if parent else module  # whose start this is a part of
        self.fork = fork  # the same for all of its sides
        self.test = test
        self.has_left = False  # it ended in a return, a throw or an exit
        self.is_aside = False  # an ordinary start may well not take it: an error handler, a callback

    def aside(self) -> Branch:
        inner = Branch(self)
        inner.is_aside = True
        return inner

    def chain(self) -> Iterator[Branch]:
        branch: Branch | None = self
        while branch:
            yield branch
            branch = branch.parent


def goes_with(event: Branch, anchor: Branch, is_later: bool) -> bool:
    """Whether an ordinary start that gets to `anchor` also gets to `event`."""
    around_event, around_anchor = set(event.chain()), set(anchor.chain())
    only_anchor = around_anchor - around_event
    if is_later and any(branch.has_left for branch in only_anchor):
        return False
    decided = {id(branch.fork) for branch in only_anchor if branch.fork}
    return not any(
        branch.has_left or branch.is_aside or id(branch.fork) in decided or _chooses_a_mode(branch.test)
        for branch in around_event - around_anchor
    )


def _chooses_a_mode(test: object) -> bool:
    """Looks at every name and string in a test. Its nodes are tuples."""
    if isinstance(test, str):
        return any(word in test.lower() for word in _MODE_WORDS)
    return isinstance(test, (tuple, list)) and any(map(_chooses_a_mode, test))
