"""template.yaml, field by field."""

import re
from collections.abc import Iterator

from agentguard.base.errors import Skip, UnreadableError
from agentguard.base.model import HARD, SOFT, Finding, Former
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.trinity.fields import is_text, wrong_type, wrong_value
from agentguard.features.trinity.manifest import agents, manifest, manifests, parsed_manifest
from agentguard.features.trinity.not_loading import not_loading
from agentguard.parse.nodes import Node

_NAME_LENGTH = 64
_CPU_COUNTS = ("1", "2", "4", "8", "16")
_MEMORY = r"[0-9]+[gm]"
_MEMORY_SIZES = ("1g", "2g", "4g", "8g", "16g", "32g")
_DEFAULTS = {"cpu": "2", "memory": "4g"}
_VERSION = r"[0-9]+\.[0-9]+(\.[0-9]+)?(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?"
_FEWEST_USE_CASES, _MOST_USE_CASES = 3, 7


@rule("T-001", "template.yaml.syntax", HARD, each=agents)
def manifest_loads(agent: Scope) -> Iterator[Finding]:
    """template.yaml is one YAML mapping.

    Trinity refuses a manifest with a syntax error, a key that appears twice or a second document. Rules that read
    the manifest skip until it loads.

    Remedy: Correct the YAML at that line.
    """
    try:
        parsed_manifest(agent)
    except UnreadableError as error:
        yield not_loading(agent, error)


@rule("T-002", "template.name.valid", HARD, each=manifests)
def name_is_valid(manifest: Node) -> Iterator[Finding]:
    """name is lowercase letters, digits and hyphens, at most 64 of them.

    It becomes the name of the agent's container, and its identifier everywhere in Trinity.

    Remedy: Write a name such as `sales-scout`, and put the one for people in display_name.
    """
    name = manifest["name"]
    if not is_text(name):
        finding = wrong_type("name", name, "text")
        yield finding._replace(remedy="Put the name in quotes.") if name.text.isdigit() else finding
    elif len(name.text) > _NAME_LENGTH:
        yield Finding(name.at, f"name is longer than {_NAME_LENGTH} characters", "Choose a shorter name.")
    elif not re.fullmatch(r"[a-z0-9][a-z0-9-]*", name.text):
        problem = "starts with a hyphen" if name.text[0] == "-" else "may hold only a-z, 0-9 and hyphens"
        yield Finding(name.at, f"name {name.shown} {problem}")


@rule("T-003", "template.description.present", HARD, each=manifests)
def description_is_present(manifest: Node) -> Iterator[Finding]:
    """description is present.

    Trinity's template gallery shows it.

    Remedy: Add a description that says what the agent does, and for whom.
    """
    if not is_text(manifest["description"]):
        yield wrong_type("description", manifest["description"], "text")


@rule("T-004", "template.resources.cpu", HARD, each=agents)
def cpu_is_valid(agent: Scope) -> Iterator[Finding]:
    """resources.cpu is 1, 2, 4, 8 or 16.

    Trinity refuses to create a container of any other size. Quotes make no difference. Without the field, the agent
    gets the instance's default, so that only warns.

    Remedy: Under `resources:`, write `cpu: "2"`, or 1, 4, 8 or 16.
    """
    resources = manifest(agent)["resources"]
    if _as_read(resources["cpu"]) not in _CPU_COUNTS:
        yield _wrong_resource(agent, "cpu", "1, 2, 4, 8 or 16")


@rule("T-005", "template.resources.memory", HARD, each=agents)
def memory_is_valid(agent: Scope) -> Iterator[Finding]:
    """resources.memory is 1g, 2g, 4g, 8g, 16g or 32g.

    Trinity refuses to create a container with any other limit, 512m included. `4G` is fine. Without the field, the
    agent gets the instance's default, so that only warns.

    Remedy: Under `resources:`, write `memory: 4g`, or 1g, 2g, 8g, 16g or 32g.
    """
    memory = manifest(agent)["resources"]["memory"]
    if _as_read(memory).strip().lower() in _MEMORY_SIZES:
        return
    if re.fullmatch(_MEMORY, _as_read(memory)):
        yield _size_not_offered(memory)
    else:
        as_released = wrong_value("resources.memory", memory, "a whole number followed by a lowercase g or m")
        finding = _wrong_resource(agent, "memory", "1g, 2g, 4g, 8g, 16g or 32g")
        yield finding._replace(formerly=(Former(as_released.message),))


@rule("LD-102", "loading.trinity.memory-size", SOFT, each=manifests)
def memory_size_is_offered(manifest: Node) -> Iterator[Finding]:
    """resources.memory is a size that Trinity offers.

    The request to create an agent with a size such as 512m or 3g fails. T-005 blocks it, and text output shows the
    fault once.

    Remedy: Use 1g, 2g, 4g, 8g, 16g or 32g.
    """
    memory = manifest["resources"]["memory"]
    if _as_read(memory).strip().lower() in _MEMORY_SIZES:
        return
    if not re.fullmatch(_MEMORY, _as_read(memory)):
        raise Skip("resources.memory is not a size (T-005)")
    yield _size_not_offered(memory)


def _as_read(node: Node) -> str:
    """Trinity turns the parsed value into text, so 2 is "2" and 2.0 is not."""
    return str(node.value) if node.text else ""


def _size_not_offered(memory: Node) -> Finding:
    """One fingerprint for both rules, so that accepting it once is enough."""
    message = f"Trinity refuses to create an agent with {memory.shown} of memory"
    return Finding(memory.at, message, fault="memory size", filed_under="LD-102")


def _wrong_resource(agent: Scope, key: str, wanted: str) -> Finding:
    resources = manifest(agent)["resources"]
    if not (resources.is_mapping or resources.is_blank):
        return Finding(resources.at, f"resources.{key} is missing: resources is {resources.kind}, not a mapping")
    finding = wrong_value(f"resources.{key}", resources[key], wanted)
    if resources[key].value not in (None, ""):
        return finding
    from agentguard.features.trinity.fixes import set_resource

    return finding._replace(
        message=f"{finding.message}, so the agent gets the instance's default",
        identity=finding.message,
        remedy=f"Run `agentguard fix`, which writes Trinity's usual default of {_DEFAULTS[key]}.",
        severity=SOFT,
        fix=set_resource(agent, key, _DEFAULTS[key]),
    )


@rule("T-006", "template.display-name.present", SOFT, each=manifests)
def display_name_is_present(manifest: Node) -> Iterator[Finding]:
    """display_name is present.

    Without it Trinity shows `name`, hyphens and all.

    Remedy: Add a display_name such as `Sales Scout`.
    """
    if not is_text(manifest["display_name"]):
        yield wrong_type("display_name", manifest["display_name"], "text")


@rule("T-007", "template.version.semantic", SOFT, each=manifests)
def version_is_semantic(manifest: Node) -> Iterator[Finding]:
    """version is a semantic version.

    It tells an operator which release an agent was created from. `1.0` and `1.0.0-beta` both count. YAML reads an
    unquoted `1.10` as the number 1.1.

    Remedy: Write a version such as `"1.0.0"`, in quotes.
    """
    version = manifest["version"]
    if not re.fullmatch(_VERSION, version.text):
        yield wrong_value("version", version, "a semantic version")
    elif _as_read(version) != version.text:
        yield Finding(version.at, f"version {version.shown} is read as {version.value}", "Put the version in quotes.")


@rule("T-008", "template.author.present", SOFT, each=manifests)
def author_is_present(manifest: Node) -> Iterator[Finding]:
    """author is present.

    Trinity's template gallery credits the agent to this person or team.

    Remedy: Add `author:` with the name of whoever maintains the agent.
    """
    author = manifest["author"]
    if author.is_blank or not (is_text(author) or author.is_mapping or author.is_list):
        yield wrong_type("author", author, "text")


@rule("T-010", "template.use-cases.count", SOFT, each=manifests)
def use_cases_are_listed(manifest: Node) -> Iterator[Finding]:
    """use_cases lists three to seven examples.

    They are how a new user learns what to ask. Fewer give no guidance, and more crowd the page.

    Remedy: List three to seven requests that a user might really type.
    """
    cases = manifest["use_cases"]
    if not cases.items:
        yield wrong_type("use_cases", cases, "a list")
    elif not _FEWEST_USE_CASES <= len(cases.items) <= _MOST_USE_CASES:
        amount = "few" if len(cases.items) < _FEWEST_USE_CASES else "many"
        yield Finding(cases.at, f"use_cases has too {amount} entries ({len(cases.items):,})", identity=amount)


@rule("T-011", "template.capabilities.present", SOFT, each=manifests)
def capabilities_are_listed(manifest: Node) -> Iterator[Finding]:
    """capabilities is a list with at least one entry.

    Trinity's template gallery shows each one as a label.

    Remedy: List what the agent can do, such as `capabilities: [lead-research]`.
    """
    if not manifest["capabilities"].items:
        yield wrong_type("capabilities", manifest["capabilities"], "a list")
