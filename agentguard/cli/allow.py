"""Accept findings into the baseline, so that they no longer block or warn. Commit the baseline to share it."""

import argparse
import hashlib
import os
import re
import tempfile
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from filelock import BaseFileLock, FileLock

from agentguard.base.config import BASELINE_FILE
from agentguard.base.errors import UsageError
from agentguard.base.model import Finding, Report, Status
from agentguard.base.wording import counted, listed
from agentguard.cli import commits, judging
from agentguard.cli.parser import Parser
from agentguard.edits import files
from agentguard.engine import baseline, targets
from agentguard.engine.baseline import Allowance
from agentguard.engine.fingerprints import is_accepted
from agentguard.engine.project import Project
from agentguard.git.repository import Repository, nearest_work_tree
from agentguard.report.faults import printable
from agentguard.secrets.redaction import redact

EXAMPLE = """agentguard allow 3f1c9a7be2d04c58 --reason "revoked key, used in a test"
agentguard allow --all --reason "there before agentguard"
agentguard allow --prune"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fingerprints", nargs="*", metavar="FINGERPRINT", help="shown in brackets after a finding")
    parser.add_argument("--reason", metavar="TEXT", default="", help="why this is acceptable, for whoever reviews it")
    parser.add_argument("--all", action="store_true", help="accept every current finding")
    parser.add_argument("--history", action="store_true", help="with --all: the secrets in old commits too")
    parser.add_argument("--prune", action="store_true", help="drop entries that no longer match a finding")
    judging.add_selection_options(parser)


def run(args: argparse.Namespace) -> int:
    _verify(args)
    work_tree = nearest_work_tree(os.path.realpath("."))
    top = work_tree or "."
    with _lock(work_tree):
        content = files.current(top, BASELINE_FILE)
        before = baseline.parse_both_sides(content)
        search = _Search(top, args)
        stale = search.stale(before) if args.prune else []
        chosen = search.unaccepted(before, args.history) if args.all else search.named(args.fingerprints)
        reason = redact(args.reason.strip()) or "accepted in bulk"
        accepted = [entry._replace(reason=reason) for entry in chosen]
        dropped = set(stale)
        after = baseline.updated([entry for entry in before if entry not in dropped], accepted)
        if after == before and not baseline.is_conflicted(content):
            print("The baseline needs no change.")
            return 0
        files.replace(os.path.join(top, BASELINE_FILE), baseline.serialise(after))
    if baseline.is_conflicted(content):
        print("Resolved the merge conflict, with the entries of both sides.")
    for entry in stale:
        print(printable(f"Dropped {entry.code} in {entry.path} [{entry.fingerprint}]"))
    if accepted:
        places = listed(dict.fromkeys(f"{entry.code} in {entry.path}" for entry in accepted), most=3)
        print(printable(f"Accepted {counted(len(accepted), 'finding')}: {places}."))
    print(f"Next: git add {printable(os.path.relpath(os.path.join(top, BASELINE_FILE)))}")
    return 0


def _lock(work_tree: str | None) -> BaseFileLock:
    """Calls take turns, or the last to write would drop the others' entries. The lock is not among the user's files."""
    git_dir = Repository(work_tree).git_dir if work_tree else None
    if git_dir and os.access(git_dir, os.W_OK):  # an agent's sandbox may keep it read-only
        return FileLock(os.path.join(git_dir, "agentguard-baseline.lock"))
    folder = hashlib.sha256(os.fsencode(os.path.realpath(work_tree or "."))).hexdigest()[:16]
    return FileLock(os.path.join(tempfile.gettempdir(), f"agentguard-baseline-{folder}.lock"))


def _verify(args: argparse.Namespace) -> None:
    if bool(args.fingerprints) == args.all and (args.all or not args.prune):
        raise UsageError("give fingerprints, --all or --prune (see `agentguard allow --help`)")
    if not all(re.fullmatch("[0-9a-f]{16}", fingerprint) for fingerprint in args.fingerprints):
        raise UsageError("a fingerprint is the 16 hex digits shown in brackets after a finding")
    if args.fingerprints and not args.reason.strip():
        raise UsageError('say why with --reason "TEXT"; it is kept in the baseline for whoever reviews it')


class _Found(NamedTuple):
    code: str
    finding: Finding

    @property
    def entry(self) -> Allowance:
        return Allowance(self.finding.at.path, self.code, self.finding.fingerprint, "", self.finding.commit)


class _Search:
    """Findings as they would be with no baseline: on disk, in the index and, only when needed, in history."""

    def __init__(self, top: str, args: argparse.Namespace) -> None:
        parser = Parser("agentguard check")
        judging.add_options(parser)
        self._args = argparse.Namespace(**vars(parser.parse_args([])) | vars(args), strict=False)
        self._disk = targets.on_disk(top)
        self._in_git = self._disk.files.repository is not None
        # Some findings, such as a deleted manifest, exist only as a change.
        staged = [targets.in_index(top), targets.as_staged_change(top)] if self._in_git else []
        projects = [self._disk, *staged]
        self._reports = [judging.judge(_unfiltered(project), self._args) for project in projects]
        self._current = _found_in(self._reports)

    def unaccepted(self, entries: list[Allowance], with_history: bool) -> list[Allowance]:
        found = [*(self._in_history if with_history else []), *self._current]
        accepted = {entry.fingerprint for entry in entries}
        new = {it.finding.fingerprint: it.entry for it in found if not is_accepted(it.finding, accepted)}
        return list(new.values())

    def named(self, fingerprints: list[str]) -> list[Allowance]:
        known = _by_fingerprint(self._current)
        if not known.keys() >= set(fingerprints):
            known = _by_fingerprint(self._in_history) | known
        if unknown := [fingerprint for fingerprint in fingerprints if fingerprint not in known]:
            raise UsageError(f"no finding on disk, in the index or in history has the fingerprint {listed(unknown)}")
        return list(dict.fromkeys(known[fingerprint].entry for fingerprint in fingerprints))

    def stale(self, entries: list[Allowance]) -> list[Allowance]:
        """A rule that was switched off or could not run proves nothing, so its entries stay."""
        results = [result for report in self._reports for result in report.results]
        unsure = {it.rule.code for it in results if it.status is Status.ERROR or it.rule.kind == "ai"}
        ran = {result.rule.code for result in results} - unsure
        current = _by_fingerprint(self._current)
        gone = [entry for entry in entries if entry.code in ran and entry.fingerprint not in current]
        old = _by_fingerprint(self._in_history) if any(entry.commit for entry in gone) else {}
        return [entry for entry in gone if not (entry.commit and entry.fingerprint in old)]

    @cached_property
    def _in_history(self) -> list[_Found]:
        return _found_in([commits.history_report(self._disk, self._args)] if self._in_git else [])


def _unfiltered(project: Project) -> Project:
    project.accepted = frozenset()
    return project


def _found_in(reports: Sequence[Report]) -> list[_Found]:
    return [
        _Found(finding.filed_under or result.rule.code, finding)
        for report in reports
        for result in report.results
        for finding in result.findings
    ]


def _by_fingerprint(found: Sequence[_Found]) -> dict[str, _Found]:
    """Each finding under its fingerprint, and under those that earlier releases gave it."""
    former = {fingerprint: it for it in found for fingerprint in it.finding.former_fingerprints}
    return former | {it.finding.fingerprint: it for it in found}
