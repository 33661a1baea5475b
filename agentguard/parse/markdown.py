"""Tell what a Markdown file says from what it only shows."""

import re
from collections.abc import Sequence

TEXT, FENCE, CODE, COMMENT = "text", "fence", "code", "comment"
_FENCE = r"[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?!.*`)|~{3,}+)(.*)"
_SPAN_OR_COMMENT = r"``[^\n]{1,500}?``|`[^`\n]*+(?:\n[^`\n]++)?`|<!--(?s:.*?)(?:-->|\Z)"


def kinds(lines: Sequence[str]) -> list[str]:
    """For each line, whether it is text, an outermost fence, the code inside one, or a comment that starts a line."""
    # Authors put a ```bash block inside a ```markdown one and mean it to nest, although CommonMark does not.
    found, all_closed = _kinds(lines, nesting=True)
    return found if all_closed else _kinds(lines, nesting=False)[0]


def fenced(lines: Sequence[str]) -> set[int]:
    """The numbers of the lines in fenced code, fences included."""
    return {number for number, kind in enumerate(kinds(lines), 1) if kind in (FENCE, CODE)}


def prose(lines: Sequence[str]) -> list[str]:
    """The same lines, with fenced code left empty and each code span or HTML comment reduced to one backtick."""
    code = fenced(lines)
    text = "\n".join("" if number in code else line for number, line in enumerate(lines, 1))
    return re.sub(_SPAN_OR_COMMENT, lambda hidden: "`" + "\n" * hidden[0].count("\n"), text).split("\n")


def _kinds(lines: Sequence[str], nesting: bool) -> tuple[list[str], bool]:
    """Also whether every fence was closed."""
    last_comment_end = max((index for index, line in enumerate(lines) if "-->" in line), default=-1)
    found: list[str] = []
    opened: list[str] = []
    in_comment = False
    for index, line in enumerate(lines):
        if in_comment or (not opened and index <= last_comment_end and line.lstrip().startswith("<!--")):
            found.append(COMMENT)
            in_comment = "-->" not in line
            continue
        was_open = bool(opened)
        fence = re.match(_FENCE, line) if "```" in line or "~~~" in line else None
        if fence and (not opened or fence[1].startswith(opened[-1])):
            if opened and not fence[2].strip():
                opened.pop()
            elif nesting or not opened:
                opened.append(fence[1])
        found.append(FENCE if was_open != bool(opened) else CODE if opened else TEXT)
    return found, not opened
