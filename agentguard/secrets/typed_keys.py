"""Keys that were typed where the name of a variable belongs, as in `${...}`. No report may repeat one."""

import re

from agentguard.secrets import looks

KIND = "key typed as a name"
_PLACEHOLDER = rb"\$\{?\{?[ \t]*+(?:env[:.])?(?P<name>[\w+/=.-]{10,})"
_WORDS_IN_ONE_CASE = r"(?:[A-Z0-9]{0,11}_)++[A-Z0-9]{0,11}|(?:[a-z0-9]{0,11}_)++[a-z0-9]{0,11}"
_LONGER_THAN_A_WORD = r"[A-Za-z0-9]{20,}"


def is_key(name: str) -> bool:
    if re.fullmatch(_WORDS_IN_ONE_CASE, name):
        return False
    has_scattered_digits = any(len(re.findall(r"\d+", run)) > 2 for run in re.findall(_LONGER_THAN_A_WORD, name))
    return has_scattered_digits or any(map(looks.is_random, (name, *re.findall(r"[A-Za-z0-9]{12,}", name))))


def shown_name(name: str) -> str:
    """A variable's name for a message."""
    return f"[redacted {KIND}]" if is_key(name) else name


def in_placeholders(content: bytes) -> set[str]:
    names = {found["name"].decode() for found in re.finditer(_PLACEHOLDER, content)}
    return set(filter(is_key, names))
