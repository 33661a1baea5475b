"""The tools, resources and prompts of a high-level server, from what it declared to its SDK."""

import re
from collections.abc import Iterator

from agentguard.features.mcp.analyser import PATH
from agentguard.features.mcp.analyser.evaluator import members
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import (
    ANYTHING,
    CLOSED,
    HOLE,
    UNKNOWN,
    Arguments,
    Closure,
    External,
    Obj,
    Seq,
    Shape,
    Symbolic,
    Value,
    options,
    present,
    string,
    text_of,
    words,
)
from agentguard.features.mcp.analyser.libraries import schemas, sdks
from agentguard.features.mcp.analyser.libraries.registry import Declaration
from agentguard.features.mcp.analyser.libraries.schemas import description_in
from agentguard.features.mcp.analyser.model import Behaviour, Prompt, Resource, Schema, Sdk, Tool
from agentguard.features.mcp.analyser.servers import tracing
from agentguard.features.mcp.analyser.syntax import ir
from agentguard.features.mcp.analyser.syntax.ir import NOTHING

# What the SDK passes to a handler that has no schema, in place of arguments.
_EXTRA = words(
    "signal authInfo sessionId _meta requestId requestInfo sendNotification sendRequest mcpReq http taskId taskStore"
)
_LONGEST_DECORATOR = 40  # lines


class Reader:
    def __init__(self, machine: Machine, sdk: Sdk, declaration: Declaration) -> None:
        self.machine = machine
        self.sdk = sdk
        self.declaration = declaration
        closures = [function for function in tracing.functions_in(declaration.handler) if isinstance(function, Closure)]
        self.function = (closures[0].wraps or closures[0]) if closures else None
        self.outermost = closures[0] if closures else UNKNOWN
        self.parameters = list(self._parameters()) if sdk.is_python else []
        # A Python function that is registered from afar, as by a home-made decorator, is best corrected where it is.
        own = self.function.at if sdk.is_python and self.function else declaration.at
        is_decorator = own.path == declaration.at.path and 0 <= own.line - declaration.at.line < _LONGEST_DECORATOR
        self.at = declaration.at if is_decorator else own

    @property
    def names(self) -> list[str]:
        """Empty if the name is computed."""
        names = [name for option in options(self.declaration.name) if (name := string(option))]
        if names or not self.sdk.is_python or NOTHING not in options(self.declaration.name):
            return names
        return [name for option in options(self.machine.member(self.outermost, "__name__")) if (name := string(option))]

    @property
    def description(self) -> str | None:
        described = description_in(self.declaration.description)
        if not self.sdk.is_python or described:
            return described
        doc = description_in(self.machine.member(self.outermost, "__doc__"))
        return None if doc is None else " ".join(doc.split()) or described

    def tool(self, name: str) -> Tool:
        shape = self._shape()
        behaviour = self._behaviour(name, shape)
        schema = self._python_schema() if self.sdk.is_python else self._script_schema(shape)
        described = schemas.descriptions(shape)
        return Tool(name, self.at, self.description, schema, behaviour, argument_descriptions=described)

    def _behaviour(self, tool: str, shape: Shape) -> Behaviour | None:
        memory = self.machine.memory
        if memory and (known := memory.behaviour_of(tool, self.declaration.handler, shape)):
            return known
        if not (outcome := self._trace(shape)):
            return None
        outcome.trace.tool = tool
        wrong = "" if self.sdk.wraps_results else tracing.wrong_tool_result(self.machine, outcome, False)
        return outcome.behaviour._replace(wrong_result=wrong)

    def resource(self) -> Resource:
        uri, is_template = self.declaration.uri, self.sdk.wraps_results
        if isinstance(uri, External) and uri.name == "ResourceTemplate" and uri.arguments:
            uri, is_template = uri.arguments.get(0), True
        written = string(uri)
        outcome = self._trace(self._shape() if self.sdk.is_python else ANYTHING)
        behaviour, result = (outcome.behaviour, outcome.result) if outcome else (None, UNKNOWN)
        if behaviour and self.sdk.confines_templates:
            behaviour = behaviour._replace(flows=[flow for flow in behaviour.flows if flow.hazard != PATH])
        mime_type, misfit = known_text(self.declaration.mime_type), ""
        if mime_type == "" and self.sdk.is_python:
            mime_type, misfit = "text/plain", self._not_text(result)
        elif mime_type == "":
            mime_type = returned_mime_type(self.machine, result)
        parameters = (
            {parameter.name: parameter.default is None for parameter in self.parameters} if self.function else None
        )
        is_open = not self.sdk.is_python or any(parameter.gathers for parameter in self.parameters)
        name = written or next(iter(self.names), "")
        is_template = is_template and "{" in (written or "")
        about = self.description, written, is_template, mime_type, behaviour
        return Resource(name, self.at, *about, None if is_open else parameters, misfit)

    def prompt(self, name: str) -> Prompt:
        shape = self._shape()
        arguments: dict[str, str | None] | None = {key: field.description for key, field in shape.fields.items()}
        if self.sdk is sdks.SCRIPT_FASTMCP:
            arguments = listed_arguments(self.machine, self.declaration.schema)
        elif not shape.resolved or (self.sdk.is_python and not self.function):
            arguments = None
        doc = self.function.function.doc if self.function else ""
        in_doc = [key for key, said in (arguments or {}).items() if not said and _is_documented(key, doc)]
        if arguments:
            arguments.update(dict.fromkeys(in_doc, "in the docstring"))
        behaviour = None
        if outcome := self._trace(shape):
            behaviour = Behaviour(
                wrong_result=tracing.wrong_prompt_result(self.machine, outcome.result, self.sdk.wraps_results)
            )
        return Prompt(
            name, self.at, self.description, arguments, behaviour, () if self.sdk.lifts_docstrings else in_doc
        )

    def _parameters(self) -> Iterator[ir.Parameter]:
        """A Python function's parameters, less those that the SDK fills in."""
        if not self.function:
            return
        for place, parameter in enumerate(self.function.function.parameters):
            is_self = place == 0 and (self.function.this or parameter.name in ("self", "cls"))
            if not is_self and not _is_injected(parameter):
                yield parameter

    def _shape(self) -> Shape:
        machine = self.machine
        if not self.sdk.is_python:
            return (
                schemas.with_fields({})
                if self.declaration.schema == NOTHING
                else schemas.shape_of(machine, self.declaration.schema)
            )
        if not self.function:
            return ANYTHING
        frame, named = self.function.frame, [parameter for parameter in self.parameters if not parameter.gathers]
        fields = {
            parameter.name: schemas.declared(machine, parameter.annotation, parameter.default, frame)
            for parameter in named
        }
        return schemas.with_fields(fields, ANYTHING if len(named) < len(self.parameters) else CLOSED)

    def _trace(self, shape: Shape) -> tracing.Outcome | None:
        machine, at = self.machine, self.declaration.at

        def request(given: Symbolic) -> Arguments:
            if not self.sdk.is_python:
                return Arguments([given, given if self.declaration.uri != NOTHING else UNKNOWN], at)
            written = self.function.function.parameters if self.function else ()
            injected = {parameter.name: UNKNOWN for parameter in written if _is_injected(parameter)}
            rest = given if shape.inner is not CLOSED else None
            return Arguments([], at, injected | members.entries(machine, given), rest)

        return tracing.trace(machine, self.declaration.handler, shape, request)

    def _python_schema(self) -> Schema | None:
        if not self.function or self.machine.member(self.outermost, "__signature__") != NOTHING:
            return None
        named = [parameter for parameter in self.parameters if not parameter.gathers]
        takes_any = any(parameter.gathers == "**" for parameter in self.parameters)
        # A wrapper that was made inside another function may get its signature in a way that was not seen.
        is_plain = self.function.frame is self.function.frame.module.frame or self.at == self.declaration.at
        if len(named) < len(self.parameters) and (not is_plain or self.function.decorators):
            return None
        untyped = [parameter.name for parameter in named if not parameter.annotation]
        return Schema(takes_any and not named, "object", bool(named), (), untyped, takes_any)

    def _script_schema(self, shape: Shape) -> Schema | None:
        if not shape.resolved:
            return None
        first = next(iter(self.function.function.parameters), None) if self.function else None
        taken = (
            [ir.literal(key) for key, _, _ in first.target.parts]
            if first and isinstance(first.target, ir.Unpack)
            else []
        )
        known = shape.fields.keys() | (_EXTRA if self.declaration.schema == NOTHING else frozenset())
        undeclared = [name for name in taken if name and name not in known] if shape.inner is CLOSED else []
        return Schema(
            has_parameters=bool(shape.fields),
            undeclared=undeclared,
            bare_arrays=schemas.bare_arrays(self.machine, shape, self.at),
        )

    def _not_text(self, result: Value) -> str:
        returns = self.function.function.returns if self.function else None
        while isinstance(returns, ir.Member) and returns.indexed:
            returns = returns.owner
        if isinstance(returns, ir.Name) and returns.name.lower() in ("dict", "bytes"):
            return returns.name.lower()
        return "dict" if any(isinstance(option, Obj) and not option.cls for option in options(result)) else ""


def _is_injected(parameter: ir.Parameter) -> bool:
    annotation = parameter.annotation
    while isinstance(annotation, ir.Operation) or (isinstance(annotation, ir.Member) and annotation.indexed):
        if isinstance(annotation, ir.Operation):
            annotation = annotation.left
        else:
            annotation = annotation.key if annotation.owner == ir.Name("Optional") else annotation.owner
    quoted = ir.literal(annotation or NOTHING).partition("[")[0]  # as in Optional["Context[Any, Any]"]
    is_context = (quoted or ir.last_name(annotation)).endswith("Context")
    return is_context or (isinstance(parameter.default, ir.Call) and parameter.default.callee == ir.Name("Depends"))


def _is_documented(name: str, doc: str) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*(?:[-*] |:param )?{re.escape(name)}\b[^:\n]{{0,60}}:\s*\S", doc))


def known_text(value: Value) -> str | None:
    """A string's text; empty if there is none, and None if it is computed."""
    texts = [text_of(option) for option in present(value)]
    return next((text for text in texts if HOLE not in text), None if texts else "")


def returned_mime_type(machine: Machine, result: Value) -> str | None:
    """The type that a handler puts in the contents that it returns."""
    items = [item for option in present(result) for item in _contents(machine, option)]
    keys = ("mimeType", "mime_type")
    found = [known_text(machine.member(item, key)) for item in items for key in keys if key in _keys(item)]
    if found:
        return next(filter(None, found), None)
    return "" if items and all(map(tracing.is_literal, items)) else None


def _contents(machine: Machine, result: Value) -> list[Value]:
    listed = result if isinstance(result, Seq) else machine.member(result, "contents")
    return [result] if listed == NOTHING else members.elements(machine, listed).items or [UNKNOWN]


def _keys(value: Value) -> list[str]:
    if isinstance(value, External):
        return list(value.arguments.keywords) if value.arguments else []
    return list(value.fields) if isinstance(value, Obj) else []


def field(machine: Machine, item: Value, *keys: str) -> Value:
    """A field of a listed item under any of its spellings. NOTHING only if it is visibly absent."""
    if key := next((key for key in keys if key in _keys(item)), None):
        value = machine.member(item, key)
        return UNKNOWN if value == NOTHING else value
    if isinstance(item, Obj) and item.cls:
        return machine.member(item, keys[0])
    is_whole = tracing.is_literal(item) or (isinstance(item, External) and item.arguments and not item.arguments.rest)
    return NOTHING if is_whole and _keys(item) else UNKNOWN


def listed_arguments(machine: Machine, arguments: Value) -> dict[str, str | None] | None:
    listed = members.elements(machine, arguments)
    if listed.is_open:
        return None
    names = [(known_text(field(machine, item, "name")) or "?", item) for item in listed.items]
    return {name: description_in(field(machine, item, "description")) for name, item in names}
