"""Stand-ins for code outside the repository: the standard libraries, schema builders and the MCP SDKs."""
