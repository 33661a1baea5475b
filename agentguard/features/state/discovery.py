"""Which STATE.md a repository keeps, if any."""

import re
from collections.abc import Iterable

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import IgnoreEntry
from agentguard.engine.project import Project, once
from agentguard.features.state import GENIE_STATE, ROOT_STATE
from agentguard.git.snapshot import Snapshot
from agentguard.parse.text import read_text

PER_USER_TEMPLATES = {"TODO.md": "TODO.template.md", "USERCONTEXT.md": "USERCONTEXT.template.md"}


@once
def state_path(project: Project) -> str:
    """The guarded file, which may be missing, or nothing."""
    return project.config.state_path or _kept_in(project.files) or _just_lost(project)


def per_user_files(state: str) -> dict[str, str]:
    """The path of each per-user file beside this state file, and of its template."""
    folder = paths.folder_of(state)
    return {paths.join(folder, name): paths.join(folder, template) for name, template in PER_USER_TEMPLATES.items()}


def ignore_entries(private: Iterable[str]) -> tuple[IgnoreEntry, ...]:
    """Lines for the top .gitignore that hide these files and none of the same name elsewhere."""
    lines = {path: re.sub(r"([*?\[\\]|^[!#])", r"\\\1", path) for path in private}
    return tuple(IgnoreEntry(line if "/" in line else f"/{line}", path, firm=True) for path, line in lines.items())


def _kept_in(files: Snapshot) -> str:
    if files.mode(GENIE_STATE):
        return GENIE_STATE
    if not files.mode(ROOT_STATE):
        return ""
    from agentguard.features.state.metadata import read_metadata

    try:
        text = read_text(files, ROOT_STATE)
    except UnreadableError:
        return ""
    # The name is common, and so is `last_updated`. Only `last_version` shows that the file is meant.
    return ROOT_STATE if text and "last_version" in text.content and "last_version" in read_metadata(text.lines) else ""


def _just_lost(project: Project) -> str:
    """A file that was guarded one commit ago, so that deleting or overwriting it does not end the guard unnoticed.

    Removing it together with all that goes with it is a decision, and ends the guard.
    """
    files, touched = project.files, [GENIE_STATE, ROOT_STATE]
    if project.change:
        touched = [path for path in touched if path in project.change.paths]
    elif files.revision:  # a partial clone may lack the parents, so they are not opened on the off chance
        touched = [path for path in touched if _traces(files, path)]
    if not touched:
        return ""
    from agentguard.git.staleness import parents_of

    with parents_of(files, project.change) as parents:
        kept = {_kept_in(parent) for parent in parents}
        path = next((path for path in touched if kept == {path}), "")
        return path if path and (_traces(files, path) or _traces(parents[0], path) == [path]) else ""


def _traces(files: Snapshot, state: str) -> list[str]:
    """The state file and what goes with it: the rest of its folder or, at the top, the templates."""
    if folder := paths.folder_of(state):
        return files.under(folder)
    return [path for path in (state, *PER_USER_TEMPLATES.values()) if files.mode(path)]
