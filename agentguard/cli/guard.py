"""Refuse a shell command that would skip the commit hook. Claude Code calls this before each Bash command.

It reads a PreToolUse event on standard input. Exit 2 refuses the command, 0 lets it through, and 1 means that the
event could not be read, which refuses nothing. `agentguard install --claude` sets it up.
"""

import argparse
import json
import sys

from agentguard.features.guard.bypass import bypass

EXAMPLE = """echo '{"tool_name": "Bash", "tool_input": {"command": "git commit -n"}}' | agentguard guard"""
_ADVICE = (
    "Run the command without that. If the hook then blocks it, mend the finding that it reports, stage the change "
    "and try again; `agentguard explain CODE` gives the remedy. If you think that the finding is wrong, stop and "
    "ask the user."
)


def configure(parser: argparse.ArgumentParser) -> None:
    """There are no options."""


def run(args: argparse.Namespace) -> int:
    try:
        way = bypass(_command())
    except ValueError:
        return _give_up("standard input is not a PreToolUse event in JSON")
    except Exception as error:  # the usual exit 2 for a crash would refuse an innocent command
        return _give_up(f"the guard crashed with {type(error).__name__}")
    if way:
        print(f"agentguard refused this command: {way}.\n{_ADVICE}", file=sys.stderr)
    return 2 if way else 0


def _command() -> str:
    """The event's shell command. Other tools have none."""
    event = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    if not isinstance(event, dict):
        raise ValueError
    if event.get("tool_name", "Bash") != "Bash":
        return ""
    match event:
        case {"tool_input": {"command": str(command)}}:
            return command
    raise ValueError


def _give_up(cause: str) -> int:
    print(f"agentguard: {cause}, so the command was not checked", file=sys.stderr)
    return 1
