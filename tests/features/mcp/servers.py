"""Small MCP servers to build test cases from."""

from textwrap import dedent, indent

from agentguard.engine import targets
from agentguard.engine.project import Project
from agentguard.features.mcp.analyser import analysis, discovery

BLOCKS, WARNS = ["required"], ["recommended"]
PYTHON_HEAD = """\
import asyncio, os, re, shlex, subprocess
from pathlib import Path
from typing import Annotated, Literal
from mcp.server.fastmcp import Context, FastMCP
from pydantic import BaseModel, Field
mcp = FastMCP("notes")
BASE = Path("/srv/notes")
"""
SCRIPT_HEAD = """\
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { exec, execFile, execSync, spawn } from "node:child_process";
import fs from "node:fs/promises"; import path from "node:path"; import { promisify } from "node:util";
import { z } from "zod";
const server = new McpServer({ name: "notes", version: "1.0.0" });
await server.connect(new StdioServerTransport()); const BASE = path.resolve("notes");
"""
FIRST_LINE = 8  # after either head
ENDLESS_SCRIPT = "for (const letter of 'abcdefghij') " * 9 + "{}"


def python(body):
    return {"server.py": PYTHON_HEAD + dedent(body).lstrip("\n")}


def script(body):
    return {"server.ts": SCRIPT_HEAD + dedent(body).lstrip("\n")}


def python_tool(body, parameters="name: str", helpers=""):
    """The body starts on line 11."""
    head = f'@mcp.tool()\ndef work({parameters}) -> str:\n    """Does the work."""\n'
    return python(head + indent(dedent(body).strip("\n"), "    ") + "\n" + dedent(helpers))


def script_tool(body, schema="z.string()", helpers=""):
    """The body starts on line 9."""
    head = f'server.tool("work", "Does the work.", {{ name: {schema} }}, async ({{ name }}) => {{\n'
    return script(head + dedent(body).strip("\n") + "\nreturn { content: [] }; });\n" + dedent(helpers))


def low_level(tool, call="return { content: [] };", options="{ capabilities: { tools: {} } }"):
    """The server is made on line 4, the tool is on line 5 and the call starts on line 7."""
    return {
        "server.js": f"""\
const {{ Server }} = require("@modelcontextprotocol/sdk/server/index.js");
const types = require("@modelcontextprotocol/sdk/types.js"), fs = require("fs"), cp = require("child_process");
const {{ StdioServerTransport }} = require("@modelcontextprotocol/sdk/server/stdio.js"), {{ z }} = require("zod");
const server = new Server({{ name: "notes", version: "1.0.0" }}, {options});
server.setRequestHandler(types.ListToolsRequestSchema, async () => ({{ tools: [{tool}] }}));
server.setRequestHandler(types.CallToolRequestSchema, async (request) => {{ const args = request.params.arguments;
{call}
}});
server.connect(new StdioServerTransport());
"""
    }


LISTED_TOOL = (
    '{ name: "work", description: "Does the work.", '
    'inputSchema: { type: "object", properties: { name: { type: "string" } } } }'
)

BY_HAND = """\
import json, sys
TOOLS = [{"name": "add", "description": "Adds two numbers.",
          "inputSchema": {"type": "object", "properties": {"a": {"type": "number"}}}}]
def answer(method, params):
    if method == "initialize":
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                "serverInfo": {"name": "sums", "version": "1.0.0"}}
    if method == "tools/list":
        return {"tools": TOOLS}
    if method == "tools/call":
        try:
            return {"content": [{"type": "text", "text": str(float(params["arguments"]["a"]) + 1)}]}
        except Exception as error:
            return {"content": [{"type": "text", "text": str(error)}], "isError": True}
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def analysed(folder, uses_summaries=True):
    """The analysis of the folder's one package."""
    files, _ = targets.disk_snapshot(str(folder.path))
    (package,) = discovery.packages(Project(files).scope(""))
    return analysis.analyse(files, package, uses_summaries=uses_summaries)


def cards(folder, *arguments):
    checks = folder.checks("mcp", *(arguments or ["."]))
    assert not [check["message"] for check in checks if check["status"] == "error"]
    return [it["evidence"] for it in checks if it["evidence"]["code"] == "MCP-000" and it["status"] != "skip"]


def card(folder, *arguments):
    (only,) = cards(folder, *arguments)
    return only


def verdicts(folder, code):
    """The severity of each finding of one rule."""
    return [finding["severity"] for finding in folder.findings(code, command="mcp")]
