"""The criteria of the MCP rubric, and the score."""
