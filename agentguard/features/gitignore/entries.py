"""What an agent's .gitignore must hide and show. Each entry is judged by a probe path, as git would judge it."""

from collections.abc import Iterable

from agentguard.base import decoding, paths
from agentguard.base.model import IgnoreEntry, Location
from agentguard.engine.project import Scope
from agentguard.git import ignore
from agentguard.git.snapshot import SYMLINK


def entries(lines: str, firm: bool = False) -> tuple[IgnoreEntry, ...]:
    return tuple(IgnoreEntry(line, example_path(line), firm) for line in lines.split())


def example_path(line: str) -> str:
    """A file that a line without brackets is about."""
    path = line.removeprefix("!").removeprefix("/").replace("**/", "").replace("**", "*")
    return (path + "*" * path.endswith("/")).replace("*", "probe").replace("?", "x").replace("\\", "")


DOTENV = entries(".env", firm=True)
MCP_CONFIG = entries(".mcp.json", firm=True)
TRANSCRIPTS = (IgnoreEntry(".claude/projects/", ".claude/projects/probe/session.jsonl", firm=True),)
TRINITY_STATE = tuple(
    IgnoreEntry(".trinity/*", f".trinity/{name}", firm=True)
    for name in ("operator-queue.json", "persistent-state.yaml", "data-paths.yaml", "pipeline-state/probe")
)
CLAUDE_STATE = entries(".claude/statsig/ .claude/todos/ .claude/debug/ .claude/sessions/ .claude/shell-snapshots/")
CONTENT = entries("content/")
KEY_FILES = entries("*.pem *.key credentials.json", firm=True)
# The rest of Trinity's list. An agent's repository is its home folder there, hence the shell's files.
HOUSEKEEPING = entries(
    """
    .env.* .ssh/ .bash_logout .bashrc .profile .bash_history .sudo_as_admin_successful .cache/ .local/ .npm/
    .tmp/ .trinity-clone-tmp/ node_modules/ .venv/ venv/ __pycache__/ *.pyc *.pyo .pytest_cache/ .mypy_cache/
    .ruff_cache/ .ipynb_checkpoints/ *.sqlite *.sqlite3 *.db .claude.json .claude.json.backup .claude/plugins/
    .claude/remote-settings.json .claude/policy-limits.json .claude/backups/ .claude/.last-cleanup
    *.log *.tmp .DS_Store *.local.md *.local.json
    """
)
STANDARD = DOTENV + MCP_CONFIG + KEY_FILES + TRANSCRIPTS + CLAUDE_STATE + TRINITY_STATE + CONTENT + HOUSEKEEPING

CLAUDE_SOURCE = (
    IgnoreEntry("!.claude/skills/", ".claude/skills/probe/SKILL.md"),
    IgnoreEntry("!.claude/commands/", ".claude/commands/probe.md"),
    IgnoreEntry("!.claude/agents/", ".claude/agents/probe.md"),
)
TEMPLATES = entries("!.env.example !.mcp.json.template")
TRINITY_SOURCE = entries(
    """
    !.trinity/pre-check !.trinity/post-check !.trinity/pre-snapshot !.trinity/setup.sh
    !.trinity/persistent-processes.allow !.trinity/brain-orb/ !.trinity/pipelines/ !.trinity/plugins.yaml
    """
)
MUST_STAY_VISIBLE = TEMPLATES + TRINITY_SOURCE + CLAUDE_SOURCE


def lacking(ignores: ignore.Ignores, root: str, wanted: Iterable[IgnoreEntry]) -> tuple[IgnoreEntry, ...]:
    """The entries whose probe git would commit. The author's own `!` line settles one that is not firm."""
    return tuple(
        entry
        for entry in wanted
        if not ignores.hides(probe := paths.join(root, entry.probe))
        and (entry.firm or not ignores.shown_by(probe, root))
    )


def has_gitignore(scope: Scope) -> bool:
    own = scope.path(ignore.FILE_NAME)
    return any(scope.files.mode(paths.join(folder, ignore.FILE_NAME)) for folder in paths.enclosing(own))


def why_unread(scope: Scope) -> str:
    """Why git takes nothing from the scope's own .gitignore although it exists, or nothing."""
    own = scope.path(ignore.FILE_NAME)
    if scope.files.mode(own) == SYMLINK:
        return "git does not follow a .gitignore that is a symlink"
    if (encoding := decoding.encoding_of(scope.files.raw(own))) != decoding.UTF8:
        return f"git cannot read a .gitignore saved as {encoding}"
    return ""


def own_file(scope: Scope) -> Location:
    return scope.at(ignore.FILE_NAME)
