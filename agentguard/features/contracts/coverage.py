"""Lint the contracts of a collection of skills, and count how many of them are audited."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.base.model import HARD, SOFT, Report, names_code
from agentguard.base.wording import counted
from agentguard.engine import runner, selection
from agentguard.features.contracts.collection import find_skills
from agentguard.features.contracts.discovery import Contract
from agentguard.report.faults import faults
from agentguard.secrets.redaction import redact

_STANDINGS = ("audited", "draft", "missing", "failing")


class Linted(NamedTuple):
    report: Report
    summary: tuple[str, ...]


def lint(target: str, only: Sequence[str], without: Sequence[str], strict: bool) -> Linted:
    with find_skills(target) as found:
        checks = [
            check._replace(each=lambda _: found.contracts)
            for check in selection.select(found.project, only or ["SP"], without)
            if names_code("SP", check.rule.code)
        ]
        if not checks:
            raise UsageError("no SP rule is left to run; see --select, --ignore and [severity] in .agentguard.toml")
        report = runner.judge(found.project, checks, found.folder.replace(os.sep, "/"), strict)
        coverage = _coverage(report, found.contracts)
    results = tuple(result._replace(facts={**result.facts, "coverage": coverage}) for result in report.results)
    tally = ", ".join(f"{coverage[standing]:,} {standing}" for standing in _STANDINGS)
    outcome = "Failed" if report.failed else "Passed"
    verdict = f"{outcome}. Coverage of {counted(len(found.contracts), 'skill')}: {tally}."
    return Linted(report._replace(results=results), (*map(redact, found.notes), verdict))


def _coverage(report: Report, contracts: Sequence[Contract]) -> dict[str, int]:
    """Each skill counts once. Under --strict a warning fails it, but a draft is still a draft."""
    worst = {paths.folder_of(fault.finding.at.path): fault.severity for fault in reversed(faults(report))}

    def standing(contract: Contract) -> str:
        severity = worst.get(paths.below(contract.folder, contract.project.focus))
        if severity is HARD:
            return "failing"
        if not contract.exists:
            return "missing"
        try:
            if contract.spec.is_draft:
                return "draft"
        except UnreadableError:
            return "failing"
        return "failing" if severity is SOFT and report.strict else "audited"

    counts = Counter(map(standing, contracts))
    return {name: counts[name] for name in _STANDINGS}
