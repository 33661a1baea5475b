"""The hook when no commit is being made: a push, a runner's range, or a runner's pass over all files."""

import argparse
import os
import select
import sys

from agentguard.base.model import INFO, Report
from agentguard.cli import judging, scanning
from agentguard.engine.project import Project
from agentguard.features.leaks import commits
from agentguard.git import push
from agentguard.git.folder import work_tree
from agentguard.git.repository import Repository

_INPUT_SECONDS = 2


def report_for(action: str, repository: Repository, args: argparse.Namespace) -> Report:
    if action == "push":
        # A runner's arguments are file names.
        arguments = args.names if args.push and "PRE_COMMIT_REMOTE_NAME" not in os.environ else []
        described = push.described(repository, arguments, _hook_input(), os.environ)
        with scanning.options(args) as options:
            return commits.push_report(described, options)
    if action == "range":
        start, end = os.environ.get("PRE_COMMIT_FROM_REF", ""), os.environ["PRE_COMMIT_TO_REF"]
        return scanning.range_report(repository.top, start, end, args)
    report = judging.judge(Project(work_tree(repository, untracked=False, as_stored=True), profile=args.profile), args)
    return report._replace(results=tuple(result for result in report.results if result.rule.severity > INFO))


def _hook_input() -> str:
    """Git's list of refs. A hook manager that does not pass it on may leave a terminal, or a pipe that stays open."""
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    if os.name == "posix" and not select.select([sys.stdin], [], [], _INPUT_SECONDS)[0]:
        return ""
    return os.fsdecode(sys.stdin.buffer.read())
