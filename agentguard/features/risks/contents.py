"""How reports show the list with which `vet` starts."""

from agentguard.report.contents import Contents, Group

CONTENTS = Contents(
    "What installing it would run or grant",
    code="RK-000",
    groups=(
        Group("prompts", "Skills, commands and subagents", is_brief=True, most=60),
        Group("hooks", "Hooks"),
        Group("servers", "MCP servers"),
        Group("commands", "Other commands that start unasked"),
        Group("tools", "Tools", is_brief=True, most=100),
        Group("permissions", "Allowed without asking"),
        Group("scripts", "Scripts that start unasked", is_brief=True),
        Group("other_scripts", "Scripts for the model to run", is_brief=True, most=20),
        Group("downloads", "Downloaded or encoded code that a skill may have the model run"),
        Group("other_plugins", "Plugins from elsewhere, which were not vetted", is_brief=True, most=20),
        Group("hosts", "Hosts that its commands and code name", is_brief=True),
        Group("variables", "Environment variables that it reads", is_brief=True),
    ),
)
