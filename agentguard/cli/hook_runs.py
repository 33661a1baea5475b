"""The hook when no commit is being made: a push, a runner's range, or a runner's pass over all files."""

import argparse
import os
import sys

from agentguard import targets
from agentguard.cli import commits, judging
from agentguard.model import INFO, Report
from agentguard.project import Project
from agentguard.sources import push
from agentguard.sources.folder import work_tree
from agentguard.sources.git import Repository


def report_for(action: str, repository: Repository, args: argparse.Namespace) -> Report:
    if action == "push":
        return commits.push_report(_push(repository, args), args)
    if action == "range":
        start, end = os.environ.get("PRE_COMMIT_FROM_REF", ""), os.environ["PRE_COMMIT_TO_REF"]
        return commits.range_report(targets.in_range(repository.top, start, end, args.profile), start, args)
    report = judging.judge(Project(work_tree(repository, untracked=False), profile=args.profile), args)
    return report._replace(results=tuple(result for result in report.results if result.rule.severity > INFO))


def _push(repository: Repository, args: argparse.Namespace) -> push.Push:
    if args.push and args.names:
        return push.from_git(repository, args.names[0], os.fsdecode(sys.stdin.buffer.read()))
    return push.from_runner(repository, os.environ)
