"""Skills that Claude Code never finds."""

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

    Claude Code looks nowhere else. A flat skills/NAME.md, a lower-case skill.md and a skill inside a grouping folder
    are never loaded, and no error says so. A README, and the reference files of a skill, are left alone.

    Remedy: Move the file to skills/NAME/SKILL.md.
    """
    by_entry: dict[str, list[Finding]] = {}
    for path in scope.judged:
        if not path.lower().endswith(".md") or "skills/" not in path or layout.is_fixture(scope, path):
            continue
        folder = next((folder for folder in paths.enclosing(path) if _holds_skills(scope, folder)), None)
        if folder and (misplaced := _misplaced(scope, folder, path)):
            why, name = misplaced
            remedy = f"Move it to {paths.below(folder, scope.root)}/{name}/{SKILL_FILE}."
            finding = Finding(Location(path), f"this skill is never loaded: {why}", remedy, identity=why)
            by_entry.setdefault(f"{folder}/{paths.below(path, folder).partition('/')[0]}", []).append(finding)
    for entry, (first, *rest) in by_entry.items():
        others = f" ({len(rest)} more in {paths.name_of(entry)}/)" if rest else ""
        yield first._replace(message=first.message + others)


def _holds_skills(scope: Scope, folder: str) -> bool:
    if paths.name_of(folder) != "skills":
        return False
    return layout.is_home(scope.files, paths.folder_of(folder)) or folder == scope.path("skills")


def _misplaced(scope: Scope, folder: str, path: str) -> tuple[str, str] | None:
    """What is wrong with the place, and the skill's name."""
    *groups, name = paths.below(path, folder).split("/")
    in_project = layout.is_at(folder, layout.CLAUDE_SKILLS)
    if not groups:
        return ("it needs a folder of its own", name[:-3]) if _is_flat_skill(scope, path, in_project) else None
    if name.lower() != SKILL_FILE.lower() or groups[0].startswith(("_", ".")) or (groups[1:] and groups[0] in _SHELVES):
        return None
    around = (step for step in paths.enclosing(path) if len(step) > len(folder))
    if any((other := f"{step}/{SKILL_FILE}") != path and scope.files.mode(other) for step in around):
        return None
    if name != SKILL_FILE and (in_project or _declares_a_skill(scope, path)):
        return f"its name must be {SKILL_FILE}, in those capitals", groups[-1]
    # A plugin's manifest can list deeper folders.
    if in_project and len(groups) > 1 and paths.folder_of(path) not in _linked_skills(scope):
        return "skills cannot be grouped in subfolders", groups[-1]
    return None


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
