"""Characters that a model reads and a reviewer cannot see, apart from those that emoji and real scripts need."""

import re
from collections.abc import Iterator

# How the UTF-8 of each suspect starts. Looking for these costs far less than compiling the pattern.
_LEADS = (
    *(b"\xe2\x80" + bytes([last]) for last in b"\x8b\x8c\x8d\x8e\x8f\xaa\xab\xac\xad\xae"),
    *(b"\xe2\x81", b"\xef\xbb\xbf", b"\xf3\xa0", b"\xe3\x85\xa4"),
    *(b"\xef\xb8" + bytes([last]) for last in range(0x80, 0x8E)),
)
_RUN = "[\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\u3164\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]+"
_DIRECTION = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_OVERRIDES = "\u202d\u202e"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_REGION_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f"
_FIRST_JOINED_SCRIPT = "\u0590"  # Latin, Greek, Cyrillic and Armenian come before it, and need no joiners
_LONGEST_HONEST_RUN = 2


def hidden_characters(content: str) -> Iterator[tuple[int, str]]:
    """Each line that has any, by number, with those characters."""
    if content.isascii():
        return
    beyond_ascii = content.encode().translate(None, bytes(range(128)))
    if not any(lead in beyond_ascii for lead in _LEADS):
        return
    for number, written in enumerate(content.split("\n"), 1):
        if written.isascii():
            continue
        line = re.sub(_REGION_FLAG, "", written)
        if re.search(_RIGHT_TO_LEFT, line) and not any(override in line for override in _OVERRIDES):
            line = re.sub(f"[{_DIRECTION}]", "", line)
        if hidden := "".join(run[0] for run in re.finditer(_RUN, line) if not _has_a_job(run, line)):
            yield number, hidden


def _has_a_job(run: re.Match[str], line: str) -> bool:
    marks, before, after = run[0], line[max(run.start() - 2, 0) : run.start()], line[run.end() : run.end() + 2]
    if len(marks) > _LONGEST_HONEST_RUN or any(_never_shapes_text(mark) for mark in marks):
        return False
    if marks in ("\ufe0e", "\ufe0f") or (marks == "\u200b" and "``" in before + after):
        return True  # the choice between emoji and text, or the usual way to show a fence inside a fence
    return any(_takes_joiners(neighbour) for neighbour in before[-1:] + after[:1])


def _never_shapes_text(mark: str) -> bool:
    return mark in _DIRECTION + _OVERRIDES + "\ufeff" or "\U000e0000" <= mark <= "\U000e007f"


def _takes_joiners(character: str) -> bool:
    """An emoji, or a letter of a script that joins its letters or has no spaces. Dashes and quotes do not."""
    return character >= _FIRST_JOINED_SCRIPT and not "\u1e00" <= character <= "\u206f"
