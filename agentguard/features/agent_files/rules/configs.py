"""Config files that a host cannot read, and values and keys in them that it does not take."""

import re
from collections.abc import Iterator

from agentguard.base.errors import UnreadableError
from agentguard.base.model import HARD, SOFT, Finding, Location
from agentguard.engine.declare import rule, scopes
from agentguard.engine.project import Scope
from agentguard.features.agent_files import layout
from agentguard.features.agent_files.configs import ConfigFile, config_files, parse
from agentguard.features.agent_files.findings import config_findings
from agentguard.features.agent_files.shapes import STOPS, Topic
from agentguard.parse.conflicts import CONFLICT, has_markers
from agentguard.parse.nodes import Node, shown
from agentguard.parse.text import Text


def permission_files(scope: Scope) -> list[ConfigFile]:
    return [file for file in config_files(scope) if not file.config.is_plugin]


def plugin_files(scope: Scope) -> list[ConfigFile]:
    return [file for file in config_files(scope) if file.config.is_plugin]


@rule("LD-001", "loading.config.json", HARD, each=config_files)
def syntax_is_valid(file: ConfigFile) -> Iterator[Finding]:
    """Each host's config files are valid in its own dialect of JSON or TOML.

    One trailing comma can stop a host, or lose the whole file with its permission rules, hooks or servers. Comments
    pass where the host takes them. It blocks where the real host was seen to stop or to drop its settings. A plugin's
    files, an empty file of hooks and a copy in a folder of examples or templates only get a warning.

    Remedy: Correct the syntax at this line.
    """
    error, content, loss = file.parsed, file.text.content, file.config.loss
    if not isinstance(error, UnreadableError) or not loss or _is_valid_once_filled_in(file):
        return
    is_empty = not content.strip()
    is_harmless = file.is_sample or (is_empty and file.config.has_hooks and loss != STOPS)
    yield Finding(
        error.at,
        f"{file.host.title} {loss.words}: {error.cause}",
        "Write `{}` in it, or delete it." if is_empty else _syntax_remedy(file, error),
        identity=f"the file does not load: {error.cause}",
        fault=CONFLICT if has_markers(content) else "does not load",
        severity=HARD if loss.blocks and not is_harmless else SOFT,
    )


def _syntax_remedy(file: ConfigFile, error: UnreadableError) -> str:
    dialect = file.config.dialect
    if "byte order mark" in error.cause or "UTF-" in error.cause:
        return "Save the file as UTF-8, without a byte order mark."
    if dialect.language == "TOML" or dialect.trailing_commas:
        return f"Correct the {dialect.language} at this line."
    refused = "no trailing commas" if dialect.comments else "no comments and no trailing commas"
    return f"Correct the JSON at this line. {file.host.title} allows {refused} in it."


def _is_valid_once_filled_in(file: ConfigFile) -> bool:
    """Trinity parses a template before it fills in variables. Others do it the other way round."""
    dialect = file.config.dialect
    if not dialect.placeholders or (file.scope.is_agent and file.config.pattern == layout.MCP_TEMPLATE):
        return False
    filled, count = re.subn(dialect.placeholders, "0", file.text.content, flags=re.VERBOSE)
    try:
        return bool(count and parse(Text(file.path, filled.encode()), dialect))
    except UnreadableError:
        return False


@rule("LD-015", "loading.config.values", HARD, each=config_files)
def values_have_their_types(file: ConfigFile) -> Iterator[Finding]:
    """No value in a config makes its host stop, or drop the file.

    One quoted number makes Claude Code drop its whole settings file, deny rules and guards included, and keeps Codex
    or OpenCode from starting. A value of the wrong type blocks where that was seen on the real host. An unknown name
    only warns, since it may be newer than agentguard.

    Remedy: Give the value the type that the host expects. `agentguard fix` adds or removes quotes.
    """
    yield from config_findings(file, Topic.FILE)


@rule("LD-016", "loading.config.keys", SOFT, each=config_files)
def keys_are_read(file: ConfigFile) -> Iterator[Finding]:
    """A config has no key that its host passes over for its spelling or its place.

    Hosts ignore unknown keys without a word, so another host's spelling, such as `env` for `environment`, loses the
    value. Of two equal keys in JSON, the first is lost. Other unknown keys are left alone.

    Remedy: Use the host's own key. `agentguard fix` renames it if the value fits there.
    """
    yield from config_findings(file, Topic.KEY)
    for key, node in _repeated(file.root):
        message = f"{file.host.title} loses a value: the key {shown(key)} is written twice"
        yield Finding(node.at, message, "Merge the two values.", identity=f"{key} twice")


def _repeated(parent: Node) -> Iterator[tuple[str, Node]]:
    for key, node in parent.fields.items():
        is_comment = not key[:1].isalnum() or key == "comment"
        if node.replaced and not node.replaced.is_blank and _plain(node.replaced) != _plain(node) and not is_comment:
            yield key, node
    for child in (*parent.fields.values(), *parent.items):
        yield from _repeated(child)


def _plain(node: Node) -> object:
    if node.is_mapping:
        return {key: _plain(child) for key, child in node.fields.items()}
    return [_plain(item) for item in node.items] if node.is_list else node.value


@rule("LD-018", "loading.permissions.rules", SOFT, each=permission_files)
def permission_rules_apply(file: ConfigFile) -> Iterator[Finding]:
    """Each permission rule is one that its host consults.

    A rule that is malformed, or that names another host's tool, protects nothing. Claude Code consults only
    `Edit(path)` and `Read(path)` for files, so `Write(path)` alone lets the file be written.

    Remedy: Write the rule in the host's own form. `agentguard fix` corrects the tool in a deny or ask rule.
    """
    yield from config_findings(file, Topic.PERMISSION)


@rule("LD-026", "loading.plugins.manifest", SOFT, each=plugin_files)
def plugins_load(file: ConfigFile) -> Iterator[Finding]:
    """A plugin or marketplace has the fields that it needs, in the form that its host takes.

    A path without `./`, a folder under `agents` or a guard hook that cannot load stops the whole plugin. A marketplace
    without an owner cannot be added. A malformed detail, such as an author given as text, is only INFO.

    Remedy: Correct the field. `agentguard fix` adds a missing `./`.
    """
    yield from config_findings(file, Topic.PLUGIN)


@rule("LD-012", "loading.settings.personal", SOFT, each=scopes)
def personal_settings_stay_out(scope: Scope) -> Iterator[Finding]:
    """.claude/settings.local.json is not committed.

    It overrides the shared settings in every clone, and records each command that one person approved, now and then
    with a credential in it.

    Remedy: Run `git rm --cached` on it, add it to .gitignore, and move what is meant for everyone to settings.json.
    """
    for path in scope.judged:
        if layout.is_at(path, layout.PERSONAL_SETTINGS) and not layout.is_sample(scope, path):
            yield Finding(Location(path), "one person's settings would override the shared ones in every clone")
