"""MCP servers, scored from their source."""

from agentguard.engine.feature import Feature, Prefix, Reads

SOURCE_SUFFIXES = (".py", ".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", ".jsx")

FEATURE = Feature(
    prefixes=(Prefix("MCP", "MCP server criteria", rank=170), Prefix("AF", "MCP server auto-fails", rank=180)),
    reads=dict.fromkeys(("primitives", "protocol", "score", "security"), Reads(SOURCE_SUFFIXES)),
)
