"""The texts that reach the model: instruction files, and the descriptions of skills and tools."""

from collections.abc import Iterator
from typing import NamedTuple

from agentguard.base.model import Location
from agentguard.engine.project import Scope, once
from agentguard.features.mcp import SOURCE_SUFFIXES
from agentguard.features.risks import prompts
from agentguard.features.risks.inputs import VETTED


class Description(NamedTuple):
    at: Location
    owner: str  # such as "the description of tool add"
    content: str
    is_in_code: bool = True  # otherwise it is part of an instruction file, which is read as a whole too


@once
def descriptions(scope: Scope) -> list[Description]:
    found = [*_of_prompts(scope)]
    if any(path.endswith(SOURCE_SUFFIXES) for path in scope.judged):
        found += _of_servers(scope)
    if scope.project.given(VETTED):
        from agentguard.features.risks.vet.packages import packages_of

        found += (
            Description(at, f"the description of tool {name}", text) for at, name, text in packages_of(scope).tools
        )
    return list(dict.fromkeys(found))


def _of_prompts(scope: Scope) -> Iterator[Description]:
    for prompt in prompts.judged(scope).read:
        fields = prompt.fields
        for node in (fields["description"], fields["when_to_use"]):
            if node.string:
                yield Description(node.at, f"the description of {prompt.kind} {prompt.name}", node.string, False)


def _of_servers(scope: Scope) -> Iterator[Description]:
    from agentguard.features.mcp.survey import survey

    for server in survey(scope)[0]:
        for noun, items in (("tool", server.tools), ("resource", server.resources), ("prompt", server.prompts)):
            for item in items:
                if item.description:
                    yield Description(item.at, f"the description of {noun} {item.name}", item.description)
