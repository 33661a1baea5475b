"""The files that a skill points to. Its steps, error handling and output format often live there."""

import posixpath
import re
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.engine.project import Scope
from agentguard.features.agent_files import MEMORY_NAMES
from agentguard.features.agent_files.skills import SKILL, Skill
from agentguard.features.deep.questions.documents import may_hold_credentials, optional, summary
from agentguard.features.deep.questions.values import DOCUMENT_BYTES, Document

_MOST_FILES = 10
_PATH = r"""(?x)
    (?P<lead> \]\( | (?<!\S)@ | \$\{\w+\}/ | \{baseDir\}/ | (?<![\w./-]) )   # a link, an import, a variable, or none
    (?P<path> [\w./-]{1,200} \. (?: md | txt | py | sh | js | mjs | ts | json | ya?ml ) ) \b
"""
_DATA_ENDINGS = (".json", ".yaml", ".yml", ".txt")
_DESCRIBES_A_FORMAT = r"(?i)schema|template|example|format"


def linked_files(scope: Scope, skill: Skill, file: Document) -> tuple[Document, ...]:
    """Those that fit in a request, then a list of the others, so that the model knows what it has not seen."""
    sent: list[Document] = []
    withheld: list[str] = []
    room = DOCUMENT_BYTES
    for path in dict.fromkeys(_targets(scope, skill, file.content)):
        name = paths.below(path, scope.root)
        linked = optional(scope, name) if len(sent) < _MOST_FILES and _may_be_sent(path) else ()
        if linked and len(linked[0].content) <= room:
            sent += linked
            room -= len(linked[0].content)
        elif path not in scope.project.exclude:
            withheld.append(name)
    return (*sent, summary("linked files that are not shown", "\n".join(withheld))) if withheld else tuple(sent)


def _targets(scope: Scope, skill: Skill, content: str) -> Iterator[str]:
    """A bare mention counts only among the skill's own files, since elsewhere it names the data that it works on."""
    for mention in re.finditer(_PATH, content):
        bases = (skill.folder, scope.root, skill.home or scope.root)
        candidates = (posixpath.normpath(posixpath.join(base, mention["path"])) for base in bases)
        path = next((path for path in candidates if paths.within(path, scope.root) and scope.files.is_file(path)), "")
        if not path or path == skill.path or paths.name_of(path) in MEMORY_NAMES:
            continue
        is_own = skill.kind == SKILL and skill.folder != scope.root and paths.within(path, skill.folder)
        is_beside_skills = bool(skill.home) and paths.within(path, skill.home or "")
        if is_own or (path.endswith(".md") and (is_beside_skills or mention["lead"])):
            yield path


def _may_be_sent(path: str) -> bool:
    """Instructions, scripts and descriptions of a format, but no other data, which may be private."""
    if may_hold_credentials(path):
        return False
    return not path.endswith(_DATA_ENDINGS) or bool(re.search(_DESCRIBES_A_FORMAT, path))
