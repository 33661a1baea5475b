"""Guard this repository's commits, merges and pushes. It is safe to repeat.

Under husky, lefthook, pre-commit, prek or a committed hooks folder, it writes entries for the team to commit.
Otherwise it writes git's own hooks. Hooks that are already there are kept and still run.
"""

import argparse

from agentguard.cli import agent_options
from agentguard.features.guard import entries
from agentguard.git.repository import Repository
from agentguard.install import setup, status
from agentguard.install.site import Site
from agentguard.report.faults import printable

EXAMPLE = "agentguard install\nagentguard install --native\nagentguard install --agent claude --agent codex"


def configure(parser: argparse.ArgumentParser) -> None:
    place = parser.add_mutually_exclusive_group().add_argument
    place("--native", action="store_true", help="write only git's own hooks, and change no committed file")
    place("--pre-commit", action="store_true", help="write only the entries for pre-commit or prek")
    place("--global", action="store_true", dest="is_global", help="guard every repository, in a global core.hooksPath")
    agent_options.configure(parser, "add")


def run(args: argparse.Namespace) -> int:
    repository = Repository(".", inherit=True)
    wants_hooks = args.native or args.pre_commit or args.is_global or not args.agent
    if wants_hooks:
        lines = (
            setup.add_to_runner(repository)
            if args.pre_commit
            else setup.install(repository, args.native, args.is_global)
        )
        for line in lines:
            print(printable(line), flush=True)
    for host in agent_options.chosen(args):
        for line in entries.install(repository, host):
            print(printable(line), flush=True)
    if not wants_hooks and status.verdict(Site(repository)).fault:
        print("This clone has no commit hook yet. Run: agentguard install")
    return 0
