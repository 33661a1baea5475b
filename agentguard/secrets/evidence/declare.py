"""How a piece of evidence is declared, and what it gets to look at."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Generic, TypeVar

from agentguard.secrets import chance, looks
from agentguard.secrets.hits import Source
from agentguard.secrets.names import Name

# A piece that speaks for a credential has points. One that speaks against it is a DOUBT or a PROOF.
DOUBT, PROOF = -1, -2
Subject = TypeVar("Subject")


class Case:
    """A value in its place. The text around it is bytes read as Latin-1."""

    def __init__(self, name: Name, value: str, lead: str, link: str, after: str, source: Source, kind: str) -> None:
        self.kind = kind  # if its place tells more than its role does
        self.name = name
        self.value = value
        self.lead = lead  # what precedes the name, or the value if no name does
        self.link = link  # what stands between the name and the value
        self.after = after
        self.source = source

    @cached_property
    def line(self) -> str:
        """The lead, from the start of its line."""
        return self.lead.rpartition("\n")[2]

    @cached_property
    def around(self) -> str:
        """All but the name and the value, in lower case."""
        return f"{self.lead} {self.after}".lower()

    @property
    def is_quoted(self) -> bool:
        return self.link.rstrip("\\").endswith(('"', "'", "`"))

    @cached_property
    def is_random(self) -> bool:
        return looks.is_random(self.value)

    @cached_property
    def is_scrambled(self) -> bool:
        """Whether it is so unlike words that any syntax in it, such as `$(`, is there by chance."""
        return chance.is_generated(self.value, margin=3)


class Piece(Generic[Subject]):
    """In the samples, a slot such as {a32} stands for random characters, and {chosen} for a password made of words."""

    def __init__(self, holds: Callable[[Subject], object], weight: int, sample: str, near_miss: str, path: str) -> None:
        self.name = holds.__name__.replace("_", "-")
        self.holds = holds
        self.weight = weight
        self.sample = sample
        self.near_miss = near_miss
        self.path = path  # of the file that the samples are in


class Pieces(list[Piece[Subject]]):
    def declare(
        self, weight: int, sample: str, near_miss: str, path: str = "settings.conf"
    ) -> Callable[[Callable[[Subject], object]], Callable[[Subject], object]]:
        """The function says whether the piece holds, and its docstring why that matters."""

        def add(holds: Callable[[Subject], object]) -> Callable[[Subject], object]:
            self.append(Piece(holds, weight, sample, near_miss, path))
            return holds

        return add


def starts(pattern: str, text: str) -> re.Match[str] | None:
    """Match a pattern in verbose form. It is compiled on first use, since a commit needs few of them."""
    return re.match(pattern, text, re.VERBOSE)


def contains(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.VERBOSE)
