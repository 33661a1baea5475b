"""The ways in which a person accepts a finding: a marker on its line, or its fingerprint in the baseline."""

from agentguard.errors import UnreadableError
from agentguard.fingerprints import is_accepted
from agentguard.model import Finding
from agentguard.project import Project
from agentguard.readers.text import ALLOW_MARKER, read_text


class Suppressions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._marked: dict[str, set[int]] = {}

    def excuses(self, finding: Finding) -> bool:
        if is_accepted(finding, self._project.accepted):
            return True
        # The secret reader looks for markers itself: its files can be huge, or exist only in history.
        return bool(finding.at.line and not finding.redaction and finding.at.line in self._marked_in(finding.at.path))

    def _marked_in(self, path: str) -> set[int]:
        if path not in self._marked:
            try:
                text = read_text(self._project.files, path)
            except UnreadableError:
                text = None
            lines = text.lines if text and ALLOW_MARKER in text.content else []
            self._marked[path] = {number for number, line in enumerate(lines, 1) if ALLOW_MARKER in line}
        return self._marked[path]
