"""Scan what an archive, an office document or a database holds, and account for all that could not be read."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from agentguard.base import limits
from agentguard.base.config import SecretPattern
from agentguard.parse import archives, containers, office
from agentguard.parse.archives import Allowance, Member, Unread
from agentguard.secrets import files
from agentguard.secrets.hits import SHAPELESS
from agentguard.secrets.scanner import Secret, is_test, scan, scan_bytes

_TOO_DEEP = f"it lies more than {limits.ARCHIVE_DEPTH} archives deep"
_LONGEST_NAME = 200
_COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz")


class PackedSecret(NamedTuple):
    member: str  # with `!` after the name of each inner archive
    secret: Secret  # its line is the one in the member, or 0


class PackedCredential(NamedTuple):
    member: str
    kind: str
    is_certain: bool  # by its content, and outside tests


class Inside:
    """What was found in one container, and in those nested in it."""

    def __init__(self) -> None:
        self.secrets: list[PackedSecret] = []
        self.credentials: list[PackedCredential] = []
        self.unread: list[Unread] = []


def look_inside(content: bytes, path: str, patterns: Sequence[SecretPattern]) -> Inside:
    scanner = _Scanner(patterns)
    scanner.container(content, _Place(path, "", 0))
    return scanner.inside


class _Place(NamedTuple):
    path: str  # as if every archive were a folder, which tells the scanner a program from a manual or a test
    member: str
    depth: int

    def entered(self, name: str) -> "_Place":
        """What a compressed file holds has no name of its own."""
        if not name:
            path = self.path.rpartition(".")[0] if self.path.endswith(_COMPRESSED_ENDINGS) else self.path
            return _Place(path, self.member, self.depth + 1)
        name = name.removeprefix("./")
        if len(name) > _LONGEST_NAME:  # whole words only, or a secret in the name could escape redaction
            name = name[:_LONGEST_NAME].rpartition("/")[0] + "/..."
        return _Place(f"{self.path}/{name}", f"{self.member}!{name}" if self.member else name, self.depth + 1)


class _Scanner:
    def __init__(self, patterns: Sequence[SecretPattern]) -> None:
        self.inside = Inside()
        self._patterns = patterns
        self._allowance = Allowance()

    def container(self, content: bytes, place: _Place) -> None:
        kind, first_secret = containers.kind_of(content), len(self.inside.secrets)
        unread_before = len(self.inside.unread)
        if kind != containers.SQLITE and kind not in containers.ARCHIVES:
            self.inside.unread.append(Unread(place.member, f"it is {kind}"))
        elif place.depth >= limits.ARCHIVE_DEPTH:
            self.inside.unread.append(Unread(place.member, _TOO_DEEP))
        elif kind == containers.SQLITE:
            self._database(content, place)
        else:
            self._archive(content, place)
        was_unpacked = kind != containers.SQLITE and len(self.inside.unread) == unread_before
        self._stored_bytes(content, place, self.inside.secrets[first_secret:], only_known_shapes=was_unpacked)

    def _stored_bytes(self, content: bytes, place: _Place, seen: list[PackedSecret], only_known_shapes: bool) -> None:
        """Deleted rows, an archive's comment and what could not be unpacked show only in the container's own bytes.

        There a value may run into the next cell or stop at the end of a page, so its start identifies it.
        """
        values = sorted({packed.secret.value for packed in seen})
        for secret in scan_bytes(content, place.path, self._patterns):
            index = bisect_right(values, secret.value)
            neighbours = values[max(index - 1, 0) : index + 1]
            is_seen = any(value.startswith(secret.value) or secret.value.startswith(value) for value in neighbours)
            if not is_seen and not (only_known_shapes and secret.kind in SHAPELESS):
                self.inside.secrets.append(PackedSecret(place.member, secret._replace(line=0)))

    def _archive(self, content: bytes, place: _Place) -> None:
        sheets: list[Member] = []
        strings: list[str] = []
        for member in archives.members(content, self._allowance):
            inner = place.entered(member.name)
            if isinstance(member, Unread):
                self.inside.unread.append(Unread(inner.member, member.reason))
            elif office.is_sheet(member.name):
                sheets.append(member)
            elif member.name == office.SHARED_STRINGS:
                strings = office.shared_strings(member.content)
                sheets.append(member)
            elif office.is_prose(member.name, member.content):
                self._text(office.prose(member.content), inner._replace(path=f"{inner.path}.tsv"))
            else:
                self._file(member.content, inner)
        self._workbook(sheets, strings, place)

    def _workbook(self, parts: list[Member], strings: list[str], place: _Place) -> None:
        first_secret = len(self.inside.secrets)
        for sheet in (part for part in parts if part.name != office.SHARED_STRINGS):
            inner = place.entered(sheet.name)
            if self._allowance.is_late():
                self.inside.unread.append(Unread(inner.member, archives.TOO_SLOW))
            elif (table := office.sheet(sheet.content, strings, self._allowance)) is None:
                self.inside.unread.append(Unread(inner.member, archives.TOO_LARGE))
            else:
                self._text(table, inner._replace(path=f"{inner.path}.tsv"))
        if strings:  # a string can outlive its cell
            content, seen = "\n".join(strings).encode(errors="replace"), self.inside.secrets[first_secret:]
            self._stored_bytes(content, place.entered(office.SHARED_STRINGS), seen, only_known_shapes=True)

    def _file(self, content: bytes, place: _Place) -> None:
        if containers.kind_of(content):
            self.container(content, place)
            return
        secrets = self._text(content, place)
        by_content = files.credential_by_content(place.path, content)
        if files.is_key_file(content) and any(secret.kind == "private-key" and secret.confident for secret in secrets):
            by_content = "private key file"
        if kind := by_content or files.credential_by_name(place.path):
            is_certain = bool(by_content) and not is_test(place.path)
            self.inside.credentials.append(PackedCredential(place.member, kind, is_certain))

    def _text(self, content: bytes, place: _Place) -> list[Secret]:
        secrets = scan(content, place.path, self._patterns)
        self.inside.secrets += (PackedSecret(place.member, secret) for secret in secrets)
        return secrets

    def _database(self, content: bytes, place: _Place) -> None:
        """Each cell is scanned as the line `column: content`, so that the column's name counts."""
        try:
            from agentguard.parse import databases
        except ImportError:
            self.inside.unread.append(Unread(place.member, "this Python has no sqlite3 module"))
            return
        lines: list[bytes] = []
        cells: list[tuple[str, int, str]] = []
        size = 0
        for row in databases.rows(content, self._allowance):
            if isinstance(row, Unread):
                self.inside.unread.append(Unread(place.entered(row.name).member, row.reason))
                continue
            for column, value in row.cells:
                if containers.kind_of(value):
                    self.container(value, place.entered(_cell_name(row.table, row.number, column)))
                else:
                    lines.append(b"%s: %s\n" % (column.encode(), value))
                    cells.append((row.table, row.number, column))
                    size += len(lines[-1])
            if size > limits.MEGABYTE:
                self._cells(lines, cells, place)
                lines, cells, size = [], [], 0
        self._cells(lines, cells, place)

    def _cells(self, lines: list[bytes], cells: list[tuple[str, int, str]], place: _Place) -> None:
        ends = list(accumulate(map(len, lines)))
        for secret in scan_bytes(b"".join(lines), place.path, self._patterns):
            cell = place.entered(_cell_name(*cells[bisect_right(ends, secret.span[0])]))
            self.inside.secrets.append(PackedSecret(cell.member, secret._replace(line=0)))


def _cell_name(table: str, row: int, column: str) -> str:
    return f"table {table}, row {row}, column {column}"
