"""What the AI checks on single skills, commands and subagents are about."""

from collections.abc import Callable
from functools import partial

from agentguard.base import paths
from agentguard.base.errors import Skip
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import skills
from agentguard.features.agent_files.skills import COMMAND, SKILL, SUBAGENT, Skill
from agentguard.features.deep.questions.documents import document
from agentguard.features.deep.questions.links import linked_files
from agentguard.features.deep.questions.parts import required_fields, schedule_entries
from agentguard.features.deep.questions.subjects import Subjects, purpose, with_instructions
from agentguard.features.deep.questions.values import Document, Subject
from agentguard.features.trinity.manifest import agents
from agentguard.features.trinity.profile import MANIFEST
from agentguard.features.trinity.schedules import Schedule, schedules

_ANY_KIND = "skills, commands or subagents"
_LONG_SKILL_LINES = 200


def with_links(scope: Scope) -> Subjects:
    return _each(scope, _ANY_KIND, lambda _: True, partial(_with_links, scope))


def with_purpose(scope: Scope) -> Subjects:
    agents(scope)
    required_fields(scope, "description")
    return _each(scope, _ANY_KIND, lambda _: True, lambda _, file: Subject((file,), purpose(scope)))


def picked_by_description(scope: Scope) -> Subjects:
    def applies(skill: Skill) -> bool:
        fields = skill.frontmatter.fields
        by_hand = fields["disable-model-invocation"].text.lower() == "true"
        return skill.kind != COMMAND and bool(fields["description"].text.strip()) and not by_hand

    return _each(scope, "skills or subagents that Claude picks by their description", applies, _alone)


def long_skills(scope: Scope) -> Subjects:
    def applies(skill: Skill) -> bool:
        return skill.kind == SKILL and len(skill.text.lines) > _LONG_SKILL_LINES

    return _each(scope, f"skills over {_LONG_SKILL_LINES} lines", applies, _alone)


def with_tool_lists(scope: Scope) -> Subjects:
    def applies(skill: Skill) -> bool:
        return not skill.frontmatter.fields["tools" if skill.kind == SUBAGENT else "allowed-tools"].is_blank

    return _each(scope, "skills or subagents that list their tools", applies, partial(_with_links, scope))


def scheduled(scope: Scope) -> Subjects:
    by_path = _schedules_by_skill(scope)
    return _each(scope, "scheduled skills", lambda skill: skill.path in by_path, partial(_with_schedules, scope))


def unattended(scope: Scope) -> Subjects:
    def applies(skill: Skill) -> bool:
        is_autonomous = skill.frontmatter.fields["automation"].text.lower() == "autonomous"
        return is_autonomous or skill.path in _schedules_by_skill(scope)

    return _each(scope, "scheduled or autonomous skills", applies, partial(_with_schedules, scope))


def unattended_tasks(scope: Scope) -> Subjects:
    """Each unattended skill, and the schedules that are written out in prose."""
    agents(scope)
    if in_prose := [entry for entry in _schedules(scope) if entry.message and not entry.command]:
        yield with_instructions(scope, (schedule_entries(scope, in_prose),))
    try:
        yield from unattended(scope)
    except Skip:
        if not in_prose:
            raise


def _alone(_skill: Skill, file: Document) -> Subject:
    return Subject((file,))


def _with_links(scope: Scope, skill: Skill, file: Document) -> Subject:
    return Subject((file, *linked_files(scope, skill, file)))


def _with_schedules(scope: Scope, skill: Skill, file: Document) -> Subject:
    entries = _schedules_by_skill(scope).get(skill.path)
    about = _with_links(scope, skill, file).about
    return Subject((*about, schedule_entries(scope, entries)) if entries else about)


def _schedules(scope: Scope) -> list[Schedule]:
    """None outside an agent, or when its manifest does not load or is excluded."""
    try:
        document(scope, MANIFEST)
        return schedules(scope)
    except Skip:
        return []


@once
def _schedules_by_skill(scope: Scope) -> dict[str, list[Schedule]]:
    by_path: dict[str, list[Schedule]] = {}
    for entry in _schedules(scope):
        if entry.command and (skill := skills.invoked_by(scope, entry.command)):
            by_path.setdefault(skill.path, []).append(entry)
    return by_path


def _each(
    scope: Scope, wanted: str, applies: Callable[[Skill], bool], subject: Callable[[Skill, Document], Subject]
) -> Subjects:
    """One subject for each real file, however many symlinks lead to it."""
    found: dict[str, Subject | Skip] = {}
    for skill in skills.everything(scope):
        try:
            file = document(scope, paths.below(skill.path, scope.root))
        except Skip as reason:
            if skill in skills.judged(scope):
                found[skill.path] = reason
            continue
        is_a_note = skill.kind == SUBAGENT and not skill.frontmatter.present  # Claude Code does not load it
        if file.content.strip() and not is_a_note and file.paths[0] not in found and applies(skill):
            found[file.paths[0]] = subject(skill, file)
    if not found:
        raise Skip(f"no {wanted}")
    yield from found.values()
