"""MCP servers, read from Python, TypeScript and JavaScript source without running it.

`discovery` finds packages by text alone. `analysis` reads one: `syntax` lowers its source, `evaluator` interprets that
against the stand-ins in `libraries`, and `servers` builds the `model` that rules judge. See docs/mcp-analyser.md.
"""

SHELL, CODE, PATH = "shell", "code", "path"
PROGRAM = "program"  # a flow into the name of a program. What makes it safe for a shell makes it safe here.
TOOLS, RESOURCES, PROMPTS = "tools", "resources", "prompts"
