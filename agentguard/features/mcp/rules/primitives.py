"""What an MCP server offers: its tools, resources and prompts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentguard.base.model import HARD, INFO, SOFT, Finding
from agentguard.base.wording import listed
from agentguard.features.mcp.analyser import PROMPTS, RESOURCES, TOOLS
from agentguard.features.mcp.rubric import Note, Remark, Subject, Unknown, criterion

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.model import Prompt, Resource, Tool

_TOOLS, _RESOURCES, _PROMPTS = "Tools Implementation", "Resources Implementation", "Prompts Implementation"
_SHORTEST_DESCRIPTION = 10


def _no_schema(tool: Tool) -> Iterator[Finding]:
    if tool.schema and tool.schema.is_absent:
        fault = (
            "takes only **kwargs, so it has no usable schema"
            if tool.schema.takes_any_keywords
            else "has no inputSchema"
        )
        yield Finding(tool.at, f"tool {tool.name} {fault}", fault=f"schema {tool.name}")


@criterion("AF-003", "mcp.auto-fail.input-schema", HARD, "STR-OMI/C", items=TOOLS)
def every_tool_has_a_schema(tool: Tool, _: Subject) -> Iterator[Remark]:
    """No tool lacks an input schema.

    Clients reject a tool list in which a tool has no inputSchema, and no SDK can make one from **kwargs alone.

    Remedy: Give the tool an inputSchema of type object, or named and typed parameters.
    """
    yield from _no_schema(tool)


@criterion("MCP-001", "mcp.tools.input-schema", SOFT, "STR-OMI/C", _TOOLS, 10, TOOLS)
def schemas_are_complete(tool: Tool, _: Subject) -> Iterator[Remark]:
    """Each tool's input schema declares its arguments.

    The model builds its call from the schema alone. A schema that the SDK generates passes, and so does a tool with no
    parameters. VS Code and OpenAI's clients reject an array that has no `items`, which zod 3 also leaves out of
    `z.array(z.any())`.

    Remedy: Declare every argument, with its type, in a schema whose root is an object, and give each array its `items`.
    """
    if not (schema := tool.schema):
        yield Unknown(f"the schema of tool {tool.name}")
    elif schema.is_absent:
        yield from _no_schema(tool)
    else:
        faults = {
            "has a schema whose root type is not object": schema.root_type != "object",
            f"needs {listed(schema.undeclared)}, which its schema does not declare": schema.undeclared,
            f"has no type for {listed(schema.untyped)}": schema.untyped,
            f"has no `items` for the array {listed(schema.bare_arrays)}, which clients reject": schema.bare_arrays,
            "takes **kwargs, which no schema can describe": schema.takes_any_keywords,
        }
        facts = {"failure_code": "STR-OMI/H"}  # the tool can still be called
        yield from (
            Finding(tool.at, f"tool {tool.name} {fault}", facts=facts) for fault, holds in faults.items() if holds
        )


@criterion("MCP-002", "mcp.tools.description", SOFT, "STR-OMI/H", _TOOLS, 5, TOOLS)
def tools_are_described(tool: Tool, _: Subject) -> Iterator[Remark]:
    """Each tool has a description of 10 characters or more.

    The model chooses a tool by its description. In Python the docstring counts.

    Remedy: Say what the tool does and when to use it, in a description or a docstring.
    """
    if tool.description is None:
        yield Unknown(f"the description of tool {tool.name}")
    elif len(tool.description.strip()) < _SHORTEST_DESCRIPTION:
        fault = "a description of under 10 characters" if tool.description.strip() else "no description"
        yield Finding(tool.at, f"tool {tool.name} has {fault}")


@criterion("MCP-003", "mcp.tools.result", SOFT, "STR-MAL/M", _TOOLS, 5, TOOLS)
def results_are_structured(tool: Tool, subject: Subject) -> Iterator[Remark]:
    """Tools return a list of content.

    The high-level Python SDKs wrap whatever a tool returns. The others pass it on as it is, and the client rejects it.

    Remedy: Return `{ content: [{ type: "text", text }] }`, or in Python a list of content items.
    """
    if tool.behaviour and tool.behaviour.wrong_result:
        yield Finding(tool.at, f"tool {tool.name} returns {tool.behaviour.wrong_result}")
    elif not tool.behaviour and not subject.server.sdk.wraps_results:
        yield Unknown(f"the handler of tool {tool.name}")


@criterion("MCP-004", "mcp.tools.errors", SOFT, "SEM-COM/H", _TOOLS, 5, TOOLS)
def errors_become_results(tool: Tool, subject: Subject) -> Iterator[Remark]:
    """A tool that fails returns an error result.

    The model can read a result with `isError` and try again. The high-level SDKs make one from any exception; a
    low-level server sends a protocol error instead, unless it catches the exception itself.

    Remedy: Catch errors around the tool's work, and return them with `isError: true`.
    """
    sdk = subject.server.sdk
    if sdk.hides_errors:
        yield Note("this SDK shows the model an exception's text only if it is a ToolError")
    elif not sdk.catches_errors and not tool.behaviour:
        yield Unknown(f"the handler of tool {tool.name}")
    elif not sdk.catches_errors and tool.behaviour and tool.behaviour.uncaught:
        at, message = tool.behaviour.uncaught, f"tool {tool.name} does not catch a failure of this call"
        yield Finding(at, message, fault=f"uncaught {at.line}", traits=frozenset([message]))
    elif not subject.server.survives_errors:
        yield Finding(tool.at, f"tool {tool.name} is called with nothing to catch its errors", fault="no catch")


@criterion("MCP-005", "mcp.resources.uri", SOFT, "STR-MAL/M", _RESOURCES, 5, RESOURCES)
def uris_have_a_scheme(resource: Resource, _: Subject) -> Iterator[Remark]:
    """Each resource's URI has a scheme.

    Clients parse the URI, and some SDKs refuse to start without one. Any scheme will do, and `//` is not needed.

    Remedy: Start the URI with a scheme, as in notes://today.
    """
    if resource.uri is None:
        yield Unknown(f"the URI of the resource at {resource.at}")
    elif not re.match(r"[A-Za-z][A-Za-z0-9+.-]*:|\{", resource.uri):
        yield Finding(resource.at, f"resource {resource.uri} has no URI scheme")


@criterion("MCP-006", "mcp.resources.mime-type", SOFT, "STR-OMI/H", _RESOURCES, 5, RESOURCES)
def mime_types_are_given(resource: Resource, _: Subject) -> Iterator[Remark]:
    """Each resource has a MIME type that fits.

    It may be given at registration or in the returned contents. Python's default, text/plain, is right only for a
    string.

    Remedy: Set mimeType, or mime_type in Python.
    """
    if resource.mime_type is None:
        yield Unknown(f"the MIME type of {_called(resource)}")
    elif not resource.mime_type:
        yield Finding(resource.at, f"{_called(resource)} has no MIME type")
    elif resource.default_misfits:
        yield Finding(
            resource.at, f"{_called(resource)} returns {resource.default_misfits} but is listed as text/plain"
        )


@criterion("MCP-007", "mcp.resources.description", INFO, "STR-OMI/L", _RESOURCES, 5, RESOURCES)
def resources_are_described(resource: Resource, _: Subject) -> Iterator[Remark]:
    """Each resource has a description.

    People and models pick resources from a list, where a URI alone says little. In Python the docstring counts.

    Remedy: Add a description or a docstring.
    """
    if resource.description is None:
        yield Unknown(f"the description of {_called(resource)}")
    elif not resource.description.strip():
        yield Finding(resource.at, f"{_called(resource)} has no description")


@criterion("MCP-008", "mcp.resources.template", SOFT, "STR-INC/L", _RESOURCES, 5, RESOURCES)
def templates_are_sound(resource: Resource, _: Subject) -> Iterator[Remark]:
    """URI templates are well formed and match their handlers.

    A Python server throws at start-up when the variables and the function's parameters differ. In TypeScript, braces
    in a plain URI are taken literally, so the resource never matches.

    Remedy: Close each brace, name each variable as a parameter, and in TypeScript use `new ResourceTemplate(...)`.
    """
    uri = resource.uri or ""
    expressions = re.findall(r"\{([^{}]+)\}", uri)
    variables = {variable.strip("+#./;?&*").partition(":")[0] for found in expressions for variable in found.split(",")}
    if not uri.count("{") == uri.count("}") == len(expressions):
        yield Finding(resource.at, f"{_called(resource)} has a broken template")
    elif expressions and not resource.is_template:
        yield Finding(resource.at, f"{_called(resource)} has braces but is not registered as a template")
    elif resource.uri and resource.parameters is not None:
        required = {name for name, is_required in resource.parameters.items() if is_required}
        if odd := (variables - resource.parameters.keys()) | (required - variables):
            yield Finding(resource.at, f"{_called(resource)} and its function disagree on {listed(sorted(odd))}")


def _called(resource: Resource) -> str:
    return f"resource {resource.name}" if resource.name else "a resource"


@criterion("MCP-009", "mcp.prompts.description", SOFT, "STR-OMI/M", _PROMPTS, 5, PROMPTS)
def prompts_are_described(prompt: Prompt, _: Subject) -> Iterator[Remark]:
    """Each prompt has a description.

    Clients show it in the menu from which people choose. In Python the docstring counts.

    Remedy: Say when to use the prompt, in a description or a docstring.
    """
    if prompt.description is None:
        yield Unknown(f"the description of prompt {prompt.name}")
    elif not prompt.description.strip():
        yield Finding(prompt.at, f"prompt {prompt.name} has no description")


@criterion("MCP-010", "mcp.prompts.arguments", SOFT, "STR-OMI/M", _PROMPTS, 5, PROMPTS)
def prompt_arguments_are_described(prompt: Prompt, _: Subject) -> Iterator[Remark]:
    """Each prompt argument has a description.

    A person fills the arguments in by hand, and sees only their names and descriptions.

    Remedy: Use `Field(description=...)`, `.describe()` or a `description` key.
    """
    if prompt.arguments is None or None in prompt.arguments.values():
        yield Unknown(f"the arguments of prompt {prompt.name}")
    if bare := [name for name, description in (prompt.arguments or {}).items() if description == ""]:
        yield Finding(prompt.at, f"prompt {prompt.name} does not describe {listed(bare)}")
    if prompt.only_in_docstring:
        yield Note(f"prompt {prompt.name} describes its arguments in the docstring, which this SDK does not pass on")


@criterion("MCP-011", "mcp.prompts.messages", SOFT, "STR-MAL/M", _PROMPTS, 5, PROMPTS)
def prompts_return_messages(prompt: Prompt, subject: Subject) -> Iterator[Remark]:
    """Prompts return messages with a valid role.

    The protocol has two roles, user and assistant. A client rejects any other, including system.

    Remedy: Return `{ messages: [{ role: "user", content }] }`.
    """
    if prompt.behaviour and prompt.behaviour.wrong_result:
        yield Finding(prompt.at, f"prompt {prompt.name} returns {prompt.behaviour.wrong_result}")
    elif not prompt.behaviour and not subject.server.sdk.wraps_results:
        yield Unknown(f"the handler of prompt {prompt.name}")
