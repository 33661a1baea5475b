"""The skills and commands that template.yaml names. A commit can break these without touching the manifest."""

from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import Skip
from agentguard.base.model import INFO, SOFT, Evidence, Finding
from agentguard.base.wording import suggestion
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files import skills
from agentguard.features.trinity.manifest import agents, field, manifest, names_in
from agentguard.features.trinity.schedules import SCHEDULE_FIT, Schedule, schedules
from agentguard.parse.nodes import shown

# Claude Code's own commands that make sense in a run with nobody present.
_BUILT_IN = frozenset({"clear", "code-review", "compact", "context", "cost", "init", "review", "security-review"})


@rule("X-003", "consistency.skills.declared", SOFT, each=agents, claude_only=True)
def declared_skills_exist(agent: Scope) -> Iterator[Finding]:
    """Each skill that template.yaml lists is in .claude/skills/.

    Trinity advertises the list, whether or not the agent can run what is on it. A command of the same name counts.
    Where the manifest declares `plugins`, a skill may come from one of them, and the finding is only a suggestion.

    Remedy: Add .claude/skills/NAME/SKILL.md, or take the name off the list.
    """
    if not (declared := names_in(field(agent, "skills"))):
        raise Skip("no skills are declared")

    # Paths alone settle nearly every name, and spare a commit from reading each skill.
    present = {skill.path_name for skill in skills.invocable(agent)}
    absent = {name: node for name, node in declared.items() if name.removeprefix("/") not in present}
    renamable = [skill for skill in skills.invocable(agent) if absent and skill.kind == skills.SKILL]
    agent.files.read_ahead(skill.path for skill in renamable)
    for skill in renamable:
        if skill.may_declare(name.removeprefix("/") for name in absent):
            present.update(skill.names)
    severity = None if manifest(agent)["plugins"].is_blank else INFO
    unlisted = present - declared.keys()
    for name, node in absent.items():
        if name.removeprefix("/") not in present:
            if why := _why_not_loaded(agent, name.removeprefix("/")):
                message = f"skill {shown(name)} is listed, but {why}"
            else:
                message = f"skill {shown(name)} is listed but is not in .claude/skills/{suggestion(name, unlisted)}"
            yield Finding(node.at, message, identity=name, severity=severity)


@rule("X-007", "consistency.schedule.target", SOFT, each=agents, claude_only=True)
def scheduled_command_exists(agent: Scope) -> Iterator[Finding | Evidence]:
    """The command that a schedule runs exists.

    Otherwise every run starts the agent and does nothing useful. A skill or a command of that name counts. Where the
    manifest declares `plugins`, the command may come from one of them, and the finding is only a suggestion.

    With --deep, a model is also asked whether the command does what the schedule's name and description say, and
    whether the cron expression fits it. Like every AI verdict, that one only warns.

    Remedy: Add .claude/skills/NAME/SKILL.md, or correct the name in the message.
    """
    if not (with_commands := [schedule for schedule in schedules(agent) if schedule.command]):
        raise Skip("no schedule names a slash command" if schedules(agent) else "no schedules")
    for schedule in with_commands:
        yield from _unknown_command(schedule)
    yield from agent.project.given(SCHEDULE_FIT)(agent)


@rule("T-016", "template.schedules.commands", INFO, each=schedules, claude_only=True)
def message_names_a_known_command(schedule: Schedule) -> Iterator[Finding]:
    """Schedule messages name commands that the agent has.

    This is X-007 under a second code, and text output shows the fault once. Trinity has since retired this code.

    Remedy: Add .claude/skills/NAME/SKILL.md, or correct the name in the message.
    """
    yield from _unknown_command(schedule)


def _unknown_command(schedule: Schedule) -> Iterator[Finding]:
    agent, command = schedule.agent, schedule.command
    if not command:
        raise Skip("no schedule names a slash command")
    if command in _BUILT_IN or skills.invoked_by(agent, command):
        return
    known = [skill.path_name for skill in skills.invocable(agent)]
    message = f"{schedule.label} runs {shown(f'/{command}')}, which is not a skill or command of this agent"
    yield Finding(
        schedule.node["message"].at,
        f"{message}: {why}" if (why := _why_not_loaded(agent, command)) else message + suggestion(command, known),
        identity=message,
        fault=f"unknown command {schedule.number}",
        severity=None if field(agent, "plugins").is_blank else INFO,
    )


def _why_not_loaded(agent: Scope, name: str) -> str:
    """What stands in the place of a skill, or where it is instead. Nothing if there is no trace of it."""
    from agentguard.engine import absence

    folder = f".claude/skills/{name}"
    skill_file = agent.path(f"{folder}/SKILL.md")
    if why := absence.on_disk_only(agent.files, skill_file):
        return f"{folder}/SKILL.md {why}"
    if other := absence.misspelt(agent.files, skill_file):
        return f"its file is named {paths.name_of(other)}, not SKILL.md"
    for path in agent.named("SKILL.md"):
        if paths.name_of(paths.folder_of(path)) == name and path != skill_file:
            return f"it is at {paths.below(path, agent.root)}, where it is not loaded"
    if agent.under(folder) and not agent.files.mode(skill_file):
        return f"only SKILL.md is missing from {folder}/"
    if agent.has(f"{folder}.md"):
        return f"it is the file {folder}.md, not {folder}/SKILL.md"
    return f".claude/agents/{name}.md is a subagent" if agent.has(f".claude/agents/{name}.md") else ""
