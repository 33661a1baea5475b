"""The git block of template.yaml."""

import re
from collections.abc import Iterator

from agentguard.base.errors import Skip
from agentguard.base.model import HARD, INFO, SOFT, Finding
from agentguard.base.wording import listed
from agentguard.engine.declare import rule
from agentguard.engine.project import Scope
from agentguard.features.agent_files.layout import MCP
from agentguard.features.trinity.fields import wrong_value
from agentguard.features.trinity.manifest import field
from agentguard.parse.nodes import Node

_INJECTED = (".env", MCP)
_CONTENT = "content/"


def git_blocks(scope: Scope) -> list[Node]:
    block = field(scope, "git")
    return [block] if block.is_mapping else []


@rule("T-017", "template.git.injected-files", HARD, each=git_blocks)
def injected_files_are_not_committed(git: Node) -> Iterator[Finding]:
    """git.commit_paths names neither .env nor .mcp.json.

    Trinity fills both with live credentials. .mcp.json.template is meant to be committed, and may be listed. Trinity
    has since retired this check, because nothing on the platform reads the git block.

    Remedy: Take the entry out of git.commit_paths.
    """
    for entry in git["commit_paths"].items:
        if named := [name for name in _INJECTED if _names(entry, name)]:
            yield _committed(entry, named)


@rule("G-003", "git.commit-paths.private", SOFT, each=git_blocks)
def commit_paths_leave_out_private_files(git: Node) -> Iterator[Finding]:
    """git.commit_paths takes in neither credentials nor content/.

    content/ is for large generated files. A wide pattern such as `*` is fine if git.ignore_paths takes them out again.
    Trinity has since retired this check, because nothing on the platform reads the git block.

    Remedy: Remove or narrow the entry, or list what it takes in under git.ignore_paths.
    """
    unguarded = [name for name in (*_INJECTED, _CONTENT) if not _is_ignored(git, name)]
    for entry in git["commit_paths"].items:
        taken = [
            name
            for name in (*_INJECTED, _CONTENT)
            if _names(entry, name) or (name in unguarded and _covers(_pattern(entry), name))
        ]
        if taken:
            yield _committed(entry, taken)


@rule("G-004", "git.ignore-paths.credentials", SOFT, each=git_blocks)
def ignore_paths_list_credential_files(git: Node) -> Iterator[Finding]:
    """git.ignore_paths, if set, covers .env and .mcp.json.

    A list that leaves them out tells a reader that they may be synced. Trinity has since retired this check, because
    nothing on the platform reads the git block.

    Remedy: Add .env and .mcp.json to git.ignore_paths.
    """
    if not git["ignore_paths"].is_list:
        raise Skip("no git.ignore_paths")
    if missing := [name for name in _INJECTED if not _is_ignored(git, name)]:
        yield Finding(git["ignore_paths"].at, f"git.ignore_paths leaves out {listed(missing)}")


@rule("G-005", "git.push.explicit", INFO, each=git_blocks)
def push_is_explicit(git: Node) -> Iterator[Finding]:
    """The git block says whether the agent may push.

    Otherwise a reader has to know the platform's default. Trinity has since retired this check, because nothing on
    the platform reads the git block.

    Remedy: Set git.push_enabled to true or false, without quotes.
    """
    if not isinstance(git["push_enabled"].value, bool):
        yield wrong_value("git.push_enabled", git["push_enabled"], "a boolean")


def _committed(entry: Node, names: list[str]) -> Finding:
    message = f"git.commit_paths entry {entry.shown} would commit {listed(names)}"
    return Finding(entry.at, message, fault=f"commit path {entry.text}")


def _pattern(entry: Node) -> str:
    pattern = entry.text.strip().removeprefix("./")
    return "*" if pattern == "." or entry.text.strip() == "./" else pattern


def _names(entry: Node, name: str) -> bool:
    """Whether the entry is about this file or folder, and does not just sweep it up."""
    pattern = _pattern(entry)
    inside = name.endswith("/") and pattern.removeprefix("/").startswith(name)
    return inside or (name.removesuffix("/") in pattern and _covers(pattern, name))


def _is_ignored(git: Node, name: str) -> bool:
    patterns = [_pattern(entry) for entry in git["ignore_paths"].items]
    return name in patterns or any(_covers(pattern, name) for pattern in patterns)


def _covers(pattern: str, name: str) -> bool:
    """Whether a pattern in .gitignore syntax takes in a file, or a whole folder, at the agent's root."""
    pattern = pattern.removeprefix("/")
    if not re.search(r"[*?\[]", pattern):
        return pattern in (name, name.removesuffix("/"))
    # pathspec takes longer to import than the rest of a commit, and the ends of a glob settle most cases.
    path = f"{name}probe" if name.endswith("/") else name
    start, *_, end = re.split(r"[*?\[\]\\]", pattern)
    if not path.startswith(start) or end.strip("/") not in path:
        return False
    from pathspec import GitIgnoreSpec

    try:
        # A long run of stars would make pathspec's regular expression backtrack for hours.
        return GitIgnoreSpec.from_lines([re.sub(r"\*{3,}", "*", pattern)]).match_file(path)
    except (ValueError, re.error):
        return False  # git lets a malformed pattern match nothing
