"""Apply every safe fix to the files on disk. Nothing is staged."""

import argparse
import os

from agentguard.base.errors import UsageError
from agentguard.base.model import HARD
from agentguard.base.wording import counted, listed
from agentguard.cli import judging
from agentguard.edits import plan
from agentguard.edits.fixing import find_fixes
from agentguard.features.gitignore.repair import repaired
from agentguard.report.faults import faults, printable

EXAMPLE = "agentguard fix --diff\nagentguard fix agents/scout"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", nargs="?", default=".", metavar="PATH", help="default: the current folder")
    parser.add_argument("--diff", action="store_true", help="show the changes instead of making them")
    judging.add_selection_options(parser)
    judging.add_profile_option(parser)


def run(args: argparse.Namespace) -> int:
    fixes = find_fixes(args.target, args.profile, args.select, args.ignore, repaired)
    outcome = fixes.planned if args.diff else plan.apply(fixes.top, fixes.planned)
    for rewrite in outcome.rewrites:
        if args.diff:
            print(*map(printable, fixes.diff(rewrite)), sep="\n")
            continue
        place = os.path.relpath(os.path.join(fixes.top, rewrite.path))
        if rewrite.renamed_to:
            print("Renamed", printable(place), "to", printable(os.path.basename(rewrite.renamed_to)))
        else:
            print("Created" if rewrite.old is None else "Fixed", printable(place))
    if outcome.refusals:
        raise UsageError("; ".join(outcome.refusals))
    if fixes.not_checked_out:
        print(printable(f"Left alone, outside the sparse checkout: {listed(fixes.not_checked_out, most=3)}."))
    elif not outcome.rewrites:
        print("Nothing to fix.")
    left = sum(fault.severity is HARD and not fault.finding.fix for fault in faults(fixes.report))
    if left and not args.diff:
        print(f"Still to correct by hand: {counted(left, 'blocking finding')}. `agentguard check` shows where.")
    return 0
