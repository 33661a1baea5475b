"""Files through which a running agent and Trinity talk to each other."""

import re
from collections.abc import Iterator

from agentguard.base.errors import Skip, UnreadableError
from agentguard.base.model import INFO, SOFT, Evidence, Finding, Location
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.trinity.manifest import agents, mentions
from agentguard.features.trinity.profile import INSTRUCTIONS
from agentguard.git.snapshot import Snapshot
from agentguard.parse.nodes import Node
from agentguard.parse.text import read_text

_METRICS_FILE = "metrics.json"
_WRITES_METRICS_FILE = r"""(?ix)
    \b (?:write|update|save|record|store|track) \b [^\n.]{0,80}?
    (?: [ `'"(] | ~/ | /home/developer/ ) metrics\.json \b    # at the agent's root, and not in a folder
"""
_PLUGIN = "trinity@abilityai"
_PLUGIN_STATE = ".trinity/plugins-state.json"
_SETTINGS = ".claude/settings.json"


@rule("D-010", "dashboard.metrics.superseded-file", SOFT, each=agents)
def metrics_file_is_gone(agent: Scope) -> Iterator[Finding]:
    """The agent does not report its metrics through metrics.json.

    Trinity no longer reads that file at the agent's root, so its values reach no dashboard. The file is usually
    written at run time, so in an agent that declares metrics, an instruction to write it counts too.

    Remedy: Have the agent call Trinity's `record_metrics` tool for the metrics in template.yaml, and delete the file.
    """
    if agent.has(_METRICS_FILE):
        yield Finding(agent.at(_METRICS_FILE), "Trinity no longer reads this file")
    for name in INSTRUCTIONS if mentions(agent, "metrics:") else ():
        text = read_text(agent.files, agent.path(name))
        if not text or _METRICS_FILE not in text.content or "record_metrics" in text.content:
            continue
        if told := re.search(_WRITES_METRICS_FILE, text.content):
            message = f"the agent is told to write {_METRICS_FILE}, which Trinity no longer reads"
            yield Finding(text.at_offset(told.end()), message)


@rule("I-006", "composability.plugin.present", INFO, each=agents, claude_only=True)
def platform_plugin_is_present(agent: Scope) -> Iterator[Finding | Evidence]:
    """The agent has Trinity's own plugin, trinity@abilityai.

    With it a deployed agent can bring itself up to date, through `/trinity:onboard`. Trinity installs it when the agent
    starts, and records the outcome in .trinity/plugins-state.json, which `check` reads in the agent's container. In
    any other clone the rule can only see whether .claude/settings.json turns the plugin on or off.

    Remedy: Restart the agent with network access, so that Trinity installs the plugin.
    """
    switch, state = _settings(agent)["enabledPlugins"][_PLUGIN], _plugin_state(agent)
    kept = {entry.text for key in ("installed", "skipped") for entry in state[key].items}
    if switch.value is False:
        yield Finding(switch.at, f"the plugin {_PLUGIN} is switched off", "Set it to true, or remove the line.")
    elif kept & {_PLUGIN, f"plugin:{_PLUGIN}"}:
        yield Evidence(f"{_PLUGIN} is installed")
    elif state["platform_defaults_enabled"].value is False:
        raise Skip("the operator has switched Trinity's plugins off")
    elif state.present:
        reason = state["withheld"][f"plugin:{_PLUGIN}"]
        message = f"the plugin {_PLUGIN} is not installed"
        yield Finding(reason.at, f"{message}: {reason.shown}" if reason.text else message, identity=message)
    elif switch.value is True:
        yield Evidence(f"{_PLUGIN} is switched on")
    else:
        raise Skip("Trinity installs its plugin when the agent starts, and has not done so here")


def _settings(agent: Scope) -> Node:
    try:
        return _json(agent.files, agent.path(_SETTINGS))
    except UnreadableError:
        raise Skip(f"{_SETTINGS} does not load") from None


def _plugin_state(agent: Scope) -> Node:
    """Git ignores the file, so a check of a folder also looks for it on disk."""
    from agentguard.features.trinity.local_files import local_files

    path = agent.path(_PLUGIN_STATE)
    return _json(agent.files if agent.files.revision else local_files(agent.files, [path]), path)


def _json(files: Snapshot, path: str) -> Node:
    from agentguard.parse.json_file import read_json

    text = read_text(files, path)
    return read_json(text) if text else Node(Location(path), None, present=False)
