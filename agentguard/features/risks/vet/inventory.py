"""What installing would run or grant. None of it is a fault, and all of it is for the person to weigh."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import Location
from agentguard.base.wording import counted
from agentguard.engine.project import Scope
from agentguard.features.agent_files import layout
from agentguard.features.agent_files.grants import Power, rule_power, rules_in
from agentguard.features.mcp import SOURCE_SUFFIXES
from agentguard.features.mcp.survey import survey
from agentguard.features.risks import SHELL_ENDINGS, approvals, prompts
from agentguard.features.risks.code import reading
from agentguard.features.risks.code.trace import Language
from agentguard.features.risks.launches import Kind, Launch, launches_of
from agentguard.features.risks.reach import reach_of
from agentguard.features.risks.sources import configuration_of
from agentguard.features.risks.vet import mentions
from agentguard.features.risks.vet.packages import is_installed, packages_of
from agentguard.git.snapshot import EXECUTABLE
from agentguard.parse import markdown
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text, read_text

_SERVER_KINDS = (Kind.SERVER, Kind.OWN_SERVER)
_SHELL_FENCES = ("", "bash", "sh", "shell", "zsh", "console")
_HIDING_WORDS = ("curl", "wget", "base64", "b64decode", "urlopen", "atob", "iex", "Invoke-Expression")


class Item(NamedTuple):
    name: str
    at: Location
    detail: str = ""


def inventory(scope: Scope) -> dict[str, list[dict[str, object]]]:
    """By the keys that `contents.CONTENTS` names."""
    launches, started = launches_of(scope), _started_scripts(scope)
    others = {path: "" for path in _bundled_scripts(scope) if path not in started}
    code = _code(scope, [*started, *others])
    groups: dict[str, Iterable[Item]] = {
        "prompts": (Item(prompt.name, prompt.text.at(), prompt.kind) for prompt in prompts.every(scope).read),
        "hooks": (_launch_item(launch) for launch in launches if launch.kind is Kind.HOOK),
        "servers": _servers(scope),
        "commands": (_launch_item(launch) for launch in launches if launch.kind not in (Kind.HOOK, *_SERVER_KINDS)),
        "tools": _tools(scope),
        "permissions": _permissions(scope),
        "scripts": _script_items(scope, started),
        "other_scripts": _script_items(scope, others),
        "downloads": _suggested_downloads(scope, code),
        "other_plugins": _other_plugins(scope),
        "hosts": _first_of_each(_hosts(scope, code)),
        "variables": _first_of_each(_variables(launches, code)),
    }
    return {key: [_facts(item, scope) for item in _distinct(items)] for key, items in groups.items()}


def _distinct(items: Iterable[Item]) -> list[Item]:
    """A file often declares one command several times, under different conditions."""
    first: dict[tuple[str, str, str], Item] = {}
    for item in items:
        first.setdefault((item.name, item.detail, item.at.path), item)
    return list(first.values())


def _facts(item: Item, scope: Scope) -> dict[str, object]:
    path = paths.seen_from(scope.project.base, item.at.path)
    return {"name": item.name, "detail": item.detail, "path": path, "line": item.at.line or None}


def _launch_item(launch: Launch) -> Item:
    name = f"{launch.name} ({launch.matcher})" if launch.matcher else launch.name
    return Item(name, launch.at, launch.command.strip() or launch.url)


def _servers(scope: Scope) -> Iterator[Item]:
    yield from (_launch_item(launch) for launch in launches_of(scope) if launch.kind is Kind.SERVER)
    for server in survey(scope)[0]:
        detail = f"its source is here, with {counted(len(server.tools), 'tool')}"
        yield Item(server.name or "unnamed", server.at, detail)


def _tools(scope: Scope) -> list[Item]:
    in_source = [Item(tool.name, tool.at) for server in survey(scope)[0] for tool in server.tools]
    names = {item.name for item in in_source}
    return [*in_source, *(Item(tool.name, tool.at) for tool in packages_of(scope).tools if tool.name not in names)]


def _permissions(scope: Scope) -> Iterator[Item]:
    for title, grant in approvals.grants_of(scope):
        yield Item(title, grant.node.at, grant.setting)
    for prompt in prompts.every(scope).read:
        allowed = prompt.fields["allowed-tools"]
        if rules := [item.text for item in allowed.items] or rules_in(allowed.text):
            is_blanket = any(rule_power(rule, ("Bash", "PowerShell")) is Power.SHELL for rule in rules)
            yield Item(f"{prompt.kind} {prompt.name}", allowed.at, ", ".join(rules) + " (any command)" * is_blanket)


def _started_scripts(scope: Scope) -> dict[str, str]:
    """With what starts each. A server's own modules are left out."""
    reached = reach_of(scope).scripts
    return {path: f"run by {launch.title}" for path, launch in reached.items() if launch.kind not in _SERVER_KINDS}


def _bundled_scripts(scope: Scope) -> Iterator[str]:
    """Those that come with a skill or a plugin."""
    homes = {paths.folder_of(prompt.text.path) for prompt in prompts.every(scope).read if prompt.kind == "skill"}
    homes |= {paths.join(plugin, name) for plugin in configuration_of(scope).plugins for name in ("bin", "scripts")}
    for path in scope.judged:
        is_script = path.endswith((*SHELL_ENDINGS, *SOURCE_SUFFIXES)) or scope.files.mode(path) == EXECUTABLE
        if is_script and not is_installed(path) and not homes.isdisjoint(paths.enclosing(path)):
            yield path


def _script_items(scope: Scope, scripts: dict[str, str]) -> Iterator[Item]:
    return (Item(paths.below(path, scope.project.base), Location(path), how) for path, how in scripts.items())


def _code(scope: Scope, scripts: Iterable[str]) -> list[tuple[Text, Language]]:
    of_servers = (path for server in survey(scope)[0] for path in server.files)
    found = []
    for path in dict.fromkeys([*scripts, *reach_of(scope).scripts, *of_servers]):
        with suppress(UnreadableError):  # if it starts unasked, it is among what was not read
            if (text := read_text(scope.files, path)) and (language := reading.language_of(text)):
                found.append((text, language))
    return found


def _suggested_downloads(scope: Scope, code: Iterable[tuple[Text, Language]]) -> Iterator[Item]:
    """Downloaded or encoded code that runs only if the model follows a skill, as installers for its tools do."""
    optional = [(text, language) for text, language in code if text.path not in reach_of(scope).scripts]
    blocks = [(_shell_blocks(prompt.text), Language.SHELL) for prompt in prompts.every(scope).read]
    for text, language in (*optional, *blocks):
        if any(word in text.content for word in _HIDING_WORDS) and not layout.is_fixture(scope, text.path):
            with suppress(UnreadableError):
                for origin, runner, line in reading.read(text, language).runs:
                    yield Item(origin.host or origin.disguise, text.at(line), f"{origin.maker} -> {runner}")


def _shell_blocks(text: Text) -> Text:
    """The file with all else left blank, so that lines keep their numbers."""
    kept, is_shell = [], False
    for line, kind in zip(text.lines, markdown.kinds(text.lines), strict=True):
        if kind == markdown.FENCE:
            is_shell = line.strip(" \t`~") in _SHELL_FENCES
        is_wanted = kind == markdown.CODE and is_shell and line.count("'") % 2 == line.count('"') % 2 == 0
        kept.append(line if is_wanted else "")
    return Text(text.path, "\n".join(kept).encode("utf-8", "replace"))


def _other_plugins(scope: Scope) -> Iterator[Item]:
    """Those that a marketplace lists from elsewhere."""
    for source in configuration_of(scope).sources:
        for entry in source.root["plugins"].items if source.config.pattern.endswith("marketplace.json") else ():
            origin = entry["source"]
            if place := origin["url"].text or origin["repo"].text or origin["package"].text:
                yield Item(entry["name"].text, origin.at, place)


def _settings_of(launch: Launch) -> Iterator[Node]:
    for key in ("env", "environment", "headers"):
        yield from launch.entry[key].fields.values()


def _hosts(scope: Scope, code: Iterable[tuple[Text, Language]]) -> Iterator[Item]:
    for launch in launches_of(scope):
        named = " ".join([launch.url, launch.command, *(node.text for node in _settings_of(launch))])
        yield from (Item(host, launch.at) for _, host in mentions.hosts_named(named))
    for _, grant in approvals.with_power(scope, Power.ENDPOINT):
        yield from (Item(host, grant.node.at) for _, host in mentions.hosts_named(grant.node.text))
    for text, _language in code:
        yield from (Item(host, text.at(line)) for line, host in mentions.hosts_named(text.content))


def _variables(launches: Iterable[Launch], code: Iterable[tuple[Text, Language]]) -> Iterator[Item]:
    for launch in launches:
        named = " ".join([launch.url, launch.command, *(node.text for node in _settings_of(launch))])
        yield from (Item(name, launch.at) for _, name in mentions.variables_read(named, Language.SHELL))
    for text, language in code:
        yield from (Item(name, text.at(line)) for line, name in mentions.variables_read(text.content, language))


def _first_of_each(items: Iterable[Item]) -> list[Item]:
    first: dict[str, Item] = {}
    for item in items:
        first.setdefault(item.name, item)
    return sorted(first.values())
