"""The lines in an agent's instructions that say where STATE.md is. No coding agent looks for the file by itself."""

import posixpath
import re
from contextlib import suppress
from functools import partial

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import TextEdit
from agentguard.features.trinity.profile import INSTRUCTIONS
from agentguard.git.snapshot import Snapshot
from agentguard.parse.text import read_text

_READ_BY_MOST_HOSTS = "AGENTS.md"
_SECTION = """\
## Project state

At the start of a session, read `{state}`: it says where the project stands. When your work changes that, edit
the file and run `agentguard state update`.
"""


def pointer_edits(files: Snapshot, state: str, has_manifest: bool) -> list[TextEdit]:
    """One for each instruction file at the top that neither names the state file nor imports one that will."""
    contents = _instructions(files)
    if not contents and not any(map(files.mode, INSTRUCTIONS)):
        contents = {INSTRUCTIONS[0] if has_manifest else _READ_BY_MOST_HOSTS: ""}
    leaves = [path for path, content in contents.items() if not _imports(files, path, content) & contents.keys()]
    return [TextEdit(path, partial(_with_pointer, state)) for path in leaves or contents]


def _instructions(files: Snapshot) -> dict[str, str]:
    """By real path, since one is often a symlink to another."""
    contents = {}
    for path in filter(None, map(files.resolve, INSTRUCTIONS)):
        with suppress(UnreadableError):
            if text := read_text(files, path):
                contents[path] = text.content
    return contents


def _imports(files: Snapshot, path: str, content: str) -> set[str | None]:
    written = re.findall(r"(?m)^@(\S+\.md)[ \t]*$", content)
    return {files.resolve(posixpath.normpath(posixpath.join(paths.folder_of(path), name))) for name in written}


def _with_pointer(state: str, source: str) -> str:
    if re.search(rf"(?<![\w/.-])(?:\./)?{re.escape(state)}", source):
        return source
    line_end = "\r\n" if "\r\n" in source else "\n"
    if source and not source.endswith("\n"):
        source += line_end
    if source and not source.endswith(line_end * 2):
        source += line_end
    return source + _SECTION.format(state=state).replace("\n", line_end)
