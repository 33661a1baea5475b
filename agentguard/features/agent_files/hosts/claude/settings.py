"""The values of .claude/settings.json that cost the whole file when they are wrong. Others are ignored one by one."""

from collections.abc import Iterator

from agentguard.features.agent_files.hosts._common import SKIPS_HOOK
from agentguard.features.agent_files.hosts.claude.hooks import EVENTS, misplaced_hooks
from agentguard.features.agent_files.hosts.claude.permissions import RULES
from agentguard.features.agent_files.shapes import (
    ANYTHING,
    FLAG,
    IGNORES_KEY,
    MAPPING,
    NUMBER,
    TEXT,
    TEXTS,
    AnyOf,
    Choice,
    Fault,
    Field,
    ListOf,
    Loss,
    Number,
    Part,
    Record,
    Topic,
    each,
    optional,
    refused,
)

COMMANDS = (
    *("apiKeyHelper", "customHeadersHelper", "proxyAuthHelper", "otelHeadersHelper"),
    *("awsCredentialExport", "awsAuthRefresh", "gcpAuthRefresh"),
    *("statusLine.command", "subagentStatusLine.command", "fileSuggestion.command"),
)

_TEXT_KEYS = """
    $schema apiKeyHelper customHeadersHelper proxyAuthHelper awsCredentialExport awsAuthRefresh gcpAuthRefresh
    otelHeadersHelper processWrapper attributionProject model advisorModel agent prUrlTemplate outputStyle language
    minimumVersion plansDirectory timeFormat timeZone autoMemoryDirectory
"""
_FLAG_KEYS = """
    respectGitignore includeCoAuthoredBy includeGitInstructions disableAllHooks disableReplyCheck bashEditDiffEnabled
    workflowKeywordTriggerEnabled respondToBashCommands spinnerTipsEnabled syntaxHighlightingDisabled verbose fastMode
    terminalTitleFromRename alwaysThinkingEnabled promptSuggestionEnabled emojiCompletionEnabled prefersReducedMotion
    showClearContextOnPlanAccept autoMemoryEnabled autoDreamEnabled showThinkingSummaries autoCompactEnabled
    autoScrollEnabled showTurnDuration showMessageTimestamps terminalProgressBarEnabled todoFeatureEnabled voiceEnabled
"""
_OPTIONAL_FLAG_KEYS = """
    enableAllProjectMcpServers syncClaudeAiSkills syncClaudeAiPlugins enforceAvailableModels disableClaudeAiConnectors
    disableBundledSkills disableAgentView disableRemoteControl disableWorkflows disableArtifact enableArtifact
    enableWorkflows disableSkillShellExecution allowManagedHooksOnly allowManagedPermissionRulesOnly
    allowManagedMcpServersOnly skipWebFetchPreflight fastModePerSessionOptIn channelsEnabled fileCheckpointingEnabled
    skipDangerousModePermissionPrompt remoteControlAtStartup skipAutoPermissionPrompt useAutoModeDuringPlan
"""
_LIST_KEYS = """
    fallbackModel availableModels allowedHttpHookUrls httpHookAllowedEnvVars companyAnnouncements claudeMdExcludes
"""
_NEVER_APPLIES = Loss("never applies these permission rules", Topic.PERMISSION)

_PERMISSIONS = Record(
    {
        **each("allow ask deny", RULES),
        **each("blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories", FLAG),
        **each("disableBypassPermissionsMode disableAutoMode", Choice("disable")),
        "defaultMode": Choice("default manual acceptEdits plan auto dontAsk bypassPermissions"),
        "additionalDirectories": TEXTS,
    },
    meant={
        "allowedTools": "allow",
        "disallowedTools": "deny",
        "deniedTools": "deny",
        "denied": "deny",
        "block": "deny",
    },
    respells=True,
    ignored=_NEVER_APPLIES,
)
_NETWORK = {
    **each("allowedDomains deniedDomains allowUnixSockets", TEXTS),
    **each("allowAllUnixSockets allowLocalBinding", FLAG),
    **each("httpProxyPort socksProxyPort", NUMBER),
}
_SANDBOX = {
    **each("enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands", FLAG),
    **each("enableWeakerNestedSandbox enableWeakerNetworkIsolation", FLAG),
    "excludedCommands": TEXTS,
    "ignoreViolations": Record(others=TEXTS),
    "network": Record(_NETWORK),
    "filesystem": Record(each("allowWrite denyWrite allowRead denyRead", TEXTS)),
}
_COMMAND = {"type": Choice("command"), "command": TEXT}


def _hooks_of_another_type(hooks: Field) -> Iterator[Fault]:
    """A list of handlers may hold a guard, and so costs the file."""
    if not hooks.node.is_mapping and hooks.node.value:
        holds_handlers = any(item["command"].present or item["hooks"].items for item in hooks.node.items)
        yield from MAPPING.faults(hooks if holds_handlers else hooks.losing(SKIPS_HOOK))


def _rules_outside_permissions(top: Field) -> Iterator[Fault]:
    for key in ("allow", "ask", "deny", "allowedTools", "disallowedTools"):
        if top.node[key].items:
            remedy = "Put the rules in permissions.allow, permissions.ask or permissions.deny."
            yield Fault(top.child(key).losing(_NEVER_APPLIES), "is not under `permissions`", remedy)


_SETTINGS = {
    **each(_TEXT_KEYS, TEXT),
    **each(_FLAG_KEYS, FLAG),
    **each(_OPTIONAL_FLAG_KEYS, optional(FLAG)),
    **each(_LIST_KEYS, TEXTS),
    **each("enabledMcpjsonServers disabledMcpjsonServers forceLoginOrgUUID", AnyOf(TEXTS, TEXT)),
    **each("cleanupPeriodDays skillListingMaxDescChars", Number(whole=True, above=0)),
    **each("skillListingBudgetFraction feedbackSurveyRate", NUMBER),
    **each("env pluginConfigs", MAPPING),
    "permissions": _PERMISSIONS,
    "hooks": Part(AnyOf(EVENTS, ANYTHING), _hooks_of_another_type),
    "sandbox": Record(_SANDBOX),
    "enabledPlugins": Record(others=AnyOf(FLAG, ListOf(ANYTHING), MAPPING)),
    "statusLine": Record({**_COMMAND, "padding": NUMBER}, required="type command"),
    "fileSuggestion": Record(_COMMAND, required="type command"),
    "attribution": AnyOf(Record({**each("commit pr", TEXT), "sessionUrl": FLAG}), FLAG),
    "worktree": Record({**each("symlinkDirectories sparsePaths", TEXTS), "baseRef": Choice("fresh head")}),
    "spinnerVerbs": Record({"mode": Choice("append replace"), "verbs": TEXTS}, required="mode verbs"),
    "autoMode": Record(each("allow soft_deny hard_deny environment", TEXTS)),
    "modelOverrides": Record(others=TEXT),
    "skillOverrides": Record(others=TEXT),
    "defaultShell": Choice("bash powershell"),
    "autoUpdatesChannel": Choice("latest stable rc"),
    "tui": Choice("default fullscreen"),
    "extraKnownMarketplaces": Part(MAPPING, loss=IGNORES_KEY),
    "defaultMode": refused("is not under `permissions`", "Move it there.", IGNORES_KEY),
}
SETTINGS = Part(
    Record(_SETTINGS, meant={"permission": "permissions", "environment": "env"}, respells=True),
    misplaced_hooks,
    _rules_outside_permissions,
)
