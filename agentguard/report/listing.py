"""Findings as lines for a terminal: one line for each cause, and a few lines for each rule."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from agentguard.base.model import SOFT, Severity
from agentguard.base.wording import counted, listed
from agentguard.report.faults import Fault, printable
from agentguard.report.lines import fault_line
from agentguard.report.overview import by_rule

MOST_FOR_A_RULE = 5
_MOST_ON_A_LINE = 2  # findings of one rule on one line that are shown apart, unless they are one fault
_MOST_FILE_NAMES = 100


class _Row(NamedTuple):
    text: str
    remedy: str


class Listing:
    """`most` causes are shown for each rule, or every finding if it is None. `blocking` is the severity that fails."""

    def __init__(self, colour: bool, most: int | None, blocking: Severity = SOFT) -> None:
        self._colour = colour
        self._most = most
        self._blocking = blocking
        self.is_cut = False  # whether any finding so far was only counted

    def lines(self, found: Iterable[Fault]) -> list[str]:
        """A remedy is given once for the lines that share it."""
        rows = [row for _, run in by_rule(found) for row in self._rows(run)]
        lines = []
        for remedy, group in groupby(rows, key=lambda row: row.remedy):
            lines += [row.text for row in group]
            if remedy:
                lines.append(f"  {printable(remedy)}")
        return lines

    def _rows(self, found: Sequence[Fault]) -> Iterator[_Row]:
        rest: list[Fault] = []
        if self._most is None:
            shown = [[fault] for fault in found]
        else:
            shown, rest = _first(list(_causes(found)), self._most)
        self.is_cut |= len(shown) < len(found)
        for first, *others in shown:
            place = "on this line" if first.finding.at.line else "here"
            aside = f" (and {len(others):,} more {place})" if others else ""
            yield _Row(fault_line(first, self._colour) + aside, first.finding.remedy)
        if rest:
            yield _Row(printable(self._summary(shown, rest)), shown[-1][0].finding.remedy)

    def _summary(self, shown: Sequence[Sequence[Fault]], rest: Sequence[Fault]) -> str:
        """The files that block are named, since each has to be corrected before the run can pass."""
        files = dict.fromkeys(fault.finding.at.path for fault in rest)
        if rest[0].severity >= self._blocking or len(files) == 1:
            named = {cause[0].finding.at.path for cause in shown}
            names = sorted(files, key=lambda path: path in named)
            where = listed(names, _MOST_FILE_NAMES) + (" files" if len(files) > _MOST_FILE_NAMES else "")
        else:
            where = counted(len(files), "file")
        return f"... and {len(rest):,} more of {rest[0].result.rule.code}, in {where}"


def _causes(found: Iterable[Fault]) -> Iterator[list[Fault]]:
    """One rule's findings, grouped where they have one cause, such as one call that many tools reach."""
    by_place: dict[object, list[Fault]] = {}
    for fault in found:
        by_place.setdefault((fault.finding.at, fault.finding.commit), []).append(fault)
    for together in by_place.values():
        by_fault: dict[str, list[Fault]] = {}
        for fault in together:
            by_fault.setdefault(fault.finding.fault or fault.message, []).append(fault)
        if together[0].finding.at.line and len(by_fault) > _MOST_ON_A_LINE:
            yield together
        else:
            yield from by_fault.values()


def _first(causes: Sequence[list[Fault]], most: int) -> tuple[list[list[Fault]], list[Fault]]:
    """The causes to show, from as many files as there is room for, and the findings of the others."""
    if len(causes) <= most + 1:  # a line that counts one cause is no shorter than the cause
        return list(causes), []
    first_in_file: dict[str, int] = {}
    for index, cause in enumerate(causes):
        first_in_file.setdefault(cause[0].finding.at.path, index)
    preferred = dict.fromkeys([*first_in_file.values(), *range(most)])
    chosen = set(list(preferred)[:most])
    rest = [fault for index, cause in enumerate(causes) if index not in chosen for fault in cause]
    return [causes[index] for index in sorted(chosen)], rest


def full_list_hint(command: str) -> str:
    return printable(f"`{command} --verbose` lists every finding.")
