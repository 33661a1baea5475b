"""The hook's repair of .gitignore. It is written to disk and never staged."""

import os
import shlex
from contextlib import closing, suppress

from agentguard.base import paths
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.base.model import HARD, IgnoreEdit, Report
from agentguard.edits import files, plan
from agentguard.features.gitignore.repair import repaired
from agentguard.git import ignore
from agentguard.git.caller import as_typed
from agentguard.git.change import staged_change
from agentguard.git.folder import ignores_on_disk
from agentguard.git.repository import Repository
from agentguard.git.snapshot import Snapshot


def repair(repository: Repository, report: Report) -> list[str]:
    """Write the HARD entries, and say what is left to do."""
    findings = [finding for result in report.results for finding in result.findings]
    edits = [finding.fix for finding in findings if finding.severity is HARD and isinstance(finding.fix, IgnoreEdit)]
    if not edits:
        return []
    top = repository.top
    with closing(staged_change(repository).snapshot) as staged:
        done = plan.apply(top, plan.plan(top, edits, repaired, if_absent=staged.read))
        if done.refusals:
            return [*done.refusals, "Once that is corrected, run: agentguard fix"]
        unstaged = sorted({_nearest_unstaged(top, staged, edit.path) for edit in edits})
    force = ["-f"] if any(map(ignores_on_disk(top).hides, unstaged)) else []
    state = "Repaired on disk" if done.rewrites else "Already repaired on disk, but not staged"
    steps = [f"{state}. Run: git add {shlex.join([*force, *(as_typed(top, path) for path in unstaged)])}"]
    if "PRE_COMMIT" in os.environ and any(rewrite.old for rewrite in done.rewrites):
        steps.append("If the runner rolls the repair back, stage your own edits to that file and try again.")
    return steps


def _nearest_unstaged(top: str, staged: Snapshot, path: str) -> str:
    """An unstaged edit to an enclosing .gitignore may be what settles this one."""
    for candidate in (paths.join(folder, ignore.FILE_NAME) for folder in paths.enclosing(path)):
        with suppress(UsageError, UnreadableError):
            on_disk, in_index = files.current(top, candidate), staged.read(candidate) or b""
            if on_disk and on_disk.splitlines() != in_index.splitlines():  # git may convert line ends
                return candidate
    return path
