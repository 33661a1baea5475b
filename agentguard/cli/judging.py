"""The options that choose rules, and the step from a project to its report."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentguard.base.config import PROFILES
from agentguard.base.model import Report
from agentguard.cli import deep_options
from agentguard.engine import runner, selection
from agentguard.engine.project import Project

if TYPE_CHECKING:
    import argparse

    from agentguard.features.deep.session import Session


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    for flag, meaning in (("--select", "run only"), ("--ignore", "leave out")):
        help_text = f"{meaning} these codes or prefixes, such as S-003,T"
        parser.add_argument(flag, action="extend", type=_codes, default=[], metavar="CODES", help=help_text)


def add_profile_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--profile", choices=PROFILES, default="", help="whether the folder is a Trinity agent")


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options of `check` and `hook`."""
    add_selection_options(parser)
    add_profile_option(parser)
    deep_options.add(parser)


def judge(project: Project, args: argparse.Namespace, target: str = ".", ai: Session | None = None) -> Report:
    """A command with several targets passes one `ai` session for all of them."""
    deep_options.verify(args)
    try:
        checks = selection.select(project, args.select, args.ignore, args.deep)
        notes: list[str] = []
        if args.deep or not project.change:  # a commit shows no cached verdicts
            codes = [check.rule.code for check in checks]
            notes = (ai or deep_options.session(args)).provide_verdicts(project, codes)
        report = runner.judge(project, checks, target, args.strict)
        return report._replace(notes=(*report.notes, *notes))
    finally:
        project.files.close()


def _codes(text: str) -> list[str]:
    return text.upper().replace(",", " ").split()
