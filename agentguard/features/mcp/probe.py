"""Start an MCP server on stdio and read its lists, through the official client. No tool is ever called."""

import logging
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import IO, Any, Literal, TextIO, cast

import anyio
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from agentguard.base.errors import UsageError
from agentguard.features.mcp.analyser import PROMPTS, RESOURCES, TOOLS
from agentguard.features.mcp.analyser.model import Listing
from agentguard.secrets.redaction import redact

_METHOD_NOT_FOUND = -32601
_MOST_PAGES = 100
_STDERR_BYTES = 4000


def probe(command: Sequence[str], seconds: float) -> Listing:
    """The client passes on only PATH, HOME and a few more variables, and ends the process whatever happens."""
    logger = logging.getLogger("mcp")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)  # it logs a traceback for each stray line
    try:
        listing = anyio.run(_Attempt(command).run, "auto", seconds / 2)
        # Some old servers die or stall on `server/discover`, and deserve a fresh start without it.
        return anyio.run(_Attempt(command).run, "legacy", seconds / 2) if listing.failure else listing
    finally:
        logger.setLevel(level)


class _Attempt:
    def __init__(self, command: Sequence[str]) -> None:
        self.parameters = StdioServerParameters(command=command[0], args=list(command[1:]))
        self.noise = 0
        self.has_ended = False
        self.latest: Mapping[str, Any] = {}  # the last result as it came, since the client refuses a faulty one

    async def run(self, mode: Literal["auto", "legacy"], seconds: float) -> Listing:
        listing = Listing(f"gave no valid reply within {seconds:g} s")
        with tempfile.TemporaryFile() as stderr:
            try:
                with anyio.move_on_after(seconds):
                    async with Client(self._transport(stderr), mode=mode, cache=None) as client:
                        listing = await self._listing(client)
            except* OSError as errors:
                cause = getattr(errors.exceptions[0], "strerror", "") or "it did not start"
                raise UsageError(f"cannot run {self.parameters.command}: {cause}") from None
            except* (MCPError, ValidationError, RuntimeError):
                failure = f"it exited before it had answered{_last_words(stderr)}"
                listing = (
                    Listing(failure, False) if self.has_ended else Listing("answered with an error or an invalid reply")
                )
        return listing._replace(noise=self.noise)

    @asynccontextmanager
    async def _transport(self, stderr: IO[bytes]) -> AsyncIterator[Any]:
        """The client's own transport, with a tap on what the server writes."""
        forward, tapped = anyio.create_memory_object_stream[SessionMessage | Exception]()

        async def relay(messages: AsyncIterator[SessionMessage | Exception]) -> None:
            with forward, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                async for message in messages:
                    if isinstance(message, Exception):
                        self.noise += 1
                        continue
                    self.latest = getattr(message.message, "result", self.latest)
                    await forward.send(message)
                self.has_ended = True

        async with (
            stdio_client(self.parameters, cast(TextIO, stderr)) as (read, write),
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(relay, read)
            with tapped:
                yield tapped, write
            tasks.cancel_scope.cancel()

    async def _listing(self, client: Client) -> Listing:
        offered, items = client.server_capabilities, {}
        if offered.tools is not None:
            items[TOOLS] = await self._pages(client.list_tools, TOOLS)
        if offered.resources is not None:
            templates = await self._pages(client.list_resource_templates, "resourceTemplates")
            items[RESOURCES] = [*await self._pages(client.list_resources, RESOURCES), *templates]
        if offered.prompts is not None:
            items[PROMPTS] = await self._pages(client.list_prompts, PROMPTS)
        info, handshake = client.server_info, "server/discover" if client.session.discover_result else "initialize"
        return Listing("", True, info.name if info else "", info.version if info else "", handshake, items)

    async def _pages(self, request: Any, key: str) -> list[Mapping[str, object]]:
        items: list[Mapping[str, object]] = []
        cursor = None
        for _ in range(_MOST_PAGES):
            self.latest = {}
            try:
                with suppress(ValidationError):
                    await request(cursor=cursor)
            except MCPError as error:
                if error.code != _METHOD_NOT_FOUND:
                    raise
            page = self.latest.get(key)
            items.extend(item for item in (page if isinstance(page, list) else ()) if isinstance(item, dict))
            if not isinstance(cursor := self.latest.get("nextCursor"), str) or not cursor:
                break
        return items


def _last_words(stderr: IO[bytes]) -> str:
    stderr.seek(max(stderr.seek(0, 2) - _STDERR_BYTES, 0))
    lines = [line.strip() for line in redact(stderr.read().decode(errors="replace")).splitlines() if line.strip()]
    errors = [line for line in lines if "error" in line.lower()] or lines
    return f", saying: {errors[-1][:200]}" if errors else ""
