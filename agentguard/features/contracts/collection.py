"""What the `spec` commands share: finding the skills that a user names, and writing beside them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UsageError
from agentguard.base.wording import listed
from agentguard.edits import files
from agentguard.engine import targets
from agentguard.engine.project import Project
from agentguard.features.agent_files.layout import SKILL_FILE
from agentguard.features.contracts.discovery import SPEC_FILE, Contract, contracts_in
from agentguard.git.folder import work_tree
from agentguard.git.snapshot import SYMLINK


class Found(NamedTuple):
    folder: str  # as the user wrote it
    project: Project
    contracts: list[Contract]
    notes: tuple[str, ...] = ()

    def name_of(self, contract: Contract) -> str:
        return paths.name_of(contract.folder) or os.path.basename(os.path.realpath(self.folder))


@contextmanager
def find_skills(target: str) -> Iterator[Found]:
    """A folder with a SKILL.md is one skill. Any other is a collection, less what git ignores and config excludes."""
    folder = target
    if os.path.isfile(target):
        if os.path.basename(target) not in (SKILL_FILE, SPEC_FILE):
            raise UsageError(f"{target}: neither a folder nor a {SKILL_FILE} or {SPEC_FILE}")
        folder = os.path.dirname(target) or "."
    project = _project_around(folder)
    try:
        own = contracts_in(project, project.included([paths.join(project.focus, SKILL_FILE)]))
        found = Found(folder, project, own) if own else _collection(folder, project)
        if not found.contracts:
            problem = f"{target}: no skills here; a skill is a folder with a {SKILL_FILE} that git does not ignore"
            raise UsageError(". ".join([problem, *found.notes]))
        yield found
    finally:
        project.files.close()


def _project_around(folder: str) -> Project:
    snapshot, focus = targets.disk_snapshot(folder)
    if snapshot.repository and focus and any(snapshot.mode(path) == SYMLINK for path in snapshot.under(focus)):
        snapshot = work_tree(snapshot.repository)  # a link may lead to an untracked skill outside the folder
    # The rules are the same inside and outside an agent, and one scope gives one result for each.
    return Project(snapshot, focus=focus, profile="generic")


def _collection(folder: str, project: Project) -> Found:
    """A symlink to a skill elsewhere in the repository counts. One to a skill in the collection would count twice."""
    links = {path: project.files.resolve(path) for path in project.judged if project.files.mode(path) == SYMLINK}
    linked = [link for link, real in links.items() if real and not paths.within(real, project.focus)]
    contracts = contracts_in(project, [*project.judged, *(paths.join(link, SKILL_FILE) for link in linked)])
    outward = [paths.below(link, project.focus) for link, real in links.items() if real is None]
    notes = (f"Symlinks that lead outside were not followed: {listed(outward)}.",) if outward else ()
    return Found(folder, project, contracts, notes)


def write_new(folder: str, path: str, content: str) -> None:
    if files.current(folder, path) is not None:
        raise UsageError(f"cannot write {os.path.join(folder, path)}: it exists already")
    files.replace(os.path.join(folder, path), content.encode("utf-8", "replace"))
