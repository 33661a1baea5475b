"""The .gitignore entries that every commit of a Trinity agent needs."""

from collections.abc import Iterator

from agentguard.base.model import HARD, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.gitignore import entries as gitignore
from agentguard.features.gitignore.findings import not_ignored, wrongly_ignored
from agentguard.features.trinity.manifest import agents


@rule("S-002", "security.ignore.mcp-config", HARD, each=agents, standing=True)
def mcp_config_is_ignored(agent: Scope) -> Iterator[Finding]:
    """.mcp.json is ignored.

    Trinity generates it from .mcp.json.template, with real credentials filled in, and its sync stages everything.
    Outside Trinity the file is meant to be shared, so the rule does not apply there.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    yield from not_ignored(agent, gitignore.MCP_CONFIG)


@rule("S-004", "security.ignore.transcripts", HARD, each=agents, standing=True)
def transcripts_are_ignored(agent: Scope) -> Iterator[Finding]:
    """.claude/projects/ is ignored.

    Claude Code saves whole conversations there, with every credential that a tool ever printed.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    yield from not_ignored(agent, gitignore.TRANSCRIPTS)


@rule("S-005", "security.ignore.trinity-state", HARD, each=agents, standing=True)
def trinity_state_is_ignored(agent: Scope) -> Iterator[Finding]:
    """Trinity's runtime state in .trinity/ is ignored.

    The operator queue and pipeline state belong to one running instance. The same folder holds hooks that must be
    committed, so the fix writes `.trinity/*` with a `!` line for each of them.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    yield from not_ignored(agent, gitignore.TRINITY_STATE)


@rule("G-001", "git.ignore.claude-source", HARD, each=agents, claude_only=True, standing=True)
def claude_folder_is_not_ignored(agent: Scope) -> Iterator[Finding]:
    """.claude/ is not ignored wholesale.

    Skills, commands and subagents live there, and an agent that is deployed without them cannot do its work. The fix
    narrows the line to `.claude/*` and lets those three folders back in, so private files in .claude/ stay hidden.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    yield from wrongly_ignored(agent, gitignore.CLAUDE_SOURCE)
