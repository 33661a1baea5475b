"""The frameworks that are understood, and how a server's class is told by where it is imported from."""

from agentguard.features.mcp.analyser.evaluator.values import ClassValue, External
from agentguard.features.mcp.analyser.model import Sdk

PYTHON_1 = Sdk("mcp 1.x FastMCP", is_python=True, takes_version=False)
PYTHON_2 = Sdk("mcp 2.x MCPServer", is_python=True, hides_errors=True, confines_templates=True)
PYTHON_FASTMCP = Sdk("fastmcp (Python)", is_python=True, lifts_docstrings=True)
PYTHON_1_LOW = Sdk("mcp 1.x Server", is_python=True, wraps_results=False)
PYTHON_2_LOW = Sdk("mcp 2.x Server", is_python=True, checks_arguments=False, catches_errors=False, wraps_results=False)
SCRIPT = Sdk("TypeScript SDK McpServer", wraps_results=False)
SCRIPT_LOW = Sdk("TypeScript SDK Server", checks_arguments=False, catches_errors=False, wraps_results=False)
SCRIPT_FASTMCP = Sdk("fastmcp (npm)")
BY_HAND = Sdk("hand-written", checks_arguments=False, catches_errors=False, wraps_results=False, is_hand_written=True)

_SCRIPT_PACKAGES = ("@modelcontextprotocol/sdk", "@modelcontextprotocol/server")
_PYTHON_CLASSES = {"FastMCP": PYTHON_1, "MCPServer": PYTHON_2, "Server": PYTHON_1_LOW}
_SCRIPT_CLASSES = {"McpServer": SCRIPT, "Server": SCRIPT_LOW}
# A bundler copies the SDK into the file, and may rename its classes but not their methods.
_BUNDLED = {
    SCRIPT: {"tool", "resource", "prompt", "setToolRequestHandlers"},
    SCRIPT_LOW: {"getClientCapabilities", "listRoots"},
}
_BUNDLED_2 = {"registerTool", "registerPrompt", "setToolRequestHandlers"}


def of_class(named: External, is_python: bool) -> Sdk | None:
    if named.package == "fastmcp" and named.name == "FastMCP":
        return PYTHON_FASTMCP if is_python else SCRIPT_FASTMCP
    if named.package == "mcp" and is_python:
        return _PYTHON_CLASSES.get(named.name)
    return _SCRIPT_CLASSES.get(named.name) if named.package in _SCRIPT_PACKAGES else None


def of_bundled_class(cls: ClassValue) -> Sdk | None:
    methods = cls.fields.keys()
    return SCRIPT if methods >= _BUNDLED_2 else next((sdk for sdk, names in _BUNDLED.items() if methods >= names), None)
