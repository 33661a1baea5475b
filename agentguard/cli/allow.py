"""Accept findings into the baseline, so that they no longer block or warn. Commit the baseline to share it."""

import argparse
import os
import re
from collections.abc import Iterator
from functools import partial

from agentguard.base.errors import UsageError
from agentguard.base.wording import counted, listed
from agentguard.cli import judging, scanning
from agentguard.cli.parser import Parser
from agentguard.features.baseline.importing import Imported
from agentguard.features.baseline.update import Request, Update, update
from agentguard.report.faults import printable
from agentguard.secrets.redaction import redact

EXAMPLE = """agentguard allow 3f1c9a7be2d04c58 --reason "revoked key, used in a test"
agentguard allow --all --reason "there before agentguard"
agentguard allow --import
agentguard allow --prune"""
_MOST_ORIGINS = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("fingerprints", nargs="*", metavar="FINGERPRINT", help="shown in brackets after a finding")
    parser.add_argument("--reason", metavar="TEXT", default="", help="why this is acceptable, for whoever reviews it")
    parser.add_argument("--all", action="store_true", help="accept every current finding")
    imports = "accept what .gitleaksignore, .gitleaks.toml and .secrets.baseline do"
    parser.add_argument("--import", action="store_true", dest="imports", help=imports)
    parser.add_argument("--history", action="store_true", help="with --all or --import: the secrets in old commits too")
    parser.add_argument("--prune", action="store_true", help="drop entries that no longer match a finding")
    judging.add_selection_options(parser)


def run(args: argparse.Namespace) -> int:
    _verify(args)
    request = Request(args.fingerprints, args.reason, args.all, args.history, args.prune, args.imports)
    check_args = _as_for_check(args)
    with scanning.options(check_args) as options:
        done = update(request, options, partial(judging.judge, args=check_args))
    for line in _account(done):
        print(printable(line))
    return 0


def _account(done: Update) -> Iterator[str]:
    if not done.place:
        yield "The baseline needs no change."
    elif done.was_conflicted:
        yield "Resolved the merge conflict, with the entries of both sides."
    for entry in done.dropped:
        yield f"Dropped {entry.code} in {entry.path} [{entry.fingerprint}]"
    if done.accepted and done.place:
        places = listed(dict.fromkeys(f"{entry.code} in {entry.path}" for entry in done.accepted), most=3)
        yield f"Accepted {counted(len(done.accepted), 'finding')}: {places}."
    if done.never_committed:
        yield "These were never committed, so it is not too late to simply remove them:"
        yield from (f"  {finding.at}: {finding.message}" for finding in done.never_committed)
        yield "If you do, run `agentguard allow --prune` to drop their entries."
    if done.imported:
        yield from map(redact, _not_imported(done.imported))
    if done.place:
        yield f"Next: git add {os.path.relpath(done.place)}"


def _not_imported(imported: Imported) -> Iterator[str]:
    by_cause: dict[str, list[str]] = {}
    for loss in dict.fromkeys(imported.losses):
        by_cause.setdefault(loss.why, []).append(loss.origin)
    if by_cause:
        yield "Not carried over:"
    for why, origins in by_cause.items():
        yield f"  {listed(origins, _MOST_ORIGINS)}: {why}."
    if imported.has_areas:
        yield (
            "Under allowed paths, only today's findings are accepted. "
            "To leave new ones there unchecked too, list the paths under `exclude` in .agentguard.toml."
        )


def _as_for_check(args: argparse.Namespace) -> argparse.Namespace:
    """`allow` sees the findings of a plain `check`, which include cached AI verdicts."""
    parser = Parser("agentguard check")
    judging.add_options(parser)
    return argparse.Namespace(**vars(parser.parse_args([])) | vars(args), strict=False)


def _verify(args: argparse.Namespace) -> None:
    ways = sum(map(bool, (args.fingerprints, args.all, args.imports)))
    if ways > 1 or not (ways or args.prune):
        raise UsageError("give fingerprints, --all, --import or --prune (see `agentguard allow --help`)")
    if not all(re.fullmatch("[0-9a-f]{16}", fingerprint) for fingerprint in args.fingerprints):
        raise UsageError("a fingerprint is the 16 hex digits shown in brackets after a finding")
    if args.fingerprints and not args.reason.strip():
        raise UsageError('say why with --reason "TEXT"; it is kept in the baseline for whoever reviews it')
