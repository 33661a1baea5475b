"""The ways in which a person accepts a finding: a marker at its line, or its fingerprint in the baseline."""

from functools import cached_property

from agentguard.base import markers
from agentguard.base.model import Excuse, Finding
from agentguard.engine.fingerprints import is_accepted
from agentguard.engine.project import Project
from agentguard.git.snapshot import Snapshot
from agentguard.parse.text import marked_lines


class Suppressions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._lines: dict[tuple[Snapshot, str], list[str]] = {}
        self._earlier: dict[str, set[tuple[str, str]]] = {}

    def excuses(self, finding: Finding) -> Excuse | None:
        if is_accepted(finding, self._project.accepted):
            return Excuse.BASELINE
        return Excuse.MARKER if self._marked_text(finding) else None

    def is_newly_marked(self, finding: Finding) -> bool:
        """Whether the change adds this finding's marker, or rewrites the line that the marker covers."""
        change, path = self._project.change, finding.at.path
        if not change or not (text := self._marked_text(finding)):
            return False
        if path not in self._earlier:
            self._earlier[path] = {pair for parent in change.parents for pair in self._pairs(parent, path)}
        return text not in self._earlier[path] and not (change.adds(path) and text in self._in_deleted_files)

    def _marked_text(self, finding: Finding) -> tuple[str, str] | None:
        """The line of the marker that excuses a finding, and the finding's own."""
        path, line = finding.at
        if not line or not self._project.honours_excuses:
            return None
        lines = self._marked_lines(self._project.files, path)
        marker = markers.excusing(path, lines, line, is_secret=bool(finding.redaction))
        return (lines[marker - 1].strip(), lines[line - 1].strip()) if marker else None

    @cached_property
    def _in_deleted_files(self) -> set[tuple[str, str]]:
        """A marker that moves with its file is not new."""
        files, change = self._project.files, self._project.change
        gone = [(parent, path) for parent, path in change.replaced() if not files.mode(path)] if change else []
        return {pair for parent, path in gone for pair in self._pairs(parent, path)}

    def _pairs(self, files: Snapshot, path: str) -> set[tuple[str, str]]:
        """Each line that may hold a marker, paired with itself and with the next."""
        lines = self._marked_lines(files, path)
        return {
            (line.strip(), covered.strip())
            for index, line in enumerate(lines)
            if markers.may_be_in(line)
            for covered in lines[index : index + 2]
        }

    def _marked_lines(self, files: Snapshot, path: str) -> list[str]:
        """The lines of a file, or none if it holds no marker."""
        if (files, path) not in self._lines:
            self._lines[files, path] = marked_lines(files, path)
        return self._lines[files, path]
