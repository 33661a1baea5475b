"""The catalog. Each module here is a family of rules, found by its presence. Names that start with _ are helpers."""

import os
from collections.abc import Collection, Mapping
from importlib import import_module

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

# How the paths end whose change can make a family report something in a commit. One `*` may stand for any text.
# A family that is not listed runs in every commit.
READS: Mapping[str, str] = {
    "ignore_advice": ".gitignore",
    "manifest": "template.yaml",
    "manifest_shapes": "template.yaml",
    "manifest_git": "template.yaml",
    "schedules": "template.yaml",
    "data_paths": "template.yaml",
    "credentials": "template.yaml .mcp.json.template .env.example",
    "mcp_template": "template.yaml .mcp.json.template",
    "dashboard": "dashboard.yaml template.yaml",
    "claude_md": "CLAUDE.md AGENTS.md template.yaml",
    "contracts": "SKILL.md SPEC.md",
    "services": "agentarmy.services.json .agent/services.json",
    "instruction_text": """
        .md .mcp.json .mcp.json.template .claude/settings.json .claude/hooks/* plugin.json template.yaml
        dashboard.yaml .env.example .trinity/*
    """,
    "skills": "SKILL.md commands/*.md agents/*.md",
    "skill_places": "skills/*.md",
    "claude_config": ".mcp.json .mcp.json.template .claude/settings*.json .claude-plugin/* hooks.json template.yaml",
    "claude_hooks": ".claude/settings.json plugin.json hooks/* .sh .claude/*.py .claude/*.js",
    "hidden_sources": ".gitignore",
    "approval_gates": "template.yaml SKILL.md commands/*.md",
    "layout": "template.yaml .trinity/*",
    **dict.fromkeys(
        ("mcp_primitives", "mcp_protocol", "mcp_security", "mcp_score"),
        ".py .ts .tsx .mts .cts .js .mjs .cjs .jsx",
    ),
}


def catalog(changed: Collection[str] | None = None, ai: bool = True) -> list[Check]:
    """Every rule, or those of the families that a change to these paths can affect."""
    names = (name.removesuffix(".py") for name in os.listdir(os.path.dirname(__file__)) if name.endswith(".py"))
    left_out = ("declare",) if ai else ("declare", "ai")
    families = [name for name in names if name not in left_out and name[0] != "_" and _is_affected(name, changed)]
    modules = {import_module(f"{__name__}.{family}").__name__ for family in families}
    return sorted((check for check in DECLARED.values() if check.judge.__module__ in modules), key=_order)


def _is_affected(family: str, changed: Collection[str] | None) -> bool:
    if changed is None or family not in READS:
        return True
    patterns = (pattern.rpartition("*") for pattern in READS[family].split())
    return any(path.endswith(end) and part in path for part, _, end in patterns for path in changed)


def _order(check: Check) -> tuple[int, str]:
    return list(PREFIXES).index(check.rule.code.partition("-")[0]), check.rule.code
