"""Set-up hints that the hook shows once in each clone."""

import os

from agentguard.base.errors import UsageError
from agentguard.base.model import Report
from agentguard.edits import files
from agentguard.git.repository import Repository

_MARKER = "agentguard-hints-shown"


def first_time_hints(report: Report, repository: Repository) -> list[str]:
    """A line for each ST-005 finding that this clone, worktrees included, has not been shown yet."""
    findings = [finding for result in report.results if result.rule.code == "ST-005" for finding in result.findings]
    common = repository.git_dir
    if os.path.exists(os.path.join(common, "commondir")):  # only a linked worktree pays for the call
        common = os.path.join(repository.top, repository.text("rev-parse", "--git-common-dir"))
    try:
        shown = (files.current(common, _MARKER) or b"").decode(errors="replace").split()
        if new := [finding for finding in findings if finding.fingerprint not in shown]:
            fingerprints = [*shown, *(finding.fingerprint for finding in new)]
            files.replace(
                os.path.join(common, _MARKER), "".join(f"{fingerprint}\n" for fingerprint in fingerprints).encode()
            )
    except UsageError:
        return []  # a hint that cannot be recorded would come back with every commit
    return [f"You have no {finding.at.path} yet (optional, never committed). {finding.remedy}" for finding in new]
