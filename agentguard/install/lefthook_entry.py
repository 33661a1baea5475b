"""Add agentguard to lefthook's config, and take it out again.

It is added as a script, not as a command. lefthook skips a command when it finds no files to push, as for a branch that
is not checked out, or a secret that a later commit deleted.
"""

import json
from collections.abc import Iterator, Sequence

from agentguard.install import HOOKS, PUSH, configs, launcher, lefthook, scripts
from agentguard.install.configs import MARK
from agentguard.install.site import Site
from agentguard.parse import json_edit
from agentguard.parse.nodes import Node
from agentguard.parse.text import Text
from agentguard.parse.yaml_edit import YamlDraft

_SCRIPT = "agentguard"


def add(site: Site, path: str, hooks: Sequence[str]) -> Iterator[str]:
    """Gives the files that changed."""

    def edit(text: str, config: Node) -> str:
        for hook in (hook for hook in hooks if not config[hook]["scripts"][_SCRIPT].present):
            text = _with_script(path, text, hook)
        return text

    if configs.rewrite(site, path, edit):
        yield path
    for hook in hooks:
        if scripts.add(site, script := _script_path(site, path, hook), hook):
            yield script


def remove(site: Site, path: str) -> Iterator[str]:
    """Gives the files that changed. An entry whose script `add` did not write is the team's own."""
    if _SCRIPT not in site.content(path):
        return
    places = {hook: _script_path(site, path, hook) for hook in HOOKS}
    ours = [hook for hook, script in places.items() if launcher.BEGIN in site.content(script) or not site.text(script)]

    def edit(text: str, config: Node) -> str:
        if path.endswith(".toml"):
            return launcher.unmarked(text)
        for hook in (hook for hook in ours if config[hook]["scripts"][_SCRIPT].present):
            text = _without_script(path, text, [hook, "scripts", _SCRIPT])
        return text

    if configs.rewrite(site, path, edit):
        yield path
    yield from (places[hook] for hook in ours if scripts.remove(site, places[hook]))


def _script_path(site: Site, path: str, hook: str) -> str:
    return f"{lefthook.script_folder(configs.read(site, path), hook)}/{_SCRIPT}"


def _with_script(path: str, text: str, hook: str) -> str:
    options: dict[str, object] = {"runner": "sh", "use_stdin": True} if hook == PUSH else {"runner": "sh"}
    keys = [hook, "scripts", _SCRIPT]
    if path.endswith(".toml"):
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in options.items())
        return configs.with_toml(text, tables=f"[{'.'.join(keys)}]\n{lines}")
    config = _parsed(path, text)
    present = config[hook].present + config[hook]["scripts"].present  # how many of the keys are there
    if _is_json(path):
        for key in reversed(keys[present + 1 :]):
            options = {key: options}
        return json_edit.appended(text, keys[:present], options, keys[present])
    headings = [f"{'  ' * depth}{key}:" for depth, key in enumerate(keys[present:])]
    fields = [f"{'  ' * len(headings)}{key}: {str(value).lower()}" for key, value in options.items()]
    draft = YamlDraft(path, text)
    draft.append(keys[:present], [headings[0] + MARK, *headings[1:], *fields])
    return draft.text


def _without_script(path: str, text: str, keys: list[str]) -> str:
    """A heading goes too, if it was added with the entry and holds nothing else by now."""
    config = _parsed(path, text)
    nodes = [config[keys[0]], config[keys[0]][keys[1]], config[keys[0]][keys[1]][keys[2]]]
    widest = len(nodes) - 1
    while widest and len(nodes[widest - 1].fields) == 1:
        widest -= 1
    if _is_json(path):
        return json_edit.removed(text, keys[: widest + 1])
    draft = YamlDraft(path, text)
    added = next((depth for depth, node in enumerate(nodes) if MARK in draft.line(node)), len(nodes) - 1)
    if added < widest:
        draft.set_line(nodes[added], draft.line(nodes[added]).replace(MARK, ""))
    draft.remove(nodes[max(added, widest)])
    return draft.text


def _parsed(path: str, text: str) -> Node:
    return configs.parse(Text(path, text.encode(errors="surrogateescape")))


def _is_json(path: str) -> bool:
    return path.endswith((".json", ".jsonc"))
