"""The metadata of a STATE.md, in an HTML comment or in frontmatter. It is read as text, and nothing in it is run.

YAML would not do: real files hold shell commands that it cannot load, and it would read version 1.10 as 1.1.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from agentguard.parse.markdown import COMMENT
from agentguard.parse.outline import FRONTMATTER, Line, outline

_KEY = r"""(?x)
    (?P<lead> [ \t]*+ (?:<!--[ \t]*+)? )
    ["']? (?P<key> last_(?:updated|commit|version) ) ["']?
    [ \t]*+ : [ \t]*+
"""


class Field(NamedTuple):
    line: int
    column: int  # of the key
    start: int  # of the value, inside any quotes
    value: str
    in_frontmatter: bool


def read_metadata(lines: Sequence[str]) -> dict[str, Field]:
    """The fields of the first block that has `last_version`, or else of the first that has any."""
    groups = groupby(outline(lines), key=lambda line: line.kind)
    blocks = [fields for kind, group in groups if kind in (COMMENT, FRONTMATTER) and (fields := _fields(group))]
    return next((fields for fields in blocks if "last_version" in fields), blocks[0] if blocks else {})


def scalar(line: str, start: int) -> tuple[int, str]:
    """Where the value that follows `key: ` really starts, and its text without quotes or a comment."""
    rest = line[start:]
    if rest.startswith(("'", '"')) and (end := rest.find(rest[0], 1)) > 0:
        return start + 1, rest[1:end]
    if rest.startswith("!`") and (end := rest.find("`", 2)) > 0:
        return start, rest[: end + 1]
    return start, re.split(r"-->|(?:^|[ \t])#", rest, maxsplit=1)[0].rstrip()


def _fields(block: Iterable[Line]) -> dict[str, Field]:
    keyed = [(line, key) for line in block if (key := re.match(_KEY, line.text))]
    fields: dict[str, Field] = {}
    # The least indented wins, since an embedded command may have the same name.
    for line, key in sorted(keyed, key=lambda pair: len(pair[0].text) - len(pair[0].text.lstrip())):
        field = Field(line.number, key.end("lead"), *scalar(line.text, key.end()), line.kind == FRONTMATTER)
        fields.setdefault(key["key"], field)
    return fields
