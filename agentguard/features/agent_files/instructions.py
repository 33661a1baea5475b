"""The files that an agent reads as instructions, and the `@path` imports between them."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.engine.profiles import agent_profile
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import MEMORY_NAMES, layout
from agentguard.git import ignore
from agentguard.git.change import Change
from agentguard.git.snapshot import REGULAR
from agentguard.parse import markdown
from agentguard.parse.text import Text, read_text, shared_ends

_PROMPT_FOLDERS = ("skills", "commands", "agents", "rules", "output-styles")
_IMPORT = r"""
    (?<!\S) [*_]{0,3} @              # at the start of a word, which may be in bold or italics
    ( (?: \\\  | [^\s\\`] )++ )      # a path, in which a backslash escapes a space
"""
_HOPS = 4
_INDENTS = ("    ", "\t")


class Import(NamedTuple):
    at: Location
    written: str
    target: str


@once
def judged(scope: Scope) -> list[str]:
    """Of the files to check: memory files, what they import, and every host's rules, skills, commands and subagents."""
    possible = (path for path in scope.judged if path.endswith(".md") or layout.may_be_a_hosts(path))
    candidates = [path for path in possible if not layout.is_fixture(scope, path)]
    if not candidates:
        return []
    others = {path for path in candidates if not _is_instruction(scope, path)}
    if any(path.endswith(".md") for path in others):
        others -= {scope.files.resolve(path) for path in _loaded(scope)[0]}
    # A symlink's text is judged under the name of the file that holds it.
    return [path for path in candidates if path not in others and scope.files.resolve(path) == path]


def imports(scope: Scope) -> list[Import]:
    """What Claude Code would try to import from the repository, `@name` mentions included."""
    return _loaded(scope)[1]


def may_change_imports(change: Change) -> bool:
    """False for a commit that only edits plain lines of files, as most do."""
    for parent in change.parents:
        for path in change.paths:
            is_an_edit = parent.mode(path) == change.snapshot.mode(path) == REGULAR
            if not is_an_edit or paths.name_of(path) in (ignore.FILE_NAME, agent_profile().manifest):
                return True
            is_markdown = path.endswith(".md") or change.aliases.names
            if is_markdown and _edits_imports(*(layout.content_of(files, path) for files in (parent, change.snapshot))):
                return True
    return False


def _edits_imports(before: bytes, after: bytes) -> bool:
    """Whether the edited stretch can hold an import, or decide whether one is in code."""
    old, new = before.split(b"\n"), after.split(b"\n")
    start, end = shared_ends(old, new)
    edited = b"".join([*old[start : len(old) - end], *new[start : len(new) - end]])
    if any(mark in edited for mark in (b"@", b"`", b"~~~", b"<!--", b"-->")):
        return True
    # What is above an indented line, or just above any line, can make it code.
    return any(b"@" in line and (line[:1].isspace() or place < 2) for place, line in enumerate(new[len(new) - end :]))


def is_reference(scope: Scope, path: str) -> bool:
    """A file that comes with a skill, and is read only on request."""
    skill_files = (paths.join(folder, layout.SKILL_FILE) for folder in paths.enclosing(path))
    return paths.name_of(path) not in (*MEMORY_NAMES, layout.SKILL_FILE) and any(map(scope.files.mode, skill_files))


def _is_instruction(scope: Scope, path: str) -> bool:
    if paths.name_of(path) in MEMORY_NAMES or (path.endswith(".md") and _is_in_a_prompt_folder(scope, path)):
        return True
    if not layout.may_be_a_hosts(path):
        return False
    from agentguard.features.agent_files.documents import readers_of

    return any(readers_of(scope.files, path))


def _is_in_a_prompt_folder(scope: Scope, path: str) -> bool:
    return any(
        scope.files.mode(paths.join(folder, layout.SKILL_FILE))
        or (paths.name_of(folder) in _PROMPT_FOLDERS and layout.is_home(scope.files, paths.folder_of(folder)))
        for folder in paths.enclosing(path)
    )


@once
def _loaded(scope: Scope) -> tuple[set[str], list[Import]]:
    own = map(scope.path, (*layout.CLAUDE_MEMORY, "AGENTS.md"))
    pending = {path for path in (*own, *scope.judged) if _starts_loading(scope, path)}
    seen: set[str] = set()
    found: list[Import] = []
    for _ in range(_HOPS):
        pending = {real for path in pending if (real := scope.files.resolve(path))} - seen
        seen |= pending
        new = [item for path in sorted(pending) for item in _imports_in(scope, path)]
        found += new
        pending = {item.target for item in new if item.target.endswith(".md")}
    return seen | pending, found


def _starts_loading(scope: Scope, path: str) -> bool:
    if path == scope.path("AGENTS.md"):
        return not any(map(scope.has, layout.CLAUDE_MEMORY))
    starts = layout.is_at(path, "CLAUDE.md") or (f"/{layout.CLAUDE_HOME}/rules/" in f"/{path}" and path.endswith(".md"))
    return starts and not layout.is_sample(scope, path)


def _imports_in(scope: Scope, path: str) -> Iterator[Import]:
    try:
        text = read_text(scope.files, path)
    except UnreadableError:
        return  # the rules about the file's own text say so
    if not text or not _may_import(text.content):
        return
    for number, line in _lines_with_at_signs(text):
        for mention in re.findall(_IMPORT, line, re.VERBOSE):
            written = mention.partition("#")[0].rstrip(".,;:!?)*_").replace("\\ ", " ")
            target = posixpath.normpath(posixpath.join(paths.folder_of(path), written))
            if 0 < len(written) <= layout.LONGEST_PATH and written[0] not in "/~" and not paths.within(target, ".."):
                yield Import(text.at(number), written, target)


def _may_import(content: str) -> bool:
    """False where every `@` is inside a word, as in an address, which spares the Markdown pass."""
    return any(not before or before[-1] in " \t\n*_" for before in content.split("@")[:-1])


def _lines_with_at_signs(text: Text) -> Iterator[tuple[int, str]]:
    """Outside code. An indented line is code unless it belongs to a list or continues a paragraph."""
    lines = markdown.prose(text.lines)
    if not any("@" in line and line.startswith(_INDENTS) for line in lines):
        yield from ((number, line) for number, line in enumerate(lines, 1) if "@" in line)
        return
    in_list = in_paragraph = False
    for number, line in enumerate(lines, 1):
        indented = line.startswith(_INDENTS)
        if line and not indented:
            first = line.lstrip().partition(" ")[0]
            in_list = first in ("-", "*", "+") or first[:-1].isdigit() or (in_list and line[0] == " ")
        in_paragraph = bool(line.strip()) and (in_paragraph or in_list or not indented)
        if in_paragraph and "@" in line:
            yield number, line
