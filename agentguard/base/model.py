"""The values that flow from rules to reports. They are named tuples because `dataclasses` is slow to import."""

from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum, StrEnum
from types import MappingProxyType
from typing import NamedTuple

NO_FACTS: Mapping[str, object] = MappingProxyType({})
UNREADABLE = "unreadable"  # the `fault` of a finding about a file that a rule could not read
NOT_RUN = "not_run"  # the fact of a skipped result whose rule applies, but could not run
NO_NEW_FINDING = "no new finding"  # the message of a rule whose findings a parent had
GENERIC = "generic"  # the profile of a folder that is no agent


class Severity(IntEnum):
    INFO = 1
    SOFT = 2
    HARD = 3


HARD, SOFT, INFO = Severity.HARD, Severity.SOFT, Severity.INFO


class Status(StrEnum):
    PASS = "pass"
    WARN = "warn"
    FAIL = "fail"
    SKIP = "skip"
    ERROR = "error"


class Location(NamedTuple):
    """A path from the top of the snapshot, with forward slashes. Line 0 means the file as a whole."""

    path: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class IgnoreEntry(NamedTuple):
    """A .gitignore line, and a path that shows whether its job is done, by that line or any other."""

    line: str
    probe: str
    firm: bool = False  # overrides the author's own `!` line


class IgnoreEdit(NamedTuple):
    """Make git hide and show these entries in the folder of the .gitignore at `path`."""

    path: str
    hide: tuple[IgnoreEntry, ...] = ()
    show: tuple[IgnoreEntry, ...] = ()


class LineEdit(NamedTuple):
    """Replace one line, given without its line end, if it still reads `old`."""

    path: str
    line: int
    old: str
    new: str


class SpanEdit(NamedTuple):
    """Replace part of one line, if `old` still stands at that offset in it. A line may have many such edits."""

    path: str
    line: int
    column: int
    old: str
    new: str


class Rename(NamedTuple):
    """Give a file another path, if that is free."""

    path: str
    new_path: str


class TextEdit(NamedTuple):
    """Pass a file's text, which is empty if there is no file, through a function that may raise UsageError."""

    path: str
    change: Callable[[str], str]


Edit = IgnoreEdit | LineEdit | SpanEdit | TextEdit | Rename


class Former(NamedTuple):
    """What a finding's fingerprint was made from in an earlier release. An empty field has not changed."""

    identity: str = ""  # the identity or, if it had none, the message
    code: str = ""


class Finding(NamedTuple):
    """Where something is wrong, and what. It never holds a secret's value."""

    at: Location
    message: str
    remedy: str = ""  # default: the rule's
    identity: str = ""  # what the fingerprint is made from; default: the message
    fault: str = ""  # findings that share this and a path are one fault, which text output shows once
    fix: Edit | None = None
    severity: Severity | None = None  # a rule may lower its own for one finding
    redaction: str = ""  # the kind of secret that was left out
    commit: str = ""
    facts: Mapping[str, object] = NO_FACTS  # further JSON fields
    fingerprint: str = ""  # set by the engine
    filed_under: str = ""  # the code in its fingerprint, where several rules report one finding; default: the rule's
    formerly: tuple[Former, ...] = ()  # keeps old baseline entries working after a rewording or a change of code
    missing: str = ""  # the path of a file whose absence it reports, if that is not `at`
    traits: frozenset[str] = frozenset()  # a parent's finding that has all of these is the same one, wherever it lies
    former_fingerprints: frozenset[str] = frozenset()  # set by the engine, and never shown


class Evidence(NamedTuple):
    """What a rule measured, whether or not it found a fault."""

    message: str
    facts: Mapping[str, object] = NO_FACTS


class Rule(NamedTuple):
    """What people and reports know of a rule."""

    code: str
    id: str
    severity: Severity
    title: str
    explanation: str = ""
    remedy: str = ""
    kind: str = "static"

    @property
    def component(self) -> str:
        return self.id.partition(".")[0]


def names_code(name: str, code: str) -> bool:
    """Whether a code or prefix covers a rule. `S` is the S family, not SEC or ST; `S-00` covers S-001 to S-009."""
    return code.startswith(name if "-" in name else f"{name}-")


class Result(NamedTuple):
    """One rule's outcome for one agent. `rule.severity` is the one in force after config."""

    rule: Rule
    root: str
    status: Status
    message: str
    findings: tuple[Finding, ...] = ()
    facts: Mapping[str, object] = NO_FACTS
    duration_ms: int = 0


class Excuse(StrEnum):
    """The ways in which a repository keeps something out of its own report."""

    BASELINE = "baseline"
    MARKER = "marker"
    EXCLUDE = "exclude"
    SEVERITY = "severity"  # lowered, so that it blocks no more or warns no more
    RULE_OFF = "rule_off"


class Excused(NamedTuple):
    """A finding that was hidden or lowered, a file that was left out, or a code or prefix that was switched off."""

    by: Excuse
    code: str = ""
    at: Location = Location("")
    fingerprint: str = ""
    amount: int = 1  # a saved report counts its excluded files, and does not name them


class Provenance(NamedTuple):
    """Which version of which repository a report is about."""

    repository: str  # the name of its top folder, or its URL
    commit: str = ""
    state: str = ""  # "on disk" or "staged", if the files may differ from that commit


class Report(NamedTuple):
    target: str
    profiles: Mapping[str, str]  # from each root to the name of its profile
    results: tuple[Result, ...]
    notes: tuple[str, ...] = ()
    strict: bool = False
    excused: tuple[Excused, ...] = ()
    settings: tuple[str, ...] = ()  # the config and baseline that were obeyed
    steps: tuple[str, ...] = ()  # what to do next, as lines with commands in them
    provenance: tuple[Provenance, ...] = ()
    date: str = ""  # of a saved report, in ISO 8601; a new one is dated when it is rendered

    @property
    def status(self) -> Status:
        return worst(result.status for result in self.results)

    @property
    def failed(self) -> bool:
        return self.status in (Status.FAIL, Status.ERROR)


def worst(statuses: Iterable[Status]) -> Status:
    """The doctor.v1 roll-up."""
    present = set(statuses)
    order = (Status.ERROR, Status.FAIL, Status.WARN, Status.PASS, Status.SKIP)
    return next((status for status in order if status in present), Status.PASS)
