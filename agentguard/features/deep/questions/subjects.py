"""What each AI check on an agent as a whole is about. A subject holds no more than its question needs."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from agentguard.base import paths
from agentguard.base.errors import Skip
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import skills
from agentguard.features.agent_files.layout import CLAUDE_MEMORY, ENV_EXAMPLE, MCP_TEMPLATE, is_sample
from agentguard.features.deep.questions.documents import document, may_hold_credentials, optional, summary
from agentguard.features.deep.questions.parts import optional_fields, other_fields, required_fields
from agentguard.features.deep.questions.values import Document, Subject
from agentguard.features.trinity.manifest import agents, runtime
from agentguard.features.trinity.profile import MANIFEST

Subjects = Iterator[Subject | Skip]

_OWN_INSTRUCTIONS = {
    "claude": CLAUDE_MEMORY,
    "codex": ("AGENTS.md",),
    "opencode": ("AGENTS.md",),
    "gemini": ("GEMINI.md",),
}
_PROJECT_INSTRUCTIONS = ("CLAUDE.md", "AGENTS.md")
_IMPORT = r"(?<!\S)@([\w./-]{1,200}\.md)\b"
_NOT_ABOUT_THE_INTERFACE = frozenset(
    {"version", "updated", "created", "author", "license", "tagline", "avatar_prompt", "hidden", "priority", "type"}
    | {"resources", "runtime", "git", "credentials", "credential_setup", "env", "metrics", "persistent_state"}
)


def manifest_fields(*required: str, optional: tuple[str, ...] = ()) -> Callable[[Scope], Subjects]:
    def each(scope: Scope) -> Subjects:
        yield Subject((*required_fields(scope, *required), *optional_fields(scope, *optional)))

    return each


def metrics_and_purpose(scope: Scope) -> Subjects:
    yield Subject(required_fields(scope, "metrics"), purpose(scope))


def instructions(scope: Scope) -> Subjects:
    yield Subject(_instructions(scope))


def any_instructions(scope: Scope) -> Subjects:
    """An agent's instructions or, in any other project, each CLAUDE.md and AGENTS.md with what it imports."""
    yield from instructions(scope) if scope.is_agent else _project_instructions(scope)


def instructions_and_purpose(scope: Scope) -> Subjects:
    yield Subject(_instructions(scope), purpose(scope))


def instructions_and_tools(scope: Scope) -> Subjects:
    yield Subject(_instructions(scope), _tools(scope))


def instructions_and_promises(scope: Scope) -> Subjects:
    own = _instructions(scope)
    yield Subject((*own, *required_fields(scope, "description"), *optional_fields(scope, "name", "use_cases")))


def instructions_and_schedules(scope: Scope) -> Subjects:
    yield Subject((*_instructions(scope), *optional_fields(scope, "schedules")), purpose(scope))


def instructions_and_variables(scope: Scope) -> Subjects:
    yield Subject((*_instructions(scope), document(scope, ENV_EXAMPLE)))


def interface(scope: Scope) -> Subjects:
    about = (*_instructions(scope), *other_fields(scope, _NOT_ABOUT_THE_INTERFACE))
    yield Subject(about, (*optional(scope, MCP_TEMPLATE), _listing(scope, "schema files", scope.under("schemas"))))


def use_cases_and_tools(scope: Scope) -> Subjects:
    yield with_instructions(scope, required_fields(scope, "use_cases"), _tools(scope))


def credential_names(scope: Scope) -> Subjects:
    agents(scope)
    signs = {ENV_EXAMPLE: r"\w[ \t]*=", MCP_TEMPLATE: r"\$\{\w"}
    files = [file for file in optional(scope, *signs) if re.search(signs[file.name], file.content)]
    if not (about := (*files, *optional_fields(scope, "credentials"))):
        raise Skip("no credential variables")
    yield Subject(about, sent_with=MANIFEST)


def purpose(scope: Scope) -> tuple[Document, ...]:
    return optional_fields(scope, "name", "description")


def with_instructions(scope: Scope, about: tuple[Document, ...], context: tuple[Document, ...] = ()) -> Subject:
    """A subject that has the agent's instructions, if there are any, for reference."""
    with suppress(Skip):
        own = _instructions(scope)
        return Subject(about, (*own, *context), sent_with=own[0].file)
    return Subject(about, context)


@once
def _instructions(scope: Scope) -> tuple[Document, ...]:
    """The file that the agent's runtime loads, with what it imports."""
    agents(scope)
    names = (*_OWN_INSTRUCTIONS[runtime(scope)], CLAUDE_MEMORY[0])
    return _with_imports(scope, next((name for name in names if scope.has(name)), names[0]))


@once
def _project_instructions(scope: Scope) -> list[Subject | Skip]:
    """A file that another one imports or links to is judged once, with that one."""
    places = (path for name in _PROJECT_INSTRUCTIONS for path in scope.named(name) if not is_sample(scope, path))
    found: list[Subject | Skip] = []
    covered: set[str] = set()
    for path in places:
        if scope.files.resolve(path) in covered:
            continue
        try:
            files = _with_imports(scope, paths.below(path, scope.root))
        except Skip as reason:
            found.append(reason)
        else:
            found.append(Subject(tuple(file for file in files if file.paths[0] not in covered)))
            covered.update(file.paths[0] for file in files)
    if not found:
        raise Skip(f"no {' or '.join(_PROJECT_INSTRUCTIONS)}")
    return found


def _with_imports(scope: Scope, first: str) -> tuple[Document, ...]:
    found = [document(scope, first)]
    if not found[0].content.strip():
        raise Skip(f"{first} is empty")
    seen = {first}
    for file in found:  # grows as imports are found
        for written in re.findall(_IMPORT, file.content):
            name = posixpath.normpath(posixpath.join(paths.folder_of(file.name), written))
            if name not in seen and not name.startswith(("/", "../")) and not may_hold_credentials(name):
                seen.add(name)
                found.extend(optional(scope, name))
    return tuple(found)


@once
def _tools(scope: Scope) -> tuple[Document, ...]:
    declared = optional_fields(scope, "mcp_servers", "credentials", "plugins")
    inventory = _listing(scope, "skill, command and subagent files", [skill.path for skill in skills.everything(scope)])
    return (*declared, *optional(scope, MCP_TEMPLATE), inventory)


def _listing(scope: Scope, title: str, places: list[str]) -> Document:
    return summary(title, "\n".join(paths.below(path, scope.root) for path in places) or "none")
