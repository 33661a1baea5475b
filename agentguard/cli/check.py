"""Check everything that would be committed from a folder, git or not. Nothing in the target is written or run."""

import argparse
import os

from agentguard import targets
from agentguard.cli import judging, output
from agentguard.merging import merged
from agentguard.model import Report

EXAMPLE = "agentguard check\nagentguard check agents/scout --strict\nagentguard check --rev HEAD --format json"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", default=["."], metavar="PATH", help="default: the current folder")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--staged", action="store_true", help="check the index instead of the files on disk")
    source.add_argument("--rev", metavar="REV", help="check a commit")
    judging.add_options(parser)
    output.add_options(parser)


def run(args: argparse.Namespace) -> int:
    return output.deliver(merged([_report(target, args) for target in args.targets]), args)


def _report(target: str, args: argparse.Namespace) -> Report:
    if args.staged:
        project = targets.in_index(target, args.profile)
    elif args.rev is not None:
        project = targets.at_revision(target, args.rev, args.profile)
    else:
        project = targets.on_disk(target, args.profile)
    folder = target if os.path.isdir(target) else os.path.dirname(target) or "."
    return judging.judge(project, args, folder.replace(os.sep, "/"))
