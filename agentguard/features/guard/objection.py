"""What the guard has against a command."""

from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    SKIPS = auto()  # this command gets past the hook
    DISABLES = auto()  # the hook is off afterwards, unless it is installed again
    EXCUSES = auto()  # a finding is accepted, which is the person's decision


class Objection(NamedTuple):
    kind: Kind
    reason: str  # the start of a sentence


def skips(reason: str) -> Objection:
    return Objection(Kind.SKIPS, reason)


def disables(reason: str) -> Objection:
    return Objection(Kind.DISABLES, reason)
