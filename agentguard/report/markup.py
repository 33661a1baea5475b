"""Build HTML so that escaping cannot be forgotten: whatever is not already Markup is text."""

import html
import re
from collections.abc import Iterable

from agentguard.report.faults import printable
from agentguard.report.overview import clipped

_LONGEST = 2000


class Markup(str):
    """HTML that this package wrote."""


Content = str | Iterable["Content"]


def tag(name: str, /, *children: Content, **attributes: str | float | bool) -> Markup:
    """`class_` is `class` and `data_root` is `data-root`. An attribute that is False is left out."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{"" if value is True else _escaped(str(value))}"'
        for key, value in attributes.items()
        if value is not False
    )
    if name in ("meta", "input", "wbr"):
        return Markup(f"<{name}{pairs}>")
    return Markup(f"<{name}{pairs}>{_joined(children)}</{name}>")


def prose(text: str) -> list[str]:
    """A message, with what it puts in backticks set as code."""
    parts = re.split(r"`([^`]+)`", clipped(text, _LONGEST))
    return [tag("code", part) if index % 2 else part for index, part in enumerate(parts)]


def breakable(path: str) -> Content:
    """A path that wraps after a slash rather than within a name."""
    *folders, name = clipped(path).split("/")
    return [[(f"{folder}/", tag("wbr")) for folder in folders], name]


def _joined(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else _escaped(content)
    return "".join(map(_joined, content))


def _escaped(text: str) -> str:
    return html.escape(printable(clipped(text, _LONGEST)))
