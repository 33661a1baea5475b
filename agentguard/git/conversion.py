"""What `git add` would store for a file on disk. A filter is a program that config names, so none is ever run."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.git.blobs import Blobs
from agentguard.git.repository import Repository

# A model can take minutes to hash, and no rule reads a pointer's id.
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize %d\n"
_GIT_CRYPT_HEADER = b"\0GITCRYPT\0"
_FALSE = ("false", "no", "off", "0", "")
_CONTROL_BYTES = bytes({*range(32), 127} - set(b"\b\t\n\f\r\x1b"))
_EXPANDED_IDENT = re.compile(rb"\$Id:[^$\n]*\$")
_INDEX_STAT = re.compile(
    r"""
    (?P<path> [^\0]+ ) \0
    \ \ ctime: .* \n
    \ \ mtime: \  (?P<seconds> \d+ ) : (?P<nanoseconds> \d+ ) \n
    \ \ dev: .* \n
    \ \ uid: .* \n
    \ \ size: \  (?P<size> \d+ ) .* \n
    """,
    re.VERBOSE,
)


class Conversion:
    """`index` maps each tracked path to its blob."""

    def __init__(self, repository: Repository, files: Sequence[str], index: Mapping[str, str], blobs: Blobs) -> None:
        self._repository = repository
        self._files = files
        self._index = index
        self._blobs = blobs

    def filtered(self, path: str, limit: int) -> bytes | None:
        """What the file's clean filter would give. None if it has no filter, or only running it could tell."""
        name = self._attributes.get(path, {}).get("filter")
        # Git ignores a filter that this clone has not set up, and stores the file as it is.
        if not name or not any(self._config.get(f"filter.{name}.{key}") for key in ("clean", "process")):
            return None
        try:
            status = os.lstat(os.path.join(self._repository.top, path))
        except OSError:
            return None  # reading it will name the cause
        if self._index_stats.get(path) == (status.st_mtime_ns, status.st_size % 2**32):
            return self._blobs.read(self._index[path], path, limit)
        if name == "lfs":
            return _LFS_POINTER % status.st_size if status.st_size else b""
        return _GIT_CRYPT_HEADER if name == "git-crypt" or name.startswith("git-crypt-") else None

    def converted(self, path: str, content: bytes) -> bytes:
        """Git's built-in conversions, in git's order."""
        attributes = self._attributes.get(path, {})
        if encoding := attributes.get("working-tree-encoding"):
            with suppress(LookupError, ValueError):  # git refuses to add such a file
                content = content.decode(re.sub(r"(?i)[LB]E-BOM$", "", encoding)).encode()
        if b"\r\n" in content and self._normalises_line_ends(path, attributes, content):
            content = content.replace(b"\r\n", b"\n")
        if attributes.get("ident") == "set":
            content = _EXPANDED_IDENT.sub(b"$Id$", content)
        return content

    def _normalises_line_ends(self, path: str, attributes: Mapping[str, str], content: bytes) -> bool:
        text = attributes.get("text") or attributes.get("crlf")
        if text in ("set", "input", "unset"):
            return text != "unset"
        if text != "auto":
            if attributes.get("eol") in ("lf", "crlf"):
                return True
            if self._config.get("core.autocrlf", "").lower() in _FALSE:
                return False
        return not _is_binary(content) and not self._is_stored_with_crlf(path)

    def _is_stored_with_crlf(self, path: str) -> bool:
        try:
            stored = self._blobs.read(self._index[path], path) if path in self._index else b""
        except UnreadableError:
            return False
        return b"\r\n" in stored and not _is_binary(stored)

    @cached_property
    def _attributes(self) -> dict[str, dict[str, str]]:
        names = paths.encode("".join(f"{path}\0" for path in self._files))
        fields = paths.decode(self._repository.run("check-attr", "--all", "-z", "--stdin", stdin=names)).split("\0")
        attributes: dict[str, dict[str, str]] = {}
        for path, name, value in zip(fields[0::3], fields[1::3], fields[2::3], strict=False):
            attributes.setdefault(path, {})[name] = value
        return attributes

    @cached_property
    def _config(self) -> dict[str, str]:
        listing = self._repository.text("config", "-z", "--get-regexp", r"^(core\.autocrlf$|filter\.)", accept=(0, 1))
        settings = (setting.partition("\n") for setting in listing.split("\0")[:-1])
        return {key: value if has_value else "true" for key, has_value, value in settings}

    @cached_property
    def _index_stats(self) -> dict[str, tuple[int, int]]:
        """Each file's time and size when it was staged. Asking git which files changed would run their filters."""
        listing = paths.decode(self._repository.run("ls-files", "--debug", "-z"))
        return {
            entry["path"]: (int(entry["seconds"]) * 10**9 + int(entry["nanoseconds"]), int(entry["size"]))
            for entry in _INDEX_STAT.finditer(listing)
        }


def _is_binary(content: bytes) -> bool:
    """Git's test for `text=auto`: a NUL, a lone CR, or more than one control byte to 128 printable ones."""
    if b"\0" in content or content.count(b"\r") != content.count(b"\r\n"):
        return True
    content = content.removesuffix(b"\x1a")  # the end-of-file mark of DOS
    plain = content.translate(None, _CONTROL_BYTES)
    printable = len(plain) - plain.count(b"\r") - plain.count(b"\n")
    return printable // 128 < len(content) - len(plain)
