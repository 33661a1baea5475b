"""What git leaves in a file when a merge is not finished."""

import re
from collections.abc import Iterator

from agentguard.parse import markdown
from agentguard.parse.text import Text

CONFLICT = "merge conflict"  # the fault that a parser's complaint about such a file shares
_MARKDOWN = (".md", ".mdc", ".cursorrules", ".windsurfrules")
_EDIT_FORMAT_LABELS = ("SEARCH", "REPLACE", "ORIGINAL", "UPDATED")  # prompts teach models edit blocks of this shape


def has_markers(content: str) -> bool:
    return "<<<<<<<" in content or ">>>>>>>" in content


def conflict_lines(text: Text, also_fenced: bool = False) -> Iterator[int]:
    """Where each conflict starts, and each labelled marker that was left behind by itself."""
    if not has_markers(text.content):
        return
    examples = markdown.fenced(text.lines) if text.path.endswith(_MARKDOWN) and not also_fenced else set()
    start, labelled = 0, False
    for number, line in enumerate(text.lines, 1):
        marker = re.fullmatch(r"(<{7}|>{7})(?: +(.*))?", line)
        if not marker or marker[2] in _EDIT_FORMAT_LABELS or (number in examples and not start):
            continue
        if marker[1][0] == "<":
            if labelled:
                yield start
            start, labelled = number, bool(marker[2])
        elif start or len((marker[2] or "").partition(" (")[0].split()) in (1, 2):  # a branch, not a deep quotation
            yield start or number
            start, labelled = 0, False
    if labelled:
        yield start
