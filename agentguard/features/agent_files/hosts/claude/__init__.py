"""Claude Code. The shapes of its larger files are in the modules beside this one."""

from agentguard.features.agent_files import layout
from agentguard.features.agent_files.declaration import Config, Dialect, Document, Host, Kind, Reading, Stray
from agentguard.features.agent_files.guard_protocol import GuardProtocol, Shell, grouped, pre_tool_use_output
from agentguard.features.agent_files.hosts._common import LOSES_SERVERS, servers_under
from agentguard.features.agent_files.hosts.claude import grants, plugins, settings
from agentguard.features.agent_files.hosts.claude.hooks import HOOKS
from agentguard.features.agent_files.hosts.claude.permissions import TOOLS
from agentguard.features.agent_files.hosts.claude.servers import SERVER, SERVERS
from agentguard.features.agent_files.shapes import TEXT, TEXTS, AnyOf, Loss, Record, Topic, optional

_JSON = Dialect(utf16=True)
_LOSES_SETTINGS = Loss("drops the whole file, with its permission rules and hooks", blocks=True)
_LOSES_SERVERS = LOSES_SERVERS._replace(blocks=True)
_SERVERS_FILE = servers_under("mcpServers", SERVER)
_PLUGIN_SERVERS = SERVERS._replace(may_be_bare=True)
# A template is filled in by Trinity or by a script, which may know other variables.
_TEMPLATE = _JSON._replace(placeholders=r"\$\{[^{}\n]*\} | \{\{[^{}\n]*\}\} | \$\w+")

_LIFTS_LIMIT = Loss("gives this subagent the tools that it was to lack", Topic.TOOL_LIMIT)
_TOOL_LIST = optional(AnyOf(TEXT, TEXTS))
_SUBAGENT = Record(
    {"tools": _TOOL_LIST, "disallowedTools": _TOOL_LIST},
    meant={
        "allowedTools": "tools",
        "allowed-tools": "tools",
        "allowed_tools": "tools",
        "deniedTools": "disallowedTools",
    },
    respells=True,
    ignored=_LIFTS_LIMIT,
)
_PUNCTUATION = r".* (?: [{}\[\]*&\#!|>%@`] | :\  ) .*"
_SUBAGENT_READING = Reading(_SUBAGENT, _LIFTS_LIMIT, None, requoted=_PUNCTUATION, tabs=True)

_TO_SETTINGS = f"Move the hooks to {layout.SETTINGS}."

_GUARD = GuardProtocol(
    layout.SETTINGS,
    "PreToolUse",
    grouped("Bash|PowerShell", timeout=10),
    {"Bash": Shell.POSIX, "PowerShell": Shell.POWERSHELL},
    project_variable="CLAUDE_PROJECT_DIR",
    ask=lambda reason: pre_tool_use_output("ask", reason),
    personal_file=f"{layout.CLAUDE_HOME}/settings.local.json",
    off_switches={"disableAllHooks": True},
    next_step="A running Claude Code may need a restart.",
)

HOST = Host(
    name="claude",
    title="Claude Code",
    version="2.1.358",
    own=(layout.CLAUDE_HOME, "CLAUDE.md", ".claude-plugin"),
    configs=(
        Config(layout.SETTINGS, _JSON, _LOSES_SETTINGS, settings.SETTINGS, has_hooks=True, commands=settings.COMMANDS),
        Config(
            layout.MCP,
            _JSON,
            _LOSES_SERVERS,
            _SERVERS_FILE,
            servers=_PLUGIN_SERVERS,
            beside=layout.PLUGIN_MANIFEST,
            is_plugin=True,
        ),
        Config(layout.MCP, _JSON, _LOSES_SERVERS, _SERVERS_FILE, servers=SERVERS),
        Config(layout.MCP_TEMPLATE, _TEMPLATE, _LOSES_SERVERS, _SERVERS_FILE, servers=SERVERS._replace(unexpanded="")),
        Config(
            layout.PLUGIN_MANIFEST,
            _JSON,
            plugins.LOSES_PLUGIN,
            plugins.MANIFEST,
            has_hooks=True,
            servers=SERVERS,
            references=plugins.component_paths,
            is_plugin=True,
        ),
        Config(
            "hooks/hooks.json",
            _JSON,
            plugins.LOSES_PLUGIN,
            plugins.HOOKS_FILE,
            has_hooks=True,
            beside=layout.PLUGIN_MANIFEST,
            is_plugin=True,
        ),
        Config(
            ".claude-plugin/marketplace.json",
            _JSON,
            plugins.LOSES_MARKETPLACE,
            plugins.MARKETPLACE,
            references=plugins.plugin_folders,
            is_plugin=True,
        ),
    ),
    documents=(
        Document("CLAUDE.md", Kind.INSTRUCTIONS),
        Document("CLAUDE.local.md", Kind.INSTRUCTIONS),
        Document(".claude/rules/**/*.md", Kind.RULE),
        Document(".claude/output-styles/**/*.md", Kind.RULE),
        Document(".claude/skills/*/SKILL.md", Kind.SKILL),
        Document(".claude/commands/**/*.md", Kind.COMMAND),
        Document(".claude/agents/**/*.md", Kind.SUBAGENT, _SUBAGENT_READING),
        Document("agents/**/*.md", Kind.SUBAGENT, _SUBAGENT_READING, beside=layout.PLUGIN_MANIFEST),
    ),
    strays=(
        Stray(".claude/hooks.json", _TO_SETTINGS),
        Stray(".claude/hooks/hooks.json", _TO_SETTINGS),
        Stray(".claude/mcp.json", f"Move it to {layout.MCP}, at the top of the project."),
        Stray(".claude/rules/**/*.mdc", "End its name in .md, and write `paths` for `globs`."),
        Stray(".claude/skill/*/SKILL.md", "Rename the folder to .claude/skills."),
        Stray(".claude/skills/synced/SKILL.md", "Rename the skill: the name synced is reserved."),
        Stray(".claude/agent/*.md", "Rename the folder to .claude/agents."),
        Stray(".claude/command/*.md", "Rename the folder to .claude/commands."),
        Stray(".claude-plugin/skills/*/SKILL.md", "Move skills/ out of .claude-plugin/, to stand beside it."),
        Stray(".claude-plugin/commands/*.md", "Move commands/ out of .claude-plugin/, to stand beside it."),
        Stray(".claude-plugin/agents/*.md", "Move agents/ out of .claude-plugin/, to stand beside it."),
        Stray(".claude-plugin/hooks.json", "Move it to hooks/hooks.json, beside .claude-plugin/."),
        Stray(".claude-plugin/hooks/hooks.json", "Move hooks/ out of .claude-plugin/, to stand beside it."),
    ),
    tools=TOOLS,
    hooks=HOOKS,
    transcripts=(".claude/projects/**/*.jsonl", ".claude/history.jsonl"),
    credentials=(".claude/.credentials.json",),
    grants=dict.fromkeys((layout.SETTINGS, layout.PERSONAL_SETTINGS), grants.in_settings),
    unjudged=(
        Config(layout.PERSONAL_SETTINGS, _JSON, None, has_hooks=True, commands=settings.COMMANDS),
        # A plugin needs no manifest.
        Config("hooks/hooks.json", _JSON, None, has_hooks=True, is_plugin=True),
        Config(".lsp.json", _JSON, None, commands=("*",), is_plugin=True),
        Config("monitors/monitors.json", _JSON, None, commands=("*.command",), is_plugin=True),
    ),
    guard=_GUARD,
)
