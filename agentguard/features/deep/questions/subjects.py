"""What each AI check is about. A subject holds no more than its question needs, so an edit spoils few verdicts."""

import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from agentguard.base import paths
from agentguard.base.errors import Skip
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import skills as skill_files
from agentguard.features.agent_files.layout import ENV_EXAMPLE, MCP_TEMPLATE
from agentguard.features.agent_files.skills import SKILL, SUBAGENT, Skill
from agentguard.features.deep.questions.documents import document, may_hold_credentials, optional, summary
from agentguard.features.deep.questions.values import Document, Subject
from agentguard.features.trinity.manifest import agents, manifest, runtime
from agentguard.features.trinity.profile import INSTRUCTIONS, MANIFEST
from agentguard.features.trinity.schedules import Schedule, schedules

Subjects = Iterator[Subject | Skip]
Each = Callable[[Scope], Subjects]

_OWN_INSTRUCTIONS = {
    "claude": INSTRUCTIONS[:2],
    "codex": ("AGENTS.md",),
    "opencode": ("AGENTS.md",),
    "gemini": ("GEMINI.md",),
}
_LONG_SKILL_LINES = 200


def manifest_with(*keys: str) -> Each:
    def each(scope: Scope) -> Subjects:
        yield Subject((_manifest_with(scope, *keys),))

    return each


def instructions(scope: Scope) -> Subjects:
    yield Subject(_instructions(scope))


def instructions_and_purpose(scope: Scope) -> Subjects:
    yield Subject(_instructions(scope), _purpose(scope))


def instructions_and_tools(scope: Scope) -> Subjects:
    yield Subject(_instructions(scope), (*optional(scope, MANIFEST, MCP_TEMPLATE), _inventory(scope)))


def instructions_and_manifest(scope: Scope) -> Subjects:
    yield Subject((*_instructions(scope), document(scope, MANIFEST)))


def instructions_and_variables(scope: Scope) -> Subjects:
    yield Subject((*_instructions(scope), document(scope, ENV_EXAMPLE)))


def interface(scope: Scope) -> Subjects:
    about = (*_instructions(scope), document(scope, MANIFEST))
    yield Subject(about, (*optional(scope, MCP_TEMPLATE), _listing(scope, "schema files", scope.under("schemas"))))


def use_cases_and_tools(scope: Scope) -> Subjects:
    about = (_manifest_with(scope, "use_cases"),)
    yield Subject(about, (*_instructions_if_any(scope), *optional(scope, MCP_TEMPLATE), _inventory(scope)))


def credential_names(scope: Scope) -> Subjects:
    agents(scope)
    signs = {ENV_EXAMPLE: r"\w[ \t]*=", MCP_TEMPLATE: r"\$\{\w", MANIFEST: r"^credentials:(?![ \t]*[\[{][\]}])"}
    about = tuple(file for file in optional(scope, *signs) if re.search(signs[file.name], file.content, re.MULTILINE))
    if not about:
        raise Skip("no credential variables")
    yield Subject(about)


def skills(scope: Scope) -> Subjects:
    return _skills(scope, "skills or commands", lambda _: True)


def skills_and_purpose(scope: Scope) -> Subjects:
    agents(scope)
    if not (purpose := _purpose(scope)):
        raise Skip(f"{MANIFEST} does not say what the agent is for")
    return _skills(scope, "skills or commands", lambda _: True, lambda _: purpose)


def self_invoking_skills(scope: Scope) -> Subjects:
    def applies(skill: Skill) -> bool:
        fields = skill.frontmatter.fields
        by_hand = fields["disable-model-invocation"].text.lower() == "true"
        return skill.kind == SKILL and bool(fields["description"].text.strip()) and not by_hand

    return _skills(scope, "skills that Claude picks by their description", applies)


def long_skills(scope: Scope) -> Subjects:
    return _skills(
        scope,
        f"skills over {_LONG_SKILL_LINES} lines",
        lambda skill: skill.kind == SKILL and len(skill.text.lines) > _LONG_SKILL_LINES,
    )


def skills_with_tools(scope: Scope) -> Subjects:
    return _skills(
        scope, "skills with allowed-tools", lambda skill: bool(skill.frontmatter.fields["allowed-tools"].value)
    )


def unattended_skills(scope: Scope) -> Subjects:
    messages: dict[str, list[str]] = {}
    for schedule, skill in _scheduled(scope):
        if skill:
            messages.setdefault(skill.path, []).append(schedule.message)

    def applies(skill: Skill) -> bool:
        return skill.path in messages or skill.frontmatter.fields["automation"].text.lower() == "autonomous"

    def context(skill: Skill) -> tuple[Document, ...]:
        return (summary("scheduled messages", "\n".join(messages[skill.path])),) if skill.path in messages else ()

    return _skills(scope, "scheduled or autonomous skills", applies, context)


def unattended_tasks(scope: Scope) -> Subjects:
    """Each unattended skill, and the manifest for the schedules that are written out in prose."""
    agents(scope)
    in_prose = any(schedule.message and not schedule.command for schedule, _ in _scheduled(scope))
    if in_prose:
        yield Subject((document(scope, MANIFEST),), _instructions_if_any(scope))
    try:
        yield from unattended_skills(scope)
    except Skip:
        if not in_prose:
            raise


def _manifest_with(scope: Scope, *keys: str) -> Document:
    fields = manifest(scope)
    for key in keys:
        if not fields[key].value:
            raise Skip(f"{MANIFEST} has no {key}")
    return document(scope, MANIFEST)


@once
def _instructions(scope: Scope) -> tuple[Document, ...]:
    """The file that the agent's runtime loads, then the Markdown files that it imports."""
    agents(scope)
    names = (*_OWN_INSTRUCTIONS[runtime(scope)], INSTRUCTIONS[0])
    found = [document(scope, next((name for name in names if scope.has(name)), names[0]))]
    if not found[0].content.strip():
        raise Skip(f"{found[0].name} is empty")
    seen = {found[0].name}
    for file in found:  # grows as imports are found
        for written in re.findall(r"(?<!\S)@([\w./-]{1,200}\.md)\b", file.content):
            name = posixpath.normpath(posixpath.join(paths.folder_of(file.name), written))
            if name not in seen and not name.startswith(("/", "../")) and not may_hold_credentials(name):
                seen.add(name)
                found.extend(optional(scope, name))
    return tuple(found)


def _instructions_if_any(scope: Scope) -> tuple[Document, ...]:
    with suppress(Skip):
        return _instructions(scope)
    return ()


@once
def _purpose(scope: Scope) -> tuple[Document, ...]:
    """Not the whole manifest, or a new version number would ask about every skill again."""
    with suppress(Skip):
        _manifest_with(scope, "description")
        fields = manifest(scope)
        stated = "\n".join(f"{key}: {fields[key].text}" for key in ("name", "description"))
        return (summary("purpose of the agent", stated),)
    return ()


@once
def _inventory(scope: Scope) -> Document:
    return _listing(scope, "skill, command and subagent files", [skill.path for skill in skill_files.everything(scope)])


def _listing(scope: Scope, title: str, places: list[str]) -> Document:
    return summary(title, "\n".join(paths.below(path, scope.root) for path in places) or "none")


@once
def _scheduled(scope: Scope) -> list[tuple[Schedule, Skill | None]]:
    try:
        _manifest_with(scope, "schedules")
    except Skip:
        return []
    return [
        (entry, skill_files.invoked_by(scope, entry.command) if entry.command else None) for entry in schedules(scope)
    ]


def _skills(
    scope: Scope,
    kind: str,
    applies: Callable[[Skill], bool],
    context: Callable[[Skill], tuple[Document, ...]] = lambda _: (),
) -> Subjects:
    """One subject for each real file, however many symlinks lead to it."""
    found: dict[str, Subject | Skip] = {}
    for skill in skill_files.judged(scope):
        if skill.kind == SUBAGENT:
            continue
        try:
            file = document(scope, paths.below(skill.path, scope.root))
            if file.content.strip() and applies(skill):
                found.setdefault(file.paths[0], Subject((file,), context(skill)))
        except Skip as reason:
            found[skill.path] = reason
    if not found:
        raise Skip(f"no {kind}")
    yield from found.values()
