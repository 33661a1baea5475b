"""What a detector reports."""

from typing import NamedTuple

# Plain numbers, so that min() lowers a tier. HARMLESS claims text that no later detector may report.
HARMLESS, DOUBTFUL, CONFIDENT = range(3)
CUT_MARKS = ("...", "\xe2\x80\xa6", "***", "\xe2\x80\xa2", "<trunc", "[trunc", "<redact", "[REDACT")  # UTF-8 as Latin-1
SHAPELESS = ("password", "url-password", "generic-secret", "generic-key")  # kinds known only by name or place


class Hit(NamedTuple):
    """`start` and `end` are offsets in the scanned bytes. `value` is what they hold once decoded."""

    start: int
    end: int
    kind: str
    name: str
    value: str
    tier: int = CONFIDENT
    in_tests: int = CONFIDENT  # the highest tier that it has among a project's tests
