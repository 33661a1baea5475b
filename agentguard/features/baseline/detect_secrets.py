"""Read what detect-secrets' .secrets.baseline accepts."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import partial
from hashlib import sha1
from typing import Any

from agentguard.base.errors import UsageError
from agentguard.base.model import Location
from agentguard.features.baseline.foreign import Area, Item, Loss, Spot
from agentguard.parse.text import Text
from agentguard.secrets.scanner import Secret

_FILTERS = "detect_secrets.filters.regex."
_LONGEST_LINE = 1000  # whose pieces are tried one by one


def recorded(text: Text) -> list[Item]:
    try:
        document = json.loads(text.content)
        return [*_results(text.path, document["results"]), *_filters(text.path, document)]
    except json.JSONDecodeError as error:
        raise UsageError(f"{text.path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise UsageError(f"{text.path}: not a detect-secrets baseline, which lists `results` by file") from None


def _results(source: str, results: dict[str, Any]) -> Iterator[Item]:
    for name, entries in results.items():
        path = posixpath.normpath(name.replace("\\", "/"))
        for entry in entries:
            line = int(entry.get("line_number", 0))  # a slim baseline has none
            origin = f"{source} ({Location(path, line)})"
            if entry.get("is_secret"):
                yield Loss(origin, "an audit marked this as a real secret; rotate and remove it")
            else:
                yield Spot(origin, path, line, partial(_is_recorded, str(entry["hashed_secret"]), line))


def _filters(source: str, document: dict[str, Any]) -> Iterator[Item]:
    before_version_1 = document.get("exclude") or {}
    if regex := before_version_1.get("files"):
        yield Area(source, str(regex))
    for used in document.get("filters_used", ()):
        name = used["path"].removeprefix(_FILTERS)
        if name == "should_exclude_file":
            yield from (Area(source, str(regex)) for regex in used["pattern"])
        elif name in ("should_exclude_line", "should_exclude_secret"):
            yield Loss(f"{source} ({name})", "only filters of paths are read; accept what is left by its fingerprint")


def _is_recorded(digest: str, line: int, secret: Secret, line_text: str) -> bool:
    """An entry has the SHA-1 of what a detector matched.

    That is the value, wherever it stands now. Some detectors match more, or only a prefix or a key's first line, which
    many secrets share. Such an entry counts only on the line that it names.
    """
    if _sha1(secret.value) == digest:
        return True
    if secret.line != line or len(line_text) > _LONGEST_LINE:
        return False
    is_key = secret.kind == "private-key"
    pieces = (piece for piece in _pieces(line_text) if is_key or piece in secret.value or secret.value in piece)
    return any(_sha1(piece) == digest for piece in pieces)


def _pieces(line_text: str) -> Iterator[str]:
    """Each run of whole words and signs."""
    edges = [0, *(match.end() for match in re.finditer(r"[^\W_]+|.", line_text))]
    return (line_text[start:end] for index, start in enumerate(edges) for end in edges[index + 1 :])


def _sha1(text: str) -> str:
    return sha1(text.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()
