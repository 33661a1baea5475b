"""Turn a contract's acceptance list into a checklist for one run, and verify it once it is filled in."""

import argparse
from itertools import groupby

from agentguard.base.wording import counted
from agentguard.cli.output import say
from agentguard.features.contracts import evidence

_GEN_EXAMPLE = 'agentguard spec evidence gen skills/report --note "weekly run"'
_CHECK_EXAMPLE = "agentguard spec evidence check skills/report/evidence/RUN-*.md"
EXAMPLE = f"{_GEN_EXAMPLE}\n{_CHECK_EXAMPLE}"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="{gen,check}")
    gen = actions.add_parser(
        "gen",
        help="write a run file from a skill's acceptance list",
        description="Write evidence/RUN-....md in the skill's folder, with each acceptance item unticked.",
        example=_GEN_EXAMPLE,
    )
    gen.add_argument("skill", metavar="SKILL", help="the skill's folder")
    gen.add_argument("--note", default="", metavar="TEXT", help="why this run is made")
    gen.set_defaults(action=_gen)
    check = actions.add_parser(
        "check",
        help="verify filled-in run files",
        description="Pass only if every item is there, is ticked and has evidence, and SPEC.md has not changed since.",
        example=_CHECK_EXAMPLE,
    )
    check.add_argument("runs", nargs="+", metavar="FILE", help="run files")
    check.set_defaults(action=_check)


def _gen(args: argparse.Namespace) -> int:
    place, items = evidence.start_run(args.skill, args.note)
    say(f"Wrote {place}")
    say(f"It has {counted(items, 'item')} to tick and prove. Then run `agentguard spec evidence check` on it.")
    return 0


def _check(args: argparse.Namespace) -> int:
    verdicts = evidence.judge_runs(args.runs)
    for place, verdict in verdicts.items():
        for remedy, findings in groupby(verdict.findings, key=lambda finding: finding.remedy):
            for finding in findings:
                say(f"{finding.at}: {finding.message}")
            say(f"  {remedy}")
        outcome = "Failed" if verdict.findings else "Passed"
        say(f"{outcome}: {place}, {verdict.proved}/{verdict.total} items ticked with evidence.")
    return int(any(verdict.findings for verdict in verdicts.values()))
