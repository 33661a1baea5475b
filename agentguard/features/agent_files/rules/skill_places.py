"""Skills that a host never finds."""

from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.model import SOFT, Finding, Location
from agentguard.engine.declare import rule, scopes
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import layout
from agentguard.features.agent_files.layout import SKILL_FILE
from agentguard.git.snapshot import SYMLINK
from agentguard.parse.text import read_text

_SHELVES = ("archive", "archived", "deprecated", "disabled", "drafts", "old")  # where skills are put so as not to load


@rule("LD-003", "loading.skills.place", SOFT, each=scopes, claude_only=True)
def skills_are_where_they_load(scope: Scope) -> Iterator[Finding]:
    """Each skill is at skills/NAME/SKILL.md.

    No host loads a flat skills/NAME.md or a lower-case skill.md, and Claude Code and Gemini CLI do not look inside a
    grouping folder. No error says so. A README, and the reference files of a skill, are left alone.

    Remedy: Move the file to skills/NAME/SKILL.md.
    """
    by_entry: dict[str, list[Finding]] = {}
    for path in scope.judged:
        if not path.lower().endswith(".md") or "skills/" not in path or layout.is_fixture(scope, path):
            continue
        folder = next((folder for folder in paths.enclosing(path) if _holds_skills(scope, folder)), None)
        if folder and (misplaced := _misplaced(scope, folder, path)):
            who, why, name = misplaced
            remedy = f"Move it to {paths.below(folder, scope.root)}/{name}/{SKILL_FILE}."
            finding = Finding(Location(path), f"{who} loads this skill: {why}", remedy, identity=why)
            by_entry.setdefault(f"{folder}/{paths.below(path, folder).partition('/')[0]}", []).append(finding)
    for entry, (first, *rest) in by_entry.items():
        others = f" ({len(rest)} more in {paths.name_of(entry)}/)" if rest else ""
        yield first._replace(message=first.message + others)


def _holds_skills(scope: Scope, folder: str) -> bool:
    if paths.name_of(folder) != "skills":
        return False
    if layout.is_home(scope.files, paths.folder_of(folder)) or folder == scope.path("skills"):
        return True
    return bool(_readers(scope, f"{folder}/name/{SKILL_FILE}"))


def _readers(scope: Scope, path: str) -> list[str]:
    """The hosts in use that would load a skill at this path."""
    if not layout.may_be_a_hosts(path):
        return []
    from agentguard.features.agent_files.documents import readers_of
    from agentguard.features.agent_files.places import hosts_in_use

    found = readers_of(scope.files, path)
    return [reader.host.title for reader in found if reader.host in hosts_in_use(scope, reader.base)]


def _misplaced(scope: Scope, folder: str, path: str) -> tuple[str, str, str] | None:
    """Who does not load it, what is wrong with the place, and the skill's name."""
    *groups, name = paths.below(path, folder).split("/")
    in_project = layout.is_at(folder, layout.CLAUDE_SKILLS)
    if not groups:
        is_skill = _is_flat_skill(scope, path, in_project)
        return ("no host", "it needs a folder of its own", name[:-3]) if is_skill else None
    if name.lower() != SKILL_FILE.lower() or groups[0].startswith(("_", ".")) or (groups[1:] and groups[0] in _SHELVES):
        return None
    around = (step for step in paths.enclosing(path) if len(step) > len(folder))
    if any((other := f"{step}/{SKILL_FILE}") != path and scope.files.mode(other) for step in around):
        return None
    if name != SKILL_FILE and (in_project or _declares_a_skill(scope, path)):
        return "no host", f"its name must be {SKILL_FILE}, in those capitals", groups[-1]
    if len(groups) == 1 or paths.folder_of(path) in _linked_skills(scope):
        return None
    # Most hosts search subfolders, and a plugin's manifest can list them.
    deep = _readers(scope, path)
    shallow = [title for title in _readers(scope, f"{folder}/name/{SKILL_FILE}") if title not in deep]
    return (f"{shallow[0]} never", "skills cannot be grouped in subfolders", groups[-1]) if shallow else None


def _is_flat_skill(scope: Scope, path: str, in_project: bool) -> bool:
    if scope.files.mode(f"{path[:-3]}/{SKILL_FILE}") or layout.is_note(path):
        return False
    return _declares_a_skill(scope, path) or (in_project and f"skills/{paths.name_of(path)}" not in _memory(scope))


def _declares_a_skill(scope: Scope, path: str) -> bool:
    from agentguard.parse.frontmatter import read_frontmatter

    text = read_text(scope.files, path)
    return bool(text and {"name", "description"} <= read_frontmatter(text).fields.fields.keys())


@once
def _memory(scope: Scope) -> str:
    """A plain document that the instructions point to is read on request, and was never meant to load."""
    texts = (read_text(scope.files, scope.path(name)) for name in (*layout.CLAUDE_MEMORY, "AGENTS.md"))
    return "\n".join(text.content for text in texts if text)


@once
def _linked_skills(scope: Scope) -> set[str | None]:
    return {
        scope.files.resolve(path) for path in scope.under(layout.CLAUDE_SKILLS) if scope.files.mode(path) == SYMLINK
    }
