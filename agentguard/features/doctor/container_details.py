"""What helps to see why a container fails: its ports, and the end of its log without the secrets in it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from agentguard.base.config import SecretPattern
from agentguard.secrets.names import role_of
from agentguard.secrets.redaction import redact

LINES_READ = 200  # far more than are shown, so that a private key is seen from its first line
_LINES_SHOWN = 3
_LINE_LENGTH = 200
_LONGEST_LOG = 1_000_000
_SHORTEST_VALUE = 4
_KIND = "credential"
_TERMINAL_CODE = r"\x1b\[[0-9;?]*[ -/]*[@-~]"
_URL_PASSWORD = r"://[^\s:/@]{0,200}:(\S{1,500})@"
_AUTHORIZATION = r"(?i)\b(?:bearer|basic)\s+([\w.~+/=-]{8,})"
_NAMED_VALUE = r"""(?<![\w.-])(?=([\w.-]{1,80})["']?[ \t]{0,9}[=:][ \t]{0,9}(?:"([^"\n]*)|'([^'\n]*)|([^\s&]+)))"""


def ports(inspected: Mapping[str, Any]) -> list[str]:
    """From `docker inspect`. A stopped container has only the bindings that it asked for."""
    asked = (inspected.get("HostConfig") or {}).get("PortBindings") or {}
    given = (inspected.get("NetworkSettings") or {}).get("Ports") or {}
    found = []
    for inner in sorted({*asked, *given}):
        outer = [binding.get("HostPort") for binding in given.get(inner) or asked.get(inner) or ()]
        found += [f"{port}->{inner}" for port in dict.fromkeys(outer) if port] or [inner]
    return found


def log_snippet(log: str, inspected: Mapping[str, Any], patterns: Sequence[SecretPattern]) -> list[str]:
    """A line is cut only after redaction, which would not know half of a secret."""
    if len(log) > _LONGEST_LOG:
        return []
    log = re.sub(_TERMINAL_CODE, "", log)
    environment = [str(entry) for entry in (inspected.get("Config") or {}).get("Env") or ()]
    values = {value for name, _, value in (entry.partition("=") for entry in environment) if role_of(name)}
    values |= _credentials("\n".join([*environment, log]))
    known = {value: _KIND for value in values if len(value) >= _SHORTEST_VALUE}
    lines = [line.strip() for line in redact(log, patterns, known).splitlines() if line.strip()]
    return [line if len(line) <= _LINE_LENGTH else line[:_LINE_LENGTH] + "..." for line in lines[-_LINES_SHOWN:]]


def _credentials(text: str) -> set[str]:
    """The scanner lets a weak password such as `postgres` pass as a placeholder. In a running service it is real."""
    named = {"".join(values) for name, *values in re.findall(_NAMED_VALUE, text) if role_of(name)}
    return named | {*re.findall(_URL_PASSWORD, text), *re.findall(_AUTHORIZATION, text)}
