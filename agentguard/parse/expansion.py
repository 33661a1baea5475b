"""The paths that a shell makes of a word: braces first, then globs."""

import glob
import itertools
import os
import re
from collections.abc import Iterable, Iterator

from agentguard.parse.shell import Part, Quoting

_MOST = 2000  # results of one word; real commands stay far below
_INNERMOST_BRACES = re.compile(r"\{ (?P<choices> [^{},]* , [^{}]* ) \}", re.VERBOSE)
# Quoted characters stand in the private use area while the others are expanded.
_SPECIAL = "{},*?[]~"
_HIDE = {ord(character): 0xF0000 + ord(character) for character in _SPECIAL}
_SHOW = {hidden: shown for shown, hidden in _HIDE.items()}
_SHOW_IN_GLOB = {hidden: glob.escape(chr(shown)) for hidden, shown in _SHOW.items()}


def expand(parts: Iterable[Part], folder: str) -> list[str]:
    """The words, as typed in `folder`. As in a shell, a glob that matches nothing stays as it is."""
    text = "".join(part.text if part.quoting is Quoting.NONE else part.text.translate(_HIDE) for part in parts)
    words = []
    for choice in itertools.islice(_brace_choices(text.replace("\0", "")), _MOST):
        pattern = os.path.expanduser(choice)
        words += _matches(pattern, folder) or [pattern.translate(_SHOW)]
    return words


def _brace_choices(text: str) -> Iterator[str]:
    pending = [text]
    for _ in range(_MOST):
        if not pending:
            return
        word = pending.pop()
        if braces := _INNERMOST_BRACES.search(word):
            before, after = word[: braces.start()], word[braces.end() :]
            pending += [before + choice + after for choice in reversed(braces["choices"].split(",")[:_MOST])]
        else:
            yield word


def _matches(pattern: str, folder: str) -> list[str]:
    if not glob.has_magic(pattern):
        return []
    return sorted(itertools.islice(glob.iglob(pattern.translate(_SHOW_IN_GLOB), root_dir=folder), _MOST))
