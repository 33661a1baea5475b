"""What a detector reports."""

from typing import NamedTuple

# Plain numbers, so that min() lowers a tier. HARMLESS claims text that no later detector may report.
HARMLESS, DOUBTFUL, CONFIDENT = range(3)
CUT_MARKS = ("...", "\xe2\x80\xa6", "***", "\xe2\x80\xa2", "<trunc", "[trunc", "<redact", "[REDACT")  # UTF-8 as Latin-1
# The kinds that are known only by name or place.
SHAPELESS = ("password", "url-password", "url-key", "session-cookie", "generic-secret", "generic-key")


class Hit(NamedTuple):
    """`start` and `end` are offsets in the scanned bytes. `value` is what they hold once decoded."""

    start: int
    end: int
    kind: str
    name: str
    value: str
    tier: int = CONFIDENT
    in_tests: int = CONFIDENT  # the highest tier that it has among a project's tests
    label: str = ""  # the name that the file gives it
    evidence: tuple[str, ...] = ()  # the names of the pieces that were weighed
    former_value: str = ""  # the part of the value that version 0.1 took for the whole


class Candidate(NamedTuple):
    """A value that stands where a credential would. Whether it is one is weighed later, in one place."""

    start: int
    end: int
    role: str  # what belongs there: PASSWORD, SECRET, KEY or VAGUE of `names`
    name: str = ""  # the name that the file gives it, if any
    kind: str = ""  # with `title`, how a finding describes it, if the role does not say enough
    title: str = ""
    value: str = ""  # as Latin-1, where escapes make it differ from the bytes
    name_end: int | None = None  # where the name ends, if it stands on the value's left
    former_value: str = ""


class Source(NamedTuple):
    """What a file's path says of its content."""

    is_code: bool = False
    is_test: bool = False
    is_manual: bool = False
    is_translation: bool = False
