"""Judge the commit being made. Git and hook runners call this; a clean commit prints nothing."""

import argparse
import os

from agentguard.cli import judging, output
from agentguard.model import HARD, INFO, IgnoreEdit, Report, Result
from agentguard.project import Project
from agentguard.sources.change import staged_change
from agentguard.sources.git import Repository

EXAMPLE = "agentguard hook\nagentguard hook --no-fix"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-fix", action="store_true", help="report missing .gitignore entries but do not write them")
    parser.add_argument("--push", action="store_true", help="scan the commits of a push, as a pre-push hook")
    # Git names the remote of a push. File names from a runner are accepted and unused, since the hook asks git.
    parser.add_argument("names", nargs="*", help=argparse.SUPPRESS)
    judging.add_options(parser)
    output.add_options(parser)


def run(args: argparse.Namespace) -> int:
    repository = Repository(".", inherit=True)
    action = _action(args)
    if action == "commit":
        change = staged_change(repository)
        report = judging.judge(Project(change.snapshot, change, profile=args.profile), args)
        report = _with_hints(report, repository)
    else:
        from agentguard.cli.hook_runs import report_for

        report = report_for(action, repository, args)
    report = report._replace(target=os.path.relpath(repository.top).replace(os.sep, "/"))
    steps = _repair(repository.top, report) if action in ("commit", "run") and not args.no_fix else []

    def view(colour: bool) -> str:
        if not (report.notes or report.failed or any(map(_warns, report.results))):
            return ""
        from agentguard.render import commit

        return commit.render(report, action, colour, steps)

    return output.deliver(report, args, view if args.format == "text" else None)


def _action(args: argparse.Namespace) -> str:
    """Runners set PRE_COMMIT, and git sets GIT_INDEX_FILE only while it makes a commit."""
    if args.push or ("PRE_COMMIT_REMOTE_NAME" in os.environ and "GIT_INDEX_FILE" not in os.environ):
        return "push"
    if "GIT_INDEX_FILE" in os.environ or "PRE_COMMIT" not in os.environ:
        return "commit"
    return "range" if os.environ.get("PRE_COMMIT_TO_REF") else "run"


def _warns(result: Result) -> bool:
    return any(finding.severity is not INFO for finding in result.findings)


def _with_hints(report: Report, repository: Repository) -> Report:
    """The hook shows no INFO findings, but some are worth a note the first time."""
    if not any(result.findings and result.rule.severity is INFO for result in report.results):
        return report
    from agentguard.hooks.hints import first_time_hints

    results = tuple(result for result in report.results if result.rule.severity > INFO)
    return report._replace(results=results, notes=(*report.notes, *first_time_hints(report, repository)))


def _repair(top: str, report: Report) -> list[str]:
    """Write the HARD .gitignore entries, never staging them, and say what is left to do."""
    findings = [finding for result in report.results for finding in result.findings]
    edits = [finding.fix for finding in findings if finding.severity is HARD and isinstance(finding.fix, IgnoreEdit)]
    if not edits:
        return []
    from shlex import join

    from agentguard import fixes
    from agentguard.sources.folder import ignores_on_disk

    done = fixes.apply(top, fixes.plan(top, edits))
    if done.refusals:
        return [*done.refusals, "Once that is mended, run: agentguard fix"]
    files = sorted({edit.path for edit in edits})
    force = ["-f"] if any(map(ignores_on_disk(top).hides, files)) else []
    state = "Repaired on disk" if done.rewrites else "Already repaired on disk, but not staged"
    steps = [f"{state}. Run: git add {join([*force, *files])}"]
    if done.rewrites and "PRE_COMMIT" in os.environ and any(rewrite.old for rewrite in done.rewrites):
        steps.append("If the runner rolls the repair back, stage your own edits to that file and try again.")
    return steps
