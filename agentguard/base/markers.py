"""Allow markers: the comments that excuse a finding on their own line, or on the next if they stand alone."""

import re
from collections.abc import Sequence

MARKER = "agentguard:allow"

# Patterns are compiled on first use, since most commits meet no marker.
_FOR_SECRETS = rf"{MARKER}|gitleaks:allow|pragma: ?(?:allow|white)list[ -]secret"
_FOR_NEXT_SECRET = rf"{_FOR_SECRETS}|pragma: ?allowlist[ -]nextline[ -]secret"
_BARE_COMMENT = r"""(?xi)
    \s* (?: \#+ | //+ | \{?/\*+ | <!-- | \{\# | -- | ;+ | %+ | ' | :: | \.\. | rem\b )
    (?: [ \t,.:;()-] | [^\W\d_]{1,20}+\b )*+  # words may give a reason; anything else is code that was commented out
"""
_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_NO_YAML_COMMENT = r"""(?x)
    (?:^|[\s"'\]}]) /[/*]
    | (?:^|["'\]}]) \s*+ <!--  # after plain text it is more text, which does no harm
"""

_JSON = (".json", ".json.template", ".json.example", ".jsonl", ".ndjson", ".ipynb", ".har", ".map", ".tfstate")
_DATA = (".csv", ".tsv", ".txt", ".log", ".pem", ".key", ".db", ".sqlite", ".sqlite3", ".bin", ".pdf", ".pyc")


def may_be_in(text: str) -> bool:
    return ":allow" in text or "pragma:" in text


def fits_in(path: str) -> bool:
    """Whether a file of this kind can hold a comment."""
    return not path.lower().endswith((*_JSON, *_DATA))


def excusing(path: str, lines: Sequence[str], line: int, is_secret: bool) -> int:
    """The number of the line whose marker excuses a finding at `line`, or 0. Other tools' markers cover secrets."""
    if not 0 < line <= len(lines):
        return 0
    own = re.search(_FOR_SECRETS if is_secret else MARKER, lines[line - 1])
    if own and (is_secret or not _breaks_file(path, lines, line)):
        return line
    if line == 1:
        return 0
    above = re.search(_FOR_NEXT_SECRET if is_secret else MARKER, lines[line - 2])
    stands_alone = above and re.fullmatch(_BARE_COMMENT, above.string[: above.start()])
    return line - 1 if stands_alone and (is_secret or not _breaks_file(path, lines, line - 1)) else 0


def _breaks_file(path: str, lines: Sequence[str], line: int) -> bool:
    """Whether the marker is in a comment that the file's syntax lacks. It must not excuse the error that it causes."""
    name, bare = path.lower(), re.sub(_QUOTED, '""', lines[line - 1])
    before, marker, _ = bare.partition(MARKER)
    if not marker:
        return False  # it is inside a string
    if name.endswith(_JSON):
        return True
    in_frontmatter = name.endswith((".md", ".mdc")) and lines[0].rstrip() == "---" and "---" not in lines[1:line]
    is_yaml_or_toml = in_frontmatter or name.endswith((".yaml", ".yml", ".toml"))
    return is_yaml_or_toml and bool(re.search(_NO_YAML_COMMENT, before.partition("#")[0]))
