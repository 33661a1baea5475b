"""The files that coding agents load: settings, hooks, MCP servers, instructions, skills and plugins."""

import os

from agentguard.engine.feature import Feature, Prefix, Reads

# Enough to tell that a path is no host's without loading their declarations. A host's own folder has its name.
HOST_NAMES = tuple(
    sorted(entry.removesuffix(".py") for entry in os.listdir(os.path.join(__path__[0], "hosts")) if entry[0].isalpha())
)
_IN_GITHUB = ("agents", "chatmodes", "copilot", "hooks", "instructions", "mcp", "prompts", "skills")
HOST_MARKS = (
    *(f".{name}" for name in HOST_NAMES),
    *(f".github/{name}" for name in _IN_GITHUB),
    *(".agents/", ".devin/", ".vscode/", ".mcp.json", "opencode.json", "hooks/hooks.json"),
)
CONFIG_ENDINGS = (".json", ".jsonc", ".toml", ".json.template", ".kiro.hook")
MEMORY_NAMES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")
SHELL_ENDINGS = (".sh", ".bash")

_HOSTS_FILES = tuple(f"{mark}*" for mark in HOST_MARKS)
_TRINITY_TEXT = ("dashboard.yaml", ".env.example", ".trinity/*")

FEATURE = Feature(
    prefixes=(Prefix("LD", "Files that will not load", rank=140),),
    borrows=("P",),
    reads={
        **dict.fromkeys(("configs", "hooks", "servers"), Reads(_HOSTS_FILES)),
        "documents": Reads((*_HOSTS_FILES, "agents/*.md")),
        "instruction_text": Reads((".md", *_HOSTS_FILES, *_TRINITY_TEXT), presence=("*",)),
        "references": Reads((*_HOSTS_FILES, *SHELL_ENDINGS), presence=("*",), executables=True),
        "skill_places": Reads(("skills/*",)),
        "skills": Reads(("SKILL.md", "commands/*.md", "agents/*.md")),
        "unloaded": Reads((*_HOSTS_FILES, "AGENTS.md", "AGENTS.override.md"), presence=MEMORY_NAMES),
    },
)
