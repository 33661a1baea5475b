"""Read saved reports from files, and make one report of them."""

import os
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from agentguard.base import limits
from agentguard.base.errors import UsageError
from agentguard.base.model import SOFT, Report, Result, Status, names_code
from agentguard.engine import selection
from agentguard.engine.catalog import catalog
from agentguard.engine.runner import status_of
from agentguard.report import saved_report
from agentguard.report.merging import merged, moved
from agentguard.secrets.redaction import redact


def load(files: Sequence[str], only: Sequence[str], without: Sequence[str], strict: bool) -> Report:
    """`-` is standard input."""
    distinct = {os.path.abspath(file): file for file in files}.values()
    report = merged(_told_apart({file: saved_report.parse(file, _content(file)) for file in distinct}))
    report = _selected(report, only, without)
    if strict:
        report = report._replace(results=tuple(map(_strictly, report.results)), strict=True)
    return report


def _content(file: str) -> bytes:
    if os.path.isdir(file):
        raise UsageError(f"{file} is a folder; name the reports in it, such as {os.path.join(file, 'latest.json')}")
    with open(sys.stdin.fileno() if file == "-" else file, "rb", closefd=file != "-") as stream:
        content = stream.read(limits.FILE_BYTES + 1)
    if len(content) > limits.FILE_BYTES:
        raise UsageError(f"{file}: larger than {limits.FILE_BYTES // limits.MEGABYTE} MB")
    return content


def _told_apart(reports: Mapping[str, Report]) -> list[Report]:
    """Every CI job calls its repository `.`. Once a report mostly repeats the checks of others, files name them all."""
    held = [{(report.target, result.root, result.rule.id) for result in report.results} for report in reports.values()]
    holders = Counter(check for checks in held for check in checks)
    if not any(checks and 2 * sum(holders[check] > 1 for check in checks) >= len(checks) for checks in held):
        return list(reports.values())
    return [moved(report, redact(name)) for report, name in zip(reports.values(), _names(list(reports)), strict=True)]


def _names(files: Sequence[str]) -> list[str]:
    """What differs between the paths: `scout` and `sage` for out/scout/latest.json and out/sage/latest.json."""
    ways = [PurePath(os.path.abspath(file).removesuffix(".json")).parts for file in files]
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while all(len(way) > 1 for way in ways) and len({way[end] for way in ways}) == 1:
            ways = [way[rest] for way in ways]
    return ["/".join(way) for way in ways]


def _selected(report: Report, only: Sequence[str], without: Sequence[str]) -> Report:
    codes = {result.rule.code for result in report.results}
    if absent := [name for name in (*only, *without) if not any(names_code(name, code) for code in codes)]:
        selection.verify(catalog(), absent, "")
    results = tuple(result for result in report.results if selection.is_selected(result.rule.code, only, without))
    if report.results and not results:
        raise UsageError("--select and --ignore leave none of the saved checks")
    return report._replace(results=results)


def _strictly(result: Result) -> Result:
    if result.status is not Status.WARN:
        return result
    if result.findings:
        return result._replace(status=status_of(result.findings, strict=True))
    return result._replace(status=Status.FAIL) if result.rule.severity >= SOFT else result
