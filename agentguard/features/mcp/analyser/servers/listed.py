"""The tools, resources and prompts of a low-level server, from what its list handlers return."""

from collections.abc import Callable, Iterator
from functools import partial

from agentguard.base.model import Location
from agentguard.features.mcp.analyser.evaluator import members
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    ANYTHING,
    UNKNOWN,
    External,
    Obj,
    Seq,
    Shape,
    Symbolic,
    Value,
    options,
    present,
    string,
)
from agentguard.features.mcp.analyser.libraries import schemas
from agentguard.features.mcp.analyser.libraries.schemas import description_in
from agentguard.features.mcp.analyser.model import Behaviour, Prompt, Resource, Schema, Sdk, Tool
from agentguard.features.mcp.analyser.servers import tracing
from agentguard.features.mcp.analyser.servers.declared import field, known_text, listed_arguments, returned_mime_type
from agentguard.features.mcp.analyser.syntax.ir import NOTHING, Const

METHODS = ("tools/list", "resources/list", "resources/templates/list", "prompts/list")
# Makes a request, given its method, its shape and a function from the tainted arguments to its params.
Ask = Callable[[str, Shape, Callable[[Symbolic], dict[str, Value]]], tracing.Outcome | None]


class Reader:
    def __init__(self, machine: Machine, sdk: Sdk, at: Location, ask: Ask) -> None:
        self.machine = machine
        self.sdk = sdk
        self.at = at
        self.ask = ask

    def listing(self, method: str, *keys: str) -> Seq:
        """The items that a list request gives. It is open if there may be more."""
        outcome = self.ask(method, ANYTHING, lambda _: {})
        if outcome:
            outcome.trace.is_a_listing = True
        found = Seq(is_open=not outcome or not present(outcome.result))
        for result in present(outcome.result) if outcome else ():
            listed = result if isinstance(result, Seq) else field(self.machine, result, *keys)
            members.extend(found, members.elements(self.machine, listed))
        items = {id(option): option for item in found.items for option in present(item)}.values()
        return Seq(items, found.is_open)

    def named(self, items: Seq) -> Iterator[tuple[str, Value]]:
        """Items under each name that they may have. One whose name is computed leaves the list open."""
        for item in items.items:
            names = [name for option in options(field(self.machine, item, "name")) if (name := string(option))]
            items.is_open |= not names
            yield from ((name, item) for name in names)

    def tool(self, name: str, item: Value) -> Tool:
        machine = self.machine
        written = field(machine, item, "inputSchema", "input_schema")
        shape = ANYTHING if written == NOTHING else schemas.shape_of(machine, written)
        behaviour = self._behaviour(name, shape)
        description = description_in(field(machine, item, "description"))
        at, schema = self._place(item), schema_of(machine, written, shape)
        schema = schema and schema._replace(bare_arrays=schemas.bare_arrays(machine, shape, at))
        return Tool(name, at, description, schema, behaviour, argument_descriptions=schemas.descriptions(shape))

    def _behaviour(self, tool: str, shape: Shape) -> Behaviour | None:
        memory = None if self.sdk.is_hand_written else self.machine.memory
        if memory and (known := memory.behaviour_of(tool, NOTHING, shape)):
            return known
        if not (outcome := self.ask("tools/call", shape, partial(call_params, tool))):
            return None
        outcome.trace.tool = tool
        wrong = "" if self.sdk.is_hand_written else tracing.wrong_tool_result(self.machine, outcome, self.sdk.is_python)
        validates = outcome.behaviour.validates
        return outcome.behaviour._replace(
            wrong_result=wrong, validates=validates or (validates if outcome.trace.read else None)
        )

    def resource(self, item: Value) -> Resource:
        machine = self.machine
        template = field(machine, item, "uriTemplate", "uri_template")
        written = field(machine, item, "uri") if template in (NOTHING, UNKNOWN) else template
        if isinstance(written, External) and written.arguments:  # AnyUrl("...")
            written = written.arguments.get(0) if written.name.endswith("Url") else UNKNOWN
        uri, mime_type = string(written), known_text(field(machine, item, "mimeType", "mime_type"))
        if mime_type == "":
            outcome = self.ask("resources/read", ANYTHING, lambda _: {"uri": Const(uri) if uri else UNKNOWN})
            mime_type = returned_mime_type(machine, outcome.result) if outcome else None
        name = uri or known_text(field(machine, item, "name")) or ""
        description = description_in(field(machine, item, "description"))
        return Resource(name, self._place(item), description, uri, template not in (NOTHING, UNKNOWN), mime_type)

    def prompt(self, name: str, item: Value) -> Prompt:
        machine = self.machine
        outcome = self.ask("prompts/get", ANYTHING, partial(call_params, name))
        behaviour = None
        if outcome:
            behaviour = Behaviour(
                wrong_result=tracing.wrong_prompt_result(machine, outcome.result, self.sdk.is_hand_written)
            )
        arguments = listed_arguments(machine, field(machine, item, "arguments"))
        return Prompt(
            name, self._place(item), description_in(field(machine, item, "description")), arguments, behaviour
        )

    def _place(self, item: Value) -> Location:
        at = item.at if isinstance(item, Obj) else None
        if isinstance(item, External) and item.arguments:
            at = item.arguments.at
        return at if at and at.line else self.at


def call_params(name: str, given: Symbolic) -> dict[str, Value]:
    return {"name": Const(name), "arguments": given}


def schema_of(machine: Machine, written: Value, shape: Shape) -> Schema | None:
    if written == NOTHING:
        return Schema(is_absent=True)
    if not isinstance(written, Obj) or not tracing.is_literal(written):
        return Schema(has_parameters=bool(shape.fields)) if shape.resolved else None
    root_type = known_text(field(machine, written, "type")) if written.fields else ""
    properties = field(machine, written, "properties")
    required = [string(item) for item in members.elements(machine, field(machine, written, "required")).items]
    is_known = (properties == NOTHING or tracing.is_literal(properties)) and not written.fields.keys() & {
        "allOf",
        "$ref",
    }
    undeclared = [name for name in required if name and name not in shape.fields] if is_known else []
    return Schema(False, "object" if root_type is None else root_type, bool(shape.fields), undeclared)
