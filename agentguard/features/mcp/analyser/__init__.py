"""MCP servers, read from Python, TypeScript and JavaScript source without running it.

`discovery` finds packages by text alone, and `survey` hands each to `analysis`. There `syntax` lowers the source,
`evaluator` runs it against the stand-ins in `libraries`, and `servers` draws the `picture` that rules judge.
"""

SHELL, CODE, PATH = "shell", "code", "path"
TOOLS, RESOURCES, PROMPTS = "tools", "resources", "prompts"
