"""Remove what `agentguard install` added, and restore the hooks that were there before."""

import argparse

from agentguard.git import destination
from agentguard.git.repository import Repository
from agentguard.install import native

EXAMPLE = "agentguard uninstall\nagentguard uninstall --pre-commit\nagentguard uninstall --claude"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pre-commit", action="store_true", help="remove the entry in .pre-commit-config.yaml")
    parser.add_argument("--claude", action="store_true", help="remove the guard in .claude/settings.json")


def run(args: argparse.Namespace) -> int:
    repository = Repository(".", inherit=True)
    if args.pre_commit:
        from agentguard.install import runner

        print(runner.uninstall(repository.top))
    if args.claude:
        from agentguard.features.guard import entry

        print(entry.uninstall(repository))
    if not args.pre_commit and not args.claude:
        print("\n".join(native.uninstall(repository.hooks_folder())) or "No agentguard hooks are installed here.")
        destination.forget_addresses(repository)
    return 0
