"""Skills, each with the SPEC.md beside it."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from agentguard.base import paths
from agentguard.base.errors import Skip, UnreadableError
from agentguard.engine.project import Project, Scope, once
from agentguard.features.agent_files.layout import SKILL_FILE
from agentguard.features.agent_files.skills import SKILL, Skill
from agentguard.parse.text import read_text

if TYPE_CHECKING:
    from agentguard.features.contracts.spec import Spec

SPEC_FILE = "SPEC.md"
FEWEST_SECTIONS = 3


class Contract:
    """A skill's contract, which may not be written yet. The files are read on first use."""

    def __init__(self, project: Project, folder: str) -> None:
        self.project = project
        self.folder = folder
        self.skill = Skill(project.files, paths.join(folder, SKILL_FILE), SKILL, None, paths.name_of(folder))
        self.path = paths.join(folder, SPEC_FILE)
        self.exists = project.files.is_file(self.path)

    @cached_property
    def spec(self) -> "Spec":
        if not (text := read_text(self.project.files, self.path)):
            raise Skip(f"no {SPEC_FILE}")
        from agentguard.features.contracts.spec import Spec  # most skills in a commit have none

        return Spec(text)

    @property
    def is_meant(self) -> bool:
        """Whether the SPEC.md is a contract at all, and not another kind of document with that common name."""
        try:
            return self.exists and len(self.spec.sections) >= FEWEST_SECTIONS
        except UnreadableError:
            return True  # the rules then say that they cannot read it


def contracts_in(project: Project, candidates: Iterable[str]) -> list[Contract]:
    """One for each skill whose SKILL.md or SPEC.md is among these paths."""
    folders = {paths.folder_of(path) for path in candidates if paths.name_of(path) in (SKILL_FILE, SPEC_FILE)}
    return [
        Contract(project, folder) for folder in sorted(folders) if project.files.is_file(paths.join(folder, SKILL_FILE))
    ]


@once
def judged_contracts(scope: Scope) -> list[Contract]:
    """Unlike `scope.judged`, this counts a SPEC.md that the commit deletes."""
    return contracts_in(scope.project, scope.project.judged_by_root.get(scope.root, ()))
