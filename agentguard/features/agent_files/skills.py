"""Skills, commands and subagents: in .claude/, in plugins, and in repositories that only collect skills."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from agentguard.base import paths
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files.layout import (
    CLAUDE_HOME,
    CLAUDE_SKILLS,
    PLUGIN_MANIFEST,
    SKILL_FILE,
    is_at,
    is_home,
    is_sample,
)
from agentguard.git.snapshot import Snapshot
from agentguard.parse.frontmatter import Frontmatter, read_frontmatter
from agentguard.parse.text import Text, read_text

SKILL, COMMAND, SUBAGENT = "skill", "command", "subagent"
_KIND_BY_FOLDER = {"commands": COMMAND, "agents": SUBAGENT}


class Skill:
    """A SKILL.md, a command or a subagent. The file is read on first use, which may raise UnreadableError.

    `home` is the .claude folder or plugin that holds it, or None for a skill that stands alone.
    """

    def __init__(
        self, files: Snapshot, path: str, kind: str, home: str | None, path_name: str, in_agent: bool = False
    ) -> None:
        self.files = files
        self.path = path
        self.folder = paths.folder_of(path)
        self.kind = kind
        self.home = home
        self.path_name = path_name  # a skill's folder, or `fe:comp` for commands/fe/comp.md
        self.in_agent = in_agent

    @cached_property
    def text(self) -> Text:
        return read_text(self.files, self.path) or Text(self.path, b"")

    @cached_property
    def frontmatter(self) -> Frontmatter:
        return read_frontmatter(self.text)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What invokes it, without the slash and without a plugin's prefix. The usual name is first."""
        declared = "" if self.kind == COMMAND else self.frontmatter.fields["name"].text.strip()
        if self.kind == SUBAGENT:
            return (declared or self.path_name,)
        alias = declared if re.fullmatch(r"[\w.:-]+", declared) else ""
        return tuple(dict.fromkeys(filter(None, (self.path_name, alias))))

    def may_declare(self, names: Iterable[str]) -> bool:
        """False if its frontmatter cannot hold any of these, which is far cheaper to tell than its name."""
        content = self.files.read(self.path) or b""
        head = content[: content.find(b"\n---", content.find(b"---") + 1)]
        return b"\0" in head or any(name.encode("utf-8", "replace") in head for name in names)  # NUL: maybe UTF-16


def invoked_by(scope: Scope, name: str) -> Skill | None:
    """What `/name` runs."""
    candidates = invocable(scope)
    by_path = (skill for skill in candidates if skill.path_name == name)
    return next(by_path, None) or next((skill for skill in candidates if name in skill.names), None)


@once
def invocable(scope: Scope) -> list[Skill]:
    """What a slash can reach. The scope's own .claude/ comes first, and there a skill wins over a command."""
    own = scope.path(CLAUDE_HOME)
    found = [*_linked_skills(scope), *(skill for skill in everything(scope) if skill.kind != SUBAGENT)]
    housed = (
        skill for skill in found if skill.home == own or (skill.home is not None and not is_sample(scope, skill.path))
    )
    return sorted(housed, key=lambda skill: (skill.home != own, skill.kind != SKILL))


def _linked_skills(scope: Scope) -> Iterator[Skill]:
    """Those that .claude/skills reaches through a symlink, which may lead out of the agent."""
    files, folder = scope.files, scope.path(CLAUDE_SKILLS)
    if (real := files.resolve(folder)) is None:
        return
    for name in sorted({paths.below(path, real).partition("/")[0] for path in files.under(real)}):
        place = f"{folder}/{name}/{SKILL_FILE}"
        if (path := files.resolve(place)) and path != place and files.is_file(path):
            yield Skill(files, path, SKILL, scope.path(CLAUDE_HOME), name, scope.is_agent)


@once
def everything(scope: Scope) -> list[Skill]:
    """All three kinds, staged or not."""
    manifests = (path for path in scope.named("plugin.json") if is_at(path, PLUGIN_MANIFEST))
    homes = [scope.path(CLAUDE_HOME), *(paths.folder_of(paths.folder_of(path)) for path in manifests)]
    folders = (scope.files.resolve(paths.join(home, name)) for home in homes for name in _KIND_BY_FOLDER)
    inside = (
        path
        for folder in folders
        if folder and paths.within(folder, scope.root)
        for path in scope.under(paths.below(folder, scope.root))
    )
    known = {skill.path: skill for skill in judged(scope)}
    others = _classified(scope, {*scope.named(SKILL_FILE), *inside} - known.keys())
    return sorted([*known.values(), *others], key=lambda skill: skill.path)


@once
def judged(scope: Scope) -> list[Skill]:
    """All three kinds, but only among the files to check."""
    return _classified(scope, scope.judged)


def _classified(scope: Scope, candidates: Iterable[str]) -> list[Skill]:
    found = (_skill_at(scope, path) for path in candidates if path.endswith(".md"))
    return [skill for skill in found if skill and scope.files.is_file(skill.path)]


def _skill_at(scope: Scope, path: str) -> Skill | None:
    files = scope.files
    if paths.name_of(path) == SKILL_FILE:
        home = next((folder for folder in paths.enclosing(path) if is_home(files, folder)), None)
        return Skill(files, path, SKILL, home, paths.name_of(paths.folder_of(path)), scope.is_agent)
    for folder in paths.enclosing(path):
        place = _linked_folders(scope).get(folder, folder)
        if (kind := _KIND_BY_FOLDER.get(paths.name_of(place))) and is_home(files, paths.folder_of(place)):
            name = paths.below(path, folder).removesuffix(".md").replace("/", ":")
            return Skill(files, path, kind, paths.folder_of(place), name, scope.is_agent)
    return None


@once
def _linked_folders(scope: Scope) -> dict[str, str]:
    """Where .claude/commands and .claude/agents really are, since either may be a symlink."""
    places = (scope.path(f"{CLAUDE_HOME}/{name}") for name in _KIND_BY_FOLDER)
    return {real: place for place in places if (real := scope.files.resolve(place))}
