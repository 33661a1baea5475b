"""The frontmatter and size of skills, commands and subagents."""

import re
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.model import INFO, SOFT, Finding, Severity
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files import layout, skills
from agentguard.features.agent_files.skills import SKILL, SUBAGENT, Skill
from agentguard.git.snapshot import SYMLINK
from agentguard.parse.conflicts import CONFLICT, has_markers
from agentguard.parse.frontmatter_faults import NO_FRONTMATTER, Fault, cuts, syntax_faults, why_unrecognised

MOST_LINES = 500
_SPEC_LIMITS = {"name": 64, "description": 1024, "compatibility": 500}
_QUOTE_IT = "Run `agentguard fix`, which puts the value in quotes."
_REWRITE_IT = "Put the value in quotes, and take any `---` out of it."
_CORRECT_IT = "Correct the YAML: indent the lines that continue a value, and quote a value that holds punctuation."


@once
def prompt_files(scope: Scope) -> list[Skill]:
    """A symlink is left out, since its target is judged or else is not this repository's to correct."""
    found = skills.judged(scope)
    judged = {skill.path for skill in found if scope.files.mode(skill.path) != SYMLINK}
    return [
        skill
        for skill in found
        if (skill.path in judged or scope.files.resolve(skill.path) not in judged)
        and not layout.is_fixture(scope, skill.path)
    ]


def skill_files(scope: Scope) -> list[Skill]:
    return [skill for skill in prompt_files(scope) if skill.kind == SKILL and not _is_part_of_another(skill)]


def skills_or_commands(scope: Scope) -> list[Skill]:
    return [skill for skill in prompt_files(scope) if skill.kind != SUBAGENT and not _is_part_of_another(skill)]


def subagents(scope: Scope) -> list[Skill]:
    """A plugin's subagents load with or without frontmatter."""
    found = (skill for skill in prompt_files(scope) if skill.kind == SUBAGENT)
    return [skill for skill in found if paths.name_of(skill.home or "") == layout.CLAUDE_HOME]


@rule("P-001", "skills.frontmatter.valid", SOFT, each=skill_files, claude_only=True)
def frontmatter_is_valid(skill: Skill) -> Iterator[Finding]:
    """Each SKILL.md starts with valid YAML frontmatter.

    Claude Code forgives some invalid YAML, such as a colon in a description or `argument-hint: [a] [b]`, but Trinity
    and other hosts do not. Outside a Trinity agent, what Claude Code forgives is only INFO. What it cannot parse
    costs the skill every field, tool restrictions included.

    Remedy: Start the file with `---`, then name and description as YAML, then `---`.
    """
    text, frontmatter = skill.text, skill.frontmatter
    if why := why_unrecognised(text, frontmatter):
        yield _unrecognised(skill, why)
    elif not frontmatter.present:
        yield Finding(text.at(1), "the skill has no frontmatter, and so no description", fault=NO_FRONTMATTER)
    elif 0 < text.bad_line < frontmatter.body_line:
        yield Finding(text.at(text.bad_line), "the frontmatter is not valid UTF-8", "Save the file as UTF-8.")
    elif frontmatter.lost:
        yield from (_lost(skill, fault) for fault in syntax_faults(text, frontmatter))
    else:
        worse = {fault.at: _cut(fault) for fault in cuts(text, frontmatter)} if frontmatter.error else {}
        yield from (worse.get(fault.at) or _forgiven(skill, fault) for fault in syntax_faults(text, frontmatter))


@rule("P-002", "skills.frontmatter.fields", SOFT, each=skill_files, claude_only=True)
def name_and_description_are_given(skill: Skill) -> Iterator[Finding]:
    """Each SKILL.md has a name and a description.

    The model picks a skill by its description. Without one, Claude Code shows it the first line of the body, and
    other hosts skip the skill. The folder stands in for a missing name, so outside a Trinity agent that is only INFO.

    Remedy: Add the field to the frontmatter. A description says what the skill does and when to use it.
    """
    text, frontmatter = skill.text, skill.frontmatter
    if _is_damaged(skill):
        return
    if missing := _missing_fields(skill):
        at = frontmatter.fields[missing[0]].at if frontmatter.fields[missing[0]].present else text.at(1)
        severity = SOFT if "description" in missing else _if_it_loads(skill)
        fault = "frontmatter fields" if frontmatter.present else NO_FRONTMATTER
        yield Finding(at, f"the skill has no {' and no '.join(missing)}", severity=severity, fault=fault)


@rule("P-004", "skills.file.length", SOFT, each=skills_or_commands, claude_only=True)
def skill_is_short(skill: Skill) -> Iterator[Finding]:
    """Each skill or command is at most 500 lines long.

    The whole file enters the context each time it is used, while files beside it are read only when needed and do
    not count. A longer file still loads, so outside a Trinity agent this is only INFO.

    Remedy: Move reference material into other files, and link to them.
    """
    if (length := len(skill.text.lines)) > MOST_LINES:
        message = f"the {skill.kind} has {length:,} lines, more than {MOST_LINES}"
        yield Finding(skill.text.at(MOST_LINES + 1), message, identity="length", severity=_if_it_loads(skill))


@rule("LD-024", "loading.skills.spec", INFO, each=skill_files)
def skill_follows_the_spec(skill: Skill) -> Iterator[Finding]:
    """Each skill keeps to the limits of the Agent Skills specification.

    The name has at most 64 lower-case letters, digits and single hyphens, and is that of its folder. The description
    has at most 1,024 characters. Most hosts forgive a breach, and LD-022 warns if one in use does not.

    Remedy: Shorten or rename the field, so that the skill loads in every host.
    """
    fields, name = skill.frontmatter.fields, skill.frontmatter.fields["name"]
    breaches = {
        key: f"has {len(fields[key].text.strip()):,} characters, more than {most:,}"
        for key, most in _SPEC_LIMITS.items()
        if len(fields[key].text.strip()) > most
    }
    if name.text and (name.text != name.text.lower() or not re.fullmatch(r"[^\W_]+(?:-[^\W_]+)*", name.text)):
        breaches.setdefault("name", "is not lower-case letters and digits, with single hyphens between")
    elif name.text and skill.folder and name.text != skill.path_name:
        breaches.setdefault("name", "is not that of its folder")
    for key, breach in breaches.items():
        at = fields[key].at
        message = f"the skill breaks the Agent Skills specification: its {key} {breach}"
        yield Finding(at, message, identity=key, fault=f"frontmatter line {at.line}")


@rule("LD-004", "loading.subagents.fields", SOFT, each=subagents, claude_only=True)
def subagent_loads(subagent: Skill) -> Iterator[Finding]:
    """Each subagent has the frontmatter that it needs to load.

    Claude Code skips a file in .claude/agents/ that lacks a name or a description, or whose name starts with a
    hyphen or holds a colon, and says nothing. A README, or a file without either field in a subfolder, is taken for
    documentation.

    Remedy: Start the file with frontmatter that has a name, such as code-reviewer, and a description.
    """
    missing, name = _missing_fields(subagent), subagent.frontmatter.fields["name"]
    is_document = len(missing) > 1 and (":" in subagent.path_name or layout.is_note(subagent.path))
    if is_document or _is_damaged(subagent):
        return
    if missing:
        lacks = " and no ".join(missing) if subagent.frontmatter.present else "frontmatter"
        yield Finding(subagent.text.at(1), f"the subagent is never loaded: it has no {lacks}")
    elif name.text.startswith("-") or ":" in name.text:
        yield Finding(name.at, "the subagent is never loaded: its name starts with a hyphen or holds a colon")


@rule("LD-005", "loading.frontmatter.intact", SOFT, each=prompt_files, claude_only=True)
def frontmatter_arrives_whole(skill: Skill) -> Iterator[Finding]:
    """Claude Code gets all of a skill's, command's or subagent's frontmatter.

    An unquoted ` #12` starts a comment. A `---` ends the frontmatter wherever it stands, even inside quotes. When
    the rest cannot be parsed, a subagent is skipped, and a skill or command runs without its description and its
    tool restrictions. None of this shows an error.

    Remedy: Run `agentguard fix`, which adds quotes where they are enough, and correct the rest by hand.
    """
    text, frontmatter = skill.text, skill.frontmatter
    if why := why_unrecognised(text, frontmatter):
        yield _unrecognised(skill, why)
        return
    by_line = {fault.at: _cut(fault) for fault in cuts(text, frontmatter)}
    if frontmatter.lost:
        by_line |= {fault.at: _lost(skill, fault) for fault in syntax_faults(text, frontmatter)}
    yield from by_line.values()


def _finding(fault: Fault, message: str) -> Finding:
    remedy = _QUOTE_IT if fault.fix else _CORRECT_IT
    return Finding(fault.at, message, remedy, fault=f"frontmatter line {fault.at.line}", fix=fault.fix)


def _cut(fault: Fault) -> Finding:
    return _finding(fault, fault.cause)._replace(remedy=_QUOTE_IT if fault.fix else _REWRITE_IT)


def _forgiven(skill: Skill, fault: Fault) -> Finding:
    finding = _finding(fault, f"the frontmatter is not valid YAML, although Claude Code forgives it: {fault.cause}")
    return finding._replace(severity=_if_it_loads(skill))


def _lost(skill: Skill, fault: Fault) -> Finding:
    finding = _finding(fault, f"Claude Code loses every field of this {skill.kind}'s frontmatter: {fault.cause}")
    return finding._replace(fault=CONFLICT) if has_markers(skill.frontmatter.source) else finding


def _unrecognised(skill: Skill, why: str) -> Finding:
    remedy = "Save the file as UTF-8, with `---` as its first line and another `---` after the fields."
    return Finding(skill.text.at(1), f"Claude Code does not see the frontmatter: {why}", remedy, fault=NO_FRONTMATTER)


def _is_damaged(skill: Skill) -> bool:
    """Fields that were written but do not arrive are reported as that, not as missing."""
    text, frontmatter = skill.text, skill.frontmatter
    if frontmatter.lost or why_unrecognised(text, frontmatter):
        return True
    written = all(f"\n{key}:" in f"\n{frontmatter.source}" for key in _missing_fields(skill))
    return written and any(cuts(text, frontmatter))


def _missing_fields(skill: Skill) -> list[str]:
    nodes = {key: skill.frontmatter.fields[key] for key in ("name", "description")}
    return [key for key, node in nodes.items() if not node.is_mapping and (node.value is None or not node.text.strip())]


def _if_it_loads(skill: Skill) -> Severity:
    return SOFT if skill.in_agent else INFO


def _is_part_of_another(skill: Skill) -> bool:
    """A SKILL.md without frontmatter inside another skill is one of that skill's reference files."""
    outer = (paths.join(folder, layout.SKILL_FILE) for folder in paths.enclosing(skill.folder) if folder)
    return skill.kind == SKILL and any(map(skill.files.mode, outer)) and not skill.frontmatter.present
