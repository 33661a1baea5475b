"""Agent files that are committed although .gitignore hides them."""

from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.model import INFO, SOFT, Finding
from agentguard.base.wording import listed
from agentguard.engine.declare import rule, scopes
from agentguard.engine.project import Scope
from agentguard.features.agent_files import layout, skills
from agentguard.features.gitignore import entries as gitignore
from agentguard.features.trinity.profile import INSTRUCTIONS, MANIFEST
from agentguard.git.ignore import Pattern

_TEMPLATES = (layout.ENV_EXAMPLE, layout.MCP_TEMPLATE)  # in an agent, G-002 covers them


@rule("LD-013", "loading.files.ignored", SOFT, each=scopes)
def agent_files_are_not_ignored(scope: Scope) -> Iterator[Finding]:
    """.gitignore hides none of the instructions, skills, commands and subagents that the repository ships.

    Trinity's sync stops tracking whatever is ignored. Anywhere else, the next file of a skill is left out of the
    commit without a word; a single file such as CLAUDE.md stays tracked, so that is only INFO. Keeping all of .claude/
    private is fine outside Trinity, as long as none of it is committed.

    Remedy: Narrow this line, or follow it with a `!` line for what must be committed.
    """
    ignores = scope.files.ignores
    essentials = (*INSTRUCTIONS, *((MANIFEST,) if scope.is_agent else _TEMPLATES), layout.SETTINGS)
    single = [scope.path(name) for name in essentials if scope.has(name)]
    prompts = [
        skill.path
        for skill in skills.everything(scope)
        if not layout.is_sample(scope, skill.path) and ".claude/plugins/" not in skill.path  # installed copies
    ]
    probes = gitignore.CLAUDE_SOURCE if scope.is_agent else ()
    under_g001 = {ignores.hidden_by(scope.path(entry.probe)) for entry in probes}
    by_line: dict[Pattern, list[str]] = {}
    for path in (*single, *prompts):
        if (pattern := ignores.hidden_by(path)) and pattern not in under_g001:
            by_line.setdefault(pattern, []).append(path)
    for pattern, hidden in by_line.items():
        line = paths.decode(pattern.text)
        names = listed((paths.below(path, scope.root) for path in hidden), most=2)
        severity = SOFT if scope.is_agent or hidden[-1] not in single else INFO
        yield Finding(
            pattern.at, f"`{line}` hides {names}, which the repository ships", identity=line, severity=severity
        )
