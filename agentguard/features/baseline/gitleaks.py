"""Read what .gitleaksignore and .gitleaks.toml accept."""

import posixpath
import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

from agentguard.base.errors import UsageError
from agentguard.features.baseline.foreign import Area, Item, Loss, Spot
from agentguard.parse.text import Text
from agentguard.secrets.formats import FORMATS
from agentguard.secrets.scanner import Secret

_FINGERPRINT = r"""(?x)
    (?: (?P<commit> [0-9a-f]{40} | [0-9a-f]{64} ) : )?
    (?P<path> .+ ) : (?P<rule> [^:\s]+ ) : (?P<line> [0-9]{1,9} )
"""
_OTHER_NAMES = {"gcp": "google", "hashicorp": "terraform", "new": "newrelic", "flyio": "fly"}
_OTHER_CRITERIA = ("regexes", "stopwords", "commits")


def ignored(text: Text) -> Iterator[Item]:
    """Each line is a finding's fingerprint. The comment above a run of them is kept as their reason."""
    comment = ""
    for number, written in enumerate(text.lines, 1):
        line, origin = written.strip(), str(text.at(number))
        if not line or line.startswith("#"):
            comment = line.lstrip("# ")
        elif match := re.fullmatch(_FINGERPRINT, line):
            path, start = posixpath.normpath(match["path"].replace("\\", "/")), int(match["line"])
            yield Spot(origin, path, start, partial(_is_finding, match["rule"], start), match["commit"] or "", comment)
        else:
            yield Loss(origin, "not a fingerprint of the form [COMMIT:]FILE:RULE:LINE")


def configured(text: Text) -> Iterator[Item]:
    try:
        config = tomllib.loads(text.content)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{text.path}: not valid TOML: {error}") from None
    for allowlist in _allowlists(config):
        yield from _allowed(text.path, allowlist, _strings(allowlist.get("targetRules")))
    for rule in _tables(config.get("rules")):
        name = str(rule.get("id", ""))
        if "regex" in rule:
            yield Loss(f"{text.path} (rule {name})", "a rule of your own; declare it under [[secrets.patterns]]")
        for allowlist in _allowlists(rule):
            yield from _allowed(f"{text.path} (rule {name})", allowlist, [name])
    for extend in _tables(config.get("extend")):
        for key in ("path", "disabledRules"):
            if extend.get(key):
                yield Loss(f"{text.path} (extend.{key})", "only the path allowlists in this file are read")


def _allowed(origin: str, allowlist: dict[str, Any], rules: Sequence[str]) -> Iterator[Item]:
    others = [key for key in _OTHER_CRITERIA if allowlist.get(key)]
    for key in others:
        yield Loss(f"{origin} ({key})", "only allowlists of paths are read; accept what is left by its fingerprint")
    regexes = _strings(allowlist.get("paths"))
    if regexes and others and str(allowlist.get("condition")).upper() in ("AND", "&&"):
        yield Loss(f"{origin} (paths)", "these paths are accepted only together with another condition")
        return
    for regex in regexes:
        yield Area(origin, regex, lambda kind: not rules or _vendor(kind) in map(_vendor, rules))


def _is_finding(rule: str, line: int, secret: Secret, _line_text: str) -> bool:
    """A fingerprint without a commit outlives edits, so its line may hold another vendor's secret by now."""
    theirs, ours = _vendor(rule), _vendor(secret.kind)
    return secret.line == line and (theirs == ours or not theirs or not ours)


@cache
def _vendor(name: str) -> str:
    """The vendor that starts the name of a gitleaks rule or of one of our kinds, if we have a format of that vendor."""
    word = name.lower().partition("-")[0]
    word = _OTHER_NAMES.get(word, word)
    return word if word == "private" or any(form.kind.startswith(f"{word}-") for form in FORMATS) else ""


def _allowlists(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Older versions have one `allowlist`, and newer ones a list of `allowlists`."""
    return [*_tables(table.get("allowlist")), *_tables(table.get("allowlists"))]


def _tables(value: object) -> list[dict[str, Any]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _strings(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
