"""The safe fixes for a folder on disk."""

import difflib
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from agentguard.base.model import Report
from agentguard.edits import plan
from agentguard.engine import runner, selection, targets
from agentguard.engine.project import Project
from agentguard.parse.text import Text
from agentguard.secrets.redaction import redact


class Fixes(NamedTuple):
    top: str
    project: Project
    report: Report
    planned: plan.Plan
    not_checked_out: list[str]  # files that need a fix, and lie outside a sparse checkout

    def diff(self, rewrite: plan.Rewrite) -> Iterator[str]:
        """Without context lines, which could show a secret that has nothing to do with the fix."""
        if rewrite.renamed_to:
            yield from (f"rename from {rewrite.path}", f"rename to {rewrite.renamed_to}")
        old, new = (Text(rewrite.path, content or b"").lines for content in (rewrite.old, rewrite.new))
        source = "/dev/null" if rewrite.old is None else f"a/{rewrite.path}"
        for line in difflib.unified_diff(old, new, source, f"b/{rewrite.path}", n=0, lineterm=""):
            yield redact(line, self.project.config.secrets_patterns)


def find_fixes(
    target: str, profile: str, only: Sequence[str], without: Sequence[str], repair: plan.IgnoreRepair
) -> Fixes:
    """Run the static rules, and plan the edits that their findings carry. Nothing is written."""
    files, focus = targets.disk_snapshot(target)
    with closing(files):
        project = Project(files, focus=focus, profile=profile)
        checks = [check for check in selection.select(project, only, without) if check.rule.kind == "static"]
        report = runner.judge(project, checks)
    edits = [finding.fix for result in report.results for finding in result.findings if finding.fix]
    absent = {edit.path for edit in edits if not files.is_checked_out(edit.path)}
    planned = plan.plan(files.top, [edit for edit in edits if edit.path not in absent], repair)
    return Fixes(files.top, project, report, planned, sorted(absent))
