"""The ways in which a person accepts a finding: a marker on its line, or its fingerprint in the baseline."""

from agentguard import paths
from agentguard.errors import UnreadableError
from agentguard.model import Finding
from agentguard.project import Project
from agentguard.readers.text import ALLOW_MARKER, read_text

try:
    from _blake2 import blake2b  # what hashlib hands out, without the 4 ms that it takes to load OpenSSL
except ImportError:
    from hashlib import blake2b


def fingerprint(code: str, finding: Finding) -> str:
    """From the rule, path and content but not the line, so that it survives edits around the finding."""
    content = (finding.identity or finding.message).encode("utf-8", "backslashreplace")
    return blake2b(b"\0".join((code.encode(), paths.encode(finding.at.path), content)), digest_size=8).hexdigest()


class Suppressions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._marked: dict[str, set[int]] = {}

    def excuses(self, finding: Finding) -> bool:
        if finding.fingerprint in self._project.accepted:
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
