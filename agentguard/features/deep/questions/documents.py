"""The one gate between a repository's files and the model."""

import posixpath
import re

from agentguard.base import paths
from agentguard.base.errors import NotRun, Skip, UnreadableError
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files.layout import ENV_EXAMPLE, MCP_TEMPLATE
from agentguard.features.deep.questions.values import DOCUMENT_BYTES, Document
from agentguard.parse.text import read_text

_CREDENTIAL_NAME = r"(?:\.env|\.mcp\.json|\.?credentials?|\.?secrets?)(?:\..*)?"
_STAMP = r"""(?imx)
    ^ [ \t*_>\#-]*+ (?: version | (?:last[ _-])? (?:updated|modified) ) [ \t*_]*+ :
    [ \t*_"'`]*+ v? [0-9] [\w.:+-]*+ [ \t*_"'`]*+ $
"""
_TEMPLATES = (ENV_EXAMPLE, MCP_TEMPLATE)


def document(scope: Scope, name: str) -> Document:
    """A file of the scope. Raises Skip if it is absent or excluded, and NotRun if it cannot be sent."""
    known = _known(scope)
    if name not in known:
        known[name] = _read(scope, name)
    return known[name]


def optional(scope: Scope, *names: str) -> tuple[Document, ...]:
    """Those of these files that exist and may be sent."""
    found = []
    for name in names:
        try:
            found.append(document(scope, name))
        except Skip:
            continue
    return tuple(found)


def summary(name: str, content: str) -> Document:
    return _document(f"({name})", content, ())


def part_of(file: Document, part: str, content: str, first_line: int) -> Document:
    return _document(file.file, content, file.paths)._replace(source=file.source, part=part, first_line=first_line)


def may_hold_credentials(path: str) -> bool:
    """Wider than the rule against credential files, since holding one back costs little."""
    name = paths.name_of(path)
    return name not in _TEMPLATES and bool(re.fullmatch(_CREDENTIAL_NAME, name, re.IGNORECASE))


@once
def _known(_scope: Scope) -> dict[str, Document]:
    return {}


def _read(scope: Scope, name: str) -> Document:
    path, exclude = scope.path(name), scope.project.exclude
    real = scope.files.resolve(path)
    if not real or not scope.files.is_file(real):
        raise Skip(f"no {name}")
    if path in exclude or real in exclude:
        raise Skip(f"{name} is excluded")
    change = scope.project.change
    refusal = Skip if change and change.paths.isdisjoint((path, real)) else NotRun  # no news to this commit
    # A link to another kind of file may lead to credentials under any name.
    if real != path and (may_hold_credentials(real) or posixpath.splitext(real)[1] != posixpath.splitext(path)[1]):
        raise refusal(f"{name} is never sent: it links to a file that may hold credentials")
    try:
        text = read_text(scope.files, real)
    except UnreadableError as error:
        raise refusal(f"{name} cannot be read: {error.cause}") from None
    return _document(name, text.content if text else "", tuple(dict.fromkeys((real, path))))


def _document(name: str, content: str, places: tuple[str, ...]) -> Document:
    from hashlib import sha256

    # Undecodable names and YAML escapes give lone surrogates, which no request can carry.
    encoded = content.removesuffix("\n").encode("utf-8", "replace")
    name, content = name.encode("utf-8", "backslashreplace").decode(), encoded.decode()
    # No verdict depends on spacing, or on a line that holds only a version or a date.
    digest = sha256(" ".join(re.sub(_STAMP, "", content).split()).encode()).hexdigest()
    return Document(name, content, digest, places, len(encoded) > DOCUMENT_BYTES, source=content)
