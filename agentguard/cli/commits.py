"""Reports on many commits: a range, a push or all of history."""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from agentguard import engine, history, selection
from agentguard.cli import judging
from agentguard.errors import UsageError
from agentguard.model import Report
from agentguard.project import Project
from agentguard.rules.declare import Check
from agentguard.sources.git import Repository
from agentguard.sources.history import commit_ids, is_shallow
from agentguard.sources.push import Push
from agentguard.sources.stored import CommitSnapshot

_SHALLOW = "This clone is shallow, so older commits were not scanned; `git fetch --unshallow` brings them."


def range_ends(written: str) -> tuple[str, str]:
    start, dots, end = written.replace("...", "..").partition("..")
    if not dots or not (start or end):
        raise UsageError(f"--range takes A..B, such as origin/main..HEAD, not {written}")
    is_new_branch = len(start) >= 40 and not start.strip("0")  # as CI systems write the start of a first push
    return "" if is_new_branch else start or "HEAD", end or "HEAD"


def range_report(project: Project, start: str, args: argparse.Namespace, target: str = ".") -> Report:
    """Secrets commit by commit, and every other rule on the net change."""
    assert project.change
    files = project.change.snapshot
    repository = files.repository
    ids = commit_ids(repository, [files.revision, *([f"^{repository.commit(start)}"] if start else [])])
    with _scanning(args.strict) as scan, closing(files):
        scan.add(project, files, _secret_checks(project, args), ids)
    others = argparse.Namespace(**vars(args) | {"ignore": [*args.ignore, *history.SECRET_CODES]})
    notes = (scan.extent,) if ids else ("The range holds no commits.",)
    return engine.combined([judging.judge(project, others, target), scan.report()._replace(notes=notes)])


def history_report(project: Project, args: argparse.Namespace, target: str = ".") -> Report:
    """Every commit that a branch, tag or other ref reaches, under the settings of `project`."""
    repository = project.files.repository
    if repository is None:
        raise UsageError(f"{target} is not part of a git repository, so it has no history")
    if args.deep:
        raise UsageError("history is scanned for secrets only, so --deep does not go with --history")
    if not (checks := _secret_checks(project, args)):
        raise UsageError("history is scanned for secrets only, and none of those rules is selected")
    files = CommitSnapshot(repository, repository.head)
    with _scanning(args.strict) as scan, closing(files), closing(project.files):
        scan.add(project, files, checks, commit_ids(repository, ["--all"]))
    return scan.report(target)._replace(notes=(scan.extent, *[_SHALLOW] * is_shallow(repository)))


def push_report(repository: Repository, push: Push, args: argparse.Namespace) -> Report:
    """The commits that the remote lacks. What HEAD's baseline accepts also holds for older branches and tags."""
    head = Project(CommitSnapshot(repository, repository.head))
    with _scanning(args.strict) as scan, closing(head.files):
        for tip in push.tips if commit_ids(repository, [*push.tips, *push.known]) else ():
            files = CommitSnapshot(repository, tip)
            with closing(files):
                project = Project(files, profile=args.profile)
                project.accepted |= head.accepted
                scan.add(project, files, _secret_checks(project, args), commit_ids(repository, [tip, *push.known]))
    notes = tuple(f"{ref} names no commit, and was not scanned." for ref in push.not_commits)
    return scan.report()._replace(notes=notes)


def _secret_checks(project: Project, args: argparse.Namespace) -> Sequence[Check]:
    checks = selection.select(project, args.select or history.SECRET_CODES, args.ignore)
    return [check for check in checks if selection.is_selected(check.rule.code, history.SECRET_CODES, ())]


@contextmanager
def _scanning(strict: bool) -> Iterator[history.Scan]:
    """A scan that counts its commits on a terminal, once it has run long enough to be noticed."""
    next_time, shown = time.monotonic() + 0.5, ""

    def progress(done: int, total: int) -> None:
        nonlocal next_time, shown
        if time.monotonic() >= next_time and sys.stderr.isatty():
            next_time, shown = time.monotonic() + 0.1, f"agentguard: scanning commit {done:,} of {total:,}"
            print(f"\r{shown}", end="", file=sys.stderr, flush=True)

    try:
        yield history.Scan(strict, progress)
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
