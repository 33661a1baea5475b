"""Scheduled work that waits for a person."""

import re
from collections.abc import Iterator

from agentguard.base.errors import UnreadableError
from agentguard.base.model import HARD, Finding
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files.skills import Skill, invoked_by
from agentguard.features.trinity.approval_gates import MOST_PHRASES, TooManyPhrasesError, approval_gates
from agentguard.features.trinity.schedules import Schedule, schedules


def scheduled_skills(scope: Scope) -> list[Skill]:
    named = (invoked_by(scope, name) for schedule in schedules(scope) for name in _commands(schedule))
    return list(dict.fromkeys(filter(None, named)))


def _commands(schedule: Schedule) -> list[str]:
    """The first in the message and any that is chained to it, but none that the message only warns against."""
    chained = re.findall(r"\b(?:then|and|followed by) (?:run )?`?/([\w:-]*\w)", schedule.message)
    forbidden = re.findall(r"(?:\bnot|n't|\bnever|\binstead of) (?:\w+ )?`?/([\w:-]*\w)", schedule.message, re.I)
    return [name for name in (schedule.command, *chained) if name and name not in forbidden]


@rule("P-006", "skills.scheduled.unattended", HARD, each=scheduled_skills, claude_only=True)
def scheduled_skill_needs_nobody(skill: Skill) -> Iterator[Finding]:
    """A skill or command that a schedule runs has no approval gate.

    Nobody is there to answer, so the run stalls. The rule looks for `[APPROVAL GATE]` and for English instructions
    to ask or wait for a person. It passes over negated sentences, quotations, code, and steps for interactive use.
    `automation: gated` or `automation: manual` in the frontmatter says that the pause is meant.

    Remedy: Give the step a default that needs no answer, or declare `automation: gated` in the frontmatter.
    """
    frontmatter = skill.frontmatter
    # Read from the text, so that a fault elsewhere in the frontmatter does not turn into a false block.
    if re.search(r"""^\s{0,8}automation:[ \t]*["']?(?:gated|manual)\b""", frontmatter.source, re.M | re.I):
        return
    try:
        gates = list(approval_gates(frontmatter.body.split("\n")))
    except TooManyPhrasesError:
        cause = f"it speaks of asking or waiting for a person more often than the limit of {MOST_PHRASES:,} times"
        raise UnreadableError(skill.text.at(), cause) from None
    for number, phrase in gates:
        line = frontmatter.body_line + number - 1
        message = f"/{skill.path_name} runs on a schedule, but stops for a person: `{phrase}`"
        yield Finding(skill.text.at(line), message, identity=skill.text.lines[line - 1].strip())
