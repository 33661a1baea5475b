"""Accept findings into the baseline, so that they no longer block or warn. Commit the baseline to share it."""

import argparse
import os
import re
from collections.abc import Iterator

from agentguard import baseline, targets
from agentguard.baseline import Allowance
from agentguard.cli import commits, judging
from agentguard.cli.parser import Parser
from agentguard.config import BASELINE_FILE
from agentguard.errors import UsageError
from agentguard.fixes import files
from agentguard.model import Report, Status
from agentguard.project import Project
from agentguard.render.faults import printable
from agentguard.secrets.redaction import redact
from agentguard.sources.git import nearest_work_tree
from agentguard.wording import counted, listed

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
    top = nearest_work_tree(os.path.realpath(".")) or "."
    before = {entry.fingerprint: entry for entry in baseline.parse(files.current(top, BASELINE_FILE))}
    search = _Search(top, args)
    after = dict(before)
    if args.prune:
        for entry in search.stale(list(before.values())):
            del after[entry.fingerprint]
            print(printable(f"Dropped {entry.code} in {entry.path} [{entry.fingerprint}]"))
    chosen = search.everything(args.history) if args.all else search.named(args.fingerprints)
    reason = redact(args.reason.strip()) or "accepted in bulk"
    accepted = [entry._replace(reason=reason) for entry in chosen if not args.all or entry.fingerprint not in after]
    after.update({entry.fingerprint: entry for entry in accepted})
    if after == before:
        print("The baseline needs no change.")
        return 0
    files.replace(os.path.join(top, BASELINE_FILE), baseline.serialise(after.values()))
    if accepted:
        places = listed(dict.fromkeys(f"{entry.code} in {entry.path}" for entry in accepted), most=3)
        print(printable(f"Accepted {counted(len(accepted), 'finding')}: {places}."))
    print(f"Next: git add {printable(os.path.relpath(os.path.join(top, BASELINE_FILE)))}")
    return 0


def _verify(args: argparse.Namespace) -> None:
    if bool(args.fingerprints) == args.all and (args.all or not args.prune):
        raise UsageError("give fingerprints, --all or --prune (see `agentguard allow --help`)")
    if not all(re.fullmatch("[0-9a-f]{16}", fingerprint) for fingerprint in args.fingerprints):
        raise UsageError("a fingerprint is the 16 hex digits shown in brackets after a finding")
    if args.fingerprints and not args.reason.strip():
        raise UsageError('say why with --reason "TEXT"; it is kept in the baseline for whoever reviews it')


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
        self._current = {entry.fingerprint: entry for report in self._reports for entry in _entries(report)}

    def everything(self, with_history: bool) -> list[Allowance]:
        return list(((self._in_history() if with_history else {}) | self._current).values())

    def named(self, fingerprints: list[str]) -> list[Allowance]:
        known = self._current if set(fingerprints) <= self._current.keys() else self._in_history() | self._current
        if unknown := [fingerprint for fingerprint in fingerprints if fingerprint not in known]:
            raise UsageError(f"no finding on disk, in the index or in history has the fingerprint {listed(unknown)}")
        return [known[fingerprint] for fingerprint in fingerprints]

    def stale(self, entries: list[Allowance]) -> list[Allowance]:
        """A rule that was switched off or could not run proves nothing, so its entries stay."""
        results = [result for report in self._reports for result in report.results]
        unsure = {it.rule.code for it in results if it.status is Status.ERROR or it.rule.kind == "ai"}
        ran = {result.rule.code for result in results} - unsure
        gone = [entry for entry in entries if entry.code in ran and entry.fingerprint not in self._current]
        old = self._in_history() if any(entry.commit for entry in gone) else {}
        return [entry for entry in gone if not (entry.commit and entry.fingerprint in old)]

    def _in_history(self) -> dict[str, Allowance]:
        found = _entries(commits.history_report(self._disk, self._args)) if self._in_git else ()
        return {entry.fingerprint: entry for entry in found}


def _unfiltered(project: Project) -> Project:
    project.accepted = frozenset()
    return project


def _entries(report: Report) -> Iterator[Allowance]:
    for result in report.results:
        for finding in result.findings:
            yield Allowance(finding.at.path, result.rule.code, finding.fingerprint, "", finding.commit)
