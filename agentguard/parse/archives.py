"""Read zip, tar and compressed files in memory, within limits. Nothing is written, so a member's name is only text."""

import io
import stat
import time
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from agentguard.base import limits
from agentguard.parse import containers

if TYPE_CHECKING:
    from tarfile import TarFile, TarInfo
    from zipfile import ZipFile, ZipInfo

DAMAGED = "it is damaged"
TOO_LARGE = f"it would take the unpacked size past {limits.UNPACKED_BYTES // limits.MEGABYTE} MB"
TOO_MANY = f"it has more than {limits.ARCHIVE_MEMBERS:,} members"
TOO_SLOW = f"reading it takes more than {limits.UNPACKING_SECONDS} seconds"

_DECOMPRESSORS = {containers.GZIP: "gzip", containers.BZIP2: "bz2", containers.XZ: "lzma"}
_MOST_LISTED = 10 * limits.ARCHIVE_MEMBERS  # zipfile holds its whole directory in memory
_ZIP_DIRECTORY_ENTRY = b"PK\x01\x02"
_ZIP_ENCRYPTED = 0x1


class Member(NamedTuple):
    """The content of a symlink is its target. What a compressed file holds has no name, unless it is a tar archive."""

    name: str
    content: bytes
    mode: int = stat.S_IFREG | 0o644


class Unread(NamedTuple):
    """A member that was not read or, with no name, the rest of the archive."""

    name: str
    reason: str


class LimitError(Exception):
    """The allowance is spent. The text is the reason."""


class Allowance:
    """What may still be unpacked. Nested archives share one, so that nesting cannot multiply the cost."""

    def __init__(self) -> None:
        self.bytes = limits.UNPACKED_BYTES
        self._members = limits.ARCHIVE_MEMBERS
        self._deadline = time.process_time() + limits.UNPACKING_SECONDS

    def take_bytes(self, size: int) -> bool:
        fits = size <= self.bytes
        if fits:
            self.bytes -= size
        return fits

    def take_member(self) -> None:
        self._members -= 1
        if self._members < 0:
            raise LimitError(TOO_MANY)
        self.check_time()

    def is_late(self) -> bool:
        return time.process_time() > self._deadline

    def check_time(self) -> None:
        if self.is_late():
            raise LimitError(TOO_SLOW)


class _Watched(io.BytesIO):
    """The readers loop over empty streams and headers without returning, so the clock is checked where they read."""

    def __init__(self, content: bytes, allowance: Allowance) -> None:
        super().__init__(content)
        self._allowance = allowance

    def read(self, size: int | None = -1, /) -> bytes:
        self._allowance.check_time()
        return super().read(size)


def members(content: bytes, allowance: Allowance | None = None) -> Iterator[Member | Unread]:
    """The files in one of `containers.ARCHIVES`. An archive among them is not opened. Bad input never raises."""
    allowance = allowance or Allowance()
    kind = containers.kind_of(content)
    try:
        if kind in _DECOMPRESSORS:
            yield from _compressed(content, _DECOMPRESSORS[kind], allowance)
        elif kind == containers.TAR:
            yield from _tar(content, allowance)
        else:
            yield from _zip(content, allowance)
    except Exception as error:
        yield Unread("", _reason(error))


def _reason(error: Exception) -> str:
    """On damaged input the standard readers raise a dozen kinds of error, whose text can quote the content."""
    if isinstance(error, LimitError):
        return str(error)
    return f"this Python has no {error.name} module" if isinstance(error, ImportError) else DAMAGED


def _compressed(content: bytes, module: str, allowance: Allowance) -> Iterator[Member | Unread]:
    unpacked, damage = io.BytesIO(), ""
    with import_module(module).open(_Watched(content, allowance)) as stream:
        try:
            while chunk := stream.read1(limits.MEGABYTE):
                if not allowance.take_bytes(len(chunk)):
                    raise LimitError(TOO_LARGE)
                unpacked.write(chunk)
        except LimitError:
            raise
        except Exception:
            damage = DAMAGED  # what came before it can still be read by anyone
    plain = unpacked.getvalue()
    if containers.kind_of(plain) == containers.TAR:
        allowance.bytes += len(plain)  # its members are counted in its place
        yield from _tar(plain, allowance)
    else:
        allowance.take_member()
        yield Member("", plain)
    if damage:
        yield Unread("", damage)


def _tar(content: bytes, allowance: Allowance) -> Iterator[Member | Unread]:
    import tarfile

    with tarfile.open(fileobj=_Watched(content, allowance), mode="r:", encoding="utf-8", errors="replace") as archive:
        for entry in archive:
            allowance.take_member()
            if entry.issym():
                yield Member(entry.name, entry.linkname.encode(), stat.S_IFLNK)
            elif entry.isfile():
                yield _tar_member(archive, entry, allowance)
        # tarfile takes a bad header for the end. Only padding may follow the real end.
        if content.count(0, archive.offset) < len(content) - archive.offset:
            yield Unread("", DAMAGED)


def _tar_member(archive: "TarFile", entry: "TarInfo", allowance: Allowance) -> Member | Unread:
    if entry.size < 0 or not allowance.take_bytes(entry.size):
        return Unread(entry.name, TOO_LARGE)
    file = archive.extractfile(entry)
    return Member(entry.name, file.read() if file else b"", stat.S_IFREG | stat.S_IMODE(entry.mode & 0o777))


def _zip(content: bytes, allowance: Allowance) -> Iterator[Member | Unread]:
    import zipfile

    if content.count(_ZIP_DIRECTORY_ENTRY) > _MOST_LISTED:
        raise LimitError(TOO_MANY)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = [entry for entry in archive.infolist() if entry.file_size or not entry.filename.endswith("/")]
        # If not all fit, the author's own files, near the top, matter more than the packages bundled below them.
        for entry in sorted(entries, key=lambda entry: entry.filename.count("/")):
            allowance.take_member()
            yield _zip_member(archive, entry, allowance)


def _zip_member(archive: "ZipFile", entry: "ZipInfo", allowance: Allowance) -> Member | Unread:
    import zipfile

    if entry.flag_bits & _ZIP_ENCRYPTED:
        return Unread(entry.filename, "it is encrypted")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile puts no bound on what one read of bzip2 or LZMA data unpacks to.
        return Unread(entry.filename, "it is compressed with another method than deflate")
    if not allowance.take_bytes(max(entry.file_size, entry.compress_size)):
        return Unread(entry.filename, TOO_LARGE)
    try:
        with archive.open(entry) as file:
            content = file.read(entry.file_size + 1)  # with no size, it would unpack all that a false header hides
    except Exception as error:
        return Unread(entry.filename, _reason(error))
    mode = entry.external_attr >> 16
    return Member(entry.filename, content, stat.S_IFLNK if stat.S_ISLNK(mode) else stat.S_IFREG | mode & 0o777)
