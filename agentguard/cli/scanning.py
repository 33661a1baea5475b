"""Run a scan of many commits with the command line's options, and show its progress."""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy

from agentguard.base.model import Report
from agentguard.cli import judging
from agentguard.engine import targets
from agentguard.features.deep.session import Session
from agentguard.features.leaks import commits


def range_report(
    path: str, start: str, end: str, args: argparse.Namespace, target: str = ".", ai: Session | None = None
) -> Report:
    project = targets.in_range(path, start, end, args.profile)

    def judge_without(codes: Sequence[str]) -> Report:
        narrowed = copy(args)
        narrowed.ignore = [*args.ignore, *codes]
        return judging.judge(project, narrowed, target, ai)

    with options(args) as chosen:
        return commits.range_report(project, start, chosen, judge_without)


@contextmanager
def options(args: argparse.Namespace) -> Iterator[commits.Options]:
    """A scan with these options counts its commits on a terminal, once it has run long enough to be noticed."""
    next_time, shown = time.monotonic() + 0.5, ""

    def progress(done: int, total: int) -> None:
        nonlocal next_time, shown
        if time.monotonic() >= next_time and sys.stderr.isatty():
            next_time, shown = time.monotonic() + 0.1, f"agentguard: scanning commit {done:,} of {total:,}"
            print(f"\r{shown}", end="", file=sys.stderr, flush=True)

    try:
        yield commits.Options(args.select, args.ignore, args.strict, args.profile, progress)
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
