"""Markdown as lines that know whether they are text, a heading, fenced code or a comment."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from agentguard.parse.markdown import TEXT, kinds

HEADING, FRONTMATTER = "heading", "frontmatter"
BULLET = r"([ \t]*+)(?:[-*+]|\d{1,9}[.)])(?:[ \t]++|$)"
# People leave out the space before a number or a Chinese character, and mean a heading.
_HEADING = r" {0,3}(#{1,6})(?:[ \t]|$|(?=\d\.|[^\0-\x7f]))"


class Line(NamedTuple):
    number: int
    text: str  # of a heading, only its words
    kind: str = TEXT
    level: int = 0  # of a heading


def outline(lines: Sequence[str]) -> list[Line]:
    """Every line but the underline of a heading."""
    found: list[Line] = []
    for line in _classified(lines):
        start = line.text[:4] if line.kind == TEXT else ""
        if "#" in start and (marks := re.match(_HEADING, line.text)):
            found.append(Line(line.number, line.text[marks.end() :].strip().rstrip("# "), HEADING, len(marks[1])))
        elif start[:3] in ("===", "---") and not line.text.rstrip().strip(start[0]) and _ends_with_title(found):
            found[-1] = found[-1]._replace(kind=HEADING, level=1 if start[0] == "=" else 2)
        else:
            found.append(line)
    return found


def _ends_with_title(found: Sequence[Line]) -> bool:
    """One line that stands alone. Under a sentence or a list, people mean `---` as a rule across the page."""
    if not found or found[-1].kind != TEXT or not re.match(r"\w|\*\*", found[-1].text):
        return False
    alone = len(found) == 1 or not found[-2].text.strip()
    return alone and not found[-1].text.rstrip().endswith((".", "。"))


def _classified(lines: Sequence[str]) -> Iterator[Line]:
    frontmatter = _frontmatter_length(lines)
    return map(Line, count(1), lines, [FRONTMATTER] * frontmatter + kinds(lines[frontmatter:]))


def _frontmatter_length(lines: Sequence[str]) -> int:
    if not lines or lines[0].rstrip() != "---":
        return 0
    return next((number for number, text in enumerate(lines, 1) if number > 1 and text.rstrip() in ("---", "...")), 0)
