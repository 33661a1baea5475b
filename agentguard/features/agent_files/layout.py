"""The names of agent files, and what a path alone says about a file's use."""

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.engine.project import Scope
from agentguard.features.agent_files import CONFIG_ENDINGS, HOST_MARKS
from agentguard.git.snapshot import SUBMODULE, SYMLINK, Snapshot

SKILL_FILE = "SKILL.md"
# Every commit may need these few of Claude Code's names, so they do not wait for its declaration to load.
CLAUDE_HOME = ".claude"
CLAUDE_SKILLS = f"{CLAUDE_HOME}/skills"
CLAUDE_MEMORY = ("CLAUDE.md", f"{CLAUDE_HOME}/CLAUDE.md")
PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
SETTINGS, PERSONAL_SETTINGS = f"{CLAUDE_HOME}/settings.json", f"{CLAUDE_HOME}/settings.local.json"
MCP, MCP_TEMPLATE = ".mcp.json", ".mcp.json.template"
ENV_EXAMPLE = ".env.example"
DASHBOARD = "dashboard.yaml"
LONGEST_PATH = 500  # a longer word in a file is not taken for a path, which takes quadratic time to look up
_SAMPLE_FOLDERS = frozenset({"example", "examples", "sample", "samples", "template", "templates", "docs", "assets"})
_MADE_LATER = frozenset({"node_modules", ".venv", "venv", "vendor", "dist", "build", "target"})


def is_at(path: str, name: str) -> bool:
    """Whether the path ends with these whole parts."""
    return path == name or path.endswith(f"/{name}")


def may_be_a_hosts(path: str) -> bool:
    return any(mark in path for mark in HOST_MARKS)


def possible_configs(scope: Scope) -> list[str]:
    """The scope's paths that look like a host's config, staged or not."""
    found = (path for path in scope.files.under(scope.root) if path.endswith(CONFIG_ENDINGS) and may_be_a_hosts(path))
    return scope.owned(found)


def content_of(files: Snapshot, path: str) -> bytes:
    """For a look at a file that another rule answers for: nothing, if it is absent or cannot be read."""
    try:
        return files.read(path) or b""
    except UnreadableError:
        return b""


def is_plugin(files: Snapshot, folder: str) -> bool:
    return bool(files.mode(paths.join(folder, PLUGIN_MANIFEST)))


def is_home(files: Snapshot, folder: str) -> bool:
    """Whether Claude Code looks for skills/, commands/ and agents/ in this folder."""
    return paths.name_of(folder) == CLAUDE_HOME or is_plugin(files, folder)


def is_note(path: str) -> bool:
    """README.md, INDEX.md, _shared.md and the like, which sit among skills without being one."""
    stem = paths.name_of(path).partition(".")[0]
    return stem.isupper() or stem.lower() in ("readme", "index") or stem[:1] in ("_", "")


def is_fixture(scope: Scope, path: str) -> bool:
    """Test input, which may be broken on purpose, or somebody else's package."""
    return any(paths.is_test_folder(name) or name == "node_modules" for name in _folders(scope, path))


def is_sample(scope: Scope, path: str) -> bool:
    """A fixture, or a file to be copied elsewhere, where its placeholders and paths will mean something else."""
    return is_fixture(scope, path) or any(name in _SAMPLE_FOLDERS or "{{" in name for name in _folders(scope, path))


def why_absent(files: Snapshot, path: str) -> str:
    """Why a clone will lack this file. Nothing if it will have it, or if an install or a build may supply it."""
    if files.is_file(path) or files.is_folder(path) or _MADE_LATER.intersection(path.split("/")):
        return ""
    real = files.resolve(path)
    if real is None or any(files.mode(folder) in (SUBMODULE, SYMLINK) for folder in paths.enclosing(real)):
        return ""
    if pattern := files.ignores.hidden_by(real):
        return f"is ignored by {pattern.at}, so other clones lack it"
    from agentguard.engine import absence

    if why := absence.on_disk_only(files, real):
        return why
    other = absence.misspelt(files, real) or next(iter(absence.namesakes(files, real)), "")
    return f"is not at that path, but there is {other}" if other else "is not in the repository"


def _folders(scope: Scope, path: str) -> list[str]:
    """Those below the agent or the target, without the ones that only name a skill or a group of commands."""
    focus = scope.project.focus
    base = max(scope.root, focus if paths.within(path, focus) else "", key=len)
    names = paths.below(path, base).split("/")[:-1]
    named = ("skills", "commands", "agents", "rules", "plugins")
    return [name for parent, name in zip(["", *names], names, strict=False) if parent not in named]
