"""Optional blocks of template.yaml, in the forms that Trinity can use."""

from collections.abc import Iterator

from agentguard.errors import Skip
from agentguard.model import INFO, SOFT, Finding
from agentguard.project import Scope
from agentguard.readers.manifest import RUNTIMES, agents, field, manifest, manifests, names_in, runtime_node
from agentguard.readers.nodes import Node, shown
from agentguard.rules._fields import is_text, wrong_type, wrong_value
from agentguard.rules.declare import rule
from agentguard.wording import suggestion


@rule("LD-104", "loading.trinity.manifest-shapes", SOFT, each=manifests)
def optional_blocks_are_readable(root: Node) -> Iterator[Finding]:
    """The optional blocks of template.yaml have a form that Trinity can use.

    Trinity refuses to create an agent with a runtime that it does not know. From a block of the wrong type, such as
    `env_file: NAME` for `env_file: [NAME]`, it takes nothing.

    Remedy: Give the field the form that the message names, or remove it.
    """
    runtime = runtime_node(root)
    if not runtime.is_blank and runtime.text.strip().lower() not in RUNTIMES:
        yield wrong_value("runtime", runtime, "claude-code, codex or gemini-cli")
    for key in ("mcp_servers", "skills"):
        yield from _list_of_text(key, root[key], named=True)
    yield from _credentials(root["credentials"])
    yield from _list_of_text("persistent_state", root["persistent_state"])
    yield from _mapping("git", root["git"])
    for key in ("commit_paths", "ignore_paths"):
        yield from _list_of_text(f"git.{key}", root["git"][key])


def _credentials(block: Node) -> Iterator[Finding]:
    yield from _list_of_text("credentials", block, named=True) if block.is_list else _mapping("credentials", block)
    yield from _list_of_text("credentials.env_file", block["env_file"])
    yield from _mapping("credentials.mcp_servers", block["mcp_servers"])
    for name, server in block["mcp_servers"].fields.items():
        yield from _mapping(f"{shown(name)} under credentials.mcp_servers", server)
        yield from _list_of_text(f"env_vars of {shown(name)}", server["env_vars"])


def _mapping(name: str, node: Node) -> Iterator[Finding]:
    if not node.is_blank and not node.is_mapping:
        yield wrong_type(name, node, "a mapping")


def _list_of_text(name: str, node: Node, named: bool = False) -> Iterator[Finding]:
    """With `named`, an entry may also be a mapping with a `name`."""
    if not node.is_blank and not node.is_list:
        yield wrong_type(name, node, "a list")
    for number, item in enumerate(node.items, 1):
        label = f"entry {number} of {name}"
        label, text = (f"the name in {label}", item["name"]) if named and item.is_mapping else (label, item)
        if not is_text(text):
            yield wrong_type(label, text, "text")


@rule("X-003", "consistency.skills.declared", SOFT, each=agents, claude_only=True)
def declared_skills_exist(agent: Scope) -> Iterator[Finding]:
    """Each skill that template.yaml lists is in .claude/skills/.

    Trinity advertises the list, whether or not the agent can run what is on it. A command of the same name counts.
    Where the manifest declares `plugins`, a skill may come from one of them, and the finding is only a suggestion.

    Remedy: Add .claude/skills/NAME/SKILL.md, or take the name off the list.
    """
    if not (declared := names_in(field(agent, "skills"))):
        raise Skip("no skills are declared")
    from agentguard.readers import skills

    # Paths alone settle nearly every name, and spare a commit from reading each skill.
    present = {skill.path_name for skill in skills.invocable(agent)}
    absent = {name: node for name, node in declared.items() if name.removeprefix("/") not in present}
    renamable = [skill for skill in skills.invocable(agent) if absent and skill.kind == skills.SKILL]
    agent.files.read_ahead(skill.path for skill in renamable)
    for skill in renamable:
        if skill.may_declare(name.removeprefix("/") for name in absent):
            present.update(skill.names)
    severity = None if manifest(agent)["plugins"].is_blank else INFO
    unlisted = present - declared.keys()
    for name, node in absent.items():
        if name.removeprefix("/") not in present:
            message = f"skill {shown(name)} is listed but is not in .claude/skills/"
            yield Finding(node.at, message + suggestion(name, unlisted), identity=name, severity=severity)
