"""The files without which a Trinity agent does not exist."""

from collections.abc import Iterator

from agentguard.base.model import HARD, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.trinity.manifest import agents
from agentguard.features.trinity.profile import MANIFEST


@rule("F-001", "structure.manifest.present", HARD, each=agents)
def manifest_exists(agent: Scope) -> Iterator[Finding]:
    """The agent has a template.yaml.

    Trinity creates an agent from this manifest. Removing a whole agent, instructions included, is not a fault.

    Remedy: Add or restore template.yaml, with a name and a description.
    """
    if not agent.has(MANIFEST):
        yield Finding(agent.at(MANIFEST), "the agent's manifest is missing")


@rule("F-002", "structure.instructions.present", HARD, each=agents, claude_only=True)
def instructions_exist(agent: Scope) -> Iterator[Finding]:
    """The agent has a CLAUDE.md.

    Without it the agent starts with no instructions. Trinity looks for the file beside template.yaml. A symlink to
    another file in the repository counts.

    Remedy: Add or restore CLAUDE.md beside template.yaml. It may hold just `@AGENTS.md`.
    """
    if not agent.has("CLAUDE.md"):
        dangling = agent.files.mode(agent.path("CLAUDE.md"))
        problem = "is a symlink that leads to no file in the repository" if dangling else "is missing"
        yield Finding(agent.at("CLAUDE.md"), f"the agent's instruction file {problem}", fault="no instructions")
