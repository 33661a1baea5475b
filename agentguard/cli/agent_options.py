"""The options of `install` and `uninstall` that name coding agents."""

import argparse

from agentguard.features.guard.protocols import GuardedHost, guarded_hosts


def configure(parser: argparse.ArgumentParser, verb: str) -> None:
    names = list(guarded_hosts())
    parser.add_argument(
        "--agent",
        action="append",
        default=[],
        choices=names,
        metavar="NAME",
        help=f"{verb} the guard that stops a coding agent skipping the hook: {', '.join(names)}; can be repeated",
    )
    parser.add_argument("--claude", action="append_const", const="claude", dest="agent", help="--agent claude")


def chosen(args: argparse.Namespace) -> list[GuardedHost]:
    return [host for name, host in guarded_hosts().items() if name in args.agent]
