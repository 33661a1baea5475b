"""Credentials in a column whose heading names them: Markdown tables, CSV files and SQL inserts."""

import re
from collections.abc import Iterator
from itertools import islice

from agentguard.secrets.evidence import of_name
from agentguard.secrets.evidence.weighing import name_points
from agentguard.secrets.hits import Candidate
from agentguard.secrets.names import role_of

_LONGEST_ROW = 4000
_VALUE_HEADINGS = ("value", "default")  # the column holds values, and an earlier cell says of what
_WRAPPING = " \t\r\"'`*"
_INSERT = rb"""(?ix)
    insert[ ]into[ ] [^\s(]{1,80} [ ]?
    \( (?P<columns> [^()]{1,600} ) \) \s{0,20} values
"""
_INSERTED_ROW = rb"""(?x)
    [\s,]{0,40}
    \( (?P<cells> (?: '[^']{0,400}' | \(\) | [^()'] ){1,400}+ ) \)
"""


def markdown(data: bytes, at: int) -> Iterator[Candidate]:
    """`at` is at the end of the line of dashes under the headings."""
    above = data[max(at - _LONGEST_ROW, 0) : at].rsplit(b"\n", 2)
    if len(above) > 1 and (columns := _columns(above[-2], "|")):
        for start, row in _rows(data, data.find(b"\n", at) + 1):
            if b"|" not in row or not row.strip(b"|:- \r"):
                return
            yield from _cells(row, start, "|", columns)


def delimited(data: bytes) -> Iterator[Candidate]:
    """The headings may come after a few lines of title."""
    data = data.replace(b"\r", b"\n")
    for heading in islice(re.finditer(rb"[^\n]+", data[:_LONGEST_ROW]), 8):
        delimiter = max(",;\t|", key=heading[0].decode("latin-1").count)
        if delimiter.encode() in heading[0] and (columns := _columns(heading[0], delimiter)):
            for start, row in _rows(data, heading.end() + 1):
                yield from _cells(row, start, delimiter, columns)
            return


def insert(data: bytes, at: int) -> Iterator[Candidate]:
    match = re.compile(_INSERT).match(data, at)
    if match and (columns := _columns(match["columns"], ",")):
        while match := re.compile(_INSERTED_ROW).match(data, match.end()):
            yield from _cells(match["cells"], match.start("cells"), ",", columns)


def _columns(heading: bytes, delimiter: str) -> dict[int, str]:
    """The heading of each column that may hold credentials, by the column's number."""
    names = (name.strip(_WRAPPING + "\n")[:80] for name in heading.decode("latin-1").split(delimiter))
    return {column: name for column, name in enumerate(names) if name.lower() in _VALUE_HEADINGS or _is_certain(name)}


def _is_certain(name: str) -> bool:
    return name_points(name) >= of_name.CERTAIN


def _rows(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    while 0 < start < len(data):
        end = data.find(b"\n", start)
        if end < 0:
            end = len(data)
        yield start, data[start : min(end, start + _LONGEST_ROW)]
        start = end + 1


def _cells(row: bytes, start: int, delimiter: str, columns: dict[int, str]) -> Iterator[Candidate]:
    cell_pattern = rf"""([ \n]*+(?:"[^"]*"|'[^']*')?[^{delimiter}]*)[{delimiter}]?"""
    is_named_by_row = any(heading.lower() in _VALUE_HEADINGS for heading in columns.values())
    row_name = ""
    for column, cell in enumerate(re.finditer(cell_pattern, row.decode("latin-1"))):
        value = cell[1].strip(_WRAPPING + "\n")
        name = columns.get(column, "")
        if name.lower() in _VALUE_HEADINGS:
            name = row_name
        if name:
            at = start + cell.start() + cell[1].index(value)
            yield Candidate(at, at + len(value), role_of(name), name)
        elif is_named_by_row and not row_name and len(value) < 60 and name_points(value):
            row_name = value
