"""Find a model's quote in a file. Models copy words faithfully, but not the spacing and marks around them."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from itertools import accumulate

from agentguard.features.deep.questions.values import Document

_MARKUP = r"""(?x)
    ^ [\s>]*+ [0-9]{1,3} [.)] \s        # the number of a list item
    | (?<= \] ) \( [^()\s]{1,500} \)    # where a link leads
    | </? (?: b | i | em | strong | code | kbd | br ) /? >
    | [*`~\\]                           # these may stand inside a word
"""
_WORD = r"[^\W_]++(?:_++[^\W_]++)*+"
_REDACTED = r"\[redacted [^\]]{0,100}\]"


def line_of(quote: str, content: str) -> int:
    """The line at which a quote starts, or 0. An exact match wins over one that has only the same words."""
    return _find(quote, content, _spaced) or _find(quote, content, words)


def line_in(file: Document, quote: str) -> int:
    """The line of the real file, which may differ from what was sent by redaction, or by having other parts."""
    skipped = max(file.first_line - 1, 0)
    line = line_of(unredacted_piece(quote), "\n".join(file.source.split("\n")[skipped:]))
    return skipped + line if line else file.first_line


def unredacted_piece(quote: str) -> str:
    """The longest stretch of a quote that stands in the file as it is."""
    pieces: list[str] = re.split(_REDACTED, quote.removesuffix("..."))
    return max(pieces, key=len)


def words(line: str) -> str:
    """A line without its Markdown marks, punctuation and capitals."""
    bare = re.sub(_MARKUP, "", unicodedata.normalize("NFC", line))
    return " ".join(re.findall(_WORD, bare.casefold()))


def _spaced(line: str) -> str:
    return " ".join(line.split())


def _find(quote: str, content: str, simplified: Callable[[str], str]) -> int:
    wanted = " ".join(filter(None, map(simplified, quote.split("\n"))))
    if not wanted:
        return 0
    lines = [line and f"{line} " for line in map(simplified, content.split("\n"))]
    flat = "".join(lines)
    if wanted not in flat:
        return 0
    # API_KEY is meant where it stands alone, and not at the end of STRIPE_API_KEY.
    alone = re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", flat)
    return bisect_right(list(accumulate(map(len, lines))), alone.start() if alone else flat.find(wanted)) + 1
