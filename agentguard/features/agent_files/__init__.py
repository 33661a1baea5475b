"""The files that coding agents load: settings, hooks, MCP servers, instructions, skills and plugins."""
