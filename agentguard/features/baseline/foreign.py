"""What other secret scanners have been told to accept, in terms that do not depend on the scanner."""

from collections.abc import Callable
from typing import NamedTuple

from agentguard.secrets.scanner import Secret


class Spot(NamedTuple):
    """An accepted secret. `is_it` is given a secret of that file, with the text of its line."""

    origin: str  # where the other scanner's file says so
    path: str
    line: int
    is_it: Callable[[Secret, str], bool]
    commit: str = ""
    comment: str = ""


class Area(NamedTuple):
    """Paths whose secrets are accepted."""

    origin: str
    regex: str
    covers: Callable[[str], bool] = lambda _kind: True  # given the kind of a secret


class Loss(NamedTuple):
    """Something that cannot become a baseline entry."""

    origin: str
    why: str


Item = Spot | Area | Loss
