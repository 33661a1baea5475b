"""The variables that .env.example documents. Their values are left to the secret scanner."""

import re
from typing import NamedTuple

from agentguard.base.model import Location
from agentguard.engine.project import Scope, once
from agentguard.features.agent_files.layout import ENV_EXAMPLE
from agentguard.parse.text import read_text

_ASSIGNMENT = r"(?:export\s++)?([A-Za-z_][A-Za-z0-9_]*+)\s*+="


class Variable(NamedTuple):
    name: str
    at: Location
    explained: bool


@once
def example_variables(scope: Scope) -> list[Variable]:
    """A comment explains its own line, or the next run of variables up to a blank line."""
    text = read_text(scope.files, scope.path(ENV_EXAMPLE))
    variables = []
    commented = in_run = False
    for number, line in enumerate(map(str.strip, text.content.replace("\r", "\n").split("\n") if text else ()), 1):
        if line.startswith("#"):
            commented, in_run = True, False
        elif name := assigned_name(line):
            explained = commented or bool(re.search(r"\s#", line))
            variables.append(Variable(name, scope.at(ENV_EXAMPLE, number), explained))
            in_run = True
        elif not line and in_run:
            commented = in_run = False
    return variables


def assigned_name(line: str) -> str:
    assignment = re.match(_ASSIGNMENT, line.strip())
    return assignment[1] if assignment else ""
