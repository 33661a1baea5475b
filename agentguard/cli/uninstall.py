"""Remove what `agentguard install` added, and restore the hooks that were there before."""

import argparse

from agentguard.cli import agent_options
from agentguard.features.guard import entries
from agentguard.git.repository import Repository
from agentguard.install import setup
from agentguard.report.faults import printable

EXAMPLE = "agentguard uninstall\nagentguard uninstall --pre-commit\nagentguard uninstall --agent claude"


def configure(parser: argparse.ArgumentParser) -> None:
    place = parser.add_mutually_exclusive_group().add_argument
    place("--pre-commit", action="store_true", help="remove only the entries for pre-commit or prek")
    place("--global", action="store_true", dest="is_global", help="remove the hooks from a global core.hooksPath")
    agent_options.configure(parser, "remove")


def run(args: argparse.Namespace) -> int:
    repository = Repository(".", inherit=True)
    if args.pre_commit or args.is_global or not args.agent:
        lines = setup.remove_from_runner(repository) if args.pre_commit else setup.uninstall(repository, args.is_global)
        for line in lines:
            print(printable(line), flush=True)
    for host in agent_options.chosen(args):
        print(entries.uninstall(repository, host))
    return 0
