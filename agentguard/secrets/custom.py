"""The patterns that a repository adds in its config."""

import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from agentguard.base.config import CONFIG_FILE, SecretPattern
from agentguard.base.errors import UsageError
from agentguard.secrets.hits import Hit

_CPU_SECONDS = 2  # for one window, which a sound pattern searches in a few hundredths of that
_ATOM = r"(?:\\.|\[(?:\\.|[^\]\\])+\]|[^()\[\\|])"  # an escape, a class or a character
_NESTED_REPEAT = rf"""(?x)
    (?<!\\) \( (?:\?:)?
    {_ATOM} [+*] (?: {_ATOM} [?*] )*    # one repeat, and nothing else that has to match
    \) (?: [+*] | \{{\d+,\}} ) (?!\+)   # repeated again, and not possessively
"""


def find(pattern: SecretPattern, data: bytes) -> list[Hit]:
    """The secret is the group named `secret`, or else the whole match."""
    compiled = _compiled(pattern)
    if pattern.keywords:
        folded = data.lower()
        if not any(keyword.encode().lower() in folded for keyword in pattern.keywords):
            return []
    text = data.decode("utf-8", "surrogateescape")
    with _time_limit(pattern):
        spans = [match.span(compiled.groupindex.get("secret", 0)) for match in compiled.finditer(text)]
    kind = "-".join(re.findall(r"\w+", pattern.name.lower())) or "custom"
    hits, offset, counted_to = [], 0, 0
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        offset, counted_to = offset + _size(text[counted_to:start]), start
        hits.append(Hit(offset, offset + _size(text[start:end]), kind, pattern.name, text[start:end]))
    return hits


def _size(text: str) -> int:
    return len(text.encode("utf-8", "surrogateescape"))


@cache
def _compiled(pattern: SecretPattern) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern.regex, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise _refusal(pattern, f"is not a valid regular expression: {error}") from None
    if re.search(_NESTED_REPEAT, pattern.regex):
        raise _refusal(pattern, "repeats a repeat, as (a+)+ does, and could run for ever; drop one of the two")
    with _time_limit(pattern):
        if compiled.match(""):
            raise _refusal(pattern, "matches empty text, so it would match everywhere")
    return compiled


def _refusal(pattern: SecretPattern, cause: str) -> UsageError:
    return UsageError(f'{CONFIG_FILE}: the secret pattern "{pattern.name}" {cause}')


@contextmanager
def _time_limit(pattern: SecretPattern) -> Iterator[None]:
    """Only a signal can stop `re`, and only the main thread on POSIX gets one."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_details: object) -> None:
        raise _refusal(pattern, f"ran for over {_CPU_SECONDS} s; start it with fixed text and bound its repeats")

    earlier = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
