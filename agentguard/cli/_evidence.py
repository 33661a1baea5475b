"""Turn a contract's acceptance list into a checklist for one run, and verify it once it is filled in."""

import argparse
import glob
import os
from itertools import groupby

from agentguard.base import limits
from agentguard.base.errors import UsageError
from agentguard.base.wording import counted
from agentguard.cli._skills import Found, find_skills, say, write_new
from agentguard.features.contracts.discovery import SPEC_FILE, Contract
from agentguard.features.contracts.new_run import new_run
from agentguard.features.contracts.run_file import Verdict, acceptance_list, judge_run
from agentguard.features.contracts.spec import Spec, is_todo
from agentguard.git.snapshot import too_large
from agentguard.parse.text import Text
from agentguard.secrets.redaction import redact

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
    with find_skills(args.skill) as found:
        contract = _only_contract(found)
        items, spec_place = acceptance_list(contract.spec), os.path.join(found.folder, SPEC_FILE)
        if not items:
            raise UsageError(f"{spec_place}: no acceptance list; write `- [ ]` items under an Acceptance heading")
        if any(map(is_todo, items)):
            raise UsageError(f"{spec_place}: the acceptance list is still a draft; replace each TODO in it")
        note = redact(args.note, found.project.config.secrets_patterns)
        name, content = new_run(found.name_of(contract), contract.spec, note)
    write_new(found.folder, f"evidence/{name}", content)
    say(f"Wrote {os.path.normpath(os.path.join(found.folder, 'evidence', name))}")
    say(f"It has {counted(len(items), 'item')} to tick and prove. Then run `agentguard spec evidence check` on it.")
    return 0


def _check(args: argparse.Namespace) -> int:
    # Windows shells leave a pattern for the program to expand.
    places = [it for given in args.runs for it in (not os.path.lexists(given) and sorted(glob.glob(given))) or [given]]
    specs: dict[str, Spec] = {}
    verdicts = {place: _judged(place, specs) for place in places}
    for place, verdict in verdicts.items():
        for remedy, findings in groupby(verdict.findings, key=lambda finding: finding.remedy):
            for finding in findings:
                say(f"{finding.at}: {finding.message}")
            say(f"  {remedy}")
        outcome = "Failed" if verdict.findings else "Passed"
        say(f"{outcome}: {place}, {verdict.proved}/{verdict.total} items ticked with evidence.")
    return int(any(verdict.findings for verdict in verdicts.values()))


def _judged(place: str, specs: dict[str, Spec]) -> Verdict:
    if not os.path.isfile(place):
        raise UsageError(f"{place}: {'not a file' if os.path.lexists(place) else 'no such file'}")
    if os.path.getsize(place) > limits.TEXT_BYTES:
        raise too_large(place, limits.TEXT_BYTES)
    homes = (os.path.normpath(os.path.join(os.path.dirname(place), step)) for step in (os.pardir, os.curdir))
    if not (home := next((home for home in homes if os.path.lexists(os.path.join(home, SPEC_FILE))), None)):
        raise UsageError(f"{place}: no {SPEC_FILE} to check it against; keep run files in the skill's evidence folder")
    if home not in specs:
        with find_skills(home) as found:
            specs[home] = _only_contract(found).spec
    with open(place, "rb") as file:
        return judge_run(Text(place, file.read()), specs[home])


def _only_contract(found: Found) -> Contract:
    contract = found.contracts[0]
    if contract.folder != found.project.focus:
        raise UsageError(f"{found.folder}: a run is of one skill; name the folder that holds its SKILL.md")
    if not contract.exists:
        raise UsageError(f"{found.folder}: no {SPEC_FILE}; `agentguard spec gen` drafts one")
    return contract
