"""MCP servers, scored from their source."""
