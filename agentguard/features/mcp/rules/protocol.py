"""How an MCP server introduces itself and talks to its client."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentguard.base.model import HARD, SOFT, Finding, Former
from agentguard.base.wording import counted, listed
from agentguard.features.mcp.rubric import Note, Remark, Subject, Unknown, criterion

if TYPE_CHECKING:
    from agentguard.features.mcp.analyser.model import Output, Server

_PROTOCOL = "Transport & Protocol"


@criterion("AF-001", "mcp.auto-fail.json-rpc", HARD, "STR-OMI/C")
def server_speaks_json_rpc(server: Server, _: Subject) -> Iterator[Remark]:
    """The server handles JSON-RPC messages.

    No client can talk to a server that does not. An SDK does this for you, so the rule fires only on a hand-written
    server, or when a probe gets no valid reply from one that is running.

    Remedy: Answer each request by its `method`, with `"jsonrpc": "2.0"` and the request's `id`, or use an SDK.
    """
    if server.listing and server.listing.failure and server.listing.is_running:
        remedy = "Check that the command starts the server on stdio, and that it answers `initialize` at once."
        yield Finding(server.at, f"the running server {server.listing.failure}", remedy)
    elif not server.speaks_json_rpc:
        yield Finding(server.at, "the hand-written server does not handle JSON-RPC messages")


@criterion("AF-002", "mcp.auto-fail.capabilities", HARD, "STR-OMI/C")
def capabilities_are_not_omitted(server: Server, _: Subject) -> Iterator[Remark]:
    """Capabilities that are written by hand omit nothing that the server handles.

    A client asks only for what the server advertises, and the TypeScript SDK throws when a handler has no capability.
    The high-level SDKs derive them, so the rule never fires there.

    Remedy: Add each one to the server's capabilities, as in `capabilities: { tools: {} }`.
    """
    yield from _omitted(server)


def _omitted(server: Server) -> Iterator[Finding]:
    if server.undeclared:
        message = (
            f"the server handles {listed(sorted(server.undeclared))} but does not declare that in its capabilities"
        )
        yield Finding(server.at, message, fault="capabilities")


@criterion("AF-005", "mcp.auto-fail.errors", HARD, "SEM-COM/C")
def server_survives_a_failing_tool(server: Server, _: Subject) -> Iterator[Remark]:
    """A tool's error does not end the server.

    A hand-written loop with no catch dies at the first bad argument, and takes the session with it. Every SDK catches.

    Remedy: Catch errors around the tool call, and answer with `isError: true`.
    """
    if not server.survives_errors:
        yield Finding(
            server.at, "the hand-written loop calls tools with nothing to catch their errors", fault="no catch"
        )


@criterion("MCP-012", "mcp.protocol.identity", SOFT, "STR-OMI/H", _PROTOCOL, 5)
def server_has_name_and_version(server: Server, _: Subject) -> Iterator[Remark]:
    """The server has a name and a version.

    Clients show and log both. The name is worth 3 points and the version 2; any expression counts. The FastMCP of
    mcp 1.x takes no version, so none is asked of it.

    Remedy: Pass a name and a version where the server is made.
    """
    if server.name == "":
        yield Finding(server.at, "the server has no name", facts={"points": 3})
    if server.version == "" and server.sdk.takes_version:
        yield Finding(server.at, "the server has no version", facts={"points": 2})
    elif server.version and not re.match(r"\d+\.\d+\.\d+", server.version):
        yield Note("the server's version is not of the form 1.2.3")


@criterion("MCP-013", "mcp.protocol.capabilities", SOFT, "STR-OMI/H", _PROTOCOL, 5)
def capabilities_are_declared(server: Server, _: Subject) -> Iterator[Remark]:
    """The server declares a capability for each primitive that it handles.

    Capabilities that the SDK derives pass. Declaring more than is handled is no fault.

    Remedy: Add each one to the server's capabilities, as in `capabilities: { tools: {} }`.
    """
    if server.undeclared is None:
        yield Unknown("the capabilities")
    yield from _omitted(server)


@criterion("MCP-014", "mcp.protocol.transport", SOFT, "STR-OMI/H", _PROTOCOL, 5)
def transport_is_set_up(server: Server, _: Subject) -> Iterator[Remark]:
    """The server has a transport, and keeps stdout for the protocol.

    On stdio, anything else that is printed reaches the client as a broken message. That covers tools, the code on the
    path to the transport, the top level of imported modules, and the banner of dotenv 17. A print that belongs to
    another mode, such as `--help` or HTTP, passes. A Python module need not start itself, since the `mcp` and `fastmcp`
    commands can.

    Remedy: Write logs to stderr, with `console.error` or `print(..., file=sys.stderr)`.
    """
    if server.listing and server.listing.noise:
        yield Finding(server.at, f"the running server wrote {counted(server.listing.noise, 'stray line')} to stdout")
    if "stdio" in server.transports:
        places = {at: tool.name for tool in server.tools if tool.behaviour for at in tool.behaviour.prints}
        for at, name in places.items():
            # Which of the tools that reach the print is named does not make it another finding.
            message = f"tool {name} prints to stdout, which carries the protocol"
            yield Finding(at, message, identity="a tool prints", formerly=(Former(message),), fault=f"print {at.line}")
        yield from map(_at_start_up, server.startup_output)
    elif server.transports == {"sse"}:
        yield Note("HTTP+SSE is deprecated in favour of Streamable HTTP")
    elif not server.transports and (server.sdk.is_python or server.sdk.is_hand_written or server.listing):
        yield Unknown("the transport")
    elif not server.transports:
        remedy = "Connect it, as in `await server.connect(new StdioServerTransport())`."
        yield Finding(server.at, "the server is never connected to a transport", remedy)


def _at_start_up(output: Output) -> Finding:
    message, remedy = f"{output.call} writes to stdout as the server starts", ""
    if output.call.startswith("dotenv"):
        message = "dotenv 17 prints a banner to stdout as the server starts"
        remedy = "Pass `{ quiet: true }` to `config`, or `import 'dotenv/config'`."
    elif output.call.startswith("logging"):
        message, remedy = f"{output.call} sends logs to stdout", "Leave the stream out: the default is stderr."
    return Finding(output.at, f"{message}, and stdout carries the protocol", remedy)


@criterion("MCP-015", "mcp.protocol.version", SOFT, "PRA-MAT/M", _PROTOCOL, 5)
def protocol_version_is_negotiated(server: Server, _: Subject) -> Iterator[Remark]:
    """The server takes part in the version handshake.

    Clients open with `initialize`, or since revision 2026-07-28 with `server/discover`. Every SDK answers one of them.

    Remedy: Answer `initialize` with protocolVersion, capabilities and serverInfo.
    """
    if not server.handshakes:
        yield Finding(server.at, "the server answers neither `initialize` nor `server/discover`")
    elif "server/discover" not in server.handshakes:
        yield Note("the server does not offer protocol revision 2026-07-28")
