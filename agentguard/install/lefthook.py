"""lefthook: its config, and which of its jobs reach agentguard."""

import glob
import os
import re
import shlex
from collections.abc import Iterator

from agentguard.base.errors import UnreadableError
from agentguard.install import PUSH, configs
from agentguard.install.site import RUN_INSTALL, Follow, Route, Site, on_path
from agentguard.parse.nodes import Node

NAME = "lefthook"
_SUFFIXES = (".yml", ".yaml", ".json", ".jsonc", ".toml")
_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
CONFIGS = tuple(stem + suffix for suffix in _SUFFIXES for stem in _STEMS)  # in the order in which it looks for them
_LOCAL_CONFIGS = tuple(f"{stem}-local{suffix}" for suffix in _SUFFIXES for stem in _STEMS)
# Its hook also asks these package managers for it.
_MANIFESTS = ("go.mod", "Gemfile", "Package.swift", "Mintfile", "pyproject.toml", "composer.json", "devbox.json")
_TOOL_LISTS = ("mise.toml", ".mise.toml", ".tool-versions", ".pnp.cjs")
_FILE_FILTERS = ("glob", "files", "file_types", "root", "exclude")


def is_its_hook(script: str) -> bool:
    return "call_lefthook" in script


def program(site: Site) -> str:
    """How a person starts lefthook here, or nothing."""
    if on_path(NAME):
        return NAME
    return "npx lefthook" if site.first_of("node_modules/lefthook/bin/index.js", "node_modules/.bin/lefthook") else ""


def is_startable(site: Site, script: str) -> bool:
    """Its hook passes every commit when it cannot find lefthook."""
    named = [site.env.get("LEFTHOOK_BIN", ""), *re.findall(r"(?m)^ *elif (\S*/.*) -h >", script)]
    return (
        bool(program(site))
        or any(map(on_path, filter(None, named)))
        or any(
            glob.glob(pattern, root_dir=site.top)
            for pattern in ("node_modules/lefthook-*", "node_modules/@*/lefthook*")
        )
        or any(NAME in site.content(path) for path in (*_MANIFESTS, *_TOOL_LISTS))
    )


def script_folder(config: Node, hook: str) -> str:
    return f"{os.path.normpath(config['source_dir'].text or '.lefthook').replace(os.sep, '/')}/{hook}"


def routes(site: Site, hook: str, follow: Follow) -> Iterator[Route]:
    try:
        config = _merged_config(site)
    except UnreadableError as error:
        yield Route(NAME, f"{error.at} does not load: {error.cause}", "Correct the file.")
        return
    section = config[hook]
    excluded = {*site.listed_in("LEFTHOOK_EXCLUDE"), *(tag.text for tag in section["exclude_tags"].items)} - {""}
    found = []
    for name, job, script, groups in _jobs(section, [section]):
        text = f"sh {shlex.quote(f'{script_folder(config, hook)}/{script}')}" if script else job["run"].text
        fault, remedy = _why_skipped(name, [*groups, job], excluded, is_command=not script)
        if hook == PUSH and not script and not fault:
            fault, remedy = f"lefthook skips the command at {job.at} when it finds no files to push", RUN_INSTALL
        if site.env.get("LEFTHOOK") in ("0", "false"):
            fault, remedy = f"LEFTHOOK={site.env['LEFTHOOK']} is set in this shell", "Unset LEFTHOOK."
        found += [route.unless(fault, remedy) for route in follow(text, NAME)]
    yield from found or [Route(NAME, f"lefthook's config does not name agentguard for {hook}", RUN_INSTALL)]


def _jobs(group: Node, groups: list[Node]) -> Iterator[tuple[str, Node, str, list[Node]]]:
    """Each job's name, settings and script, if it is one, and the groups around it."""
    yield from ((name, job, "", groups) for name, job in group["commands"].fields.items())
    yield from ((name, job, name, groups) for name, job in group["scripts"].fields.items())
    for job in group["jobs"].items:
        yield job["name"].text, job, job["script"].text, groups
        yield from _jobs(job["group"], [*groups, job])


def _why_skipped(name: str, levels: list[Node], excluded: set[str], is_command: bool) -> tuple[str, str]:
    """The fault and its remedy. `skip` for a merge or a rebase leaves ordinary commits checked, and is none."""
    for level in levels:
        skip, tags = level["skip"], level["tags"]
        is_skipped_on_a_branch = any(condition["ref"].present for condition in skip.items)
        if skip.value is True or is_skipped_on_a_branch:
            return f"`skip` at {skip.at} keeps lefthook from running it", "Remove that setting."
        if level["only"].present and level["only"].value is not True:
            return f"`only` at {level['only'].at} keeps lefthook from running it", "Remove that setting."
        if named := excluded & {name, *tags.text.split(), *(tag.text for tag in tags.items)}:
            return f"LEFTHOOK_EXCLUDE or `exclude_tags` names {min(named)}", "Take that name out."
        if is_command and any(level[key].present for key in _FILE_FILTERS):
            return f"lefthook runs {levels[-1].at} only when certain files change", RUN_INSTALL
    return "", ""


def _merged_config(site: Site) -> Node:
    """The main config under the files that it extends, and the personal one over both. Remote ones are not read."""
    config = configs.read(site, site.env.get("LEFTHOOK_CONFIG") or site.first_of(*CONFIGS))
    extended = (path for pattern in config["extends"].items for path in glob.glob(pattern.text, root_dir=site.top))
    for path in [*extended, site.first_of(*_LOCAL_CONFIGS)]:
        config = _merged(config, configs.read(site, path))
    return config


def _merged(under: Node, over: Node) -> Node:
    if over.value is None:
        return under
    if under.is_mapping and over.is_mapping:
        keys = dict.fromkeys([*under.fields, *over.fields])
        fields = {key: _merged_jobs(under, over) if key == "jobs" else _merged(under[key], over[key]) for key in keys}
        return Node(under.at, fields)
    return over


def _merged_jobs(under: Node, over: Node) -> Node:
    """Jobs of one name are one job."""
    jobs: dict[object, Node] = {}
    for job in (*under["jobs"].items, *over["jobs"].items):
        key = job["name"].text or id(job)
        jobs[key] = _merged(jobs[key], job) if key in jobs else job
    return Node(under["jobs"].at, list(jobs.values()))
