"""Tell a command's options from their values and operands, as getopt and git do."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

Argument = TypeVar("Argument", bound=str)


class Syntax(NamedTuple):
    """The options of one program that take a value. Any other is a switch."""

    letters: str = ""
    names: str = ""  # long options, without dashes and with spaces between them
    attached: str = ""  # letters whose value is optional, so never the next word


class Option(NamedTuple):
    name: str  # as written, such as `-n` or `--no-veri`
    value: str = ""

    def means(self, name: str, shortest: str) -> bool:
        """Whether this is the long option `name`, or an abbreviation of it no shorter than `shortest`."""
        return name.startswith(self.name) and len(self.name) >= len(shortest)


def leading(words: deque[Argument], syntax: Syntax) -> list[Option]:
    """Take options off the front of `words`, up to the first operand."""
    options = list(_run_of_options(words, syntax))
    if words and words[0] == "--":
        words.popleft()
    return options


def anywhere(words: deque[Argument], syntax: Syntax) -> tuple[list[Option], list[Argument]]:
    """The options and operands of a program that lets them mix."""
    options: list[Option] = []
    operands: list[Argument] = []
    while words:
        options.extend(_run_of_options(words, syntax))
        if words and (word := words.popleft()) not in ("--", "--end-of-options"):
            operands.append(word)
        else:
            break
    return options, [*operands, *words]


def _run_of_options(words: deque[Argument], syntax: Syntax) -> Iterator[Option]:
    while words and words[0].startswith("-") and words[0] not in ("-", "--", "--end-of-options"):
        word = words.popleft()
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            takes_next = not equals and any(known.startswith(name[2:]) for known in syntax.names.split())
            yield Option(name, words.popleft() if takes_next and words else value)
            continue
        for index, letter in enumerate(word[1:], 2):
            if letter in syntax.letters or letter in syntax.attached:
                takes_next = index == len(word) and letter in syntax.letters
                yield Option(f"-{letter}", words.popleft() if takes_next and words else word[index:])
                break
            yield Option(f"-{letter}")
