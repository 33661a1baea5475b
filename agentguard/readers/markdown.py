"""Tell what a Markdown file says from what it only shows."""

import re
from collections.abc import Sequence

_FENCE = r"[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?!.*`)|~{3,}+)(.*)"
_SPAN_OR_COMMENT = r"``[^\n]{1,500}?``|`[^`\n]*+(?:\n[^`\n]++)?`|<!--(?s:.*?)(?:-->|\Z)"


def fenced(lines: Sequence[str]) -> set[int]:
    """The numbers of the lines in fenced code, fences included."""
    # Authors put a ```bash block inside a ```markdown one and mean it to nest, although CommonMark does not.
    inside, all_closed = _fenced(lines, nesting=True)
    return inside if all_closed else _fenced(lines, nesting=False)[0]


def prose(lines: Sequence[str]) -> list[str]:
    """The same lines, with fenced code left empty and each code span or HTML comment reduced to one backtick."""
    code = fenced(lines)
    text = "\n".join("" if number in code else line for number, line in enumerate(lines, 1))
    return re.sub(_SPAN_OR_COMMENT, lambda hidden: "`" + "\n" * hidden[0].count("\n"), text).split("\n")


def _fenced(lines: Sequence[str], nesting: bool) -> tuple[set[int], bool]:
    inside: set[int] = set()
    opened: list[str] = []
    for number, line in enumerate(lines, 1):
        fence = re.match(_FENCE, line) if "```" in line or "~~~" in line else None
        if fence or opened:
            inside.add(number)
        if not fence or (opened and not fence[1].startswith(opened[-1])):
            continue
        if opened and not fence[2].strip():
            opened.pop()
        elif nesting or not opened:
            opened.append(fence[1])
    return inside, not opened
