"""Judge the commit being made. Git and hook runners call this; a clean commit prints nothing."""

from __future__ import annotations

import os
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import TYPE_CHECKING, cast

from agentguard.base.model import INFO, Report, Result
from agentguard.cli import deep_options, output
from agentguard.git.change import staged_change
from agentguard.git.repository import Repository

if TYPE_CHECKING:
    import argparse

EXAMPLE = "agentguard hook\nagentguard hook --no-fix"


def configure(parser: argparse.ArgumentParser) -> None:
    from argparse import SUPPRESS

    from agentguard.cli import judging

    parser.add_argument("--no-fix", action="store_true", help="report missing .gitignore entries but do not write them")
    parser.add_argument("--push", action="store_true", help="scan the commits of a push, as a pre-push hook")
    # Git names the remote of a push. File names from a runner are accepted and unused, since the hook asks git.
    parser.add_argument("names", nargs="*", help=SUPPRESS)
    judging.add_options(parser)
    output.add_options(parser)


def defaults() -> argparse.Namespace:
    """What the parser makes of no arguments. A test holds the two together."""
    switches = dict.fromkeys(("no_fix", "push", "deep", "refresh", "dry_run", "strict", "write_artifacts"), False)
    unset = dict.fromkeys(("token_budget", "deadline", "output", "artifacts_folder"))
    empty = {"names": [], "select": [], "ignore": [], "profile": "", "model": ""}
    return cast("argparse.Namespace", SimpleNamespace(format="text", **switches, **unset, **empty))


def run(args: argparse.Namespace) -> int:
    deep_options.verify(args)
    action = _action(args)
    load_scanner = partial(import_module, "agentguard.secrets.redaction")
    repository = Repository(".", inherit=True, or_bare=action == "push", meanwhile=load_scanner)
    if action == "commit":
        report = _with_hints(_staged_report(repository, args), repository)
    else:
        from agentguard.cli.hook_runs import report_for

        report = report_for(action, repository, args)
    report = report._replace(target=os.path.relpath(repository.top).replace(os.sep, "/"))
    steps = []
    if report.failed and action in ("commit", "run") and not args.no_fix:
        from agentguard.features.gitignore.hook_repair import repair

        steps = repair(repository, report)

    def view(colour: bool) -> str:
        if not (report.notes or report.failed or any(map(_warns, report.results))):
            return ""
        from agentguard.report import commit

        return commit.render(report, action, colour, steps)

    return output.deliver(report, args, view if args.format == "text" else None)


def _staged_report(repository: Repository, args: argparse.Namespace) -> Report:
    """Git needs no Python to compare the index, so the engine loads on the other core."""
    change = staged_change(repository, meanwhile=partial(import_module, "agentguard.cli.judging"))
    from agentguard.cli import judging
    from agentguard.engine.project import Project

    return judging.judge(Project(change.snapshot, change, profile=args.profile), args)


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
    from agentguard.features.state.hints import first_time_hints

    results = tuple(result for result in report.results if result.rule.severity > INFO)
    return report._replace(results=results, notes=(*report.notes, *first_time_hints(report, repository)))
