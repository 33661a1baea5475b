"""Answer one event of a host's hook, in that host's own protocol.

The host is told from the event and not from an option, because several hosts also run Claude Code's entry, and because
a colleague's older agentguard would reject an option that it does not know, and with it every command.
"""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from agentguard.base.decoding import decode
from agentguard.features.agent_files.guard_protocol import GuardProtocol, Shell
from agentguard.features.guard.bypass import objection
from agentguard.features.guard.objection import Kind, Objection
from agentguard.features.guard.protocols import guarded_hosts
from agentguard.parse.powershell import to_posix

_ADVICE = (
    "Run the command without that. If the hook then blocks it, fix the finding that it reports, stage the change "
    "and try again; `agentguard explain CODE` gives the remedy. If you think that the finding is wrong, stop and "
    "ask the user."
)
_NOT_AN_EVENT = "standard input is not a host's event in JSON"


class Reply(NamedTuple):
    code: int = 0
    out: str = ""
    err: str = ""


def answer(raw: bytes) -> Reply:
    try:
        event = json.loads(decode(raw, "replace"))
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        return _unchecked(_NOT_AN_EVENT, None)
    tool = _tool(event)
    protocol = _protocol(event, tool)
    if protocol is None:
        return Reply()  # a tool that runs no commands
    arguments = _arguments(event)
    command = arguments.get("command")
    if not isinstance(command, str):
        return _unchecked(_NOT_AN_EVENT, protocol)
    try:
        objected = objection(_as_posix(command, protocol.tools[tool]), _folder(event, arguments))
    except Exception as error:  # the usual exit code for a crash, 2, would refuse an innocent command
        return _unchecked(f"the guard crashed with {type(error).__name__}", protocol)
    return _reply(objected, protocol) if objected else Reply()


def _tool(event: Mapping[str, object]) -> str:
    """An event that names no tool is Cursor's if the command stands at its top, and otherwise Claude Code's."""
    return str(event.get("tool_name") or event.get("toolName") or ("Shell" if "command" in event else "Bash"))


def _protocol(event: Mapping[str, object], tool: str) -> GuardProtocol | None:
    candidates = [host.protocol for host in guarded_hosts().values() if tool in host.protocol.tools]
    signed = [protocol for protocol in candidates if any(sign in event for sign in protocol.signs)]
    unsigned = [protocol for protocol in candidates if not protocol.signs]
    return next(iter(signed or unsigned or candidates), None)


def _arguments(event: Mapping[str, object]) -> Mapping[str, object]:
    arguments = event.get("tool_input") or event.get("toolArgs") or event
    if isinstance(arguments, str):  # Copilot's documentation has them as JSON in a string
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            return {}
    return arguments if isinstance(arguments, dict) else {}


def _folder(event: Mapping[str, object], arguments: Mapping[str, object]) -> str:
    named = (event.get("cwd"), arguments.get("dir_path"), arguments.get("working_directory"))
    folder = os.path.join(".", *(part for part in named if isinstance(part, str)))
    return folder if os.path.isdir(folder) else "."


def _as_posix(command: str, shell: Shell) -> str:
    is_powershell = shell is Shell.POWERSHELL or (shell is Shell.NATIVE and os.name == "nt")
    return to_posix(command) if is_powershell else command


def _reply(objected: Objection, protocol: GuardProtocol) -> Reply:
    if objected.kind is not Kind.EXCUSES:
        reason = f"agentguard refused this command: {objected.reason}.\n{_ADVICE}"
    elif protocol.ask and not os.environ.get("CI"):  # nobody is there, and Gemini CLI would wait for ever
        return Reply(out=json.dumps(protocol.ask(f"{objected.reason}. Approve it only for a false alarm.")))
    else:
        reason = (
            f"agentguard refused this command: {objected.reason}.\n"
            "That is the user's decision. Show them the finding, and ask them to run the command themselves."
        )
    return Reply(out=json.dumps(protocol.deny(reason))) if protocol.deny else Reply(2, err=reason)


def _unchecked(cause: str, protocol: GuardProtocol | None) -> Reply:
    code = 0 if protocol and protocol.refuses_on_error else 1
    return Reply(code, err=f"agentguard: {cause}, so the command was not checked")
