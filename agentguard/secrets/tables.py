"""Credentials in a column whose heading names them: Markdown tables, CSV files and SQL inserts."""

import re
from collections.abc import Iterator
from itertools import islice

from agentguard.secrets import values
from agentguard.secrets.hits import Hit
from agentguard.secrets.names import VAGUE, role_of

_LONGEST_ROW = 4000
_NAMED_BY_ROW = "row"  # the column holds values, and an earlier cell says of what
_WRAPPING = " \t\r\"'`*"
_INSERT = rb"""(?ix)
    insert[ ]into[ ] [^\s(]{1,80} [ ]?
    \( (?P<columns> [^()]{1,600} ) \) \s{0,20} values
"""
_INSERTED_ROW = rb"""(?x)
    [\s,]{0,40}
    \( (?P<cells> (?: '[^']{0,400}' | \(\) | [^()'] ){1,400}+ ) \)
"""


def markdown(data: bytes, at: int) -> Iterator[Hit]:
    """`at` is at the end of the line of dashes under the headings."""
    above = data[max(at - _LONGEST_ROW, 0) : at].rsplit(b"\n", 2)
    if len(above) > 1 and (roles := _roles(above[-2], "|")):
        for start, row in _rows(data, data.find(b"\n", at) + 1):
            if b"|" not in row or not row.strip(b"|:- \r"):
                return
            yield from _cells(row, start, "|", roles)


def delimited(data: bytes) -> Iterator[Hit]:
    """The headings may come after a few lines of title."""
    data = data.replace(b"\r", b"\n")
    for heading in islice(re.finditer(rb"[^\n]+", data[:_LONGEST_ROW]), 8):
        delimiter = max(",;\t|", key=heading[0].decode("latin-1").count)
        if delimiter.encode() in heading[0] and (roles := _roles(heading[0], delimiter)):
            for start, row in _rows(data, heading.end() + 1):
                yield from _cells(row, start, delimiter, roles)
            return


def insert(data: bytes, at: int) -> Iterator[Hit]:
    match = re.compile(_INSERT).match(data, at)
    if match and (roles := _roles(match["columns"], ",")):
        while match := re.compile(_INSERTED_ROW).match(data, match.end()):
            yield from _cells(match["cells"], match.start("cells"), ",", roles)


def _roles(heading: bytes, delimiter: str) -> dict[int, str]:
    names = (name.strip(_WRAPPING + "\n") for name in heading.decode("latin-1").split(delimiter))
    roles = (_NAMED_BY_ROW if name.lower() in ("value", "default") else role_of(name[:80]) for name in names)
    return {column: role for column, role in enumerate(roles) if role not in ("", VAGUE)}


def _rows(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    while 0 < start < len(data):
        end = data.find(b"\n", start)
        if end < 0:
            end = len(data)
        yield start, data[start : min(end, start + _LONGEST_ROW)]
        start = end + 1


def _cells(row: bytes, start: int, delimiter: str, roles: dict[int, str]) -> Iterator[Hit]:
    cell_pattern = rf"""([ \n]*+(?:"[^"]*"|'[^']*')?[^{delimiter}]*)[{delimiter}]?"""
    row_role = ""
    for column, cell in enumerate(re.finditer(cell_pattern, row.decode("latin-1"))):
        value = cell[1].strip(_WRAPPING + "\n")
        role = row_role if roles.get(column) == _NAMED_BY_ROW else roles.get(column)
        if role and (tier := values.judge(value, role)):
            at = start + cell.start() + cell[1].index(value)
            yield values.hit(at, at + len(value), value, role, tier)
        elif _NAMED_BY_ROW in roles.values() and not row_role and len(value) < 60:
            row_role = role_of(value)
