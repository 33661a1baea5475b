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
    switches = dict.fromkeys(
        ("no_fix", "push", "deep", "refresh", "dry_run", "strict", "verbose", "write_artifacts"), False
    )
    unset = dict.fromkeys(("token_budget", "deadline", "output", "artifacts_folder"))
    empty = {"names": [], "select": [], "ignore": [], "profile": "", "model": "", "provider": ""}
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

        occasion = commit.Occasion(action, _listing_command(action), args.verbose, steps)
        return commit.render(_left_to_say(report, repository, action), occasion, colour)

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


def _listing_command(action: str) -> str:
    """The `check` that reports what this run does."""
    if action == "range":
        from shlex import quote

        ends = (os.environ.get(f"PRE_COMMIT_{end}_REF", "") for end in ("FROM", "TO"))
        return f"agentguard check --range {quote('..'.join(ends))}"
    if action == "push":
        return "agentguard check --history"
    # For `commit -a` and `commit PATH`, git stages into a temporary index that is gone afterwards.
    is_staged = action == "commit" and not os.environ.get("GIT_INDEX_FILE", "").endswith(".lock")
    return "agentguard check --staged" if is_staged else "agentguard check"


def _left_to_say(report: Report, repository: Repository, action: str) -> Report:
    """Where a runner and the native hook both call agentguard, warnings are left to the native one.

    That way round, since a runner hides the output of a hook that passes unless its entry is verbose.
    """
    if report.failed or "PRE_COMMIT" not in os.environ or action not in ("commit", "push"):
        return report
    from agentguard.install import native
    from agentguard.install.site import Site

    if not native.runs_beside_a_runner(Site(repository), f"pre-{action}"):
        return report
    # The native hook does not run the AI checks.
    results = tuple(result for result in report.results if result.rule.kind == "ai")
    return report._replace(results=results, notes=tuple(note for note in report.notes if "--deep" in note), excused=())


def _warns(result: Result) -> bool:
    return any(finding.severity is not INFO for finding in result.findings)


def _with_hints(report: Report, repository: Repository) -> Report:
    """The hook shows no INFO findings, but some are worth a note the first time."""
    if not any(result.findings and result.rule.severity is INFO for result in report.results):
        return report
    from agentguard.features.state.hints import first_time_hints

    results = tuple(result for result in report.results if result.rule.severity > INFO)
    return report._replace(results=results, notes=(*report.notes, *first_time_hints(report, repository)))
