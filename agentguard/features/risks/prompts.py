"""Skills, commands and subagents of any host, whose frontmatter and body can start or allow something too."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import layout
from agentguard.features.risks import may_be_a_prompt
from agentguard.features.risks.inputs import VETTED
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text, read_text

_KINDS = {"commands": "command", "command": "command", "agents": "subagent", "agent": "subagent"}
_PLUGIN_MARKS = (layout.PLUGIN_MANIFEST, ".cursor-plugin/plugin.json", "plugin.json", "gemini-extension.json")
_DESCRIPTION = r"(?m)^description:(.*(?:\n[ \t].*)*)"


class Prompt(NamedTuple):
    kind: str
    name: str
    text: Text
    base: str  # the project or plugin around it

    @property
    def fields(self) -> Node:
        """The frontmatter. Where the YAML does not parse, some hosts still take the description."""
        from agentguard.parse.frontmatter import read_frontmatter

        frontmatter = read_frontmatter(self.text)
        if frontmatter.lost and (line := re.search(_DESCRIPTION, frontmatter.source)):
            at = self.text.at(frontmatter.source.count("\n", 0, line.start()) + 2)
            return Node(at, {"description": Node(at, line[1], line[1])})
        return frontmatter.fields


class Prompts(NamedTuple):
    read: list[Prompt]
    unread: list[UnreadableError]


@once
def every(scope: Scope) -> Prompts:
    """Staged or not."""
    names = (path for path in scope.files.under(scope.root) if may_be_a_prompt(path))
    return _read(scope, (path for path in scope.project.included(names) if scope.project.root_of(path) == scope.root))


@once
def judged(scope: Scope) -> Prompts:
    return _read(scope, filter(may_be_a_prompt, scope.judged)) if scope.project.change else every(scope)


def with_prompts(scope: Scope, instruction_files: list[str]) -> list[str]:
    """Also the commands and subagents of plugins that only `vet` knows for such."""
    found = (prompt.text.path for prompt in judged(scope).read)
    return list(dict.fromkeys([*instruction_files, *(path for path in found if scope.files.resolve(path) == path)]))


def _read(scope: Scope, candidates: Iterable[str]) -> Prompts:
    found = Prompts([], [])
    for path in candidates:
        for kind, name, base in _roles(scope, path):
            try:
                if text := read_text(scope.files, path):
                    found.read.append(Prompt(kind, name, text, base))
            except UnreadableError as error:
                found.unread.append(error)
    return found


def _roles(scope: Scope, path: str) -> Iterator[tuple[str, str, str]]:
    """The file's kind, name and base, if it is a prompt."""
    if layout.is_fixture(scope, path) and not _is_in_a_listed_plugin(scope, path):
        return
    folders = list(paths.enclosing(path))
    if paths.name_of(path) in (layout.SKILL_FILE, "POWER.md"):
        home = next((folder for folder in folders if _is_home(scope, folder)), folders[0])
        yield "skill", paths.name_of(folders[0]) or paths.name_of(path), _base(home)
        return
    for folder in folders:
        if (kind := _KINDS.get(paths.name_of(folder))) and _is_home(scope, home := paths.folder_of(folder)):
            yield kind, paths.below(path, folder).rpartition(".")[0], _base(home)
            return


def _is_home(scope: Scope, folder: str) -> bool:
    """A host's own folder, or a plugin. What is vetted may be a plugin without a manifest."""
    if paths.name_of(folder).startswith(".") or any(
        scope.files.mode(paths.join(folder, name)) for name in _PLUGIN_MARKS
    ):
        return True
    return bool(scope.project.given(VETTED)) and (folder == scope.project.focus or folder in _plugins(scope))


def _is_in_a_listed_plugin(scope: Scope, path: str) -> bool:
    listed = _plugins(scope) if scope.project.given(VETTED) else ()
    return any(folder in listed and layout.is_fixture(scope, f"{folder}/") for folder in paths.enclosing(path))


def _plugins(scope: Scope) -> set[str]:
    from agentguard.features.risks.sources import configuration_of

    return configuration_of(scope).plugins


def _base(home: str) -> str:
    return paths.folder_of(home) if paths.name_of(home).startswith(".") else home
