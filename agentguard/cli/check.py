"""Check everything that would be committed from a folder, git or not. Nothing in the target is written or run."""

import argparse
import os
from contextlib import closing

from agentguard.base.config import BASELINE_FILE, CONFIG_FILE
from agentguard.base.errors import UsageError
from agentguard.base.model import Report
from agentguard.cli import deep_options, judging, output, scanning
from agentguard.engine import targets
from agentguard.features.baseline.hint import with_import_hint
from agentguard.features.deep.session import Session
from agentguard.features.leaks import commits
from agentguard.git import remote
from agentguard.git.repository import is_git_folder, nearest_work_tree
from agentguard.report.merging import merged

EXAMPLE = """agentguard check
agentguard check agents/scout --strict
agentguard check --range origin/main..HEAD --format json
agentguard check https://example.com/templates/scout.git --history"""
_NOTHING_STAGED = "No change is staged, so every file in the index was checked."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("targets", nargs="*", default=["."], metavar="PATH|URL", help="default: the current folder")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--staged", action="store_true", help="check what the staged changes add, as the hook does")
    source.add_argument("--rev", metavar="REV", help="check a commit")
    source.add_argument("--range", metavar="A..B", help="check what these commits change, and each one for secrets")
    source.add_argument("--history", action="store_true", help="check every commit of every ref for secrets")
    judging.add_options(parser)
    output.add_options(parser)


def run(args: argparse.Namespace) -> int:
    ai = deep_options.session(args)
    reports = [_of_url(name, args, ai) if remote.is_url(name) else _of_path(name, args, ai) for name in args.targets]
    report = merged(reports)
    return output.deliver(report, args, output.summarised(report, args, _repeated(args)))


def _repeated(args: argparse.Namespace) -> list[str]:
    """The arguments that choose the same files again."""
    words = ["check"]
    if args.targets != ["."]:
        words += [remote.public_form(target) if remote.is_url(target) else target for target in args.targets]
    words += [f"--{name}" for name in ("staged", "history") if getattr(args, name)]
    for name in ("rev", "range", "profile"):
        if value := getattr(args, name):
            words += [f"--{name}", value]
    return words


def _of_url(url: str, args: argparse.Namespace, ai: Session) -> Report:
    if args.staged:
        raise UsageError("--staged needs a local repository, not a URL")
    with remote.cloned(url, whole_history=bool(args.history or args.range or args.rev)) as folder:
        report = _report(folder, remote.public_form(url), args, ai, on_disk=False)
        with closing(targets.at_revision(folder, args.rev or "").files) as files:
            own = [name for name in (CONFIG_FILE, BASELINE_FILE) if files.mode(name)]
    notes = (f"This repository's own {name} applies, and can hide findings." for name in own)
    provenance = tuple(source._replace(repository=report.target) for source in report.provenance)
    return report._replace(notes=(*report.notes, *notes), provenance=provenance)


def _of_path(path: str, args: argparse.Namespace, ai: Session) -> Report:
    folder = path if os.path.isdir(path) else os.path.dirname(path) or "."
    report = _report(path, folder.replace(os.sep, "/"), args, ai, on_disk=not is_git_folder(path))
    if not nearest_work_tree(os.path.realpath(folder)):
        return report
    from agentguard.install import status

    return report._replace(notes=(*report.notes, *status.notices(folder, os.environ)))


def _report(path: str, name: str, args: argparse.Namespace, ai: Session, on_disk: bool) -> Report:
    if args.range is not None:
        start, end = commits.range_ends(args.range)
        return scanning.range_report(path, start, end, args, name, ai)
    if args.rev == "":
        raise UsageError("--rev is empty; give it a commit, branch or tag")
    if args.staged:
        project = targets.staged(path, args.profile)
    elif on_disk and not args.rev:
        project = targets.on_disk(path, args.profile)
    else:
        project = targets.at_revision(path, args.rev or "", args.profile)
        if not project.files.revision and not args.history:
            raise UsageError(f"{name} has no commits on its default branch; name another with --rev")
    if not args.history:
        report = judging.judge(project, args, name, ai)
        if args.staged and not project.change:
            report = report._replace(notes=(*report.notes, _NOTHING_STAGED))
        return with_import_hint(report, project.files) if on_disk else report
    if args.deep:
        raise UsageError("history is scanned for secrets only, so --deep does not go with --history")
    with scanning.options(args) as options:
        report = commits.history_report(project, options, name)
    return with_import_hint(report, project.files) if on_disk else report
