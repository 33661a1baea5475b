"""Accept findings into the baseline, so that they no longer block or warn. Commit the baseline to share it."""

import argparse
import os
import re
from functools import partial

from agentguard.base.errors import UsageError
from agentguard.base.wording import counted, listed
from agentguard.cli import judging, scanning
from agentguard.cli.parser import Parser
from agentguard.features.baseline.update import Request, update
from agentguard.report.faults import printable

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
    request = Request(args.fingerprints, args.reason, args.all, args.history, args.prune)
    check_args = _as_for_check(args)
    with scanning.options(check_args) as options:
        done = update(request, options, partial(judging.judge, args=check_args))
    if not done:
        print("The baseline needs no change.")
        return 0
    if done.was_conflicted:
        print("Resolved the merge conflict, with the entries of both sides.")
    for entry in done.dropped:
        print(printable(f"Dropped {entry.code} in {entry.path} [{entry.fingerprint}]"))
    if done.accepted:
        places = listed(dict.fromkeys(f"{entry.code} in {entry.path}" for entry in done.accepted), most=3)
        print(printable(f"Accepted {counted(len(done.accepted), 'finding')}: {places}."))
    print(f"Next: git add {printable(os.path.relpath(done.place))}")
    return 0


def _as_for_check(args: argparse.Namespace) -> argparse.Namespace:
    """`allow` sees the findings of a plain `check`, which include cached AI verdicts."""
    parser = Parser("agentguard check")
    judging.add_options(parser)
    return argparse.Namespace(**vars(parser.parse_args([])) | vars(args), strict=False)


def _verify(args: argparse.Namespace) -> None:
    if bool(args.fingerprints) == args.all and (args.all or not args.prune):
        raise UsageError("give fingerprints, --all or --prune (see `agentguard allow --help`)")
    if not all(re.fullmatch("[0-9a-f]{16}", fingerprint) for fingerprint in args.fingerprints):
        raise UsageError("a fingerprint is the 16 hex digits shown in brackets after a finding")
    if args.fingerprints and not args.reason.strip():
        raise UsageError('say why with --reason "TEXT"; it is kept in the baseline for whoever reviews it')
