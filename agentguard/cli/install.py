"""Guard this repository. Hooks that are already there are kept and still run. It is safe to repeat."""

import argparse
import os

from agentguard.base.wording import listed
from agentguard.git import destination
from agentguard.git.repository import Repository
from agentguard.install import native
from agentguard.report.faults import printable

EXAMPLE = "agentguard install\nagentguard install --pre-commit\nagentguard install --claude"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pre-commit", action="store_true", help="use .pre-commit-config.yaml, not git's own hooks")
    parser.add_argument("--claude", action="store_true", help="add the guard that stops Claude Code skipping the hook")


def run(args: argparse.Namespace) -> int:
    repository = Repository(".", inherit=True)
    if args.pre_commit:
        from agentguard.install import runner

        print(runner.install(repository.top))
    if args.claude:
        from agentguard.features.guard import entry

        print(entry.install(repository))
        if not args.pre_commit and not os.path.exists(os.path.join(repository.hooks_folder(), "pre-commit")):
            print("This clone has no commit hook yet. Run: agentguard install")
    if not args.pre_commit and not args.claude:
        _install_native(repository)
    return 0


def _install_native(repository: Repository) -> None:
    folder = repository.hooks_folder()
    for message in native.install(folder):
        print(message)
    destination.record_addresses(repository)
    shown = os.path.relpath(folder) if folder.startswith(repository.top) else folder
    print(f"Installed the {listed(native.COMMANDS)} hooks in {printable(shown)}.")
    print("`agentguard check` shows the faults that are already here.")
