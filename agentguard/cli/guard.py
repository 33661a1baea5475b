"""Refuse a shell command that would skip the commit hook. A coding agent calls this before each command.

It reads the host's event on standard input, and answers in the host's own protocol. For Claude Code, exit 2 refuses
the command, 0 lets it through, and 1 means that the event could not be read, which refuses nothing.
`agentguard install --agent NAME` sets it up, and for Claude Code so does `agentguard install --claude`.
"""

import argparse
import sys

from agentguard.features.guard.events import answer

EXAMPLE = """echo '{"tool_name": "Bash", "tool_input": {"command": "git commit -n"}}' | agentguard guard"""


def configure(parser: argparse.ArgumentParser) -> None:
    """There are no options."""


def run(args: argparse.Namespace) -> int:
    reply = answer(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
    if reply.out:
        print(reply.out)
    if reply.err:
        print(reply.err, file=sys.stderr)
    return reply.code
