"""The names of agent files, and what a path alone says about a file's use."""

from agentguard.base import paths
from agentguard.engine.project import Scope
from agentguard.git.snapshot import SUBMODULE, SYMLINK, Snapshot

SKILL_FILE = "SKILL.md"
PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
SETTINGS = ".claude/settings.json"
MCP, MCP_TEMPLATE = ".mcp.json", ".mcp.json.template"
ENV_EXAMPLE = ".env.example"
DASHBOARD = "dashboard.yaml"
LONGEST_PATH = 500  # a longer word in a file is not taken for a path, which takes quadratic time to look up
_SAMPLE_FOLDERS = frozenset({"example", "examples", "sample", "samples", "template", "templates", "docs", "assets"})
_MADE_LATER = frozenset({"node_modules", ".venv", "venv", "vendor", "dist", "build", "target"})


def is_at(path: str, name: str) -> bool:
    """Whether the path ends with these whole parts."""
    return path == name or path.endswith(f"/{name}")


def is_plugin(files: Snapshot, folder: str) -> bool:
    return bool(files.mode(paths.join(folder, PLUGIN_MANIFEST)))


def is_home(files: Snapshot, folder: str) -> bool:
    """Whether Claude Code looks for skills/, commands/ and agents/ in this folder."""
    return paths.name_of(folder) == ".claude" or is_plugin(files, folder)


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
    pattern = files.ignores.hidden_by(real)
    return f"is ignored by {pattern.at}, so other clones lack it" if pattern else "is not in the repository"


def _folders(scope: Scope, path: str) -> list[str]:
    """Those below the agent or the target, without the ones that only name a skill or a group of commands."""
    focus = scope.project.focus
    base = max(scope.root, focus if paths.within(path, focus) else "", key=len)
    names = paths.below(path, base).split("/")[:-1]
    named = ("skills", "commands", "agents", "rules", "plugins")
    return [name for parent, name in zip(["", *names], names, strict=False) if parent not in named]
