"""All that leaves the process, and only on request: the AI judge, the MCP probe and service probes."""
