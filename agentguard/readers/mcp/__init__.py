"""MCP servers, read from Python, TypeScript and JavaScript source without running it.

`discovery` finds packages by text alone. `lower_python` and `lower_script` turn both languages into one `form`, which
`machine` evaluates over abstract `values`. `registry` watches what is declared to an SDK, `hazards` follows arguments
to dangerous calls, and `inventory` turns both into the `picture` that rules judge.
"""

SHELL, CODE, PATH = "shell", "code", "path"
TOOLS, RESOURCES, PROMPTS = "tools", "resources", "prompts"
