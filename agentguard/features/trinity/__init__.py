"""Trinity agents: template.yaml and the files around it."""

from agentguard.engine.feature import Feature, Prefix, Reads
from agentguard.engine.project import Scope
from agentguard.features.agent_files.layout import content_of

_SKILLS = ("SKILL.md", "commands/*.md", "plugin.json")
_INSTRUCTIONS = ("CLAUDE.md", "AGENTS.md", "GEMINI.md")
_SHARED_SETTINGS = (".env.example", ".mcp.json.template", ".claude/settings.json")
_ONLY_THE_MANIFEST = Reads()


def _changes_metrics_instructions(scope: Scope) -> bool:
    edited = (path for path in scope.judged if path.endswith(_INSTRUCTIONS))
    return scope.is_agent and any(b"metrics.json" in content_of(scope.files, path) for path in edited)


FEATURE = Feature(
    prefixes=(
        Prefix("F", "File structure", rank=10),
        Prefix("S", "Security", rank=20),
        Prefix("T", "The manifest", rank=40),
        Prefix("C", "Instructions", rank=50),
        Prefix("K", "Credentials", rank=60),
        Prefix("G", "Git settings", rank=70),
        Prefix("P", "Skills", rank=80),
        Prefix("A", "Autonomy", rank=90),
        Prefix("D", "Dashboard and metrics", rank=100),
        Prefix("X", "Consistency", rank=110),
        Prefix("I", "Composability", rank=120),
        Prefix("DP", "Runtime data", rank=130),
    ),
    borrows=("LD",),
    reads={
        "approval_gates": Reads(_SKILLS),
        "claude_md": Reads(("CLAUDE.md",)),
        "credentials": Reads((".mcp.json.template", ".env.example")),
        "dashboard": Reads(("dashboard.yaml",)),
        "data_paths": _ONLY_THE_MANIFEST,
        "hidden_sources": Reads(presence=(*_SKILLS, "agents/*.md", *_INSTRUCTIONS, *_SHARED_SETTINGS)),
        "ignore_advice": _ONLY_THE_MANIFEST,
        "layout": Reads((".trinity/*",)),
        "manifest": _ONLY_THE_MANIFEST,
        "manifest_git": _ONLY_THE_MANIFEST,
        "manifest_shapes": _ONLY_THE_MANIFEST,
        "mcp_template": Reads((".mcp.json.template",)),
        "metrics": Reads(("dashboard.yaml",)),
        "platform_files": Reads(presence=("metrics.json",), when=_changes_metrics_instructions),
        "schedules": _ONLY_THE_MANIFEST,
        "skill_references": Reads(_SKILLS),
    },
)
