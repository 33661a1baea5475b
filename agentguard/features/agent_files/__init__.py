"""The files that coding agents load: settings, hooks, MCP servers, instructions, skills and plugins."""

import os

from agentguard.engine.feature import Feature, Prefix, Reads

# Enough to tell that a path is no host's without loading their declarations. A host's own folder has its name.
HOST_NAMES = tuple(
    sorted(entry.removesuffix(".py") for entry in os.listdir(os.path.join(__path__[0], "hosts")) if entry[0].isalpha())
)
HOST_MARKS = (
    *(f".{name}" for name in HOST_NAMES),
    *(".agents/", ".devin/", ".vscode/", ".mcp.json", "opencode.json", "hooks/hooks.json"),
    *(
        f".github/{name}"
        for name in ("agents", "chatmodes", "copilot", "hooks", "instructions", "mcp", "prompts", "skills")
    ),
)
CONFIG_ENDINGS = (".json", ".jsonc", ".toml", ".json.template", ".kiro.hook")

_MCP_CONFIGS = (".mcp.json", ".mcp.json.template")
_HOOK_CONFIGS = (".claude/settings.json", "plugin.json", "hooks.json")
_OTHER_TEXT = (".claude/hooks/*", "dashboard.yaml", ".env.example", ".trinity/*")

FEATURE = Feature(
    prefixes=(Prefix("LD", "Files that will not load", rank=140),),
    reads={
        "claude_config": Reads((*_MCP_CONFIGS, ".claude/settings*.json", ".claude-plugin/*", "hooks.json")),
        "claude_hooks": Reads(_HOOK_CONFIGS, presence=("*",)),
        "instruction_text": Reads(
            (".md", *_MCP_CONFIGS, ".claude/settings.json", "plugin.json", *_OTHER_TEXT), presence=("*",)
        ),
        "skill_places": Reads(("skills/*",)),
        "skills": Reads(("SKILL.md", "commands/*.md", "agents/*.md")),
    },
)
