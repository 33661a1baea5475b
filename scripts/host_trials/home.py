"""A home folder for a coding agent: no account, telemetry and updates off, and its API on loopback."""

import json
import os

CODEX_CONFIG = """
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = {{ name = "mock", base_url = "{url}/v1", wire_api = "responses" }}
projects."{project}".trust_level = "trusted"
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def isolated(home, project, url):
    """Set the home folder up, and give the environment that goes with it."""
    for folder in (".codex", ".gemini"):
        (home / folder).mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=url, project=project))
    (home / ".gemini/settings.json").write_text(json.dumps(GEMINI_SETTINGS))
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    switches = "DO_NOT_TRACK DISABLE_TELEMETRY DISABLE_AUTOUPDATER CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"
    return {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        **dict.fromkeys(switches.split(), "1"),
        **dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY", "COPILOT_MODEL"), "mock"),
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), url),
        **dict.fromkeys(("COPILOT_OFFLINE", "COPILOT_ALLOW_ALL", "GEMINI_CLI_TRUST_WORKSPACE"), "true"),
        **dict.fromkeys(("COPILOT_AUTO_UPDATE", "GEMINI_TELEMETRY_ENABLED"), "false"),
        **dict.fromkeys(
            (f"OPENCODE_DISABLE_{part}" for part in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")), "1"
        ),
        "npm_config_registry": url,  # OpenCode would install packages for a project's plugins
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
    }
