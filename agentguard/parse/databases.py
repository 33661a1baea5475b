"""Read the text in a SQLite file, cell by cell and in memory. The file itself runs a row's cells together."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from agentguard.base import limits
from agentguard.parse.archives import DAMAGED, TOO_LARGE, TOO_SLOW, Allowance, LimitError, Unread

# A view or a virtual table has no pages of its own, and reading one would run the file's own SQL.
_TABLES = "select name from sqlite_master where type = 'table' and rootpage > 0 and sql not like 'create virtual%'"
_STORED_COLUMNS = "select name from pragma_table_xinfo(?) where hidden != 2"
_STEPS_BETWEEN_CLOCK_READS = 10_000
_JOURNAL_MODE = slice(18, 20)  # in the header


class Row(NamedTuple):
    table: str
    number: int  # from 1, in the order in which the table is stored
    cells: list[tuple[str, bytes]]  # each column that holds text or a blob, with its content


def rows(content: bytes, allowance: Allowance) -> Iterator[Row | Unread]:
    """Bad input never raises."""
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            _load(database, content, allowance)
            for (name,) in database.execute(_TABLES).fetchall():
                table = name.decode(errors="replace")
                try:
                    yield from _rows_of(database, table, allowance)
                except sqlite3.Error:
                    allowance.check_time()
                    yield Unread(f"table {table}", DAMAGED)
    except LimitError as error:
        yield Unread("", str(error))
    except Exception:  # damage shows as many kinds of error, whose text can quote the content
        yield Unread("", TOO_SLOW if allowance.is_late() else DAMAGED)


def _load(database: sqlite3.Connection, content: bytes, allowance: Allowance) -> None:
    image = bytearray(content)
    image[_JOURNAL_MODE] = b"\1\1"  # a database in memory cannot have a write-ahead log
    database.deserialize(image)
    database.text_factory = bytes
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.UNPACKED_BYTES)
    database.set_progress_handler(allowance.is_late, _STEPS_BETWEEN_CLOCK_READS)
    database.execute("pragma trusted_schema = off")
    database.execute("pragma cell_size_check = on")


def _rows_of(database: sqlite3.Connection, table: str, allowance: Allowance) -> Iterator[Row]:
    columns = [name.decode(errors="replace") for (name,) in database.execute(_STORED_COLUMNS, [table])]
    # Each column is qualified, since SQLite takes a lone quoted name that it does not know for a string.
    selected = ", ".join(f"stored.{_quoted(column)}" for column in columns)
    for number, values in enumerate(database.execute(f"select {selected} from {_quoted(table)} stored not indexed"), 1):
        cells = [(column, value) for column, value in zip(columns, values, strict=True) if isinstance(value, bytes)]
        if not allowance.take_bytes(sum(len(column) + len(value) for column, value in cells)):
            raise LimitError(TOO_LARGE)
        if cells:
            yield Row(table, number, cells)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
