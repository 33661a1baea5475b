"""Find the credentials in a file, whatever its size and encoding."""

import codecs
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.config import SecretPattern
from agentguard.secrets.hits import CONFIDENT, Hit, Source
from agentguard.secrets.search import search, weighed, without_overlaps

_WINDOW = 1024 * 1024
_MARGIN = 32 * 1024  # more than the longest credential
_CODE = "py pyi js mjs cjs jsx ts mts tsx go rs java kt cs rb php c h cc cpp swift scala dart lua map sol ex exs zig"
_CODE_ENDINGS = frozenset(_CODE.split())
_MANUALS = ("md", "mdx", "mdc", "rst", "adoc", "html")
_TRANSLATIONS = ("locale", "lang", "i18n", "l10n", "translation", "messages", "strings")
_SAMPLE_FOLDERS = ("examples", "spec", "testing")  # they hold working code as well as throwaway keys
_TEST_FILES = ("/test_", "/conftest.", "_test.", ".test.", ".spec.", "/examples-")


class Secret(NamedTuple):
    """The value never leaves the readers and rules: findings get the kind and a digest."""

    kind: str
    name: str
    line: int
    value: str
    confident: bool = True
    span: tuple[int, int] = (0, 0)  # in the content as UTF-8
    label: str = ""  # the name that the file gives it
    evidence: tuple[str, ...] = ()  # the names of the pieces that were weighed, if it has no known shape
    former_value: str = ""  # the part of the value that version 0.1 took for the whole

    @property
    def title(self) -> str:
        """What a finding calls it. Most shapeless secrets can be judged by their name alone."""
        return f"{self.name} ({self.label})" if self.label and self.label.lower() != self.name else self.name


def scan(content: bytes, path: str = "", extra: Sequence[SecretPattern] = ()) -> list[Secret]:
    found = scan_bytes(content, path, extra)
    if codec := _wide_codec(content):
        decoded = (text.encode() for text in codecs.iterdecode(_pieces(content), codec, "replace"))
        wide = list(_scan_pieces(decoded, path, extra))
        # What only the first reading found was appended in another encoding.
        known = {secret.value for secret in wide}
        return wide + [secret for secret in found if secret.value not in known]
    return found


def scan_bytes(content: bytes, path: str = "", extra: Sequence[SecretPattern] = ()) -> list[Secret]:
    """Scan content as it is, without asking what its encoding may be."""
    return list(_scan_pieces(_pieces(content), path, extra))


def _scan_pieces(pieces: Iterator[bytes], path: str, extra: Sequence[SecretPattern]) -> Iterator[Secret]:
    """Scan content that comes in pieces. Each is searched with the edges of its neighbours."""
    before, piece, offset, line = b"", next(pieces, b""), 0, 1
    while True:
        following = next(pieces, b"")
        window = before + piece + following[:_MARGIN]
        own = [hit for hit in _hits(window, path, extra, offset == 0) if 0 <= hit.start - len(before) < len(piece)]
        if own:
            yield from _described(own, window, path, offset - len(before), line - before.count(b"\n"))
        if not following:
            return
        before, piece, offset, line = piece[-_MARGIN:], following, offset + len(piece), line + piece.count(b"\n")


def is_test(path: str) -> bool:
    """Whether a file belongs to a project's tests or examples, where throwaway keys and passwords are at home."""
    folder, _, name = path.lower().rpartition("/")
    return (_holds_tests(folder) or any(map(f"/{name}".__contains__, _TEST_FILES))) and ".env" not in name


@lru_cache(maxsize=64)
def _holds_tests(folder: str) -> bool:
    return any(paths.is_test_folder(name) or name in _SAMPLE_FOLDERS for name in folder.split("/"))


@lru_cache(maxsize=64)
def _source(path: str) -> Source:
    *folders, name = path.lower().split("/")
    ending = name.rpartition(".")[2]
    return Source(
        is_code=ending in _CODE_ENDINGS,
        is_test=is_test(path),
        is_manual=ending in _MANUALS or any(word in name for word in ("example", "sample", "template")),
        is_translation=any(folder.startswith(_TRANSLATIONS) for folder in (*folders, name)),
    )


def _pieces(content: bytes) -> Iterator[bytes]:
    return (content[start : start + _WINDOW] for start in range(0, len(content), _WINDOW))


def _wide_codec(content: bytes) -> str:
    """UTF-16 or UTF-32, by a byte order mark or else by where the zero bytes fall."""
    head = content[:2000]
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" not in head:
        return ""
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) < max(even, odd) / 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    return ""


def _hits(window: bytes, path: str, extra: Sequence[SecretPattern], is_first: bool) -> list[Hit]:
    source = _source(path)
    hits = [hit for hit in search(window, source) if hit.tier]
    if is_first and (path.lower().endswith((".csv", ".tsv")) or (not path and b"\n" in window)):
        from agentguard.secrets import tables

        hits = without_overlaps([*hits, *weighed(window, tables.delimited(window), source)])
    if extra:
        from agentguard.secrets import custom

        hits = without_overlaps([*(hit for pattern in extra for hit in custom.find(pattern, window)), *hits])
    return hits


def _described(hits: list[Hit], window: bytes, path: str, offset: int, line: int) -> Iterator[Secret]:
    in_tests, counted_to = is_test(path), 0
    for hit in hits:
        line, counted_to = line + window.count(b"\n", counted_to, hit.start), hit.start
        tier = min(hit.tier, hit.in_tests) if in_tests else hit.tier
        span = offset + hit.start, offset + hit.end
        yield Secret(
            hit.kind, hit.name, line, hit.value, tier == CONFIDENT, span, hit.label, hit.evidence, hit.former_value
        )
