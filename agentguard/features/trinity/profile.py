"""Tell Trinity agents from other users of the name template.yaml, without the cost of a YAML parser."""

import re

from agentguard.base import decoding, limits, paths
from agentguard.base.errors import UnreadableError
from agentguard.engine.profiles import Profile
from agentguard.engine.project import Scope
from agentguard.git.snapshot import Snapshot

MANIFEST = "template.yaml"
INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md")
_OTHER_AGENT_FILES = (".mcp.json.template", ".trinity/setup.sh", ".trinity/pre-check")

# CloudFormation and SAM, Backstage and Kubernetes, Heat, Zabbix, and Trinity's own process templates.
_FOREIGN_KEYS = frozenset(
    {"AWSTemplateFormatVersion", "Transform", "Resources", "apiVersion", "heat_template_version", "zabbix_export"}
    | {"step_types_used", "steps"}
)
_AGENT_KEYS = frozenset(
    {"mcp_servers", "sub_agents", "slash_commands", "shared_folders", "avatar_prompt", "credential_setup"}
    | {"persistent_state"}
)
_COMMON_KEYS = frozenset(
    {"name", "display_name", "description", "resources", "credentials", "schedules", "skills", "runtime"}
    | {"capabilities", "use_cases", "data_paths"}
)
_TOP_LEVEL_KEY = re.compile(r"""^["']?([A-Za-z_][\w-]{0,80})["']?[ \t]*:""", re.MULTILINE)
_SIZED_RESOURCES = r"""(?mx)
    ^resources: [^\n]*
    (?: \n [ \t\#] [^\n]* ){0,4}?  # the first lines of the block
    \b (?:cpu|memory) \b
"""


def is_agent(files: Snapshot, root: str) -> bool:
    try:
        content = files.read(paths.join(root, MANIFEST), limits.TEXT_BYTES)
    except UnreadableError:
        content = b""
    if content is None:
        return False
    text = decoding.decode(content, "replace")
    keys = set(_TOP_LEVEL_KEY.findall(text))
    if keys & _AGENT_KEYS:
        return True
    if keys & _FOREIGN_KEYS:
        return False
    if len(keys) > 1 and not keys & _COMMON_KEYS:  # an unknown format, or a wrecked manifest
        ignored = (pattern.text for pattern in files.ignores.patterns_in(root))
        return has_agent_files(files, root) and any(b".trinity" in line for line in ignored)
    return has_agent_files(files, root) or _has_agent_shape(keys, text)


def has_agent_files(files: Snapshot, root: str) -> bool:
    return any(files.mode(paths.join(root, name)) for name in INSTRUCTIONS + _OTHER_AGENT_FILES)


def _has_agent_shape(keys: set[str], text: str) -> bool:
    """Keys that other formats have too, but not together."""
    sized = re.search(_SIZED_RESOURCES, text)
    if sized and not re.search(r"^\s+(?:limits|requests):", sized[0], re.MULTILINE):  # as Kubernetes nests them
        return "name" in keys and not keys & {"image", "images", "containers"}
    return "name" in keys and len(keys & {"credentials", "schedules", "skills", "capabilities", "data_paths"}) > 1


def _runtime(agent: Scope) -> str:
    from agentguard.features.trinity.manifest import runtime  # every commit loads the profile, and few need this

    return runtime(agent)


PROFILE = Profile("trinity", MANIFEST, INSTRUCTIONS[0], is_agent, has_agent_files, _runtime)
