"""The files that coding agents load: settings, hooks, MCP servers, instructions, skills and plugins."""

from agentguard.engine.feature import Feature, Prefix, Reads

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
