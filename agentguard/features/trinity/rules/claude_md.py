"""A Trinity agent's CLAUDE.md as a file. Nothing here needs the manifest."""

from collections.abc import Iterator

from agentguard.base.decoding import UTF8
from agentguard.base.errors import Skip
from agentguard.base.model import HARD, SOFT, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope, once
from agentguard.features.trinity.manifest import agents
from agentguard.parse.text import Text, read_text

_MOST_LINES = 2000


@once
def instructions(scope: Scope) -> list[Text]:
    agents(scope)
    if (text := read_text(scope.files, scope.path("CLAUDE.md"))) is None:
        raise Skip("CLAUDE.md is missing (F-002)")
    return [text]


@rule("C-001", "instructions.text.readable", HARD, each=instructions, claude_only=True)
def instructions_are_readable(text: Text) -> Iterator[Finding]:
    """CLAUDE.md is UTF-8 text, and is not empty.

    Claude Code reads it as UTF-8 whatever it is, so another encoding reaches the model garbled. A byte order mark
    and CRLF line ends are fine.

    Remedy: Save the file as UTF-8.
    """
    if not text.content.strip():
        yield Finding(text.at(1), "the agent's instruction file is empty", "Write who the agent is and what it does.")
    elif text.encoding != UTF8:
        yield Finding(text.at(1), f"it is saved as {text.encoding}")
    elif text.bad_line:
        yield Finding(text.at(text.bad_line), "this line is not valid UTF-8")
    elif "\0" in text.content:
        yield Finding(text.at_offset(text.content.index("\0")), "this line holds a NUL byte, as binary files do")


@rule("C-007", "instructions.text.length", SOFT, each=instructions, claude_only=True)
def instructions_are_short(text: Text) -> Iterator[Finding]:
    """CLAUDE.md has at most 2,000 lines.

    All of it goes into every request, and the longer it is, the less closely each instruction is followed.

    Remedy: Move procedures into skills, and reference material into files that the agent reads when it needs them.
    """
    if len(text.lines) > _MOST_LINES:
        message = f"it has {len(text.lines):,} lines, more than {_MOST_LINES:,}"
        yield Finding(text.at(_MOST_LINES + 1), message, identity="too long")
