"""template.yaml, field by field."""

from collections.abc import Iterator

from agentguard.errors import UnreadableError
from agentguard.model import HARD, Finding
from agentguard.project import Scope
from agentguard.readers.manifest import agents, parsed_manifest
from agentguard.rules.declare import rule


@rule("T-001", "template.yaml.syntax", HARD, each=agents)
def manifest_loads(agent: Scope) -> Iterator[Finding]:
    """template.yaml is one YAML mapping.

    Trinity refuses a manifest with a syntax error, a key that appears twice or a second document. Rules that read
    the manifest skip until it loads.

    Remedy: Mend the YAML at that line.
    """
    try:
        parsed_manifest(agent)
    except UnreadableError as error:
        yield Finding(error.at, f"does not load: {error.cause}")
