"""Files, and parts of files, that never reach the host: in the wrong place, past a limit, or behind a dead link."""

from collections.abc import Iterator

from agentguard.base import paths
from agentguard.base.errors import UnreadableError
from agentguard.base.model import INFO, SOFT, Finding, Location, Rename
from agentguard.engine.declare import rule, scopes
from agentguard.engine.project import Scope
from agentguard.features.agent_files import HOST_NAMES, MEMORY_NAMES, configs, documents, hosts, layout
from agentguard.features.agent_files.declaration import Budget, Host, Stray
from agentguard.features.agent_files.findings import RUN_FIX
from agentguard.features.agent_files.places import base_of, hosts_in_use, once_for
from agentguard.git.snapshot import SYMLINK
from agentguard.parse.text import read_text


@rule("LD-017", "loading.files.place", SOFT, each=scopes)
def files_are_where_they_load(scope: Scope) -> Iterator[Finding]:
    """No file is in a place, or has an ending, that its host never reads.

    Cursor ignores a rule saved as .md, Copilot one that does not end in .instructions.md, and Claude Code a
    .claude/hooks.json. A README is left alone, and so is a file that the instructions or a config point to.

    Remedy: Move or rename the file. `agentguard fix` corrects an ending.
    """
    candidates = [path for path in scope.judged if layout.may_be_a_hosts(path) and not layout.is_sample(scope, path)]
    for path in candidates:
        for host in hosts.every():
            for stray in host.strays:
                base = base_of(path, stray.pattern)
                if base is not None and not _is_read(scope, path, host, base):
                    yield _stray_finding(scope, path, host, stray, base)


def _is_read(scope: Scope, path: str, host: Host, base: str) -> bool:
    files = scope.files
    if any(reader.host is host for reader in documents.readers_of(files, path)) or configs.config_at(scope, path):
        return True
    if layout.is_note(path) and paths.name_of(path) != layout.SKILL_FILE:
        return True
    if any(layout.is_plugin(files, folder) for folder in paths.enclosing(path) if len(folder) > len(base)):
        return True
    if not _linked(scope, host.name, base).isdisjoint((path, *paths.enclosing(path))):
        return True
    content = layout.content_of(files, path)
    if path.endswith((".md", ".mdc")) and not content.lstrip(b"\xef\xbb\xbf").startswith(b"---"):
        # A plain document that something points to is read on request, and was never meant to load.
        return _is_mentioned(scope, path, host, base)
    return _is_named_by_a_plugin(scope, path, base)


@once_for
def _linked(scope: Scope, name: str, base: str) -> set[str | None]:
    """What the host's own symlinks lead to."""
    files = scope.files
    return {files.resolve(path) for path in _own_files(scope, hosts.named(name), base) if files.mode(path) == SYMLINK}


def _own_files(scope: Scope, host: Host, base: str) -> list[str]:
    places = [paths.join(base, mark) for mark in (*host.own, *MEMORY_NAMES, layout.MCP)]
    return [path for place in places for path in (place, *scope.files.under(place)) if scope.files.mode(path)]


def _is_mentioned(scope: Scope, path: str, host: Host, base: str) -> bool:
    name = paths.encode(paths.name_of(path))
    return any(name in content for other, content in _loaded_texts(scope, host.name, base).items() if other != path)


@once_for
def _loaded_texts(scope: Scope, name: str, base: str) -> dict[str, bytes]:
    files = scope.files
    loaded = [path for path in _own_files(scope, hosts.named(name), base) if any(documents.readers_of(files, path))]
    return {path: layout.content_of(files, path) for path in loaded}


def _is_named_by_a_plugin(scope: Scope, path: str, base: str) -> bool:
    """A manifest can name any file or folder of its plugin."""
    manifests = [f".{name}-plugin/plugin.json" for name in HOST_NAMES] + [".claude-plugin/marketplace.json"]
    content = b"".join(layout.content_of(scope.files, paths.join(base, manifest)) for manifest in manifests)
    inside = paths.below(path, base)
    places = (paths.encode(place) for place in (inside, *paths.enclosing(inside)) if "/" in place)
    return any(place + end in content for place in places for end in (b'"', b'/"'))


def _stray_finding(scope: Scope, path: str, host: Host, stray: Stray, base: str) -> Finding:
    new_path = path.rpartition(".")[0] + stray.ending
    # A new name would break whatever points to the old one.
    can_rename = stray.ending and not scope.files.mode(new_path) and not _is_mentioned(scope, path, host, base)
    fix = Rename(path, new_path) if can_rename and scope.files.mode(path) != SYMLINK else None
    remedy = f"{stray.remedy} {RUN_FIX}" if fix else stray.remedy
    return Finding(Location(path), f"{host.title} never reads this file", remedy, fix=fix)


@rule("LD-021", "loading.instructions.size", SOFT, each=scopes)
def instructions_arrive_whole(scope: Scope) -> Iterator[Finding]:
    """Instructions are within what their host reads.

    Codex reads the first 32,768 bytes of the AGENTS.md files from the top down to its working folder, and drops the
    rest without a word. Windsurf takes 12,000 characters of a rule. In a repository that uses other hosts and not
    Codex, a long AGENTS.md is only INFO.

    Remedy: Move detail into skills, or into files that the agent reads when it needs them.
    """
    if any(paths.name_of(path) in MEMORY_NAMES or layout.may_be_a_hosts(path) for path in scope.judged):
        for host in hosts.every():
            yield from _over_budget(scope, host, host.budget) if host.budget else ()
    for document in documents.in_use(scope):
        most = document.declared.most_characters
        if most and (text := read_text(scope.files, document.path)) and len(text.content) > most:
            message = f"{document.host.title} cuts this {document.declared.kind} here, after {most:,} characters"
            yield Finding(text.at_offset(most), message, "Split it into several files.", identity="length")


def _over_budget(scope: Scope, host: Host, budget: Budget) -> Iterator[Finding]:
    files = scope.files
    if not any(path.endswith((*budget.names, budget.config)) for path in scope.judged):
        return
    # An edit further up, or to the limit, moves the cut in the files below.
    for folder in sorted({paths.folder_of(path) for name in budget.names for path in scope.named(name)}):
        chain = [_read_in(scope, budget, step) for step in (folder, *paths.enclosing(folder))]
        if not chain[0] or layout.is_sample(scope, chain[0]):
            continue
        content, *above = (layout.content_of(files, path) if path else b"" for path in chain)
        size = _size_in_force(scope, budget, folder)
        left = size - sum(map(len, above))
        if 0 < left < len(content.rstrip()):
            shared = ", with those in the folders above" if left < size else ""
            yield Finding(
                Location(chain[0], content.count(b"\n", 0, left) + 1),
                f"{host.title} drops the instructions from here on: it reads {size:,} bytes{shared}",
                f"Shorten the file, or raise {budget.key} in {budget.config}.",
                identity="length",
                severity=SOFT if host in hosts_in_use(scope, folder) else INFO,
            )


def _read_in(scope: Scope, budget: Budget, folder: str) -> str:
    return next(filter(scope.files.is_file, (paths.join(folder, name) for name in budget.names)), "")


def _size_in_force(scope: Scope, budget: Budget, folder: str) -> int:
    for step in (folder, *paths.enclosing(folder)):
        config = configs.config_at(scope, paths.join(step, budget.config))
        size = config.parsed[budget.key].value if config and not isinstance(config.parsed, UnreadableError) else None
        if isinstance(size, int):
            return size
    return budget.size


@rule("LD-025", "loading.files.links", SOFT, each=scopes)
def links_lead_somewhere(scope: Scope) -> Iterator[Finding]:
    """Each symlink among a host's files leads to something that every clone has.

    Installers of skills link .claude/skills/NAME to a shared folder. If that folder is ignored, the link works on one
    machine and the skill is missing everywhere else.

    Remedy: Commit the target, or remove the link.
    """
    files = scope.files
    for path in scope.judged:
        is_a_hosts = layout.may_be_a_hosts(f"{path}/") or paths.name_of(path) in MEMORY_NAMES
        if not is_a_hosts or ".vscode/" in path or files.mode(path) != SYMLINK or layout.is_sample(scope, path):
            continue
        if (target := files.resolve(path)) is not None:
            if why := layout.why_absent(files, target):
                yield Finding(Location(path), f"no host can follow this link: {target} {why}", identity=target)
        elif files.repository:
            yield Finding(Location(path), "no host can follow this link in other clones: it leaves the repository")
