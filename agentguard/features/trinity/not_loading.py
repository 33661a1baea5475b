"""The finding for a YAML file that does not parse."""

from agentguard.base.errors import UnreadableError
from agentguard.base.model import Finding
from agentguard.engine.project import Scope
from agentguard.parse.text import read_text


def not_loading(agent: Scope, error: UnreadableError, remedy: str = "Correct the YAML at that line.") -> Finding:
    """Every rule that reports the file shares one fault, so that it is shown once."""
    from agentguard.parse.conflicts import CONFLICT, conflict_lines

    try:
        text = read_text(agent.files, error.at.path)
    except UnreadableError:
        text = None
    if text and (line := next(conflict_lines(text), 0)):
        remedy = "Keep the side that you want, and delete the marker lines."
        return Finding(text.at(line), "does not load: it has an unresolved merge conflict", remedy, fault=CONFLICT)
    return Finding(error.at, f"does not load: {error.cause}", remedy, fault="does not load")
