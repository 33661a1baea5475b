"""Keep skills under contract: lint each SPEC.md, draft the missing ones, and record the evidence of a run."""

import argparse
import os
from collections import Counter
from collections.abc import Sequence

from agentguard.base import paths
from agentguard.base.docstrings import docstring
from agentguard.base.errors import UnreadableError, UsageError
from agentguard.base.model import HARD, SOFT, Report
from agentguard.base.wording import counted
from agentguard.cli import _evidence, judging, output
from agentguard.cli._skills import find_skills, say, write_new
from agentguard.engine import runner, selection
from agentguard.features.contracts.discovery import SPEC_FILE, Contract
from agentguard.report.faults import faults, printable
from agentguard.report.lines import error_lines, fault_lines
from agentguard.secrets.redaction import redact

EXAMPLE = """\
agentguard spec lint .claude/skills
agentguard spec gen .claude/skills --dry-run
agentguard spec evidence gen .claude/skills/report"""
_STANDINGS = ("audited", "draft", "missing", "failing")


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="{lint,gen,evidence}")
    lint = actions.add_parser(
        "lint",
        help="check the contract of one skill or of a collection",
        description="Check each skill's contract, and count the skills that are audited, draft, missing or failing.",
        example="agentguard spec lint .claude/skills\nagentguard spec lint skills/report --strict --format json",
    )
    gen = actions.add_parser(
        "gen",
        help="draft a SPEC.md for each skill that has none",
        description="Draft a SPEC.md from the text of each skill that has none. No file is overwritten.",
        example="agentguard spec gen skills/report\nagentguard spec gen skills --out /tmp/drafts",
    )
    for command, action in ((lint, _lint), (gen, _gen)):
        help_text = "a skill, or a folder of skills; default: the current folder"
        command.add_argument("target", nargs="?", default=".", metavar="PATH", help=help_text)
        command.set_defaults(action=action)
    judging.add_selection_options(lint)
    output.add_options(lint)
    gen.add_argument("--dry-run", action="store_true", help="list the drafts instead of writing them")
    gen.add_argument("--out", metavar="DIR", help="write the drafts under this folder instead of beside the skills")
    _evidence.configure(
        actions.add_parser(
            "evidence",
            help="record and verify that a run met the acceptance list",
            description=docstring(_evidence),
            example=_evidence.EXAMPLE,
        )
    )


def run(args: argparse.Namespace) -> int:
    code: int = args.action(args)
    return code


def _lint(args: argparse.Namespace) -> int:
    with find_skills(args.target) as found:
        chosen = selection.select(found.project, args.select or ["SP"], args.ignore)
        checks = [it._replace(each=lambda _: found.contracts) for it in chosen if selection.names("SP", it.rule.code)]
        if not checks:
            raise UsageError("no SP rule is left to run; see --select, --ignore and [severity] in .agentguard.toml")
        report = runner.judge(found.project, checks, found.folder.replace(os.sep, "/"), args.strict)
        coverage = _coverage(report, found.contracts)
    results = (result._replace(facts={**result.facts, "coverage": coverage}) for result in report.results)
    report = report._replace(results=tuple(results))
    tally = ", ".join(f"{coverage[standing]:,} {standing}" for standing in _STANDINGS)
    verdict = (
        f"{'Failed' if report.failed else 'Passed'}. Coverage of {counted(len(found.contracts), 'skill')}: {tally}."
    )

    notes = (*(redact(note) for note in found.notes), verdict)

    def view(colour: bool) -> str:
        lines = [*error_lines(report, colour), *fault_lines(faults(report), colour)]
        return "\n".join([*lines, *[""] * bool(lines), *map(printable, notes), ""])

    if args.format == "text":
        return output.deliver(report, args, view)
    return output.deliver(report._replace(notes=notes), args)


def _coverage(report: Report, contracts: Sequence[Contract]) -> dict[str, int]:
    """Each skill counts once. Under --strict a warning fails it, but a draft is still a draft."""
    worst = {paths.folder_of(fault.finding.at.path): fault.severity for fault in reversed(faults(report))}

    def standing(contract: Contract) -> str:
        severity = worst.get(paths.below(contract.folder, contract.project.focus))
        if severity is HARD:
            return "failing"
        if not contract.exists:
            return "missing"
        try:
            if contract.spec.is_draft:
                return "draft"
        except UnreadableError:
            return "failing"
        return "failing" if severity is SOFT and report.strict else "audited"

    counts = Counter(map(standing, contracts))
    return {name: counts[name] for name in _STANDINGS}


def _gen(args: argparse.Namespace) -> int:
    from agentguard.features.contracts.draft import draft

    with find_skills(args.target) as found:
        drafts = {}
        for contract in found.contracts:
            inner, name = paths.below(contract.folder, found.project.focus), found.name_of(contract)
            beside = (os.path.join(found.folder, inner), SPEC_FILE)
            place: tuple[str, str] = (args.out, paths.join(inner or name, SPEC_FILE)) if args.out else beside
            if not any(os.path.lexists(os.path.join(*taken)) for taken in (beside, place)):
                drafts[place] = redact(draft(contract.skill, name), found.project.config.secrets_patterns)
    if not args.dry_run:  # all are written before anything is printed, since the reader may close the pipe
        for (folder, path), content in drafts.items():
            write_new(folder, path, content)
    verb = "Would write" if args.dry_run else "Wrote"
    for place in drafts:
        say(f"{verb} {os.path.normpath(os.path.join(*place))}")
    for note in found.notes:
        say(note)
    kept = len(found.contracts) - len(drafts)
    say(f"{verb} {counted(len(drafts), 'draft')}; left alone {counted(kept, 'skill')} with a {SPEC_FILE} already.")
    if drafts and not args.dry_run:
        say("A draft is not audited. Replace each TODO, change the status to ACTIVE, then run `agentguard spec lint`.")
    return 0
