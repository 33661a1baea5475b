"""Start a Trinity agent that passes `check --strict`, with its .gitignore and hooks. No file is overwritten."""

import argparse
import os

from agentguard.features.trinity.starter import start_agent
from agentguard.install import setup
from agentguard.report.faults import printable

EXAMPLE = "agentguard init\nagentguard init agents/scout"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="PATH", help="made if need be; default: this one")


def run(args: argparse.Namespace) -> int:
    started = start_agent(args.folder)

    def shown(path: str) -> str:
        return printable(os.path.relpath(os.path.join(started.repository.top, path)).replace(os.sep, "/"))

    if started.is_new_repository:
        print("Started a git repository in", shown("."))
    for rewrite in started.written:
        print("Created" if rewrite.old is None else "Added to", shown(rewrite.path))
    for path in started.kept:
        print("Kept", shown(path))
    for line in setup.install(started.repository):
        print(printable(line))
    if started.written:
        print("Next: describe the agent's job in CLAUDE.md and template.yaml, run `agentguard check`, and commit.")
    return 0
