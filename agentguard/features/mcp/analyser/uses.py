"""What a piece of an analysis has used, and so what an edit must change to make it stale.

A use is of something in a file: the first line of a function that was called, or the name of a variable or a class.
"""

from collections.abc import Mapping, Set
from typing import TypeAlias

Use: TypeAlias = int | str
Uses: TypeAlias = Mapping[str, Set[Use]]  # by path

START = "<start>"  # a module's top level
EXPORT = "exports."  # before a name that a script offers
ALL_EXPORTS, ALL_IMPORTS = "module", "*"
ANY_CLASS = ""  # in place of a path, for the name of a member


def overlap(one: Uses, other: Uses) -> bool:
    return any(not uses.isdisjoint(other[path]) for path, uses in one.items() if path in other)


def joined(one: Uses, other: Uses) -> Uses:
    return {**one, **{path: frozenset(uses).union(one.get(path, ())) for path, uses in other.items()}}
