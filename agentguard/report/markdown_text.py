"""Untrusted text in GitHub's Markdown: never a tag, link, image, mention, heading or table cell of its own."""

import re

from agentguard.report.faults import printable
from agentguard.report.overview import clipped

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;"})  # no escape stops a mention
_ACTIVE = (
    r"[\\`*\[\]|~$#]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # within a word, an underscore is only that
    r"|:(?=\S)|(?<=www)\."  # bare links and emoji names
    r"|^[-+=]|(?<=\d)[.)](?= )"  # lists
)


def escaped(text: str) -> str:
    return re.sub(_ACTIVE, r"\\\g<0>", printable(clipped(text)), flags=re.IGNORECASE).translate(_ENTITIES)


def code(text: str) -> str:
    """A code span, unless the text could end one or a table cell, or would be markup to a laxer parser."""
    shown = printable(clipped(text))
    if shown.strip() and not re.search(r"[`|<]|\]\(", shown):
        return f"`{shown}`"
    return re.sub(r"^ ", "&#32;", escaped(text))  # an indent would start a code block


def prose(text: str) -> str:
    """A message, keeping the code spans that it has."""
    parts = re.split(r"(?<!`)`([^`]+)`(?!`)", clipped(text).strip())
    return "".join(code(part) if index % 2 else escaped(part) for index, part in enumerate(parts))
