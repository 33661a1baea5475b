"""Files for the hosts that can be run, each with the verdict that the real host gave.

`scripts/conformance` asks the hosts again. A sample with a `finding` is one that its host rejects or drops.
"""

import json
from typing import NamedTuple

MARK = "sample-mark"  # what shows in a host's listing when the thing has loaded
OWN_FILE = {
    "claude": {"CLAUDE.md": "Be brief.\n"},
    "codex": {".codex/config.toml": ""},
    "copilot": {".github/copilot-instructions.md": "Be brief.\n"},
    "gemini": {"GEMINI.md": "Be brief.\n"},
    "opencode": {"opencode.json": "{}\n"},
}


class Sample(NamedTuple):
    host: str
    name: str
    files: dict[str, str]
    question: str  # the host's arguments
    finding: str = ""  # the code, and after a colon the line in the first file
    must_list: bool = False  # the answer holds MARK if all is well

    @property
    def all_files(self):
        return OWN_FILE[self.host] | self.files


def text(content):
    return content if isinstance(content, str) else json.dumps(content, indent=1) + "\n"


def of_one_file(host, path, question, cases, must_list=False, beside=None):
    return [
        Sample(host, name, {path: text(content), **(beside or {})}, question, finding, must_list)
        for name, content, finding in cases
    ]


def hook(event, matcher="Bash", **handler):
    return {"hooks": {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": "true", **handler}]}]}}


def server(key="mcpServers", **fields):
    return {key: {MARK: {"command": "true", **fields}}}


def skill(*lines, name=MARK):
    return "".join(f"{line}\n" for line in ("---", *([f"name: {name}"] if name else []), *lines, "---", "Do it."))


CLAUDE = [
    *of_one_file(
        "claude",
        ".claude/settings.json",
        "doctor",
        [
            ("deny rules", {"permissions": {"deny": ["Read(./.env)", "Bash(rm:*)"]}}, ""),
            ("an unknown key", {"somethingNew": 1}, ""),
            ("a number in env", {"env": {"RETRIES": 3}}, ""),
            ("a hook with a timeout", hook("PreToolUse", timeout=5), ""),
            ("a trailing comma", '{\n "model": "opus",\n}\n', "LD-001:2"),
            ("a quoted boolean", {"includeCoAuthoredBy": "false"}, "LD-015:2"),
            ("a quoted number", {"cleanupPeriodDays": "30"}, "LD-015:2"),
            ("a quoted timeout", hook("PreToolUse", timeout="5"), "LD-015:10"),
            ("plugins as a list", {"enabledPlugins": ["a@b"]}, "LD-015:2"),
            ("a status line as text", {"statusLine": "date"}, "LD-015:2"),
            ("deny as text", {"permissions": {"deny": "Bash"}}, "LD-015:3"),
            ("an unknown mode", {"permissions": {"defaultMode": "careful"}}, "LD-015:3"),
            ("an unclosed rule", {"permissions": {"deny": ["Bash(rm:*"]}}, "LD-018:4"),
            ("a tool in lower case", {"permissions": {"deny": ["bash(rm:*)"]}}, "LD-018:4"),
            ("a URL to fetch", {"permissions": {"deny": ["WebFetch(https://a.invalid)"]}}, "LD-018:4"),
            ("a path to write", {"permissions": {"deny": ["Write(./.env)"]}}, "LD-018:4"),
            ("another host's event", hook("BeforeTool"), "LD-008:3"),
        ],
    ),
    *of_one_file(
        "claude",
        ".mcp.json",
        "mcp list",
        [
            ("a server", server(args=["a"], env={"A": "1"}), ""),
            ("arguments as text", server(args="a b"), "LD-011:5"),
            ("a number in a server's env", server(env={"PORT": 1}), "LD-011:6"),
            ("an unknown transport", server(type="streamableHttp"), "LD-011:5"),
            ("servers under VS Code's key", server("servers"), "LD-010:2"),
        ],
        must_list=True,
    ),
    *of_one_file(
        "claude",
        ".claude-plugin/plugin.json",
        "plugin validate .",
        [
            ("a plugin", {"name": "notes", "agents": ["./agents/helper.md"]}, ""),
            ("no name", {"version": "1.0.0"}, "LD-026:1"),
            ("a space in the name", {"name": "my notes"}, "LD-026:2"),
            ("a path without ./", {"name": "notes", "agents": ["agents/helper.md"]}, "LD-026:4"),
            ("a folder of agents", {"name": "notes", "agents": "./agents"}, "LD-026:3"),
            ("an absent folder", {"name": "notes", "commands": "./gone"}, "LD-027:3"),
        ],
        beside={"agents/helper.md": skill("description: Helps.", name="helper")},
    ),
    *of_one_file(
        "claude",
        ".claude-plugin/marketplace.json",
        "plugin validate .",
        [
            ("a marketplace", {"name": "m", "owner": {"name": "A"}, "plugins": [{"name": "a", "source": "./a"}]}, ""),
            ("no owner", {"name": "m", "plugins": [{"name": "a", "source": "./a"}]}, "LD-026:1"),
        ],
        beside={"a/.claude-plugin/plugin.json": text({"name": "a"})},
    ),
]
CODEX = [
    *of_one_file(
        "codex",
        ".codex/config.toml",
        "mcp list",
        [
            ("a server", f'[mcp_servers.{MARK}]\ncommand = "true"\n', ""),
            ("an unknown key", f'novel = 1\n[mcp_servers.{MARK}]\ncommand = "true"\n', ""),
            ("bad TOML", f"[mcp_servers.{MARK}]\ncommand = true false\n", "LD-001:2"),
            ("a command as a list", f'[mcp_servers.{MARK}]\ncommand = ["true"]\n', "LD-015:2"),
            ("a quoted flag", f'[mcp_servers.{MARK}]\ncommand = "true"\nenabled = "true"\n', "LD-015:3"),
            ("an unknown sandbox", f'sandbox_mode = "none"\n[mcp_servers.{MARK}]\ncommand = "true"\n', "LD-015:1"),
            ("Claude Code's key", f'[mcpServers.{MARK}]\ncommand = "true"\n', "LD-016:1"),
        ],
        must_list=True,
    ),
    *of_one_file(
        "codex",
        "AGENTS.md",
        "debug prompt-input",
        [
            ("instructions within the budget", f"{'Be brief.' * 11}\n" * 300 + MARK, ""),
            ("instructions past it", f"{'Be brief.' * 11}\n" * 400 + MARK, "LD-021:328"),
        ],
        must_list=True,
    ),
]
GEMINI = of_one_file(
    "gemini",
    ".gemini/settings.json",
    "mcp list",
    [
        ("a server", server(), ""),
        ("a comment", "// ours\n" + text(server()), ""),
        ("a trailing comma", f'{{\n "mcpServers": {{"{MARK}": {{"command": "true"}}}},\n}}\n', "LD-001:2"),
        ("a byte order mark", "\ufeff" + text(server()), "LD-001:1"),
        ("an unknown mode", server() | {"general": {"defaultApprovalMode": "yolo"}}, "LD-015:8"),
        ("VS Code's key", server("servers"), "LD-010:2"),
    ],
    must_list=True,
)
LOCAL = {"mcp": {MARK: {"type": "local", "command": ["true"]}}}
OPENCODE = [
    *of_one_file(
        "opencode",
        "opencode.json",
        "debug config",
        [
            ("a server", LOCAL, ""),
            ("a comment and a trailing comma", text(LOCAL).replace("]", ", // none\n]"), ""),
            ("bad JSON", '{\n "mcp": {]\n}\n', "LD-001:2"),
            ("a command as text", server("mcp", type="local"), "LD-015:4"),
            ("an unknown action", LOCAL | {"permission": {"bash": "never"}}, "LD-015:11"),
            ("Claude Code's key", server(), "LD-010:2"),
        ],
        must_list=True,
    ),
    *of_one_file(
        "opencode",
        ".opencode/agents/helper.md",
        "debug config",
        [
            ("a subagent", skill("description: Helps.", "tools:", "  bash: false"), ""),
            ("tools as text", skill("description: Helps.", "tools: Read, Bash"), "LD-023:4"),
        ],
        must_list=True,
    ),
]
COPILOT = [
    Sample("copilot", name, {f".github/instructions/{MARK}{ending}": "Be brief.\n"}, "instruction list", finding, True)
    for name, ending, finding in [("instructions", ".instructions.md", ""), ("a plain ending", ".md", "LD-017:0")]
]

_SKILL_LISTS = {
    "codex": "debug prompt-input",
    "copilot": "skill list",
    "gemini": "skills list",
    "opencode": "debug skill",
}
# The text of a skill, the hosts that drop it, and the line at fault.
_SKILLS = {
    "a skill": (skill("description: Does it."), "", 0),
    "a colon in the description": (skill("description: Use when: asked"), "copilot", 3),
    "two hints": (skill("description: Does it.", "argument-hint: [a] [b]"), "copilot opencode", 4),
    "a long description": (skill("description: " + "word " * 220), "copilot", 3),
    "a byte order mark": ("\ufeff" + skill("description: Does it."), "codex", 1),
    "no name": (skill("description: Does it.", name=""), "gemini opencode", 1),
    "no description": (skill(), "codex gemini", 1),
    "Windows line ends": (skill("description: Does it.").replace("\n", "\r\n"), "", 0),
}
SKILLS = [
    Sample(host, name, {f".agents/skills/{MARK}/SKILL.md": content}, ask, f"LD-022:{line}" * (host in droppers), True)
    for host, ask in _SKILL_LISTS.items()
    for name, (content, droppers, line) in _SKILLS.items()
]

SAMPLES = [*CLAUDE, *CODEX, *COPILOT, *GEMINI, *OPENCODE, *SKILLS]
