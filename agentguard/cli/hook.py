"""Judge the commit being made. Git and hook runners call this; a clean commit prints nothing."""

import argparse
import os

from agentguard.cli import judging, output
from agentguard.model import HARD, INFO, IgnoreEdit, Report
from agentguard.project import Project
from agentguard.sources.change import committed_change, staged_change
from agentguard.sources.git import Repository

EXAMPLE = "agentguard hook\nagentguard hook --no-fix"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-fix", action="store_true", help="report missing .gitignore entries but do not write them")
    # A runner that is set up to pass file names must not break the hook, which asks git instead.
    parser.add_argument("files", nargs="*", help=argparse.SUPPRESS)
    judging.add_options(parser)
    output.add_options(parser)


def run(args: argparse.Namespace) -> int:
    repository = Repository(".", inherit=True)
    project, action = _what_is_asked(repository, args.profile)
    report = judging.judge(project, args)
    if not project.change:
        report = _without_advice(report)
    steps = [] if args.no_fix or action == "range" else _repair(repository.top, report)

    def view(colour: bool) -> str:
        if not report.notes and not any(result.findings for result in report.results) and not report.failed:
            return ""
        from agentguard.render import commit

        return commit.render(report, action, colour, steps)

    return output.deliver(report, args, view if args.format == "text" else None)


def _what_is_asked(repository: Repository, profile: str) -> tuple[Project, str]:
    """Runners set PRE_COMMIT, and git sets GIT_INDEX_FILE only while it makes a commit."""
    if "GIT_INDEX_FILE" in os.environ or "PRE_COMMIT" not in os.environ:
        change = staged_change(repository)
        return Project(change.snapshot, change, profile=profile), "commit"
    if end := os.environ.get("PRE_COMMIT_TO_REF"):
        start = os.environ.get("PRE_COMMIT_FROM_REF", "")
        change = committed_change(repository, start and repository.commit(start), repository.commit(end))
        return Project(change.snapshot, change, profile=profile), "range"
    from agentguard.sources.folder import work_tree

    return Project(work_tree(repository, untracked=False), profile=profile), "run"


def _without_advice(report: Report) -> Report:
    return report._replace(results=tuple(result for result in report.results if result.rule.severity > INFO))


def _repair(top: str, report: Report) -> list[str]:
    """Write the HARD .gitignore entries, never staging them, and say what is left to do."""
    findings = [finding for result in report.results for finding in result.findings]
    edits = [finding.fix for finding in findings if finding.severity is HARD and isinstance(finding.fix, IgnoreEdit)]
    if not edits:
        return []
    from shlex import join

    from agentguard import fixes

    done = fixes.apply(top, fixes.plan(top, edits))
    if done.refusals:
        return [*done.refusals, "Once that is mended, run: agentguard fix"]
    files = join(sorted({edit.path for edit in edits}))
    state = "Repaired on disk" if done.rewrites else "Already repaired on disk, but not staged"
    steps = [f"{state}. Run: git add {files}"]
    if done.rewrites and "PRE_COMMIT" in os.environ and any(rewrite.old for rewrite in done.rewrites):
        steps.append("If the runner rolls the repair back, stage your own edits to that file and try again.")
    return steps
