"""The recurring tasks that a Trinity agent's manifest declares."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from agentguard.base.model import Evidence, Finding
from agentguard.engine.inputs import Input
from agentguard.engine.project import Scope, once
from agentguard.features.trinity.manifest import field
from agentguard.parse.nodes import Node

_COMMAND = r"""(?x)
    (?<! [^\s(\[`"'] )                               # the slash starts a word
    / (?P<name> \w[\w-]*+ (?: :\w[\w-]*+ )*+ )       # with any plugin or folder before a colon
    (?! / | \.\w )                                   # it does not go on as a path or a file name
"""

# The AI half of X-007, which the AI checks provide: whether each scheduled command does what its schedule is for.
SCHEDULE_FIT = Input[Callable[[Scope], Iterable[Finding | Evidence]]](lambda _agent: ())


class Schedule(NamedTuple):
    """One entry, however malformed: `node["cron"]` and the like give its fields with their lines."""

    agent: Scope
    node: Node
    number: int

    @property
    def label(self) -> str:
        """How a message names it."""
        name = self.node["name"]
        return f"schedule {name.shown if name.text.strip() else self.number}"

    @property
    def message(self) -> str:
        return self.node["message"].string or ""

    @property
    def command(self) -> str:
        """The first slash command in the message, without its slash, or nothing."""
        found = re.search(_COMMAND, self.message)
        return found["name"] if found else ""


@once
def schedules(scope: Scope) -> list[Schedule]:
    """The entries that are mappings, enabled or not. Skips outside an agent and when its manifest does not load."""
    entries = enumerate(field(scope, "schedules").items, 1)
    return [Schedule(scope, node, number) for number, node in entries if node.is_mapping]
