"""The edits that `agentguard fix` makes to template.yaml and .env.example."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from agentguard.base.errors import UsageError
from agentguard.base.model import TextEdit
from agentguard.engine.project import Scope
from agentguard.features.agent_files.layout import ENV_EXAMPLE
from agentguard.features.trinity.env_example import assigned_name
from agentguard.features.trinity.manifest import manifest
from agentguard.features.trinity.profile import MANIFEST
from agentguard.parse.nodes import Node
from agentguard.secrets.typed_keys import is_key


def set_resource(agent: Scope, key: str, value: str) -> TextEdit | None:
    return _manifest_edit(agent, ("resources", key), value)


def declare_variable(agent: Scope, name: str, server: str) -> TextEdit | None:
    """Under its server, unless the manifest keeps the older plain list of names."""
    if manifest(agent)["credentials"].items:
        return _manifest_edit(agent, ("credentials",), [name])
    keys = ("credentials", "mcp_servers", server, "env_vars") if _is_plain(server) else ("credentials", "env_file")
    return _manifest_edit(agent, keys, [name])


def list_variables(agent: Scope, servers: Mapping[str, str]) -> TextEdit:
    """Add a line to .env.example for each of these variables, which are given with the server that uses them."""
    return TextEdit(_real_path(agent, ENV_EXAMPLE), partial(_with_variables, servers))


def _manifest_edit(agent: Scope, keys: Sequence[str], value: str | list[str]) -> TextEdit | None:
    """None where the manifest has something of another type in the way, which only its author can correct."""
    node = manifest(agent)
    for key in keys:
        if not (node.is_mapping or _is_unset(node)):
            return None
        node = node[key]
    if not (node.is_list or _is_unset(node)):
        return None
    path = _real_path(agent, MANIFEST)
    return TextEdit(path, partial(_with_value, path, keys, value))


def _with_value(path: str, keys: Sequence[str], value: str | list[str], source: str) -> str:
    from agentguard.features.trinity.yaml_edit import CannotEditError, with_value  # a commit never loads PyYAML for it

    try:
        return with_value(source, keys, value if isinstance(value, str) else [*value])
    except CannotEditError:
        problem = f"adding to `{keys[0]}` would change something else, as when an anchor shares it; edit it by hand"
        raise UsageError(f"cannot fix {path}: {problem}") from None


def _with_variables(servers: Mapping[str, str], source: str) -> str:
    line_end = "\r\n" if "\r\n" in source else "\n"
    for name, server in servers.items():
        lines = source.splitlines()
        if name in map(assigned_name, lines):
            continue
        user = f"the MCP server {server}" if _is_plain(server) else "an MCP server"
        comment = f"# Needed by {user}"
        if lines and not source.endswith(("\n", "\r")):
            source += line_end
        if comment not in _last_paragraph(lines):
            gap = line_end if lines and lines[-1].strip() else ""
            source += gap + comment + line_end
        source += f"{name}={line_end}"
    return source


def _last_paragraph(lines: Sequence[str]) -> Sequence[str]:
    last_blank = max((index for index, line in enumerate(lines) if not line.strip()), default=-1)
    return lines[last_blank + 1 :]


def _is_unset(node: Node) -> bool:
    return node.value in (None, "", [], {})


def _is_plain(server: str) -> bool:
    """Whether a server's name is safe to copy into other files."""
    return bool(re.fullmatch(r"[\w.-]{1,64}", server)) and not is_key(server)


def _real_path(agent: Scope, name: str) -> str:
    return agent.files.resolve(agent.path(name)) or agent.path(name)
