"""The runtime data that template.yaml declares."""

import re
from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import NotRun, Skip
from agentguard.base.model import HARD, INFO, SOFT, Finding, IgnoreEntry
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.gitignore.entries import example_path
from agentguard.features.gitignore.findings import not_ignored
from agentguard.features.trinity.fields import is_text, wrong_type
from agentguard.features.trinity.manifest import agents, field
from agentguard.git.ignore import PathSet
from agentguard.parse.nodes import Node

_MOST_CHARACTERS = 2_000  # on each side, since every entry is compared with every other
# Anchored, so that a skill's own data/ folder is still committed.
_DATA_ROOT = (IgnoreEntry("/data/", "data/probe", firm=True),)


@rule("DP-001", "data.paths.root", HARD, each=agents)
def data_paths_stay_under_the_root(agent: Scope) -> Iterator[Finding]:
    """Each data_paths entry lies under data/.

    Trinity exports and restores only that folder, so anything else is silently left out of every backup.

    Remedy: List paths from the agent's root that start with data/, such as `data/**`.
    """
    block = _declared(agent)
    if not block.is_list:
        yield wrong_type("data_paths", block, "a list")
    for entry in block.items:
        if not is_text(entry):
            yield wrong_type("a data_paths entry", entry, "text")
        elif problem := _problem(_path(entry)):
            yield Finding(entry.at, f"data_paths entry {entry.shown} {problem}")


@rule("DP-002", "data.ignore.root", HARD, each=agents)
def data_root_is_ignored(agent: Scope) -> Iterator[Finding]:
    """An agent that declares data_paths ignores data/.

    Databases and datasets there belong to one running instance. Trinity adds the line when it creates the agent, so
    only your own clones are exposed, and the finding only warns. The fix writes `/data/`, which leaves folders of
    that name elsewhere alone, and keeps your own `!` lines working.

    Remedy: Run `agentguard fix`, then stage .gitignore.
    """
    _declared(agent)
    for finding in not_ignored(agent, _DATA_ROOT):
        yield finding._replace(severity=SOFT)


@rule("DP-003", "data.paths.overlap", SOFT, each=agents)
def data_paths_have_one_owner(agent: Scope) -> Iterator[Finding]:
    """data_paths overlaps neither git.commit_paths nor persistent_state.

    Each of the three has its own way to save and restore a file, and they would overwrite one another. An entry in
    .trinity/ or .claude/, or for .env or .mcp.json, is outside data/, which DP-001 reports.

    Remedy: Keep the path in only one of the two lists.
    """
    entries = [entry for entry in _declared(agent).items if not _problem(_path(entry))]
    lists = {
        "git.commit_paths": field(agent, "git")["commit_paths"],
        "persistent_state": field(agent, "persistent_state"),
    }
    others = [(name, other) for name, block in lists.items() for other in block.items if is_text(other)]
    sizes = (sum(len(entry.text) for entry in entries), sum(len(other.text) for _, other in others))
    if all(sizes) and max(sizes) > _MOST_CHARACTERS:
        raise NotRun(f"the paths to compare are longer than the limit of {_MOST_CHARACTERS:,} characters")
    for entry in entries:
        for name, other in others:
            if _takes_in(_path(entry), _path(other)) or _takes_in(_path(other), _path(entry)):
                yield Finding(entry.at, f"data_paths entry {entry.shown} overlaps {other.shown} in {name}")
                break


@rule("DP-004", "data.replica.safety", SOFT, each=agents)
def data_is_local_to_one_instance(agent: Scope) -> Iterator[Finding]:
    """An agent with data_paths cannot be copied from its template alone.

    Its data lives on one instance, and a new agent from the same template starts without it. That is a fact to know
    and nothing to correct, so it is shown as a suggestion and never fails a run, even with --strict.

    Remedy: To move or copy the agent, export its data and import it into the new one.
    """
    message = "the agent keeps data that a copy made from this template will not have"
    yield Finding(_declared(agent).at, message, severity=INFO)


def _declared(agent: Scope) -> Node:
    if (block := field(agent, "data_paths")).is_blank:
        raise Skip("no data_paths")
    return block


def _path(entry: Node) -> str:
    return entry.text.strip().removeprefix("./")


def _problem(path: str) -> str:
    if path.startswith(("/", "~")):
        return "is an absolute path"
    if ".." in path.split("/"):
        return "has a `..` in it"
    if not paths.within(path, "data"):
        return "is outside data/"
    if not re.fullmatch(r"[A-Za-z0-9 _./*?{},\[\]-]+", path):
        return "has a character that Trinity does not allow in a path"
    return ""


def _takes_in(pattern: str, other: str) -> bool:
    """Both sides come from the repository, so this takes the matcher that cannot backtrack, not pathspec."""
    return example_path(other) in PathSet(["/" + pattern.removeprefix("/")])
