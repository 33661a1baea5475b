"""What a feature declares, as `FEATURE` in its `__init__.py`. Every commit imports these, so they stay light."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from agentguard.engine.project import Scope


class Prefix(NamedTuple):
    """The letters that start a group of rule codes. One feature declares a prefix, and any may borrow it."""

    letters: str
    subject: str
    rank: int  # reports and the manual list prefixes from the lowest rank up


class Reads(NamedTuple):
    """What a module of rules reads. Each pattern is the ending of a path, in which one `*` stands for any text.

    With no patterns, the module runs only when a change affects every rule, as one to a manifest or .gitignore does.
    """

    content: tuple[str, ...] = ()
    presence: tuple[str, ...] = ()  # only whether they exist, and their mode; `*` if a file can name any path
    anything_beside: tuple[str, ...] = ()  # whole paths: a repository that has one may have any other file read
    executables: bool = False  # the content of every executable file
    when: Callable[[Scope], bool] | None = None  # a quick look at the changed files, where their names cannot tell


class Feature(NamedTuple):
    """`reads` is keyed by the name of a module in the feature's rules/ folder. One not listed runs in every commit."""

    prefixes: tuple[Prefix, ...] = ()
    reads: Mapping[str, Reads] = MappingProxyType({})
    is_ai: bool = False  # a commit loads its rules only when AI checks are asked for
    borrows: tuple[str, ...] = ()  # the prefixes of other features under which it has rules
