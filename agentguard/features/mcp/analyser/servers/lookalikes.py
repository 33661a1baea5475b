"""The last resort: when the way from a tool to its server cannot be followed, take whatever is shaped like a tool."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial

from agentguard.features.mcp.analyser import TOOLS, discovery, vocabulary
from agentguard.features.mcp.analyser.evaluator.machine import Machine
from agentguard.features.mcp.analyser.evaluator.values import External, Obj, Value, forced, string
from agentguard.features.mcp.analyser.libraries import sdks
from agentguard.features.mcp.analyser.libraries.registry import Declaration, Registry
from agentguard.features.mcp.analyser.model import Tool
from agentguard.features.mcp.analyser.servers import declared, listed, startup
from agentguard.features.mcp.analyser.servers.declared import field
from agentguard.features.mcp.analyser.syntax.ir import Const

_SCHEMA_KEYS = ("inputSchema", "input_schema", "schema", "parameters", "paramsSchema")
_HANDLER_KEYS = ("handler", "execute", "run", "cb", "callback", "handle")
_DOUBT = "the tool's way to the server could not be followed"


def tools(
    machine: Machine, registry: Registry, reader: listed.Reader, known: Collection[str], texts: Mapping[str, str]
) -> dict[str, Tool]:
    likely = [path for path, text in texts.items() if _may_hold_tools(path, text, reader.at.path)]
    startup.start_modules(machine, likely)
    startup.run_unreached(machine, likely, vocabulary.has_a_description)
    found: dict[str, Tool] = {}

    def add(name: str, item: Value) -> None:
        found[name] = _tool(machine, reader, name, item)

    for name, item in list(_lookalikes(machine, registry)):
        if name and name not in known and name not in found and re.fullmatch(r"[\w.-]+", name):
            machine.attempt(partial(add, name, item))
    return found


def _may_hold_tools(path: str, text: str, server_path: str) -> bool:
    """Neither a web page's script beside a Python server, nor a script that writes the docs."""
    is_foreign = path.endswith(".py") != server_path.endswith(".py")
    is_aside = discovery.is_aside_from(path, [server_path])
    return not (is_foreign or is_aside) and vocabulary.may_describe_tools(text)


def _lookalikes(machine: Machine, registry: Registry) -> Iterator[tuple[str | None, Value]]:
    yield from ((string(tool.arguments.get(-1, "name")), tool) for tool in registry.listed if tool.arguments)
    # What a tool makes as it runs is its own data.
    listed_ones = (record for trace in machine.traces if not trace.tool for record in trace.records)
    for record in [*machine.records, *listed_ones]:
        if _is_tool(record):
            yield string(forced(record.fields.get("name"))), record
        for key, value in record.fields.items():  # a table of tools by name, each perhaps in a library's wrapper
            inner = value.arguments.get(0) if isinstance(value, External) and value.arguments else value
            if (
                isinstance(inner, Obj)
                and _is_tool(inner)
                and "name" not in inner.fields
                and inner.fields.keys() & {*_HANDLER_KEYS, "annotations"}
            ):
                yield key, inner


def _is_tool(record: Obj) -> bool:
    return "description" in record.fields and any(key in record.fields for key in _SCHEMA_KEYS)


def _tool(machine: Machine, reader: listed.Reader, name: str, item: Value) -> Tool:
    """It may be no tool at all, so nothing about it is certain enough to block."""
    tool = reader.tool(name, item)._replace(schema=None)
    behaviour = tool.behaviour
    if isinstance(item, Obj) and item.fields.keys() & _HANDLER_KEYS and not (behaviour and behaviour.flows):
        handler, schema = field(machine, item, *_HANDLER_KEYS), field(machine, item, *_SCHEMA_KEYS)
        declaration = Declaration(TOOLS, item.at, Const(name), handler, schema=schema)
        behaviour = declared.Reader(machine, sdks.SCRIPT_FASTMCP, declaration).tool(name).behaviour
        behaviour = behaviour and behaviour._replace(
            flows=[flow._replace(doubt=_DOUBT) for flow in behaviour.flows], validates=None
        )
    return tool._replace(behaviour=behaviour)
