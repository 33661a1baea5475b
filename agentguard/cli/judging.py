"""The options that choose rules, and the step from a project to its report."""

import argparse

from agentguard import engine, selection
from agentguard.config import PROFILES
from agentguard.model import Report
from agentguard.project import Project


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


def judge(project: Project, args: argparse.Namespace, target: str = ".") -> Report:
    try:
        return engine.judge(project, selection.select(project, args.select, args.ignore), target, args.strict)
    finally:
        project.files.close()


def _codes(text: str) -> list[str]:
    return text.upper().replace(",", " ").split()
