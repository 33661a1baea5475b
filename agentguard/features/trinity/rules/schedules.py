"""The schedules in template.yaml: whether Trinity keeps them, when it runs them, and what they run."""

from collections.abc import Iterator

from agentguard.base.errors import Skip
from agentguard.base.model import INFO, SOFT, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.trinity.cron import cron_problem, time_zones
from agentguard.features.trinity.fields import is_text, wrong_type
from agentguard.features.trinity.manifest import agents, field
from agentguard.features.trinity.schedules import Schedule, schedules

_MOST_SCHEDULES = 20
_LONGEST = {"name": 200, "message": 10_000, "description": 1_000, "purpose": 1_000}
_MISTAKEN_FOR_CRON = ("cron_expression", "schedule")


@rule("T-018", "template.schedules.structure", SOFT, each=agents)
def schedules_are_well_formed(agent: Scope) -> Iterator[Finding]:
    """Each schedule has a name of its own, a cron expression and a message.

    Trinity reads the block once, when it creates the agent, and drops a malformed entry and any after the twentieth.
    A schedule starts switched off unless it has `enabled: true`. A-002 judges the expression and the time zone.

    Remedy: Make `schedules` a list of entries that each have `name`, `cron` and `message` as text.
    """
    block = field(agent, "schedules")
    if block.is_blank:
        raise Skip("no schedules")
    if not block.is_list:
        yield wrong_type("schedules", block, "a list")
    for number, entry in enumerate(block.items, 1):
        if not entry.is_mapping:
            yield wrong_type(f"schedule {number}", entry, "a mapping")
    for entry in block.items[_MOST_SCHEDULES : _MOST_SCHEDULES + 1]:
        message = f"Trinity keeps {_MOST_SCHEDULES} schedules, and drops this one and any after it"
        yield Finding(entry.at, message, "Merge or remove some schedules.")
    taken: set[str] = set()
    for schedule in schedules(agent):
        yield from _malformed_fields(schedule)
        if is_text(name := schedule.node["name"]) and name.text in taken:
            yield Finding(name.at, f"{schedule.label} has the name of an earlier one", "Give it a name of its own.")
        taken.add(name.text)


def _malformed_fields(schedule: Schedule) -> Iterator[Finding]:
    entry = schedule.node
    for key in ("name", "cron", "message"):
        if not is_text(entry[key]):
            finding = wrong_type(f"the {key} of {schedule.label}", entry[key], "text")
            mistaken = [other for other in _MISTAKEN_FOR_CRON if key == "cron" and entry[other].present]
            yield finding._replace(remedy=f"Rename `{mistaken[0]}` to `cron`.") if mistaken else finding
    for key in ("timezone", "description", "purpose"):
        if entry[key].value is not None and entry[key].string is None:
            yield Finding(entry[key].at, f"the {key} of {schedule.label} is {entry[key].kind}", "Write it as text.")
    for key, longest in _LONGEST.items():
        if len(entry[key].text) > longest:
            message = f"the {key} of {schedule.label} is longer than {longest:,} characters"
            yield Finding(entry[key].at, message, "Shorten it.")
    if not isinstance(entry["enabled"].value, bool | None):
        message = f"{schedule.label} stays switched off, because `enabled` is {entry['enabled'].kind}"
        yield Finding(entry["enabled"].at, message, "Write true or false, without quotes.")


@rule("A-002", "autonomy.schedule.cron", SOFT, each=schedules)
def cron_runs_as_meant(schedule: Schedule) -> Iterator[Finding]:
    """Trinity accepts each schedule's cron expression and time zone, and runs it when standard cron would.

    A rejected schedule is dropped when the agent is created, so the task never runs. Trinity's parser, APScheduler,
    starts its week on Monday: it rejects `0-4`, and runs `1-3,5` a day late. Names such as `mon-wed,fri` avoid both.

    Remedy: Write five fields, with weekdays by name, as in `0 9 * * mon-fri`.
    """
    entry = schedule.node
    cron = next((entry[key] for key in ("cron", *_MISTAKEN_FOR_CRON) if is_text(entry[key])), None)
    if cron and (problem := cron_problem(cron.text)):
        severity = INFO if problem.likely_meant else None
        identity = f"{schedule.label} {cron.text}"
        yield Finding(cron.at, f"{cron.shown} {problem.message}", problem.remedy, identity, severity=severity)
    zone = entry["timezone"]
    if is_text(zone) and zone.text.lower() != "utc" and zone.text.lower() not in time_zones():
        message = f"Trinity drops {schedule.label}: {zone.shown} is not a time zone"
        yield Finding(zone.at, message, "Use a name from the IANA database, such as America/Los_Angeles or UTC.")
    if not cron:
        raise Skip("no cron expression to judge (T-018)")


@rule("A-001", "autonomy.schedule.command", SOFT, each=schedules)
def message_runs_a_command(schedule: Schedule) -> Iterator[Finding]:
    """Each schedule's message names a slash command.

    A skill can be reviewed, tested and changed in a commit, and a prompt is copied into Trinity once, when the agent
    is created. The command may stand anywhere in the message, as in `Run /weekly-report`.

    Remedy: Move the prompt to .claude/skills/NAME/SKILL.md, and make the message `/NAME`.
    """
    if not schedule.message.strip():
        raise Skip("no message to judge (T-018)")
    if not schedule.command:
        yield Finding(schedule.node["message"].at, f"{schedule.label} sends a prompt, not a slash command")
