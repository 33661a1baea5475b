"""Keep skills under contract: lint each SPEC.md, draft the missing ones, and record the evidence of a run."""

import argparse

from agentguard.base.docstrings import docstring
from agentguard.cli import _evidence, judging, output
from agentguard.features.contracts.coverage import lint as lint_contracts
from agentguard.features.contracts.generate import generate
from agentguard.report.faults import faults, printable
from agentguard.report.lines import error_lines
from agentguard.report.listing import Listing

EXAMPLE = """\
agentguard spec lint .claude/skills
agentguard spec gen .claude/skills --dry-run
agentguard spec evidence gen .claude/skills/report"""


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
    report, summary = lint_contracts(args.target, args.select, args.ignore, args.strict)

    def view(colour: bool) -> str:
        lines = [*error_lines(report, colour), *Listing(colour, most=None).lines(faults(report))]
        if lines:
            lines.append("")
        return "\n".join([*lines, *map(printable, summary), ""])

    if args.format == "text":
        return output.deliver(report, args, view)
    return output.deliver(report._replace(notes=summary), args)


def _gen(args: argparse.Namespace) -> int:
    output.say(*generate(args.target, args.out, args.dry_run))
    return 0
