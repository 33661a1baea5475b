"""Create or refresh STATE.md, the shared record of where a project stands. Nothing is staged."""

import argparse

from agentguard.features.state import commands
from agentguard.report.faults import printable

EXAMPLE = "agentguard state init\nagentguard state update"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="{init,update}")
    for name, action, summary in (
        ("init", commands.init, "write STATE.md, the per-user files and their .gitignore entries, overwriting nothing"),
        (
            "update",
            commands.update,
            "rewrite the metadata and nothing else, and list the commits since the last update",
        ),
    ):
        description = f"{summary[0].upper()}{summary[1:]}."
        command = actions.add_parser(name, help=summary, description=description, example=f"agentguard state {name}")
        command.set_defaults(action=action)


def run(args: argparse.Namespace) -> int:
    for line in commands.run_here(args.action):
        print(printable(line))
    return 0
