"""Set Python up for the evaluator, which recurses deeply and keeps nearly all that it makes."""

import gc
import sys
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

_DEEPEST_STACK = 6000  # each call that is followed takes some twenty frames
_RESERVED_SLOTS = 150_000


def with_room(work: Callable[[], Result]) -> Result:
    limit, collects = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _DEEPEST_STACK))
    gc.disable()  # it would only keep walking live values
    try:
        return _in_one_stack_chunk(work)
    finally:
        sys.setrecursionlimit(limit)
        if collects:
            gc.freeze()  # or its first pass would walk them all
            gc.enable()


def _in_one_stack_chunk(work: Callable[[], Result]) -> Result:
    return work()


# CPython maps and unmaps 16 KB of stack each time that calls cross a chunk's edge, which took a fifth of an analysis.
# One oversized frame gets a large chunk, and the frames above it fit in the rest.
_in_one_stack_chunk.__code__ = _in_one_stack_chunk.__code__.replace(co_stacksize=_RESERVED_SLOTS)
