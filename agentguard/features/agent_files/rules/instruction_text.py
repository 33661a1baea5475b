"""Faults in the text of agent files. Every edit of CLAUDE.md runs these, so they load no parser."""

from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import HARD, SOFT, Finding
from agentguard.base.wording import counted, listed
from agentguard.engine.declare import rule, scopes
from agentguard.engine.project import Scope
from agentguard.features.agent_files import CONFIG_ENDINGS, HOST_NAMES, MEMORY_NAMES, instructions, layout
from agentguard.features.agent_files.hidden_text import hidden_characters
from agentguard.features.agent_files.instructions import Import
from agentguard.parse.conflicts import CONFLICT, conflict_lines, has_markers
from agentguard.parse.text import Text, read_text

_TRINITY_FILES = (layout.DASHBOARD, layout.ENV_EXAMPLE, ".trinity/setup.sh", ".trinity/pre-check")
_PASTED_SPACES = ("\u200b", "\u200b\u200b")  # pages copied from the web have them, and so few can hide nothing
_DOCUMENT_ENDINGS = (".md", ".mdx", ".mdc", ".txt", ".rst", ".json", ".yaml", ".yml", ".toml")


def agent_files(scope: Scope) -> list[tuple[Scope, str]]:
    trinity = {scope.manifest, *map(scope.path, _TRINITY_FILES)} if scope.is_agent else set()
    others = [path for path in scope.judged if path in trinity or _is_config_or_hook(scope, path)]
    return [(scope, path) for path in dict.fromkeys([*instructions.judged(scope), *others])]


def _is_config_or_hook(scope: Scope, path: str) -> bool:
    if not layout.may_be_a_hosts(path):
        return False
    if any(f"/.{name}/hooks/" in f"/{path}" for name in HOST_NAMES):
        return not layout.is_fixture(scope, path)
    if not path.endswith(CONFIG_ENDINGS):
        return False
    from agentguard.features.agent_files.configs import config_at

    return bool((file := config_at(scope, path)) and file.config.loss)


def instruction_files(scope: Scope) -> list[tuple[Scope, str]]:
    return [(scope, path) for path in instructions.judged(scope)]


@rule("LD-002", "loading.files.conflict-markers", HARD, each=agent_files)
def no_conflict_markers(subject: tuple[Scope, str]) -> Iterator[Finding]:
    """Agent files hold no merge-conflict markers.

    The agent would read both sides of the conflict as instructions, and a configuration file would not parse.
    Markers in a Markdown code fence are taken for an example, unless the merge being committed put them there.

    Remedy: Keep the side that you want, and delete the marker lines.
    """
    scope, path = subject
    try:
        text = read_text(scope.files, path)
    except UnreadableError:
        if path.endswith(".md") and paths.name_of(path) in (*MEMORY_NAMES, layout.SKILL_FILE):
            raise
        return  # a large reference file or a compiled hook is no reason to block
    if text and has_markers(text.content):
        for line in conflict_lines(text, also_fenced=_merge_added_markers(scope, path)):
            yield Finding(text.at(line), "unresolved merge conflict", identity=text.lines[line - 1], fault=CONFLICT)


def _merge_added_markers(scope: Scope, path: str) -> bool:
    parents = scope.project.change.parents if scope.project.change else ()
    earlier = (read_text(parent, path) for parent in parents)
    return len(parents) > 1 and not any(text and has_markers(text.content) for text in earlier)


@rule("LD-006", "loading.instructions.imports", SOFT, each=scopes, claude_only=True)
def imports_resolve(scope: Scope) -> Iterator[Finding]:
    """Each @import leads to a committed file.

    Claude Code skips a missing import without a word. A path starts from the folder of the file that imports it.
    Mentions such as `@jane.doe` or `@types/node`, paths outside the repository and personal files (`*.local.md`, or one
    with a `.template` or `.example` beside it) are left alone.

    Remedy: Commit the file or correct the path. If it is not meant as an import, put it in backticks.
    """
    change = scope.project.change
    if change and not instructions.may_change_imports(change):
        return
    changed = change.paths if change else ()
    for item in instructions.imports(scope):
        if not _names_a_file(scope, item) or not (why := layout.why_absent(scope.files, item.target)):
            continue
        if any(scope.files.mode(f"{item.target}.{ending}") for ending in ("template", "example", "sample")):
            continue  # each clone makes its own
        finding = Finding(item.at, f"the import @{item.written} {why}", identity=item.written)
        if item.target in changed and item.at.path not in changed:
            deleted = f"the commit deletes this file, which {item.at.path} imports"
            yield finding._replace(at=item.at._replace(path=item.target, line=0), message=deleted)
        elif scope.has(item.written.removeprefix("./")):
            message = f"the import @{item.written} is looked for at {item.target}, where there is no file"
            yield finding._replace(message=message, remedy="Write the path from the folder of this file.")
        else:
            yield finding


def _names_a_file(scope: Scope, item: Import) -> bool:
    written, name = item.written, paths.name_of(item.written)
    if ".local." in name or any(mark in written for mark in "*<>{}[]$:@\"'("):
        return False
    if written.startswith(("./", "../")) or written.endswith(_DOCUMENT_ENDINGS):
        return True
    return "." in name and "/" in written and scope.files.is_folder(paths.folder_of(item.target))


@rule("LD-014", "loading.instructions.hidden-text", SOFT, each=instruction_files)
def no_hidden_text(subject: tuple[Scope, str]) -> Iterator[Finding]:
    """Instructions hold no invisible or text-reordering characters.

    The model reads what a reviewer cannot see: tag characters can spell out a whole instruction, and direction
    overrides show words in another order. Joiners in emoji and in scripts that need them, and direction marks in
    right-to-left text, are fine.

    Remedy: Delete the characters, or retype the line.
    """
    scope, path = subject
    text = read_text(scope.files, path) or Text(path, b"")
    for line, hidden in hidden_characters(text.content):
        if hidden in _PASTED_SPACES and instructions.is_reference(scope, path):
            continue
        points = listed((f"U+{ord(character):04X}" for character in dict.fromkeys(hidden)), most=3)
        message = f"{counted(len(hidden), 'invisible character')} ({points})"
        yield Finding(text.at(line), message, identity=text.lines[line - 1], fault=f"invisible {line}")
