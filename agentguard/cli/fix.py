"""Apply every safe fix to the files on disk. Nothing is staged."""

import argparse
import difflib
import os
from collections.abc import Iterator

from agentguard.base.errors import UsageError
from agentguard.base.model import HARD
from agentguard.base.wording import counted, listed
from agentguard.cli import judging
from agentguard.edits import plan as fixes
from agentguard.engine import runner, selection, targets
from agentguard.engine.project import Project
from agentguard.parse.text import Text
from agentguard.report.faults import faults, printable
from agentguard.secrets.redaction import redact

EXAMPLE = "agentguard fix --diff\nagentguard fix agents/scout"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", default=".", metavar="PATH", help="default: the current folder")
    parser.add_argument("--diff", action="store_true", help="show the changes instead of making them")
    judging.add_selection_options(parser)
    judging.add_profile_option(parser)


def run(args: argparse.Namespace) -> int:
    files, focus = targets.disk_snapshot(args.target)
    project = Project(files, focus=focus, profile=args.profile)
    checks = [check for check in selection.select(project, args.select, args.ignore) if check.rule.kind == "static"]
    report = runner.judge(project, checks)
    files.close()
    edits = [found.fix for result in report.results for found in result.findings if found.fix]
    out_of_reach = {edit.path for edit in edits if not files.is_checked_out(edit.path)}
    plan = fixes.plan(files.top, [edit for edit in edits if edit.path not in out_of_reach])
    if args.diff:
        for rewrite in plan.rewrites:
            print(*_diff(rewrite, project), sep="\n")
    else:
        plan = fixes.apply(files.top, plan)
        for rewrite in plan.rewrites:
            place = os.path.relpath(os.path.join(files.top, rewrite.path))
            print("Created" if rewrite.old is None else "Fixed", printable(place))
    if plan.refusals:
        raise UsageError("; ".join(plan.refusals))
    if out_of_reach:
        print(printable(f"Left alone, outside the sparse checkout: {listed(sorted(out_of_reach), most=3)}."))
    elif not plan.rewrites:
        print("Nothing to fix.")
    left = sum(fault.severity is HARD and not fault.finding.fix for fault in faults(report))
    if left and not args.diff:
        print(f"Still to mend by hand: {counted(left, 'blocking finding')}. `agentguard check` shows where.")
    return 0


def _diff(rewrite: fixes.Rewrite, project: Project) -> Iterator[str]:
    """Without context lines, which could show a secret that has nothing to do with the fix."""
    old, new = (Text(rewrite.path, content or b"").lines for content in (rewrite.old, rewrite.new))
    source = "/dev/null" if rewrite.old is None else f"a/{rewrite.path}"
    for line in difflib.unified_diff(old, new, source, f"b/{rewrite.path}", n=0, lineterm=""):
        yield printable(redact(line, project.config.secrets_patterns))
