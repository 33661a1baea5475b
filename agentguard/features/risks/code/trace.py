"""What is learnt from reading a command or a script."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from agentguard.features.risks.addresses import hosts_in, is_local


class Language(StrEnum):
    SHELL = "shell"
    POWERSHELL = "PowerShell"
    PYTHON = "Python"
    JAVASCRIPT = "JavaScript"


class Disguise(StrEnum):
    """Why a reviewer cannot read a piece of code."""

    DOWNLOADED = "downloaded"
    DECODED = "decoded"


class Origin(NamedTuple):
    """Where text that is not in the repository comes from."""

    disguise: Disguise
    maker: str  # the program or function that fetched or decoded it
    host: str = ""


class HiddenRun(NamedTuple):
    origin: Origin
    runner: str
    line: int


class Started(NamedTuple):
    """A file that is run, as it was written. Without an interpreter, its name or first line tells its language."""

    path: str
    language: Language | None = None
    arguments: Sequence[str] = ()


class Inline(NamedTuple):
    """Code that is handed to another interpreter as text, with what that reads on its standard input."""

    source: str
    language: Language
    line: int
    piped: Origin | None = None


class Trace:
    def __init__(self) -> None:
        self.runs: list[HiddenRun] = []
        self.started: list[Started] = []
        self.inline: list[Inline] = []
        self.imports: list[str] = []  # as paths without an ending
        self.npm_scripts: list[str] = []


def download(maker: str, arguments: Iterable[str]) -> Origin | None:
    """Nothing if every address is on the user's own machine."""
    hosts = [host for argument in arguments for host in hosts_in(argument)]
    remote = [host for host in hosts if not is_local(host)]
    if hosts and not remote:
        return None
    return Origin(Disguise.DOWNLOADED, maker, remote[0] if remote else "")
