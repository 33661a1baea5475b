"""Guard this repository. Hooks that are already there are kept and still run. It is safe to repeat."""

import argparse
import os

from agentguard.hooks import native
from agentguard.render.faults import printable
from agentguard.sources.git import Repository
from agentguard.wording import listed

EXAMPLE = "agentguard install\nagentguard install --pre-commit"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pre-commit", action="store_true", help="use .pre-commit-config.yaml, not git's own hooks")


def run(args: argparse.Namespace) -> int:
    repository = Repository(".", inherit=True)
    if args.pre_commit:
        from agentguard.hooks import runner

        print(runner.install(repository.top))
        return 0
    folder = repository.hooks_folder()
    for message in native.install(folder):
        print(message)
    shown = os.path.relpath(folder) if folder.startswith(repository.top) else folder
    print(f"Installed the {listed(native.COMMANDS)} hooks in {printable(shown)}.")
    print("`agentguard check` shows the faults that are already here.")
    return 0
