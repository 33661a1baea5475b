"""The catalog. Each module here is a family of rules, found by its presence. Names that start with _ are helpers."""

import os
from collections.abc import Mapping
from importlib import import_module

from agentguard.footprint import Footprint, Reads
from agentguard.rules.declare import DECLARED, Check

PREFIXES = {
    "F": "File structure",
    "S": "Security",
    "SEC": "Credential files and possible secrets",
    "T": "The manifest",
    "C": "Instructions",
    "K": "Credentials",
    "G": "Git settings",
    "P": "Skills",
    "A": "Autonomy",
    "D": "Dashboard and metrics",
    "X": "Consistency",
    "I": "Composability",
    "DP": "Runtime data",
    "LD": "Files that will not load",
    "ST": "Project state",
    "SP": "Skill contracts",
    "MCP": "MCP server criteria",
    "AF": "MCP server auto-fails",
    "SV": "Declared services",
}

_SKILLS = "SKILL.md commands/*.md plugin.json"
_SHARED = ".env.example .mcp.json.template .claude/settings.json"
_SOURCES = ".py .ts .tsx .mts .cts .js .mjs .cjs .jsx"

# A family that is not listed runs in every commit. All run when template.yaml or a .gitignore changes.
READS: Mapping[str, Reads] = {
    **dict.fromkeys(("manifest", "manifest_shapes", "manifest_git", "schedules", "data_paths"), Reads()),
    **dict.fromkeys(("mcp_primitives", "mcp_protocol", "mcp_security", "mcp_score"), Reads(_SOURCES)),
    "ignore_advice": Reads(looks_up=".claude/settings.json"),
    "credentials": Reads(".mcp.json.template .env.example"),
    "mcp_template": Reads(".mcp.json.template"),
    "dashboard": Reads("dashboard.yaml"),
    "claude_md": Reads("CLAUDE.md"),
    "contracts": Reads("SKILL.md SPEC.md"),
    "services": Reads(anything_beside="agentarmy.services.json .agent/services.json"),
    "instruction_text": Reads(
        ".md .mcp.json .mcp.json.template .claude/settings.json .claude/hooks/* plugin.json dashboard.yaml "
        ".env.example .trinity/*",
        looks_up="*",
    ),
    "skills": Reads("SKILL.md commands/*.md agents/*.md"),
    "skill_places": Reads("skills/*"),
    "skill_references": Reads(_SKILLS),
    "approval_gates": Reads(_SKILLS),
    "hidden_sources": Reads(looks_up=f"{_SKILLS} agents/*.md CLAUDE.md AGENTS.md GEMINI.md {_SHARED}"),
    "claude_config": Reads(".mcp.json .mcp.json.template .claude/settings*.json .claude-plugin/* hooks.json"),
    "claude_hooks": Reads(".claude/settings.json plugin.json hooks.json", looks_up="*"),
    "layout": Reads(".trinity/*"),
}


def catalog(footprint: Footprint | None = None, ai: bool = True) -> list[Check]:
    """Every rule, or those of the families that a change can affect."""
    names = (name.removesuffix(".py") for name in os.listdir(os.path.dirname(__file__)) if name.endswith(".py"))
    left_out = ("declare",) if ai else ("declare", "ai")
    families = [name for name in names if name not in left_out and name[0] != "_" and _is_affected(name, footprint)]
    modules = {import_module(f"{__name__}.{family}").__name__ for family in families}
    return sorted((check for check in DECLARED.values() if check.judge.__module__ in modules), key=_order)


def _is_affected(family: str, footprint: Footprint | None) -> bool:
    return footprint is None or family not in READS or footprint.affects(READS[family])


def _order(check: Check) -> tuple[int, str]:
    return list(PREFIXES).index(check.rule.code.partition("-")[0]), check.rule.code
