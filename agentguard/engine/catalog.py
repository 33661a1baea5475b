"""The catalog. Each module in a feature's rules/ folder is a family of rules, found by its presence."""

import os
from collections.abc import Iterator, Mapping
from importlib import import_module

from agentguard.engine.declare import DECLARED, Check
from agentguard.engine.footprint import Footprint, Reads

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
    **dict.fromkeys(("primitives", "protocol", "security", "score"), Reads(_SOURCES)),
    "ignore_advice": Reads(looks_up=".claude/settings.json"),
    "credentials": Reads(".mcp.json.template .env.example"),
    "mcp_template": Reads(".mcp.json.template"),
    "dashboard": Reads("dashboard.yaml"),
    "claude_md": Reads("CLAUDE.md"),
    "lint": Reads("SKILL.md SPEC.md"),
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
    modules = {
        import_module(f"agentguard.features.{feature}.rules.{family}").__name__
        for feature, family in _families()
        if (ai or feature != "deep") and _is_affected(family, footprint)
    }
    return sorted((check for check in DECLARED.values() if check.judge.__module__ in modules), key=_order)


def _families() -> Iterator[tuple[str, str]]:
    features = os.path.join(os.path.dirname(os.path.dirname(__file__)), "features")
    for feature in os.listdir(features):
        rules = os.path.join(features, feature, "rules")
        for name in os.listdir(rules) if os.path.isdir(rules) else ():
            if name.endswith(".py") and not name.startswith("_"):
                yield feature, name.removesuffix(".py")


def _is_affected(family: str, footprint: Footprint | None) -> bool:
    return footprint is None or family not in READS or footprint.affects(READS[family])


def _order(check: Check) -> tuple[int, str]:
    return list(PREFIXES).index(check.rule.code.partition("-")[0]), check.rule.code
